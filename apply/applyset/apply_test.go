package applyset_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	upstreamcorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func TestOutcomesOfEverySortOfConfiguration(t *testing.T) {
	w := newWorld(t)
	objects := func(value string) list {
		generic := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "d"}, "data": map[string]any{"key": value}}}
		return list{
			settings("a", value),
			upstreamcorev1.ConfigMap("b", "").WithData(map[string]string{"key": value}),
			w.manifests("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {key: %s}}", value)[0],
			client.ApplyConfigurationFromUnstructured(generic),
		}
	}
	first := objects("old")
	var told []applyset.Member
	w.want(w.apply(first, applyset.Progress(func(m applyset.Member) { told = append(told, m) })), "a created, b created, c created, d created")
	w.equal(summary(told), "a created, b created, c created, d created")
	for i, cfg := range objects("old") {
		want, _ := apply.Marshal(cfg)
		got, err := apply.Marshal(first[i])
		w.check(err)
		w.equal(string(got), string(want))
	}
	w.take("")
	w.want(w.apply(objects("old")), "a unchanged, b unchanged, c unchanged, d unchanged")
	w.equal(w.take(""), []string{"GET configmaps"})
	w.restart()
	w.want(w.apply(objects("old")), "a unchanged, b unchanged, c unchanged, d unchanged")
	w.want(w.apply(objects("new"), applyset.DryRun), "a configured, b configured, c configured, d configured")

	result := w.apply(objects("new"))
	w.want(result, "a configured, b configured, c configured, d configured")
	for _, m := range result.Members {
		var live corev1.ConfigMap
		w.check(m.Into(&live))
		w.equal(m.Live(), w.get("ConfigMap", m.Name))
		w.equal(live.Data["key"], "new")
		w.equal(live.Labels[applyset.PartOfLabel], w.parent.Labels[applyset.IDLabel])
		w.equal(live.OwnerReferences, []metav1.OwnerReference{
			{APIVersion: "v1", Kind: "ConfigMap", Name: "parent", UID: w.parent.UID, Controller: ptr.To(true), BlockOwnerDeletion: ptr.To(true)},
		})
	}
}

func TestDriftAndTombstones(t *testing.T) {
	w := newWorld(t)
	objects := append(w.manifests(`{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {key: v, debug: {k8s_io__value: unset}}}`), settings("a", "v").UnsetDataKey("debug"))
	w.apply(objects)
	w.patch("ConfigMap", "a", `{"data":{"debug":"on"}}`)
	w.patch("ConfigMap", "b", `{"data":{"debug":"on"}}`)
	result, err := w.try(objects)
	w.want(result, "b failed, a failed")
	if w.wantError(err, "set.yaml:1"); !errors.As(err, new(*applier.ConflictError)) {
		t.Errorf("got %v, want a conflict", err)
	}
	w.want(w.apply(objects, applyset.Force), "b configured, a configured")
	w.equal(w.get("ConfigMap", "a").Object["data"], map[string]any{"key": "v"})
	w.check(admin.Delete(t.Context(), w.object("ConfigMap", "a")))
	w.want(w.apply(objects), "b unchanged, a created")
}

func TestOrderAndConcurrency(t *testing.T) {
	w := newWorld(t)
	// Each of the two waits for the other.
	var arrived sync.WaitGroup
	arrived.Add(2)
	both := make(chan struct{})
	go func() { arrived.Wait(); close(both) }()
	w.intercept(func(request string) error {
		if request != "PATCH configmaps/a" && request != "PATCH secrets/b" {
			return nil
		}
		arrived.Done()
		select {
		case <-both:
			return nil
		case <-time.After(time.Minute):
			return errors.New("it was sent alone")
		}
	})
	service := corev1ac.Service("door", "").WithSpec(corev1ac.ServiceSpec().WithPorts(corev1ac.ServicePort().WithPort(80)))
	w.want(w.apply(list{deployment("web", "x"), service, settings("a", "v"), secret("b")}), "web created, door created, a created, b created")
	sent := w.take("PATCH")
	slices.Sort(sent[1:3])
	w.equal(sent, []string{"PATCH configmaps/parent", "PATCH configmaps/a", "PATCH secrets/b", "PATCH services/door", "PATCH deployments/web"})
	w.apply(nil, applyset.AllowEmpty, applyset.Workers(1))
	w.equal(w.take("DELETE"), []string{"DELETE deployments/web", "DELETE services/door", "DELETE configmaps/a", "DELETE secrets/b"})
}

func TestNewKindInNewNamespace(t *testing.T) {
	w := newWorld(t)
	group, namespace := unique("g")+".example.com", unique("new")
	objects := w.manifests(widgetManifests, group, namespace)
	result := w.apply(objects)
	w.want(result, "widget created, inside created, widgets."+group+" created, "+namespace+" created")
	w.equal(result.Ready(), true)
	for _, m := range result.Members {
		w.equal(len(m.Live().GetOwnerReferences()), 0) // the parent is in another namespace
	}
	w.equal(w.parent.Annotations["applyset.kubernetes.io/additional-namespaces"], namespace)
	w.restart()
	w.take("")
	w.apply(objects)
	w.equal(len(w.take("PATCH")), 0)
}

func TestClusterScopedParent(t *testing.T) {
	w := newWorld(t)
	parent := w.get("Namespace", "/"+w.namespace)
	_, err := w.sets.Apply(t.Context(), parent, list{settings("a", "v")})
	w.wantError(err, "it needs a namespace")
	role := w.manifests("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s, namespace: ignored}}", w.namespace)
	result, err := w.sets.Apply(t.Context(), parent, append(role, settings("a", "v").WithNamespace(w.namespace)))
	w.check(err)
	for _, m := range result.Members {
		w.equal(metav1.GetControllerOf(m.Live()).UID, parent.GetUID())
	}
	result, err = w.sets.Apply(t.Context(), parent, role)
	w.check(err)
	w.want(result, w.namespace+" unchanged, a pruned")
}

func TestForeignObjects(t *testing.T) {
	for name, tc := range map[string]struct {
		make func(w *world, rival *corev1.ConfigMap)
		text string
	}{
		"another set": {text: "it belongs to another set", make: func(w *world, rival *corev1.ConfigMap) {
			_, err := w.sets.Apply(w.Context(), rival, list{settings("a", "theirs")}, applyset.Standalone)
			w.check(err)
		}},
		"another parent": {text: "ConfigMap rival controls it", make: func(w *world, rival *corev1.ConfigMap) {
			_, err := w.sets.Apply(w.Context(), rival, list{settings("a", "theirs")})
			w.check(err)
		}},
		"another controller": {text: "ConfigMap rival controls it", make: func(w *world, rival *corev1.ConfigMap) {
			owner := metav1.NewControllerRef(rival, corev1.SchemeGroupVersion.WithKind("ConfigMap"))
			w.check(admin.Create(w.Context(), &corev1.ConfigMap{
				ObjectMeta: metav1.ObjectMeta{Name: "a", Namespace: w.namespace, OwnerReferences: []metav1.OwnerReference{*owner}}, Data: map[string]string{"key": "theirs"},
			}))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			tc.make(w, w.newParent("rival"))
			before, objects := w.get("ConfigMap", "a"), list{settings("a", "ours")}
			for _, opt := range []applyset.Option{applyset.Force, applyset.DryRun} {
				result, err := w.try(objects, opt)
				if w.wantError(err, tc.text); !errors.As(result.Members[0].Err, new(*applyset.ForeignError)) {
					t.Errorf("got %v, want a ForeignError", result.Members[0].Err)
				}
			}
			w.want(w.apply(objects, applyset.TakeOver, applyset.DryRun), "a configured")
			w.equal(w.get("ConfigMap", "a"), before)

			w.want(w.apply(objects, applyset.TakeOver), "a configured")
			w.apply(objects)
			w.want(w.apply(objects), "a unchanged")
			live := w.get("ConfigMap", "a")
			w.equal(len(live.GetOwnerReferences()), 1)
			w.equal(metav1.GetControllerOf(live).UID, w.parent.UID)
			w.equal(live.Object["data"], map[string]any{"key": "ours"})
		})
	}
}

func TestObjectThatTurnsForeignMeanwhile(t *testing.T) {
	w := newWorld(t)
	w.apply(list{settings("a", "old")})
	w.once("PATCH configmaps/a", func() {
		w.patch("ConfigMap", "a", `{"metadata":{"ownerReferences":null,"labels":{"`+applyset.PartOfLabel+`":"theirs"}}}`)
	})
	_, err := w.try(list{settings("a", "new")}, applyset.Force)
	w.wantError(err, "another set, theirs")
	w.equal(w.get("ConfigMap", "a").Object["data"], map[string]any{"key": "old"})
}

func TestUnclaimedObjectJoins(t *testing.T) {
	w := newWorld(t)
	w.newParent("a")
	w.want(w.apply(list{settings("a", "v")}), "a configured")
}

func TestRecreate(t *testing.T) {
	w := newWorld(t)
	w.apply(list{deployment("web", "old")})
	changed := list{deployment("web", "new")}
	_, err := w.try(changed)
	w.wantError(err, "immutable")
	w.want(w.apply(changed, applyset.Recreate, applyset.DryRun), "web recreated")
	w.want(w.apply(changed, applyset.Recreate), "web recreated")
	w.want(w.apply(changed, applyset.Recreate), "web unchanged")

	w.patch("Deployment.v1.apps", "web", `{"metadata":{"annotations":{"`+applyset.KeepAnnotation+`":"true"}}}`)
	_, err = w.try(list{deployment("web", "newer")}, applyset.Recreate)
	w.wantError(err, "immutable")
	w.want(w.apply(list{applyset.With(deployment("web", "newer"), applier.Recreate)}), "web recreated")

	w.apply(w.manifests(claimManifest))
	_, err = w.try(w.manifests("%s", strings.Replace(claimManifest, "ReadWriteOnce", "ReadWriteMany", 1)), applyset.Recreate)
	w.wantError(err, "immutable")
	w.equal(w.has("PersistentVolumeClaim", "claim"), true)
}

func TestRecreateSparesWhatTurnsForeign(t *testing.T) {
	w := newWorld(t)
	uid := w.apply(list{deployment("web", "old")}).Members[0].Live().GetUID()
	w.once("DELETE deployments/web", func() {
		w.patch("Deployment.v1.apps", "web", `{"metadata":{"labels":{"`+applyset.PartOfLabel+`":"theirs"}}}`)
	})
	_, err := w.try(list{deployment("web", "new")}, applyset.Recreate)
	w.wantError(err, "another set, theirs")
	w.equal(w.get("Deployment.v1.apps", "web").GetUID(), uid)
}

func TestOptionsOfOneMember(t *testing.T) {
	w := newWorld(t)
	w.apply(list{deployment("web", "x")})
	released := func() list { return list{applyset.With(deployment("web", "x"), applier.Release("spec.replicas"))} }
	w.want(w.apply(released()), "web configured")
	w.patch("Deployment.v1.apps", "web", `{"spec":{"replicas":5}}`)
	w.want(w.apply(released()), "web unchanged")
	replicas, _, _ := unstructured.NestedInt64(w.get("Deployment.v1.apps", "web").Object, "spec", "replicas")
	w.equal(replicas, int64(5))
}

func TestBadInputWritesNothing(t *testing.T) {
	w := newWorld(t)
	for text, objects := range map[string]list{
		"listed twice":                {settings("a", "1"), settings("a", "2").WithNamespace(w.namespace)},
		"cannot be a member":          {settings("parent", "v")},
		"object 2 of the set":         {settings("a", "v"), nil},
		"nil":                         {(*corev1ac.ConfigMapApplyConfiguration)(nil)},
		"generateName will not do":    {settings("", "v").WithGenerateName("a-")},
		"Into, Live and Report":       {applyset.With(settings("a", "v"), applier.Into(&corev1.ConfigMap{}))},
		"a dry run is for the whole":  {applyset.With(settings("a", "v"), applier.DryRun)},
		"the manifest is empty; make": {&apply.Manifest{}},
	} {
		result, err := w.try(objects)
		w.wantError(err, text)
		w.equal(result.Condition().Reason, "ApplyFailed")
	}
	for _, parent := range []metav1.Object{nil, (*corev1.ConfigMap)(nil), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "unread"}}} {
		_, err := w.sets.Apply(t.Context(), parent, nil)
		w.wantError(err, "read it from the server first")
	}
	_, err := w.try(nil, nil)
	w.wantError(err, "an option is nil")
	w.equal(len(w.take("P")), 0)

	owner := metav1ac.OwnerReference().WithAPIVersion("v1").WithKind("Pod").WithName("p").WithUID("u").WithController(true)
	owned := upstreamcorev1.ConfigMap("a", "").WithOwnerReferences(owner)
	_, err = w.try(list{owned})
	w.wantError(err, "names another controller, Pod p")
	for _, cfg := range (list{settings("a", "v").UnsetLabels(), settings("a", "v").UnsetLabelsKey(applyset.PartOfLabel), settings("a", "v").UnsetOwnerReferences()}) {
		_, err = w.try(list{cfg})
		w.wantError(err, "this cannot have a tombstone")
	}
	_, err = w.try(w.manifests("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: []}}"))
	w.wantError(err, "must be a map")
	w.equal(w.has("ConfigMap", "a"), false)
}

func TestParentThatIsGoneOrGoing(t *testing.T) {
	w := newWorld(t)
	w.apply(list{settings("a", "v")})
	w.check(w.sets.Objects().AddFinalizer(t.Context(), w.parent, "example.com/wait"))
	w.check(admin.Delete(t.Context(), w.parent))
	w.reread()
	_, err := w.try(list{settings("a", "v"), settings("b", "v")})
	w.wantError(err, "it is being deleted")
	w.want(w.apply(nil, applyset.AllowEmpty), "a pruned")
	w.check(w.sets.Objects().RemoveFinalizer(t.Context(), w.parent, "example.com/wait"))

	_, err = w.try(list{settings("b", "v")})
	w.wantError(err, "not found")
	w.newParent("parent")
	_, err = w.try(list{settings("b", "v")})
	w.wantError(err, "another object has its name")
	w.equal(w.has("ConfigMap", "b"), false)
}
