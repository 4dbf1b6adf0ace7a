package applier_test

import (
	"encoding/json"
	"errors"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/applygen/applygen/apply/applier"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func TestRequire(t *testing.T) {
	t.Parallel()
	s, a, refusal := absent(t, configMap), newApplier(t, "m"), errors.New("refused")
	refuse := applier.Require(func(metav1.Object) error { return refusal })
	cfg := corev1ac.ConfigMap(s.name, namespace).WithData(map[string]string{"a": "old"})
	live, err := a.Apply(t.Context(), cfg, refuse)
	s.check(err)
	if _, err := a.Apply(t.Context(), cfg, refuse, applier.Live(live)); !errors.Is(err, refusal) {
		t.Errorf("for an object that is right already, got %v", err)
	}
	if _, err := a.Apply(t.Context(), cfg.WithData(map[string]string{"a": "new"}), refuse); !errors.Is(err, refusal) {
		t.Errorf("for a change, got %v", err)
	}
	s.want("data", `{a: old}`)
}

func TestPredict(t *testing.T) {
	t.Parallel()
	s, a := absent(t, configMap), newApplier(t, "m")
	cfg := corev1ac.ConfigMap("predicted", s.name).WithData(map[string]string{"a": "b"}).UnsetDataKey("c")
	if _, err := a.Plan(t.Context(), cfg); !apierrors.IsNotFound(err) {
		t.Fatalf("without its namespace, got %v", err)
	}
	if _, err := a.Apply(t.Context(), cfg, applier.Predict); err == nil {
		t.Fatal("a predicted write succeeded")
	}
	plan, err := a.Plan(t.Context(), cfg, applier.Predict)
	s.check(err)
	text, err := json.Marshal(plan)
	s.check(err)
	plan, err = applier.UnmarshalPlan(text, nil)
	s.check(err)
	_, err = a.Apply(t.Context(), corev1ac.Namespace(s.name))
	s.check(err)
	_, err = a.ApplyPlan(t.Context(), plan)
	s.check(err)
	if _, err := a.ApplyPlan(t.Context(), plan); !plan.IsPredicted() || !errors.As(err, new(*applier.StalePlanError)) {
		t.Errorf("for an object that exists by now, got %v", err)
	}
}
