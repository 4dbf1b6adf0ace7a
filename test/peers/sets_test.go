//go:build unix

package peers

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	"github.com/applygen/applygen/apply/applyset"
	"github.com/applygen/applygen/apply/applyset/ctrlset"
	routev1 "github.com/applygen/applygen/test/peers/internal/route/v1"
)

// Each benchmark here reconciles a parent's children with a set, and with a loop of
// controller-runtime's Apply. Each side builds its configurations in every pass, and has
// a cache of its children, as Owns gives it.

func BenchmarkSteadySet(b *testing.B)      { measureSteadyCPU(b, deployments) }
func BenchmarkRouteSteadySet(b *testing.B) { measureSteadyCPU(b, routes) }

// measureSteadyCPU reports the client's CPU time for 20 children.
func measureSteadyCPU(b *testing.B, kind childKind) {
	for name, start := range map[string]reconciler{"ours": withSet, "theirs": withLoop} {
		b.Run(name, func(b *testing.B) {
			server := startServer(b)
			if err := server.InstallCRDs("internal/route/crd.yaml"); err != nil {
				b.Fatal(err)
			}
			steady := measurePasses(b, server.Config, family{kind, 20}, start)[1]
			b.ReportMetric(float64(steady.cpu.Nanoseconds()), "cpu-ns/op")
		})
	}
}

// BenchmarkSet prints the table of `make bench-sets`.
func BenchmarkSet(b *testing.B) {
	config := startServer(b).Config
	// The server's and the process's one-time work belongs to neither side.
	measurePasses(b, config, family{deployments, 5}, withSet)
	measurePasses(b, config, family{deployments, 5}, withLoop)
	table := "| Children | Pass | Requests | Client CPU | Wall time |\n| --- | --- | --- | --- | --- |\n"
	for _, children := range []family{{deployments, 100}, {deployments, 1000}} {
		ours, theirs := measurePasses(b, config, children, withSet), measurePasses(b, config, children, withLoop)
		for i, pass := range [...]string{"First", "Steady", "First after a restart"} {
			table += fmt.Sprintf("| %d | %s | %.0f against %.0f | %s | %s |\n", children.count, pass,
				ours[i].requests, theirs[i].requests, ratio(ours[i].cpu, theirs[i].cpu), ratio(ours[i].wall, theirs[i].wall))
		}
	}
	fmt.Print("\n", table)
	b.ReportMetric(0, "ns/op")
}

func ratio(ours, theirs time.Duration) string {
	return fmt.Sprintf("%.1f ms against %.1f ms, %.1f×", ours.Seconds()*1e3, theirs.Seconds()*1e3, float64(theirs)/float64(ours))
}

type ownerReference = *metav1ac.OwnerReferenceApplyConfiguration

// childKind builds a child with each family of builders. A set adds the owner itself.
type childKind struct {
	list   client.ObjectList
	ours   func(name, namespace string) kruntime.ApplyConfiguration
	theirs func(name, namespace string, owner ownerReference) kruntime.ApplyConfiguration
}

var deployments = childKind{
	list: &appsv1.DeploymentList{},
	ours: func(name, namespace string) kruntime.ApplyConfiguration {
		cfg := ourDeployment().WithName(name).WithNamespace(namespace)
		cfg.OwnerReferences = nil
		return cfg
	},
	theirs: func(name, namespace string, owner ownerReference) kruntime.ApplyConfiguration {
		cfg := theirDeployment().WithName(name).WithNamespace(namespace)
		cfg.OwnerReferences = nil
		return cfg.WithOwnerReferences(owner)
	},
}

var routes = childKind{
	list: &routev1.RouteList{},
	ours: func(name, namespace string) kruntime.ApplyConfiguration {
		return ourRoute().WithName(name).WithNamespace(namespace)
	},
	theirs: func(name, namespace string, owner ownerReference) kruntime.ApplyConfiguration {
		return theirRoute().WithName(name).WithNamespace(namespace).WithOwnerReferences(owner)
	},
}

type family struct {
	childKind
	count int
}

// reconciler starts a controller, and returns its pass.
type reconciler func(c cluster.Cluster, parent *corev1.ConfigMap, children family) (func(context.Context) error, error)

func withSet(c cluster.Cluster, parent *corev1.ConfigMap, children family) (func(context.Context) error, error) {
	sets, err := ctrlset.ForManager(c, "bench", applyset.Force)
	return func(ctx context.Context) error {
		objects := make([]kruntime.ApplyConfiguration, children.count)
		for i := range objects {
			objects[i] = children.ours(fmt.Sprint("web-", i), parent.Namespace)
		}
		_, err := sets.Apply(ctx, parent, objects)
		return err
	}, err
}

func withLoop(c cluster.Cluster, parent *corev1.ConfigMap, children family) (func(context.Context) error, error) {
	return func(ctx context.Context) error {
		for i := range children.count {
			owner := metav1ac.OwnerReference().WithAPIVersion("v1").WithKind("ConfigMap").WithName(parent.Name).
				WithUID(parent.UID).WithController(true).WithBlockOwnerDeletion(true)
			cfg := children.theirs(fmt.Sprint("web-", i), parent.Namespace, owner)
			if err := c.GetClient().Apply(ctx, cfg, client.FieldOwner("bench"), client.ForceOwnership); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// passCost is for one pass. The CPU time is this process's, so it leaves out the server's.
type passCost struct {
	requests  float64
	cpu, wall time.Duration
}

type requestCounter struct {
	next  http.RoundTripper
	count *atomic.Int64
}

func (c requestCounter) RoundTrip(r *http.Request) (*http.Response, error) {
	c.count.Add(1)
	return c.next.RoundTrip(r)
}

var benchNamespaces atomic.Int64

// measurePasses returns the costs of the first pass, a steady one, and one after a restart.
func measurePasses(b *testing.B, config *rest.Config, children family, start reconciler) [3]passCost {
	b.Helper()
	check := func(err error) {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var requests atomic.Int64
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return requestCounter{next, &requests} })
	parent := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "parent", Namespace: fmt.Sprint("set-", benchNamespaces.Add(1))}}
	types := kruntime.NewScheme()
	check(scheme.AddToScheme(types))
	types.AddKnownTypes(routev1.SchemeGroupVersion, &routev1.Route{}, &routev1.RouteList{})
	metav1.AddToGroupVersion(types, routev1.SchemeGroupVersion)
	c, err := cluster.New(config, func(o *cluster.Options) {
		o.Scheme, o.Cache.DefaultNamespaces = types, map[string]cache.Config{parent.Namespace: {}}
	})
	check(err)
	check(c.GetClient().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: parent.Namespace}}))
	check(c.GetClient().Create(ctx, parent))
	go func() { _ = c.Start(ctx) }() // a cache that does not start fails the wait below
	awaitCache := func(want int) {
		check(wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			list := children.list.DeepCopyObject().(client.ObjectList)
			return c.GetCache().List(ctx, list, client.UnsafeDisableDeepCopy) == nil && meta.LenList(list) == want, nil
		}))
	}
	cpuTime := func() time.Duration {
		var usage syscall.Rusage
		check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	// measure repeats a pass for at least some time, so that it includes its share of collections.
	measure := func(least time.Duration, isRestart bool, pass func(context.Context) error) passCost {
		runtime.GC()
		sent, cpu, began, n := requests.Load(), cpuTime(), time.Now(), 0
		for ; n == 0 || time.Since(began) < least; n++ {
			if isRestart {
				pass, err = start(c, parent, children)
				check(err)
			}
			check(pass(ctx))
		}
		return passCost{float64(requests.Load()-sent) / float64(n), (cpuTime() - cpu) / time.Duration(n), time.Since(began) / time.Duration(n)}
	}
	pass, err := start(c, parent, children)
	check(err)
	awaitCache(0)
	first := measure(0, false, pass)
	awaitCache(children.count)
	return [...]passCost{first, measure(2*time.Second, false, pass), measure(2*time.Second, true, nil)}
}
