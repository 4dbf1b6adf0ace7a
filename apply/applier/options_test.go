package applier_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/applier"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func TestOutcomes(t *testing.T) {
	t.Parallel()
	s := absent(t, configMap)
	for _, step := range []struct {
		config string
		want   applier.Outcome
	}{
		{`data: {a: a}`, applier.Created},
		{`data: {a: a}`, applier.Unchanged},
		{`data: {a: b}`, applier.Configured},
		{`data: {a: b, x: {UNSET}}`, applier.Configured},
		{`data: {a: b, x: {UNSET}}`, applier.Unchanged},
		{`data: {a: b}`, applier.Configured},
	} {
		var rehearsed, result, cached applier.Result
		s.mustApply("m", step.config, applier.Report(&rehearsed), applier.DryRun)
		live := s.mustApply("m", step.config, applier.Report(&result))
		_, requests := s.counted("m", step.config, applier.Report(&cached), applier.Live(live))
		s.wantRequests(requests)
		s.wantEqual(step.config, []applier.Outcome{step.want, step.want, applier.Unchanged}, []applier.Outcome{rehearsed.Outcome, result.Outcome, cached.Outcome})
	}

	// A cache that lacks the object may be right, or behind.
	var result applier.Result
	_, requests := absent(t, configMap).counted("m", `data: {a: a}`, applier.Report(&result), applier.Live(nil))
	s.wantRequests(requests, "apply")
	s.wantEqual("the outcome", applier.Created, result.Outcome)
	s.mustApply("m", `data: {a: b}`, applier.Report(&result), applier.Live(nil))
	s.wantEqual("the outcome", applier.Unchanged, result.Outcome)
}

func TestRelease(t *testing.T) {
	t.Parallel()
	replicas := strings.Replace(deploymentBase, "spec: {", "spec: {replicas: 3, ", 1)
	for name, config := range map[string]string{"left out": deploymentBase, "still there": replicas} {
		t.Run(name, func(t *testing.T) {
			s := absent(t, deployment)
			s.mustApply("m", replicas)
			release := applier.Release("spec.replicas")
			plan := s.plan(config, release)
			s.wantPrinted(plan, "update Deployment default/NAME as \"m\"\n= .spec.replicas: give up, and keep the value\n")
			s.check(s.applyPlan(s.saved(plan)))
			s.want("spec.replicas", `3`)
			s.check(s.plainApply("autoscaler", `spec: {replicas: 7}`))
			live := s.mustApply("m", config, release)
			s.want("spec.replicas", `7`)
			s.wantEqual("verdicts", []bool{true, true}, s.judged(live, config, release))
		})
	}
	t.Run("from the start", func(t *testing.T) {
		s := absent(t, deployment)
		s.mustApply("m", replicas, applier.Release(".spec.replicas"))
		s.want("spec.replicas", `3`)
		s.check(s.plainApply("autoscaler", `spec: {replicas: 7}`))
	})
	t.Run("whose parent is dropped", func(t *testing.T) {
		s := existing(t, gadget)
		s.mustApply("m", `spec: {box: {left: l, right: r}, items: [{name: i, value: v, ports: [{port: 1}]}]}`)
		s.mustApply("m", `spec: {text: t}`, applier.Release("spec.box.left", "spec.items[name=i].value"))
		s.want("spec", `{count: 1, text: t, box: {left: l}, items: [{name: i, value: v}]}`)
		s.wantEqual("ownership", map[string][]string{"base": {".spec.count"}, "m": {".spec.text"}}, s.ownership(s.get()))
	})
	t.Run("whose parent is dropped later", func(t *testing.T) {
		s, release := existing(t, gadget), applier.Release("spec.box.left", "spec.items[name=i].value")
		s.mustApply("m", `spec: {box: {left: l, right: r}, items: [{name: i, value: v}]}`)
		s.mustApply("m", `spec: {box: {right: r}, items: [{name: i}]}`, release)
		live := s.mustApply("m", `spec: {text: t}`, release)
		s.want("spec", `{count: 1, text: t, box: {left: l}, items: [{name: i, value: v}]}`)
		s.mustApply("m", `spec: {text: t}`, release)
		s.wantUnwritten(live)
	})
	t.Run("refused", func(t *testing.T) {
		s := absent(t, gadget)
		for path, want := range map[string]string{
			"spec.txet": `no field "txet"`, "spec.engines[0].name": "atomic", "spec.items[name=i].name": "key of its list",
			"metadata.name": "identifies", "spec.box": "has a tombstone",
		} {
			_, err := s.apply("m", `spec: {box: {left: {UNSET}}}`, applier.Release(path))
			s.wantError(err, want)
		}
	})
}

func TestRecreate(t *testing.T) {
	t.Parallel()
	changed := strings.Replace(job.base, "image: app", "image: next", 1)
	s := absent(t, job)
	first := s.mustApply("m", job.base)
	if _, err := s.apply("m", changed); !apierrors.IsInvalid(err) {
		t.Fatalf("got %v, want Invalid", err)
	}
	_, err := s.apply("m", strings.Replace(changed, "Never", "Sometimes", 1), applier.Recreate)
	s.wantError(err, "its replacement would be refused")
	_, err = s.apply("m", strings.Replace(job.base, "spec: {", "spec: {parallelism: -1, ", 1), applier.Recreate)
	s.wantError(err, "parallelism")
	plan := s.saved(s.plan(changed, applier.Recreate))
	s.wantEqual("the plan's first line", true, plan.Recreates() && strings.HasPrefix(plan.String(), "delete and create Job"))
	s.wantUnwritten(first)

	var result applier.Result
	s.check(s.applyPlan(plan, applier.Report(&result)))
	second := s.get()
	s.wantEqual("the outcome", applier.Recreated, result.Outcome)
	s.wantEqual("whether it is new", true, second.GetUID() != first.GetUID())
	s.wantEqual("the UID after a change in place", second.GetUID(), s.mustApply("m", "{metadata: {labels: {a: a}}, "+changed+"}", applier.Recreate).GetUID())

	for k, next := range map[*kind]string{
		&deployment:  strings.ReplaceAll(deploymentBase, "app: a", "app: b"),
		&roleBinding: `roleRef: {kind: Role, name: next}`,
		&statefulSet: deploymentBase,
		&secret:      `{type: example.com/next, data: {x: {UNSET}}}`,
	} {
		s := absent(t, *k)
		s.mustApply("m", k.base)
		s.mustApply("m", next, applier.Recreate, applier.Report(&result))
		s.wantEqual("the outcome for "+k.gvk.Kind, applier.Recreated, result.Outcome)
	}

	s = absent(t, secret)
	s.mustApply("m", `{metadata: {finalizers: [a.io/x]}, type: Opaque}`)
	_, err = s.apply("m", `type: example.com/next`, applier.Recreate)
	s.wantError(err, "waits for its finalizers")
}

func TestPlanThatCreatesIsCheckedAgain(t *testing.T) {
	t.Parallel()
	s := absent(t, kindOf[corev1ac.PersistentVolumeClaimApplyConfiguration]("v1", "PersistentVolumeClaim", ""))
	const claim = `spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`
	plan := s.plan(claim)
	class := &unstructured.Unstructured{}
	s.check(class.UnmarshalJSON([]byte(`{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "example.com/none",
		"metadata": {"name": "` + s.name + `", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}}`)))
	classes := admin.Resource(schema.GroupVersionResource{Group: "storage.k8s.io", Version: "v1", Resource: "storageclasses"})
	_, err := classes.Create(t.Context(), class, metav1.CreateOptions{})
	s.check(err)
	defer func() { s.check(classes.Delete(t.Context(), s.name, metav1.DeleteOptions{})) }()
	for t.Context().Err() == nil && !strings.Contains(s.plan(claim).String(), "storageClassName") {
		// Admission learns of the class through a watch.
	}
	s.wantStale(s.applyPlan(plan), applier.StalePlanError{Paths: []string{".spec.storageClassName"}})
	s.wantAbsent()

	// The server makes up some of these kinds' values anew each time.
	for _, k := range []kind{job, service, pod} {
		s := absent(t, k)
		s.check(s.applyPlan(s.saved(s.plan(k.base))))
	}
}

func TestPlanShowsLinesOfText(t *testing.T) {
	t.Parallel()
	s := absent(t, configMap)
	s.mustApply("m", `data: {app.conf: "a\nb\nc\n", gone: "x\ny"}`)
	s.wantPrinted(s.plan(`data: {app.conf: "a\nB\e[2J\nc\n", short: "\u202e"}`), `
update ConfigMap default/NAME as "m"
- .data.gone:
    -x
    -y
+ .data.short: "\u202e"
~ .data["app.conf"]:
    @@ -1,3 +1,3 @@
     a
    -b
    +B\x1b[2J
     c
`)
}

func TestGenerateName(t *testing.T) {
	t.Parallel()
	_, err := newApplier(t, "m").Apply(t.Context(), corev1ac.ConfigMap("", namespace).WithGenerateName("c-"))
	absent(t, configMap).wantError(err, "an apply needs a name")
}

func TestFinalizers(t *testing.T) {
	t.Parallel()
	const finalizer = "a.io/mine"
	s := existing(t, configMap)
	a, log := logging(t, "m")
	var obj corev1.ConfigMap
	s.mustApply("m", `data: {a: a}`, applier.Into(&obj))
	obj.TypeMeta = metav1.TypeMeta{}
	s.update("other", `metadata: {finalizers: [a.io/other]}`)
	s.check(a.AddFinalizer(t.Context(), &obj, finalizer))
	s.check(a.AddFinalizer(t.Context(), &obj, finalizer))
	s.wantRequests(log.take(), "get", "patch")
	s.mustApply("m", `data: {a: a}`, applier.Adopt("m"))
	s.want("metadata.finalizers", `[a.io/other, a.io/mine]`)

	s.delete()
	stale := obj.DeepCopy()
	s.wantError(a.AddFinalizer(t.Context(), &obj, "a.io/late"), "being deleted")
	s.check(racing(t, "m", 2, func() { s.update("other", `data: {r: r}`) }).RemoveFinalizer(t.Context(), &obj, finalizer))
	s.wantEqual("the object's finalizers", []string{"a.io/other"}, obj.Finalizers)
	s.want("data", `{base: b, a: a, r: r}`)
	s.wantOwned("m", ".data.a")

	s.update("other", `metadata: {finalizers: null}`)
	s.check(a.RemoveFinalizer(t.Context(), stale, finalizer))
	if err := a.AddFinalizer(t.Context(), &obj, finalizer); !apierrors.IsNotFound(err) {
		t.Errorf("got %v, want NotFound", err)
	}
	s.wantAbsent()

	// A successor's finalizer is not ours to remove.
	successor := s.mustApply("other", `metadata: {finalizers: [a.io/mine]}`)
	s.check(a.RemoveFinalizer(t.Context(), stale, finalizer))
	s.wantUnwritten(successor)
}
