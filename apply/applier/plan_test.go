package applier_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	upstreamappsv1 "k8s.io/client-go/applyconfigurations/apps/v1"

	"github.com/applygen/applygen/apply/applier"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
)

func (s *subject) plan(text string, opts ...applier.Option) *applier.Plan {
	s.Helper()
	makePlan := newApplier(s, "m").Plan
	if s.subresource != "" {
		makePlan = newApplier(s, "m").PlanStatus
	}
	plan, err := makePlan(s.Context(), s.config(text), s.options(opts)...)
	s.check(err)
	return plan
}

func (s *subject) forKind(gvk schema.GroupVersionKind) any {
	if gvk != s.gvk {
		return nil
	}
	return s.newBuilder()
}

// saved returns the plan as another process would read it.
func (s *subject) saved(plan *applier.Plan) *applier.Plan {
	s.Helper()
	data, err := json.MarshalIndent(plan, "", "\t")
	s.check(err)
	read, err := applier.UnmarshalPlan(data, s.forKind)
	s.check(err)
	s.wantEqual("the saved plan", plan.String(), read.String())
	return read
}

func (s *subject) applyPlan(plan *applier.Plan, opts ...applier.Option) error {
	_, err := newApplier(s, "m").ApplyPlan(s.Context(), plan, opts...)
	return err
}

func (s *subject) wantStale(err error, want applier.StalePlanError) {
	s.Helper()
	var stale *applier.StalePlanError
	if !errors.As(err, &stale) {
		s.Fatalf("got %v, want a StalePlanError", err)
	}
	s.wantEqual("the error", want, *stale)
}

func (s *subject) wantPrinted(plan *applier.Plan, want string) {
	s.Helper()
	s.wantEqual("the plan", strings.TrimPrefix(want, "\n"), strings.ReplaceAll(plan.String(), s.name, "NAME"))
}

const plannedGadget = `spec: {text: new, count: 1, entries: {added: a, held: h, x: {UNSET}}, tags: [b, a], items: [{name: side, UNSET}]}`

func beforeThePlan(t *testing.T) *subject {
	s := existing(t, gadget).insisting()
	s.mustApply("m", `spec: {box: {left: dropped}, tags: [a, b]}`)
	s.setAs("apply", `spec: {text: old, items: [{name: side, value: v}, {name: stays}]}`)
	s.update("updater", `spec: {entries: {x: x, z: z}}`)
	s.mustApply("n", `spec: {entries: {held: {UNSET}}}`)
	return s
}

func TestPlanListsEveryChange(t *testing.T) {
	t.Parallel()
	s := beforeThePlan(t)
	before := s.get()
	_, err := newApplier(t, "m").Plan(t.Context(), s.config(plannedGadget))
	s.wantConflicts(err, `.spec.entries.held "n" (tombstone)`, `.spec.entries.x "updater" (update)`, `.spec.items[name="side"] "other"`, `.spec.text "other"`)
	plan := s.plan(plannedGadget, applier.Force)
	s.wantPrinted(plan, `
update Gadget default/NAME as "m"
- .spec.box.left: "dropped"
+ .spec.entries.added: "a"
+ .spec.entries.held: "h"
    displaces "n" (tombstone)
- .spec.entries.x: "x"
    displaces "updater" (update)
- .spec.items[name="side"]: {"name":"side","value":"v"}
    displaces "other"
~ .spec.tags: order ["a","b"] -> ["b","a"]
~ .spec.text: "old" -> "new"
    displaces "other"
`)
	s.wantEqual("the last change", applier.Change{
		Path: ".spec.text", Action: applier.ActionChange, Old: []byte(`"old"`), New: []byte(`"new"`),
		Displaces: []applier.Owner{{Manager: "other", Operation: "Apply"}},
	}, plan.Changes()[6])
	s.check(s.applyPlan(plan, applier.DryRun))
	s.wantUnwritten(before)

	twin := beforeThePlan(t)
	twin.mustApply("m", plannedGadget, applier.Force)
	s.check(s.applyPlan(s.saved(plan)))
	s.wantEqual("state", twin.outcome(), s.outcome())
	s.wantPrinted(s.plan(plannedGadget), "update Gadget default/NAME as \"m\"\n  no changes\n")
}

func TestPlanSurvivesUnrelatedChanges(t *testing.T) {
	t.Parallel()
	s := beforeThePlan(t)
	plan := s.saved(s.plan(plannedGadget, applier.Force))
	s.on("status").update("controller", `status: {count: 3}`)
	s.update("updater", `{metadata: {labels: {l: l}}, spec: {entries: {z: changed, more: m}}}`)
	s.check(s.applyPlan(plan))
	s.want("spec.entries", `{added: a, held: h, z: changed, more: m}`)
	s.want("status", `count: 3`)
}

func TestStalePlan(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ update, path string }{
		"a field that it changes":   {`text: third`, ".spec.text"},
		"to the planned value":      {`text: new`, ".spec.text"},
		"a field that it adds":      {`entries: {added: theirs}`, ".spec.entries.added"},
		"a field that it removes":   {`entries: {x: changed}`, ".spec.entries.x"},
		"inside a removed item":     {`items: [{name: side, value: w}, {name: stays}]`, `.spec.items[name="side"]`},
		"a field that it only owns": {`count: 2`, ".spec.count"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := beforeThePlan(t)
			plan := s.saved(s.plan(plannedGadget, applier.Force))
			s.update("late", "spec: {"+tc.update+"}")
			before := s.get()
			err := s.applyPlan(plan)
			s.wantStale(err, applier.StalePlanError{Paths: []string{tc.path}})
			s.wantError(err, tc.path)
			s.wantUnwritten(before)
		})
	}
}

func TestPlanForAReplacedObject(t *testing.T) {
	t.Parallel()
	s := absent(t, configMap)
	create := s.saved(s.plan(`data: {a: a, x: {UNSET}}`))
	s.wantPrinted(create, "create ConfigMap default/NAME as \"m\"\n+ .data.a: \"a\"\n= .data.x: hold the tombstone\n")
	s.wantAbsent()
	s.check(s.applyPlan(create))
	s.wantOwned("m:unset", ".data.x")
	s.wantStale(s.applyPlan(create), applier.StalePlanError{Replaced: true})

	update := s.saved(s.plan(`data: {a: b}`))
	s.wantPrinted(update, "update ConfigMap default/NAME as \"m\"\n~ .data.a: \"a\" -> \"b\"\n= .data.x: release the tombstone\n")
	s.delete()
	s.wantStale(s.applyPlan(update), applier.StalePlanError{Replaced: true})
	s.wantAbsent()
	before := s.mustApply("m", `data: {a: a, x: {UNSET}}`)
	s.wantStale(s.applyPlan(update), applier.StalePlanError{Replaced: true})
	s.wantUnwritten(before)
}

// The requests are a read, a rehearsal, the claim and the apply.
func TestNoWindowBetweenCheckAndWrite(t *testing.T) {
	t.Parallel()
	for n := 2; n <= 4; n++ {
		for _, related := range []bool{false, true} {
			t.Run(fmt.Sprint("before request ", n, ", related ", related), func(t *testing.T) {
				t.Parallel()
				s := existing(t, configMap)
				s.setAs("apply", `data: {a: old, x: x}`)
				plan := s.plan(`data: {a: new, x: {UNSET}}`, applier.Force)
				race := map[bool]string{false: `data: {r: raced}`, true: `data: {a: raced}`}[related]
				_, err := racing(t, "m", n, func() { s.update("racer", race) }).ApplyPlan(t.Context(), plan)
				if !related {
					s.check(err)
					s.want("data", `{base: b, a: new, r: raced}`)
					return
				}
				s.wantStale(err, applier.StalePlanError{Paths: []string{".data.a"}})
				s.want("data", `{base: b, a: raced, x: x}`)
				s.wantOwned("other", ".data.x")
			})
		}
	}
	s := absent(t, configMap)
	plan := s.plan(`data: {a: a}`, applier.Force)
	_, err := racing(t, "m", 2, func() { s.mustApply("racer", `data: {a: raced}`) }).ApplyPlan(t.Context(), plan)
	s.wantStale(err, applier.StalePlanError{Replaced: true})
	s.want("data", `a: raced`)
}

func TestPlanIsNeverAppliedTwice(t *testing.T) {
	t.Parallel()
	s := existing(t, gadget)
	s.update("other", `spec: {tags: [], text: old}`)
	plan := s.plan(`spec: {text: new, tags: {UNSET}}`, applier.Force)
	// The fifth request removes the empty set, which the apply cannot.
	_, err := racing(t, "m", 5, func() { s.update("racer", `spec: {text: raced, tags: [raced]}`) }).ApplyPlan(t.Context(), plan)
	s.wantError(err, "plan again")
	s.want("spec", `{count: 1, text: raced, tags: [raced]}`)
	s.wantOwned("m:keep")
}

func TestPlanAndValuesThatTheServerPicks(t *testing.T) {
	t.Parallel()
	s := existing(t, deployment)
	s.update("other", inApp(`image: "app:1", imagePullPolicy: Never`))
	plan := s.plan(inApp(`imagePullPolicy: {UNSET}`), applier.Force)
	s.mustApply("other", inApp(`image: "app:latest"`), applier.Force)
	s.wantStale(s.applyPlan(plan), applier.StalePlanError{Paths: []string{`.spec.template.spec.containers[name="app"].imagePullPolicy`}})

	s = existing(t, service)
	plan = s.plan(`spec: {type: NodePort, ports: [{name: a, port: 2}]}`)
	existing(t, service).mustApply("m", `spec: {type: NodePort}`)
	s.check(s.applyPlan(plan))

	s = existing(t, kindOf[appsv1ac.DaemonSetApplyConfiguration]("apps/v1", "DaemonSet", deploymentBase))
	plan = s.plan(inApp(`tty: true`))
	s.update("other", `spec: {template: {metadata: {annotations: {restart: now}}}}`)
	s.check(s.applyPlan(plan))
}

func TestPlanForStatus(t *testing.T) {
	t.Parallel()
	s := existing(t, gadget).on("status")
	s.setAs("update", `status: {text: x, count: 1}`)
	plan := s.saved(s.plan(`status: {count: 1, text: {UNSET}}`, applier.Force))
	s.wantPrinted(plan, `
update the status of Gadget default/NAME as "m"
- .status.text: "x"
    displaces "other" (update, status)
`)
	s.check(s.applyPlan(plan))
	s.want("status", `count: 1`)
}

func TestPlanForAnUpstreamBuilder(t *testing.T) {
	t.Parallel()
	s := existing(t, deployment)
	plan, err := newApplier(t, "m").Plan(t.Context(), upstreamappsv1.Deployment(s.name, namespace).WithSpec(upstreamappsv1.DeploymentSpec().WithReplicas(3)))
	s.check(err)
	s.wantPrinted(plan, "update Deployment default/NAME as \"m\"\n~ .spec.replicas: 1 -> 3\n")
	s.check(s.applyPlan(s.saved(plan)))
	s.want("spec.replicas", `3`)
}

func TestPlanMasksSecrets(t *testing.T) {
	t.Parallel()
	s := absent(t, secret)
	s.wantPrinted(s.plan(`stringData: {a: hunter2}`), "create Secret default/NAME as \"m\"\n+ .data.a: (secret)\n+ .type: \"Opaque\"\n")
	s.mustApply("m", `{metadata: {annotations: {example.com/original: hunter2}}, data: {a: b2xk, b: b2xk}}`)
	plan := s.plan(`{metadata: {labels: {l: shown}}, data: {a: bmV3, b: {UNSET}}}`)
	s.wantPrinted(plan, `
update Secret default/NAME as "m"
~ .data.a: (secret) -> (secret)
- .data.b: (secret)
- .metadata.annotations["example.com/original"]: (secret)
+ .metadata.labels.l: "shown"
`)
	if !bytes.Contains(s.encode(plan), []byte("bmV3")) {
		t.Error("the saved plan lacks the value")
	}
}

func TestPlanMisuse(t *testing.T) {
	t.Parallel()
	s := existing(t, configMap)
	plan := s.plan(`data: {a: a}`)
	s.wantError(s.applyPlan(plan, applier.Force), "would change what was approved")
	s.wantError(s.applyPlan(nil), "empty")
	s.wantError(s.applyPlan(&applier.Plan{}), "empty")
	_, err := newApplier(t, "n").ApplyPlan(t.Context(), plan)
	s.wantError(err, `for the manager "m"`)
	if _, err := newApplier(t, "m").Plan(t.Context(), s.config(`data: {"not a key": a}`)); !apierrors.IsInvalid(err) {
		t.Errorf("got %v, want Invalid", err)
	}

	saved := string(s.encode(plan))
	for _, tc := range []struct{ old, new, want string }{
		{`"version":1`, `"version":2`, "it has version 2"},
		{`"manager":"m"`, `"manager":"m","approved":true`, `unknown field "approved"`},
		{`"action":"add"`, `"action":"copy"`, `unknown action "copy"`},
		{`"kind":"ConfigMap"`, `"kind":""`, `its manifest: .kind: this is missing`},
		{`"data":`, `"date":`, ".date"},
		{`}]}`, ``, "unexpected end"},
	} {
		_, err := applier.UnmarshalPlan([]byte(strings.Replace(saved, tc.old, tc.new, 1)), s.forKind)
		s.wantError(err, tc.want)
	}
}

// The file stands for plans that users have saved. Never change it.
func TestPlanOfVersion1(t *testing.T) {
	t.Parallel()
	s := beforeThePlan(t)
	data, err := os.ReadFile("testdata/plan-v1.json")
	s.check(err)
	plan, err := applier.UnmarshalPlan([]byte(strings.NewReplacer("NAME", s.name, "UID", string(s.get().GetUID())).Replace(string(data))), s.forKind)
	s.check(err)
	s.check(s.applyPlan(plan))
	s.want("spec", `{text: new, count: 1, entries: {added: a, held: h, z: z}, tags: [b, a], items: [{name: stays}]}`)
}
