package peers

import (
	"errors"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
	theirapps "k8s.io/client-go/applyconfigurations/apps/v1"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/internal/testserver"
	theirroute "github.com/applygen/applygen/test/peers/internal/route/applyconfiguration/theirs/route/v1"
)

func startServer(t testing.TB) *testserver.Server {
	t.Helper()
	server, err := testserver.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			t.Error(err)
		}
	})
	return server
}

func TestBenchmarkObjectsAreSettled(t *testing.T) {
	if !must(applier.IsNoOp(ourDeployment(), liveDeployment(t), benchManager)) || !must(applier.IsNoOp(ourRoute(), liveRoute(), benchManager)) {
		t.Error("an unchanged object was taken for changed")
	}
}

// measureNoOp measures a way to find that an apply would change nothing.
func measureNoOp(b *testing.B, name string, isNoOp func() (bool, error)) {
	measure(b, name, func() (bool, error) {
		same, err := isNoOp()
		if err == nil && !same {
			err = errors.New("the object was taken for changed")
		}
		return same, err
	})
}

// BenchmarkNoOp also measures a process's first IsNoOp, with -benchtime=1x. That
// includes building, since a setter may read part of the schema.
func BenchmarkNoOp(b *testing.B) {
	live, ourConfig := liveDeployment(b), sync.OnceValue(ourDeployment)
	// What their Extract returns is not equal to what was built, since it has defaults.
	theirConfig := sync.OnceValue(func() any { return must(theirapps.ExtractDeployment(live, benchManager)) })
	measureNoOp(b, "ours", func() (bool, error) { return applier.IsNoOp(ourConfig(), live, benchManager) })
	measureNoOp(b, "theirs", func() (bool, error) {
		owned, err := theirapps.ExtractDeployment(live, benchManager)
		return equality.Semantic.DeepEqual(owned, theirConfig()), err
	})
}

func BenchmarkRouteNoOp(b *testing.B) {
	live, ourConfig, theirConfig := liveRoute(), ourRoute(), theirRoute()
	measureNoOp(b, "ours", func() (bool, error) { return applier.IsNoOp(ourConfig, live, benchManager) })
	measureNoOp(b, "theirs", func() (bool, error) {
		owned, err := theirroute.ExtractRoute(live, benchManager)
		return equality.Semantic.DeepEqual(owned, theirConfig), err
	})
}
