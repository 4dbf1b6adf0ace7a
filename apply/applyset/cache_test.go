package applyset_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	upstreamcorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
	"github.com/applygen/applygen/apply/applyset/ctrlset"
)

// startController gives the world a new applier with a new cache.
func (w *world) startController() {
	w.Helper()
	c, err := cluster.New(w.config, func(o *cluster.Options) {
		o.Cache.DefaultNamespaces = map[string]cache.Config{w.namespace: {}}
	})
	w.check(err)
	stopped := make(chan error)
	go func() { stopped <- c.Start(w.Context()) }()
	w.Cleanup(func() { w.check(<-stopped) })
	c.GetCache().WaitForCacheSync(w.Context())
	w.sets, err = ctrlset.ForManager(c, "manager")
	w.check(err)
}

// settle applies until the cache has caught up, and fails if that takes a write.
func (w *world) settle(objects list) {
	w.Helper()
	w.check(wait.PollUntilContextTimeout(w.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		w.take("")
		for _, m := range w.apply(objects).Members {
			w.equal(m.Outcome, applyset.Unchanged)
		}
		return len(w.take("")) == 0, nil
	}))
}

func TestUnchangedSetCostsNoRequest(t *testing.T) {
	w := newWorld(t)
	group := unique("g") + ".example.com"
	custom := w.manifests(widgetManifests, group, w.namespace)
	_, err := w.sets.Apply(t.Context(), w.newParent("installer"), list{custom[2], custom[0]})
	w.check(err)
	objects := append(w.manifests("{apiVersion: %s/v1, kind: Widget, metadata: {name: w}, spec: {size: 2}}", group),
		settings("a", "v").UnsetDataKey("debug"), secret("b"), applyset.With(deployment("web", "x"), applier.Release("spec.replicas")))
	w.startController()
	w.want(w.apply(objects), "w created, a created, b created, web created")
	w.settle(objects)

	// Another's write to a member costs nothing either, and shows in the result.
	w.patch("Deployment.v1.apps", "web", available)
	w.check(wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return w.apply(objects).Ready(), nil
	}))
	w.equal(len(w.take("")), 0)

	// After a restart, only the cache's own requests are sent.
	w.startController()
	w.want(w.apply(objects), "w unchanged, a unchanged, b unchanged, web unchanged")
	w.equal(slices.DeleteFunc(w.take(""), func(request string) bool { return !strings.Contains(request, "/") }), []string{})

	// Nor does a builder that IsNoOp cannot judge cost more than its one apply.
	objects = append(objects[:2], upstreamcorev1.ConfigMap("c", ""))
	w.want(w.apply(objects), "w unchanged, a unchanged, c created, web pruned, b pruned")
	w.settle(objects)
}

func TestFirstPassTakesOneRequestForEachMember(t *testing.T) {
	w := newWorld(t)
	w.apply(list{settings("a", "v"), settings("b", "v")}, applyset.FromCache(frozen(nil)), applyset.Workers(1))
	w.equal(w.take(""), []string{"GET configmaps/parent", "PATCH configmaps/parent", "PATCH configmaps/a", "PATCH configmaps/b", "GET configmaps/parent"})
}

// frozen is a cache of ConfigMaps that has stopped.
type frozen []metav1.Object

func (f frozen) List(context.Context, schema.GroupVersionKind, string, map[string]string) ([]metav1.Object, error) {
	return f, nil
}

func (w *world) freeze() (objects frozen) {
	w.Helper()
	found := &unstructured.UnstructuredList{}
	found.SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: "ConfigMapList"})
	w.check(admin.List(w.Context(), found, client.InNamespace(w.namespace), client.HasLabels{applyset.PartOfLabel}))
	for i := range found.Items {
		objects = append(objects, &found.Items[i])
	}
	return objects
}

func TestCacheThatIsBehind(t *testing.T) {
	w := newWorld(t)
	first := list{settings("a", "1"), settings("b", "1")}
	w.apply(first)
	behind := applyset.FromCache(w.freeze())
	w.want(w.apply(list{settings("a", "2"), settings("c", "1")}, behind), "a configured, c created, b pruned")
	// The cache shows just what is wanted now.
	w.want(w.apply(first, behind), "a configured, b created, c pruned")
}

func TestCacheThatShowsAMemberWhosePruneGotNoAnswer(t *testing.T) {
	w := newWorld(t)
	both, one := list{settings("a", "v"), settings("b", "v")}, list{settings("a", "v")}
	w.apply(both)
	behind := applyset.FromCache(w.freeze())
	w.intercept(func(request string) error {
		if request != "DELETE configmaps/b" {
			return nil
		}
		return errors.Join(errors.New("no answer"), admin.Delete(t.Context(), w.object("ConfigMap", "b")))
	})
	_, err := w.try(one, behind)
	w.wantError(err, "no answer")
	w.want(w.apply(one, behind), "a unchanged")
	w.want(w.apply(both, behind), "a unchanged, b created")
}

func TestCacheThatShowsAPrunedMemberFromBeforeItWasRecreated(t *testing.T) {
	w := newWorld(t)
	first := list{settings("a", "v"), settings("b", "1").WithImmutable(true)}
	w.apply(first)
	behind := applyset.FromCache(w.freeze())
	w.want(w.apply(list{first[0], settings("b", "2").WithImmutable(true)}, behind, applyset.Recreate), "a unchanged, b recreated")
	w.want(w.apply(first[:1], behind), "a unchanged, b pruned")
	w.want(w.apply(first, behind), "a unchanged, b created")
}

func TestCacheThatHidesMembers(t *testing.T) {
	w := newWorld(t)
	w.apply(list{settings("a", "v"), settings("b", "v")})
	w.restart()
	w.want(w.apply(list{settings("a", "v")}, applyset.FromCache(frozen(nil))), "a unchanged, b pruned")
}
