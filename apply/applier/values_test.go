package applier_test

import (
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimefake "sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/controllerruntime"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func TestContainerLosesItsLastChild(t *testing.T) {
	t.Parallel()
	const app = "spec.template.spec"
	for name, tc := range map[string]struct {
		kind                               kind
		other, first, second, field, value string
	}{
		"struct":              {gadget, ``, `spec: {box: {left: l}}`, `spec: {box: {}}`, "spec.box", `{}`},
		"map":                 {gadget, ``, `spec: {entries: {a: a}}`, `spec: {entries: {}}`, "spec.entries", `{}`},
		"map entry":           {gadget, ``, `spec: {boxes: {k: {left: l}}}`, `spec: {boxes: {k: {}}}`, "spec.boxes", `{k: {}}`},
		"beside a tombstone":  {gadget, `spec: {text: t}`, `spec: {box: {left: l}}`, `spec: {box: {}, text: {UNSET}}`, "spec", `{count: 1, box: {}}`},
		"that another wanted": {gadget, `spec: {box: {}}`, `spec: {box: {left: l}}`, ``, "spec.box", `{}`},
		"built-in":            {deployment, ``, `spec: {template: {spec: {dnsConfig: {searches: [a]}}}}`, `spec: {template: {spec: {dnsConfig: {}}}}`, app + ".dnsConfig", `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := existing(t, tc.kind)
			s.check(s.plainApply("other", tc.other))
			before := s.mustApply("m", tc.first)
			rehearsed := s.mustApply("m", tc.second, applier.Force, applier.DryRun)
			s.wantUnwritten(before)
			result := s.mustApply("m", tc.second, applier.Force)
			s.want(tc.field, tc.value)
			s.wantEqual("ownership in the dry run", s.ownership(result), s.ownership(rehearsed))
			s.wantEqual("the spec in the dry run", result.Object["spec"], rehearsed.Object["spec"])
		})
	}
	t.Run("but not for an invalid apply", func(t *testing.T) {
		s := existing(t, gadget)
		before := s.mustApply("m", `spec: {box: {left: l}}`)
		_, err := s.apply("m", `spec: {box: {}, text: far too long to be valid}`)
		s.wantError(err, "Too long")
		s.wantUnwritten(before)
	})
}

func TestItemsWithLargeKeys(t *testing.T) {
	t.Parallel()
	for _, id := range []int64{1_000_000, 123_456_789_012, 1<<53 + 1, -1 << 62} {
		s := existing(t, gadget).insisting()
		s.setAs("apply", fmt.Sprintf(`spec: {rules: [{id: 1}, {id: %d}]}`, id))
		tombstone := fmt.Sprintf(`spec: {rules: [{id: %d, UNSET}]}`, id)
		_, err := s.apply("m", tombstone)
		s.wantConflicts(err, fmt.Sprintf(`.spec.rules[id=%d] "other"`, id))
		live := s.mustApply("m", tombstone, applier.Force)
		s.want("spec.rules", `[{id: 1}]`)
		s.wantEqual("verdicts", []bool{true, true}, s.judged(live, tombstone))
	}
	s := existing(t, gadget)
	s.setAs("apply", `spec: {rules: [{id: 9007199254740992}]}`)
	before := s.get()
	_, err := s.apply("m", `spec: {rules: [{id: 9007199254740993, UNSET}]}`, applier.Force)
	s.wantError(err, "rounds such a large number")
	s.wantUnwritten(before)
}

func TestWriteOnlyField(t *testing.T) {
	t.Parallel()
	s := absent(t, secret)
	s.mustApply("m", `stringData: {a: a, b: b}`)
	s.mustApply("m", `stringData: {a: a}`)
	s.want("data", `a: YQ==`)
	for _, text := range []string{`{stringData: {a: a}, data: {a: {UNSET}}}`, `{stringData: {a: a}, data: {UNSET}}`} {
		_, err := s.apply("m", text)
		s.wantError(err, "beside a tombstone")
	}
	s.mustApply("n", `data: {h: {UNSET}}`)
	_, err := s.apply("m", `stringData: {h: h}`)
	s.wantConflicts(err, `.data.h "n" (tombstone)`)

	// The first release sent stringData as it is.
	s = absent(t, secret)
	s.check(s.plainApply("m", `stringData: {a: a, b: b}`))
	s.mustApply("m", `stringData: {a: a}`, applier.Live(s.get()))
	s.want("data", `a: YQ==`)
}

func TestDeletedObjectStaysDeleted(t *testing.T) {
	t.Parallel()
	const finalizer = `metadata: {finalizers: [a.io/x]}`
	terminating := func() *subject {
		s := existing(t, configMap)
		s.mustApply("m", finalizer)
		s.delete()
		return s
	}
	finalize := func(s *subject) { s.update("other", `metadata: {finalizers: null}`) }
	for _, text := range []string{``, `data: {a: a}`, `data: {a: a, x: {UNSET}}`} {
		s := terminating()
		cached := s.get()
		finalize(s)
		if _, err := s.apply("m", text, applier.Live(cached)); !apierrors.IsNotFound(err) {
			t.Errorf("%s: got %v, want NotFound", text, err)
		}
		s.wantAbsent()
	}
	s := terminating()
	if _, err := s.applyWith(racing(t, "m", 2, func() { finalize(s) }), `data: {a: a, x: {UNSET}}`); !apierrors.IsNotFound(err) {
		t.Errorf("got %v, want NotFound", err)
	}
	s.wantAbsent()
}

func TestControlCharactersAreStored(t *testing.T) {
	t.Parallel()
	const text = "a\u0085b\x7fc\u009fd\ufeff\u2028\uffff"
	for _, unset := range [][]string{nil, {"x"}} {
		s := absent(t, configMap)
		_, err := newApplier(t, "m").Apply(t.Context(), corev1ac.ConfigMap(s.name, namespace).WithData(map[string]string{"a": text}).UnsetDataKey(unset...))
		s.check(err)
		s.wantEqual("data", map[string]any{"a": text}, s.get().Object["data"])
	}
}

func TestFieldThatTheServerLacks(t *testing.T) {
	t.Parallel()
	v := newVariant(t, "              count: {type: integer}\n", "", ", right: {type: string}", "")
	for _, unknown := range []string{`count: 1`, `shelves: [{right: r}]`} {
		s, a := absent(t, v.kind), newApplier(t, "m")
		s.setAs("apply", `spec: {text: x, tags: [z]}`)
		before, config := s.get(), `spec: {text: {UNSET}, `+unknown+`}`
		_, err := a.Plan(t.Context(), s.config(config), applier.Force)
		s.wantError(err, "as when its CRD is older")
		s.wantUnwritten(before)
		for attempt := range 3 {
			last := s.get()
			_, err := s.applyWith(a, config, applier.Force)
			s.wantError(err, "as when its CRD is older")
			if s.wantEqual("state", s.state(before), s.state(s.get())); attempt > 0 {
				s.wantUnwritten(last)
			}
		}
	}
}

func TestWhatTheServerIgnoresIsNoChange(t *testing.T) {
	t.Parallel()
	printed := `{metadata: {creationTimestamp: null}, status: {},
		spec: {selector: {matchLabels: {app: a}}, strategy: {}, template: {metadata: {creationTimestamp: null, labels: {app: a}}, spec: {containers: [{name: app, image: app, resources: {}}]}}}}`
	for s, text := range map[*subject]string{
		absent(t, deployment):            printed,
		absent(t, gadget):                `{metadata: {creationTimestamp: null}, spec: {count: 1}, status: {}}`,
		existing(t, gadget).on("status"): `{metadata: {labels: {a: a}}, spec: {text: t}, status: {count: 1}}`,
	} {
		live := s.mustApply("m", text)
		s.wantEqual("verdicts on "+text, []bool{true, true}, s.judged(live, text))
		s.wantEqual("the server's verdict", true, s.isTrulyNoOp(live, text))
	}
}

func TestZeroThatAGoTypeMakesUp(t *testing.T) {
	t.Parallel()
	const explicit = `spec: {grants: [{user: u, allow: false}]}`
	s := existing(t, gadget)
	live := s.mustApply("m", `spec: {grants: [{user: u}]}`)
	s.mustApply("m", explicit, applier.Live(s.typedCopy(live)))
	s.want("spec.grants", `[{user: u, allow: false}]`)
}

func TestClientsThatCannotDoTheJob(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]client.Client{
		"hiding managedFields":  runtimefake.NewClientBuilder().Build(),
		"showing managedFields": runtimefake.NewClientBuilder().WithReturnManagedFields().Build(),
	} {
		s := absent(t, configMap)
		a, err := controllerruntime.NewApplier(c, c, "m")
		s.check(err)
		_, planToCreate := a.Plan(t.Context(), s.config(`data: {a: a}`))
		_, err = s.applyWith(a, `data: {a: a, x: x}`)
		s.check(err)
		_, planToUpdate := a.Plan(t.Context(), s.config(`data: {a: b}`))
		_, dryRun := s.applyWith(a, `data: {a: b}`, applier.DryRun)
		for _, err := range []error{planToCreate, planToUpdate, dryRun} {
			s.wantError(err, "use package applier/fake")
		}
		if name == "hiding managedFields" {
			_, tombstone := s.applyWith(a, `data: {a: a, x: {UNSET}}`, applier.Force)
			_, adopt := s.applyWith(a, `data: {a: a}`, applier.Adopt("old"))
			s.wantError(tombstone, "hides them by default")
			s.wantError(adopt, "hides them by default")
		}
	}
}
