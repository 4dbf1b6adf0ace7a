package applyset_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply/applyset"
)

func TestPruneAfterRestart(t *testing.T) {
	w := newWorld(t)
	w.newParent("bystander")
	w.apply(list{settings("a", "v"), settings("b", "v"), secret("c"), secret("elsewhere" + w.namespace).WithNamespace("default")})
	w.equal(w.recorded(), "ConfigMap,Secret")
	w.restart()
	w.want(w.apply(list{settings("a", "v")}), "a unchanged, b pruned, elsewhere"+w.namespace+" pruned, c pruned")
	w.equal([]bool{w.has("ConfigMap", "b"), w.has("Secret", "c"), w.has("ConfigMap", "bystander")}, []bool{false, false, true})
	w.equal(w.recorded(), "ConfigMap")
	w.equal(w.parent.Annotations["applyset.kubernetes.io/additional-namespaces"], "")
}

func TestRecordThatIsWiped(t *testing.T) {
	w := newWorld(t)
	w.apply(list{settings("a", "v"), secret("b")})
	w.patch("ConfigMap", "parent", `{"metadata":{"labels":null,"annotations":null}}`)
	w.reread()
	w.want(w.apply(list{settings("a", "v")}), "a unchanged, b pruned")
	w.equal(w.recorded(), "ConfigMap")
}

func TestKindThatIsNoLongerServed(t *testing.T) {
	w := newWorld(t)
	w.apply(list{settings("a", "v"), secret("b")})
	w.patch("ConfigMap", "parent", `{"metadata":{"annotations":{"`+kindsAnnotation+`":" Secret,\r\nGone.example.com, ,ConfigMap"}}}`)
	w.reread()
	w.want(w.apply(list{settings("a", "v")}), "a unchanged, b pruned")
	w.equal(w.recorded(), "ConfigMap,Gone.example.com") // its API may only be down
	w.take("")
	w.apply(list{settings("a", "v")})
	w.equal(w.take(""), []string{"GET configmaps"})
}

func TestParentDeletedWithOrphaning(t *testing.T) {
	w := newWorld(t)
	w.apply(list{secret("a")})
	w.check(w.sets.Objects().AddFinalizer(t.Context(), w.parent, "example.com/wait"))
	w.check(admin.Delete(t.Context(), w.parent, client.PropagationPolicy(metav1.DeletePropagationOrphan)))
	w.reread()
	w.want(w.apply(nil, applyset.AllowEmpty), "a kept")
	// The garbage collector does this much.
	w.patch("Secret", "a", `{"metadata":{"ownerReferences":null}}`)
	w.patch("ConfigMap", "parent", `{"metadata":{"finalizers":["example.com/wait"]}}`)
	w.reread()
	w.want(w.apply(nil, applyset.AllowEmpty), "a kept")
}

func TestCrashAtEveryRequest(t *testing.T) {
	w := newWorld(t)
	for last, finished := int64(0), false; !finished; last++ {
		w.apply(list{settings("a", "v"), settings("b", "v")})
		var sent atomic.Int64
		w.intercept(func(string) error {
			if sent.Add(1) > last {
				return errors.New("crashed")
			}
			return nil
		})
		_, err := w.try(list{secret("c"), deployment("web", "x")})
		finished = err == nil
		w.intercept(nil)
		w.restart()
		w.reread()
		w.apply(list{settings("a", "v")})
		if w.has("ConfigMap", "b") || w.has("Secret", "c") || w.has("Deployment.v1.apps", "web") || w.recorded() != "ConfigMap" {
			t.Fatalf("a crash after %d requests left an object behind, or the record %q", last, w.recorded())
		}
	}
}

func TestNoPruneAfterFailure(t *testing.T) {
	w := newWorld(t)
	w.apply(list{secret("old")})
	result, err := w.try(list{deployment("web", "x"), settings("Not Valid", "v"), settings("a", "v")})
	if w.want(result, "web skipped, Not Valid failed, a created"); !apierrors.IsInvalid(err) {
		t.Errorf("got %v, want the server's refusal", err)
	}
	w.equal(result.Condition().Reason, "ApplyFailed")
	result, err = w.try(w.manifests("{apiVersion: example.com/v1, kind: Unknown, metadata: {name: u}}"))
	w.wantError(err, "Unknown")
	w.equal(result.Members[0].Outcome, applyset.Failed)
	w.equal(len(w.take("DELETE")), 0)
}

func TestEmptySetAndNoPrune(t *testing.T) {
	w := newWorld(t)
	w.apply(nil)
	w.apply(list{secret("a")})
	if _, err := w.try(nil); !errors.Is(err, applyset.ErrEmpty) {
		t.Errorf("got %v, want ErrEmpty", err)
	}
	w.equal(w.apply(list{settings("b", "v")}, applyset.NoPrune).Members[1].String(), "Secret "+w.namespace+"/a kept, because pruning is off")
	w.restart()
	w.want(w.apply(nil, applyset.AllowEmpty), "b pruned, a pruned")
	w.equal(w.recorded(), "")
}

func TestExemptObjects(t *testing.T) {
	w := newWorld(t)
	keep := func(value string) map[string]string { return map[string]string{applyset.KeepAnnotation: value} }
	result := w.apply(list{secret("a").WithAnnotations(keep("true")), secret("b"), secret("c").WithAnnotations(keep("false")), secret("d")})
	w.equal(len(result.Members[0].Live().GetOwnerReferences()), 0)
	w.patch("Secret", "b", `{"metadata":{"annotations":{"`+applyset.KeepAnnotation+`":"yes"}}}`)
	w.patch("Secret", "d", `{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"Pod","name":"p","uid":"u","controller":true}]}}`)
	result = w.apply(list{settings("e", "v")})
	w.want(result, "e created, a kept, b kept, c pruned, d kept")
	w.equal(result.Ready(), true)
	w.patch("Secret", "b", `{"metadata":{"annotations":null}}`)
	w.restart()
	w.want(w.apply(list{settings("e", "v")}), "e unchanged, a kept, b pruned, d kept")
}

func TestPreciousKinds(t *testing.T) {
	w := newWorld(t)
	group, namespace := unique("g")+".example.com", unique("new")
	objects := append(w.manifests(widgetManifests, group, namespace), w.manifests(claimManifest)...)
	w.apply(objects)
	outcomes := func(objects list, opts ...applyset.Option) (lines []string) {
		for _, m := range w.apply(objects, opts...).Members[len(objects):] {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(m.Kind.Kind, " ", m.Outcome, " ", m.Message)))
		}
		slices.Sort(lines)
		return lines
	}
	w.equal(outcomes(objects[:1]), []string{
		"ConfigMap pruned", "CustomResourceDefinition kept a CustomResourceDefinition is pruned only on request",
		"Namespace kept a Namespace is pruned only on request", "PersistentVolumeClaim kept a PersistentVolumeClaim is pruned only on request",
	})
	all := applyset.AlsoPrune(schema.GroupKind{Kind: "Namespace"}, schema.GroupKind{Kind: "PersistentVolumeClaim"}, schema.ParseGroupKind("CustomResourceDefinition.apiextensions.k8s.io"))
	occupied := " kept Widget " + namespace + "/widget would go with it"
	w.equal(outcomes(objects[:1], all), []string{"CustomResourceDefinition" + occupied, "Namespace" + occupied, "PersistentVolumeClaim pruned"})
	w.equal(outcomes(nil, all, applyset.AllowEmpty), []string{"CustomResourceDefinition pruned", "Namespace pruned", "Widget pruned"})
	w.equal(w.recorded(), "")
}

func TestStrayThatChangesJustBeforeItsDeletion(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(w *world)
		stays  bool
	}{
		"replaced": {stays: true, change: func(w *world) {
			if err := errors.Join(admin.Delete(w.Context(), w.object("Secret", "b")), admin.Create(w.Context(), w.object("Secret", "b"))); err != nil {
				w.Error(err)
			}
		}},
		"unlabelled": {stays: true, change: func(w *world) { w.patch("Secret", "b", `{"metadata":{"labels":null}}`) }},
		"exempted": {stays: true, change: func(w *world) {
			w.patch("Secret", "b", `{"metadata":{"annotations":{"`+applyset.KeepAnnotation+`":""}}}`)
		}},
		"only edited": {change: func(w *world) { w.patch("Secret", "b", `{"stringData":{"more":"v"}}`) }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.apply(list{settings("a", "v"), secret("b")})
			w.once("DELETE secrets/b", func() { tc.change(w) })
			w.apply(list{settings("a", "v")})
			w.equal(w.has("Secret", "b"), tc.stays)
		})
	}
}

func TestOutdatedParentPrunesNothing(t *testing.T) {
	w := newWorld(t)
	w.apply(list{settings("a", "v")})
	outdated := w.parent.DeepCopy()
	w.patch("ConfigMap", "parent", `{"data":{"wants":"b"}}`)
	w.reread()
	w.apply(list{settings("a", "v"), settings("b", "v")})
	if _, err := w.sets.Apply(t.Context(), outdated, list{settings("a", "v")}); !apierrors.IsConflict(err) || !w.has("ConfigMap", "b") {
		t.Errorf("got %v, want a conflict that spares b", err)
	}
}
