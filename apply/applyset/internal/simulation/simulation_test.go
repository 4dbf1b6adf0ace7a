package simulation

import (
	"flag"
	"runtime"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/fake"
	"github.com/applygen/applygen/internal/testserver"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first run")
	runs      = flag.Uint64("runs", 150, "how many runs to simulate")
	replays   = flag.Uint64("replays", 6, "how many runs to replay on kube-apiserver")
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestSimulation(t *testing.T) {
	empty, counts := must(fake.New()), map[string]int{}
	var workers sync.WaitGroup
	var mu sync.Mutex
	n := uint64(runtime.GOMAXPROCS(0))
	for worker := range n {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for seed := *firstSeed + worker; seed < *firstSeed+*runs && !t.Failed(); seed += n {
				w := newWorld(empty.Clone(), seed)
				if w.run(); len(w.faults) > 0 {
					t.Errorf("-seed %d: %s\n%s", seed, w.faults[0], w.report())
				}
				mu.Lock()
				for event, count := range w.counts {
					counts[event] += count
				}
				mu.Unlock()
			}
		}()
	}
	workers.Wait()
	t.Logf("%d runs, with these events: %v", *runs, counts)
}

func TestReplayOnKubeAPIServer(t *testing.T) {
	apiServer := must(testserver.Start())
	defer func() {
		if err := apiServer.Stop(); err != nil {
			t.Error(err)
		}
	}()
	apiServer.Config.WarningHandler = rest.NoWarnings{}
	empty, cluster := must(fake.New()), must(applier.NewForConfig(apiServer.Config, "unused")).Client().(server)
	for seed := *firstSeed; seed < *firstSeed+*replays; seed++ {
		want, got := newWorld(cluster, seed), newWorld(empty.Clone(), seed)
		want.run()
		got.run()
		if diff := cmp.Diff(want.trace, got.trace); diff != "" || len(want.faults) > 0 {
			t.Fatalf("-seed %d: faults %q, and differences (-kube-apiserver +fake):\n%s", seed, want.faults, diff)
		}
	}
}
