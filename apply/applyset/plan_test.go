package applyset_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
)

// plan returns a plan that has been saved and read again.
func (w *world) plan(parent metav1.Object, objects list, opts ...applyset.Option) *applyset.Plan {
	w.Helper()
	made, err := w.sets.Plan(w.Context(), parent, objects, opts...)
	w.check(err)
	text, err := json.Marshal(made)
	w.check(err)
	read, err := applyset.UnmarshalPlan(text, nil)
	w.check(err)
	w.equal(read.String(), made.String())
	return read
}

func (w *world) carryOut(plan *applyset.Plan, opts ...applyset.Option) *applyset.Result {
	w.Helper()
	result, err := w.sets.ApplyPlan(w.Context(), plan, opts...)
	w.check(err)
	return result
}

func TestPlanAndDryRun(t *testing.T) {
	w := newWorld(t)
	w.apply(list{settings("a", "v"), settings("b", "old"), secret("c"), secret("d").WithAnnotations(map[string]string{applyset.KeepAnnotation: "true"})})
	before := []any{w.get("ConfigMap", "parent"), w.get("ConfigMap", "b"), w.get("Secret", "c"), w.get("ConfigMap", "e")}
	objects := list{settings("a", "v"), settings("b", "new"), settings("e", "v")}
	const outcomes = "a unchanged, b configured, e created, c pruned, d kept"

	dry := w.apply(objects, applyset.DryRun)
	w.want(dry, outcomes)
	w.equal(dry.Members[1].Plan.Changes()[0].Path, ".data.key")
	w.wantError(w.sets.Wait(t.Context(), dry), "nothing was applied")
	plan := w.plan(w.parent, objects)
	w.equal(summary(plan.Members()), outcomes)
	for _, text := range []string{`~ .data.key: "old" -> "new"`, "create ConfigMap " + w.namespace + "/e", "prune Secret " + w.namespace + "/c\n", "keep Secret"} {
		if !strings.Contains(plan.String(), text) {
			t.Errorf("the plan lacks %q:\n%s", text, plan)
		}
	}
	w.want(w.carryOut(plan, applyset.DryRun), outcomes)
	w.equal([]any{w.get("ConfigMap", "parent"), w.get("ConfigMap", "b"), w.get("Secret", "c"), w.get("ConfigMap", "e")}, before)

	w.want(w.carryOut(plan), outcomes)
	w.equal(w.has("Secret", "c"), false)
	w.equal(w.plan(w.get("ConfigMap", "parent"), objects).String(), "keep Secret "+w.namespace+"/d, because it has the annotation applygen/keep\n")
}

func TestStalePlanWritesNothing(t *testing.T) {
	w := newWorld(t)
	w.apply(list{settings("a", "old"), deployment("web", "x"), secret("c")})
	plan := w.plan(w.parent, list{settings("a", "new"), deployment("web", "x")})
	w.patch("Deployment.v1.apps", "web", `{"spec":{"replicas":2}}`)
	result, err := w.sets.ApplyPlan(t.Context(), plan)
	if w.want(result, "a skipped, web failed"); !errors.As(err, new(*applier.StalePlanError)) {
		t.Errorf("got %v, want a stale plan", err)
	}
	w.equal(w.get("ConfigMap", "a").Object["data"], map[string]any{"key": "old"})
	w.equal(w.has("Secret", "c"), true)

	plan = w.plan(w.parent, list{settings("a", "new")})
	w.check(admin.Delete(t.Context(), w.parent))
	w.newParent("parent")
	_, err = w.sets.ApplyPlan(t.Context(), plan)
	w.wantError(err, "the plan is stale")
}

func TestPlanPrunesOnlyWhatItShowed(t *testing.T) {
	w := newWorld(t)
	w.apply(list{settings("a", "v"), settings("b", "v"), settings("c", "v")})
	plan := w.plan(w.parent, list{settings("a", "v")})
	w.check(admin.Delete(t.Context(), w.object("ConfigMap", "c")))
	w.apply(list{settings("a", "v"), settings("b", "v"), settings("c", "v"), secret("d")})
	w.want(w.carryOut(plan), "a unchanged, b pruned, c kept, d kept")
}

func TestPlanOfTakeOverAndRecreate(t *testing.T) {
	w := newWorld(t)
	_, err := w.sets.Apply(t.Context(), w.newParent("rival"), list{settings("a", "theirs")})
	w.check(err)
	w.apply(list{deployment("web", "old")})
	plan := w.plan(w.parent, list{settings("a", "ours"), deployment("web", "new")}, applyset.TakeOver, applyset.Recreate)
	w.want(w.carryOut(plan), "a configured, web recreated")
	w.equal(metav1.GetControllerOf(w.get("ConfigMap", "a")).UID, w.parent.UID)
}

func TestPlanFromNothing(t *testing.T) {
	w := newWorld(t)
	group, namespace := unique("g")+".example.com", unique("new")
	parent := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "record", Namespace: namespace}}
	objects := w.manifests(widgetManifests, group, namespace)
	outcomes := "widget created, inside created, widgets." + group + " created, " + namespace + " created"
	plan := w.plan(parent, objects, applyset.Standalone)
	w.equal(summary(plan.Members()), outcomes)
	for i, m := range plan.Members() {
		w.equal(m.Plan.IsPredicted(), i < 2)
	}
	w.want(w.carryOut(plan, applyset.DryRun), outcomes)
	w.equal(w.has("Namespace", "/"+namespace), false)

	w.restart()
	result := w.carryOut(plan)
	w.want(result, outcomes)
	w.check(w.sets.Wait(t.Context(), result))
	w.equal(result.Members[0].Live().Object["spec"], map[string]any{"size": int64(1), "colour": "red"})
	w.equal(w.get("Secret", namespace+"/record").GetLabels()[applyset.IDLabel], applyset.ID(plan.Parent()))
	_, err := w.sets.ApplyPlan(t.Context(), plan)
	w.wantError(err, "the plan is stale")
}

func TestDryRunChecksResourcesAgainstTheirNewDefinition(t *testing.T) {
	w := newWorld(t)
	_, err := w.try(w.manifests(strings.Replace(widgetManifests, "size: 1", "sise: 1", 1), unique("g")+".example.com", unique("new")), applyset.DryRun)
	w.wantError(err, "set.yaml:4")
}

func TestBadPlans(t *testing.T) {
	w := newWorld(t)
	plan := w.plan(w.parent, list{settings("a", "v")})
	_, err := w.sets.ApplyPlan(t.Context(), plan, applyset.Force)
	w.wantError(err, "would change what was approved")
	_, err = w.sets.ApplyPlan(t.Context(), nil)
	w.wantError(err, "the plan is empty")
	saved, err := json.Marshal(plan)
	w.check(err)
	for text, edit := range map[string][2]string{
		"version 2":       {`"version":1`, `"version":2`},
		`unknown field`:   {`"prune"`, `"prunes"`},
		"names no parent": {`"name":"parent"`, `"name":""`},
		"has the outcome": {`"created"`, `"pruned"`},
		"member 1":        {`"action":"add"`, `"action":"explode"`},
		"invalid":         {`{`, `[`},
	} {
		_, err := applyset.UnmarshalPlan([]byte(strings.Replace(string(saved), edit[0], edit[1], 1)), nil)
		w.wantError(err, text)
	}
	other, err := applyset.UnmarshalPlan([]byte(strings.ReplaceAll(string(saved), `"manager":"manager"`, `"manager":"other"`)), nil)
	w.check(err)
	_, err = w.sets.ApplyPlan(t.Context(), other)
	w.wantError(err, `is for the manager "other"`)
}
