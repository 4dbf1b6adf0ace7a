package applier_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/internal/testbuiltin/applyconfigurations"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

// applyAsHelm stands for another manager of a ConfigMap.
func applyAsHelm(ctx context.Context, name string) error {
	helm, err := applier.NewForConfig(restConfig, "helm")
	if err != nil {
		return err
	}
	_, err = helm.Apply(ctx, corev1ac.ConfigMap(name, "default").WithData(map[string]string{"debug": "true", "region": "eu"}))
	return err
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	ctx := context.Background()
	must(applyAsHelm(ctx, "settings"))

	a, err := applier.NewForConfig(restConfig, "my-controller")
	must(err)
	cfg := corev1ac.ConfigMap("settings", "default").
		WithData(map[string]string{"mode": "fast"}).
		UnsetDataKey("debug")
	var result corev1.ConfigMap
	_, err = a.Apply(ctx, cfg, applier.Force, applier.Into(&result))
	must(err)
	fmt.Println(result.Data)

	var conflict *applier.ConflictError
	if errors.As(applyAsHelm(ctx, "settings"), &conflict) {
		fmt.Println(conflict)
	}
	// Output:
	// map[mode:fast region:eu]
	// conflict: .data.debug is owned by "my-controller" (tombstone)
}

func ExampleLive() {
	ctx := context.Background()
	a, err := applier.NewForConfig(restConfig, "my-controller")
	must(err)
	cfg := corev1ac.ConfigMap("cached", "default").WithData(map[string]string{"mode": "fast"})
	var cached corev1.ConfigMap
	_, err = a.Apply(ctx, cfg, applier.Into(&cached))
	must(err)

	var result applier.Result
	_, err = a.Apply(ctx, cfg, applier.Live(&cached), applier.Report(&result))
	must(err)
	fmt.Println(result.Outcome)
	// Output: unchanged
}

func ExampleApplier_Plan() {
	ctx := context.Background()
	must(applyAsHelm(ctx, "planned"))
	a, err := applier.NewForConfig(restConfig, "deployer")
	must(err)
	cfg := corev1ac.ConfigMap("planned", "default").
		WithData(map[string]string{"mode": "fast", "region": "us"}).
		UnsetDataKey("debug")

	plan, err := a.Plan(ctx, cfg, applier.Force)
	must(err)
	fmt.Print(plan)
	saved, err := json.Marshal(plan)
	must(err)

	// Once it is approved, perhaps in another process:
	plan, err = applier.UnmarshalPlan(saved, applyconfigurations.ForKind)
	must(err)
	_, err = a.ApplyPlan(ctx, plan)
	must(err)
	// Output:
	// update ConfigMap default/planned as "deployer"
	// - .data.debug: "true"
	//     displaces "helm"
	// + .data.mode: "fast"
	// ~ .data.region: "eu" -> "us"
	//     displaces "helm"
}
