package applier_test

import (
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/applygen/applygen/apply/applier"
)

func (s *subject) unset(a *applier.Applier, path string, opts ...applier.Option) error {
	_, err := a.Unset(s.Context(), applier.Target{Kind: s.gvk, Namespace: s.namespace, Name: s.name}, []string{path}, opts...)
	return err
}

// Unset must leave what an apply of the whole configuration with the tombstone leaves.
func TestUnsetIsAnApplyThatKeepsTheRest(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kind
		// In config, HERE stands for value or for tombstone.
		config, value, tombstone, path string
	}{
		{configMap, `data: {a: a, empty: "", held: {UNSET}, HERE}`, `x: x`, `x: {UNSET}`, "data.x"},
		{configMap, `data: {a: a, HERE}`, ``, `base: {UNSET}`, "data.base"},
		{secret, `{stringData: {a: a}, data: {HERE}}`, `x: eA==`, `x: {UNSET}`, "data.x"},
		{service, `spec: {ports: [{name: dns, port: 53}, HERE]}`, `{name: x, port: 53, protocol: UDP}`, `{port: 53, protocol: UDP, UNSET}`, "spec.ports[port=53,protocol=UDP]"},
		{deployment, inApp(`stdin: false, args: [a, b], resources: {}, env: [{name: A, value: ""}, HERE]`), `{name: X}`, `{name: X, UNSET}`, "spec.template.spec.containers[name=app].env[name=X]"},
		{deployment, `{metadata: {finalizers: [a.b/c, HERE]}, spec: {paused: false, replicas: 0}}`, `a.b/x`, `{value: a.b/x, UNSET}`, "metadata.finalizers[=a.b/x]"},
		{gadget, `{metadata: {labels: {a: a}}, HERE}`, ``, `spec: {count: {UNSET}}`, "spec.count"},
	} {
		got, want := existing(t, c.kind), existing(t, c.kind)
		for _, s := range []*subject{got, want} {
			s.mustApply("m", strings.Replace(c.config, "HERE", c.value, 1), applier.Force)
		}
		want.mustApply("m", strings.Replace(c.config, "HERE", c.tombstone, 1), applier.Force)
		got.check(got.unset(newApplier(t, "m"), c.path, applier.Force))
		got.wantEqual(c.path, want.ownership(want.get()), got.ownership(got.get()))
		for _, path := range []string{"data", "spec.ports", "spec.template", "spec.replicas", "spec.count", "metadata.finalizers", "metadata.labels"} {
			value, _, _ := unstructured.NestedFieldNoCopy(want.get().Object, strings.Split(path, ".")...)
			got.want(path, string(got.encode(value)))
		}
		before := got.get()
		got.check(got.unset(newApplier(t, "m"), c.path))
		got.wantUnwritten(before)
	}
}

func TestUnsetKeepsWhatTheManagerAppliesMeanwhile(t *testing.T) {
	t.Parallel()
	for request := 2; request <= 4; request++ {
		s := existing(t, configMap)
		s.mustApply("m", `data: {a: old}`)
		s.check(s.unset(racing(t, "m", request, func() { s.check(s.plainApply("m", `data: {a: new, b: b}`)) }), "data.base", applier.Force))
		s.want("data", `{a: new, b: b}`)
	}
}

func TestUnsetRefuses(t *testing.T) {
	t.Parallel()
	s, a := existing(t, deployment), newApplier(t, "m")
	before := s.get()
	s.wantConflicts(s.unset(a, "spec.template.metadata.labels.app"), `.spec.template.metadata.labels.app "base"`)
	s.wantError(s.unset(a, "spec.replica"), "replica")
	s.wantError(s.unset(a, "metadata.name"), "cannot unset .metadata.name")
	s.wantError(s.unset(a, "spec.selector.matchLabels.app"), "atomic")
	s.wantError(s.unset(a, "spec.replicas", applier.Adopt("base")), "need a whole configuration")
	s.wantUnwritten(before)

	s = absent(t, configMap)
	if err := s.unset(a, "data.a"); !apierrors.IsNotFound(err) {
		t.Errorf("got %v, want NotFound", err)
	}
	s.wantAbsent()
}
