package checks

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/controllerruntime"
)

func TestControllerRuntime(t *testing.T) {
	c := must(client.New(server(), client.Options{}))
	checkTombstones(t, func(manager string) (*applier.Applier, error) { return controllerruntime.NewApplier(c, c, manager) })
}
