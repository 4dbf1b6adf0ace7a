package simulation

import (
	"context"
	"flag"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/applygen/applygen/apply/applier"

	"github.com/applygen/applygen/apply/applier/fake"
	"github.com/applygen/applygen/internal/testserver"
)

const gadgetCRD = "../../testdata/gadgets.yaml"

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first run")
	runs      = flag.Uint64("runs", 400, "how many runs to simulate")
	replays   = flag.Uint64("replays", 25, "how many runs to replay on kube-apiserver")
)

func emptyFake() *fake.Server {
	return must(fake.New(fake.WithManifests(must(os.ReadFile(gadgetCRD)))))
}

func TestSimulation(t *testing.T) {
	empty, counts := emptyFake(), map[string]int{}
	var workers sync.WaitGroup
	var mu sync.Mutex
	var failures atomic.Int32
	n := uint64(runtime.GOMAXPROCS(0))
	for worker := range n {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for seed := *firstSeed + worker; seed < *firstSeed+*runs && failures.Load() < 5; seed += n {
				w := newWorld(empty.Clone(), seed)
				if w.run(); len(w.faults) > 0 {
					failures.Add(1)
					t.Errorf("-seed %d: %s\n%s", seed, w.faults[0], w.report())
				}
				mu.Lock()
				for fault, count := range w.counts {
					counts[fault] += count
				}
				mu.Unlock()
			}
		}()
	}
	workers.Wait()
	t.Logf("%d runs, with these faults: %v", *runs, counts)
}

func TestReplayOnKubeAPIServer(t *testing.T) {
	apiServer := must(testserver.Start())
	defer func() {
		if err := apiServer.Stop(); err != nil {
			t.Error(err)
		}
	}()
	if err := apiServer.InstallCRDs(gadgetCRD); err != nil {
		t.Fatal(err)
	}
	apiServer.Config.WarningHandler = rest.NoWarnings{}
	empty, cluster := emptyFake(), cluster{must(dynamic.NewForConfig(apiServer.Config))}
	for seed := *firstSeed; seed < *firstSeed+*replays; seed++ {
		want, got := newWorld(cluster, seed), newWorld(empty.Clone(), seed)
		want.run()
		got.run()
		if diff := cmp.Diff(want.trace, got.trace); diff != "" || len(want.faults) > 0 {
			t.Fatalf("-seed %d: faults %q, and differences (-kube-apiserver +fake):\n%s", seed, want.faults, diff)
		}
	}
}

// cluster is a real server with Gadgets.
type cluster struct{ client dynamic.Interface }

func (c cluster) gadgets(target applier.Target) dynamic.ResourceInterface {
	return c.client.Resource(target.Kind.GroupVersion().WithResource("gadgets")).Namespace(target.Namespace)
}

func (c cluster) Get(ctx context.Context, target applier.Target) (*unstructured.Unstructured, error) {
	return c.gadgets(target).Get(ctx, target.Name, metav1.GetOptions{})
}

func (c cluster) Patch(ctx context.Context, target applier.Target, _ string, patchType types.PatchType, patch []byte, opts metav1.PatchOptions) (*unstructured.Unstructured, error) {
	return c.gadgets(target).Patch(ctx, target.Name, patchType, patch, opts)
}

func (c cluster) Delete(ctx context.Context, target applier.Target, opts metav1.DeleteOptions) error {
	return c.gadgets(target).Delete(ctx, target.Name, opts)
}
