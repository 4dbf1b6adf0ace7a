//go:build slow

package adoption

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/applygen/applygen/internal/testmodule"
)

// The module in testdata/overrides has a test of its own, with a real server.
func TestControllerGenAcceptsBuildersAsFields(t *testing.T) {
	t.Setenv("CONTROLLER_GEN", shell(t, testmodule.Root(), "go tool -C test/peers/bench/controllergen -n controller-gen"))
	m := testmodule.New(t, applygen+"/overridestest")
	check(t, os.CopyFS(m.Dir, os.DirFS(filepath.Join(testmodule.Root(), "testdata", "overrides"))))
	shell(t, m.Dir, `"$CONTROLLER_GEN" object crd:maxDescLen=0 paths=./api/v1 output:crd:dir=crd`)
	m.Go("run", applygen+"/cmd/applygen", "--output-dir", "ac", "./api/v1")
	m.Go("run", applygen+"/cmd/applygen", "--output-dir", "fromcrd", "--crd", "crd")
	m.Go("test", "-vet=off", "-count=1", ".")
}
