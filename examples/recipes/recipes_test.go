package recipes

import (
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/controllerruntime"
	"github.com/applygen/applygen/apply/applier/fake"
	"github.com/applygen/applygen/apply/applier/fake/fakeclient"
	"github.com/applygen/applygen/applyconfigurations"
	appsv1ac "github.com/applygen/applygen/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/applyconfigurations/core/v1"
	vaultv1ac "github.com/applygen/applygen/examples/crd/applyconfiguration/vault/v1"
)

func Example_switchToRecreate() {
	_, err := a.Apply(ctx, deployment("db"))
	must(err)

	cfg := deployment("db")
	cfg.Spec.WithStrategy(appsv1ac.DeploymentStrategy().
		WithType(appsv1.RecreateDeploymentStrategyType).
		UnsetRollingUpdate())
	_, err = a.Apply(ctx, cfg, applier.Force)
	must(err)
	show(read("db").Spec.Strategy)
	// Output: {"type":"Recreate"}
}

func Example_removeLeftovers() {
	installed := deployment("web").WithAnnotations(map[string]string{"example.com/debug": "true"})
	installed.Spec.Template.Spec.WithContainers(corev1ac.Container().WithName("sidecar").WithImage("sidecar"), corev1ac.Container().WithName("agent").WithImage("agent"))
	create("helm", installed)

	cfg := deployment("web").UnsetAnnotationsKey("example.com/debug")
	cfg.Spec.Template.Spec.UnsetContainersItem("sidecar")
	_, err := a.Apply(ctx, cfg, applier.Force)
	must(err)
	fmt.Println(read("web").Annotations, names(read("web").Spec.Template.Spec.Containers))

	_, err = a.Apply(ctx, deployment("web"), applier.Adopt("helm", "kubectl-client-side-apply"))
	must(err)
	fmt.Println(names(read("web").Spec.Template.Spec.Containers))
	// Output:
	// map[] [app agent]
	// [app]
}

func Example_moveFromUpdate() {
	create("manager", deployment("api").WithLabels(map[string]string{"obsolete": "true"}))
	live := read("api")

	_, err := a.Apply(ctx, deployment("api"), applier.Force, applier.Adopt("manager"), applier.Live(live))
	must(err)
	live = read("api")
	fmt.Println(live.Labels, len(live.ManagedFields))
	// Output: map[] 1
}

func Example_handOverReplicas() {
	cfg := deployment("shop")
	cfg.Spec.WithReplicas(3)
	_, err := a.Apply(ctx, cfg)
	must(err)

	_, err = a.Apply(ctx, cfg, applier.Release("spec.replicas"))
	must(err)
	fmt.Println(*read("shop").Spec.Replicas)
	_, err = as("autoscaler").Apply(ctx, appsv1ac.Deployment("shop", "default").WithSpec(appsv1ac.DeploymentSpec().WithReplicas(8)))
	must(err)
	_, err = a.Apply(ctx, cfg, applier.Release("spec.replicas"))
	must(err)
	fmt.Println(*read("shop").Spec.Replicas)
	// Output:
	// 3
	// 8
}

func Example_takeOverrides() {
	defaults := corev1ac.PodSpec().WithContainers(corev1ac.Container().WithName("app").WithImage("app:1").
		WithLivenessProbe(corev1ac.Probe().WithExec(corev1ac.ExecAction().WithCommand("true"))))

	overrides := corev1ac.PodSpec()
	must(apply.Unmarshal([]byte(`containers: [{name: app, image: "app:2", livenessProbe: {k8s_io__value: unset}}]`), overrides))
	merged, err := apply.Merge(defaults, overrides)
	must(err)

	cfg := deployment("blog")
	cfg.Spec.Template.WithSpec(merged)
	_, err = a.Apply(ctx, cfg)
	must(err)
	container := read("blog").Spec.Template.Spec.Containers[0]
	fmt.Println(container.Image, container.LivenessProbe == nil)
	// Output: app:2 true
}

func Example_useAnotherProjectsKind() {
	backup := vaultv1ac.Backup("orders", "default").
		WithSpec(vaultv1ac.BackupSpec().WithFrequency(vaultv1ac.BackupFrequencyDaily))
	live, err := a.Apply(ctx, backup)
	must(err)
	fmt.Println(live.GetKind(), live.GetName())
	// Output: Backup orders
}

func Example_unitTest() {
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings", Namespace: "default"}, Data: map[string]string{"debug": "true", "mode": "fast"}}
	reconcile := func(a *applier.Applier) error {
		_, err := a.Apply(ctx, corev1ac.ConfigMap("settings", "default").UnsetDataKey("debug"), applier.Force)
		return err
	}

	c, err := fakeclient.New(scheme.Scheme, fake.WithObjects(settings))
	must(err)
	a, err := controllerruntime.NewApplier(c, c, "my-controller")
	must(err)
	must(reconcile(a))
	var got corev1.ConfigMap
	must(c.Get(ctx, client.ObjectKeyFromObject(settings), &got))
	fmt.Println(got.Data)
	// Output: map[mode:fast]
}

func Example_review() {
	create("helm", deployment("wiki"))
	cfg := deployment("wiki")
	cfg.Spec.WithReplicas(2)

	plan, err := a.Plan(ctx, cfg, applier.Force)
	must(err)
	fmt.Print(plan)
	saved, err := json.Marshal(plan)
	must(err)

	approved, err := applier.UnmarshalPlan(saved, applyconfigurations.ForKind)
	must(err)
	_, err = a.ApplyPlan(ctx, approved)
	must(err)
	// Output:
	// update Deployment default/wiki as "my-controller"
	// ~ .spec.replicas: 1 -> 2
	//     displaces "helm" (update)
}
