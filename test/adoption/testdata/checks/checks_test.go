package checks

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"

	apiv1 "example.com/user/api/v1"
	"example.com/user/api/v1/applyconfiguration"
	apiv1ac "example.com/user/api/v1/applyconfiguration/api/v1"
	appsv1ac "example.com/user/api/v1/applyconfiguration/apps/v1"
	corev1ac "example.com/user/api/v1/applyconfiguration/core/v1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func server() *rest.Config {
	var connection struct {
		Host string
		TLS  rest.TLSClientConfig
	}
	must(0, json.Unmarshal([]byte(os.Getenv("TEST_SERVER")), &connection))
	return &rest.Config{Host: connection.Host, TLSClientConfig: connection.TLS, QPS: -1}
}

func TestClientGo(t *testing.T) {
	checkTombstones(t, func(manager string) (*applier.Applier, error) { return applier.NewForConfig(server(), manager) })
}

func checkTombstones(t *testing.T, newApplier func(manager string) (*applier.Applier, error)) {
	ctx, name := t.Context(), strings.ToLower(rand.Text())
	us, other := must(newApplier("us")), must(newApplier("other"))

	theirs := apiv1ac.Widget(name, "default").WithEnv(corev1ac.EnvVar().WithName("MODE"), corev1ac.EnvVar().WithName("DEBUG"))
	ours := apiv1ac.Widget(name, "default").WithEnv(corev1ac.EnvVar().WithName("MODE")).UnsetEnvItem("DEBUG")
	must(other.Apply(ctx, theirs))
	var widget apiv1.Widget
	must(us.Apply(ctx, ours, applier.Force, applier.Into(&widget)))
	if len(widget.Env) != 1 || widget.Env[0].Name != "MODE" {
		t.Errorf("env is %v, want only MODE", widget.Env)
	}
	if _, err := other.Apply(ctx, theirs); !apierrors.IsConflict(err) {
		t.Errorf("applying the item again gave %v, want a conflict", err)
	}
	if got, want := must(apply.Marshal(must(apiv1ac.ExtractWidget(&widget, "us")))), must(apply.Marshal(ours)); string(got) != string(want) {
		t.Errorf("extracted %s, want %s", got, want)
	}
	if !must(applier.IsNoOp(ours, &widget, "us")) {
		t.Error("the same apply again is not seen to be a no-op")
	}

	labels := map[string]string{"app": name}
	deployment := func(pod *corev1ac.PodSpecApplyConfiguration) *appsv1ac.DeploymentApplyConfiguration {
		return appsv1ac.Deployment(name, "default").WithSpec(appsv1ac.DeploymentSpec().
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(corev1ac.PodTemplateSpec().WithLabels(labels).
				WithSpec(pod.WithContainers(corev1ac.Container().WithName("web").WithImage("web")))))
	}
	must(other.Apply(ctx, deployment(corev1ac.PodSpec().WithContainers(corev1ac.Container().WithName("proxy").WithImage("proxy")))))
	plan := must(us.Plan(ctx, deployment(corev1ac.PodSpec().UnsetContainersItem("proxy")), applier.Force))
	var stored appsv1.Deployment
	must(us.ApplyPlan(ctx, plan, applier.Into(&stored)))
	if containers := stored.Spec.Template.Spec.Containers; len(containers) != 1 || containers[0].Name != "web" {
		t.Errorf("containers are %v, want only web", containers)
	}
}

// The converter's signatures have the user's version of structured-merge-diff in them.
func TestTypeConverter(t *testing.T) {
	widget := &unstructured.Unstructured{}
	must(0, widget.UnmarshalJSON(must(apply.Marshal(apiv1ac.Widget("a", "b").WithEnv(corev1ac.EnvVar().WithName("MODE"))))))
	fields := must(must(applyconfiguration.NewTypeConverter(nil).ObjectToTyped(widget)).ToFieldSet()).String()
	if !strings.Contains(fields, `.env[name="MODE"].name`) {
		t.Errorf("the list is not keyed:\n%s", fields)
	}
}
