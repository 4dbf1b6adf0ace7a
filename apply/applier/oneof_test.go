package applier_test

import (
	"errors"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applymeta"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
	autoscalingv2ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/autoscaling/v2"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
	policyv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/policy/v1"
)

func withPod(pod *corev1ac.PodSpecApplyConfiguration) *appsv1ac.DeploymentApplyConfiguration {
	return new(appsv1ac.DeploymentApplyConfiguration).WithSpec(appsv1ac.DeploymentSpec().WithTemplate(corev1ac.PodTemplateSpec().WithSpec(pod)))
}

func withApp(app *corev1ac.ContainerApplyConfiguration) *appsv1ac.DeploymentApplyConfiguration {
	return withPod(corev1ac.PodSpec().WithContainers(app.WithName("app")))
}

func TestOnlyUndoesASwitch(t *testing.T) {
	volumes := corev1ac.PodSpec()
	for i := range 30 {
		volumes.WithVolumes(corev1ac.Volume().WithName(fmt.Sprint("v", i)).OnlyConfigMap(corev1ac.ConfigMapVolumeSource().WithName("c")))
	}
	budget := kindOf[policyv1ac.PodDisruptionBudgetApplyConfiguration]("policy/v1", "PodDisruptionBudget", `spec: {selector: {}}`)
	for name, c := range map[string]struct {
		kind
		mine runtime.ApplyConfiguration
		// theirs is a merge patch, so it replaces lists.
		theirs string
	}{
		"probe": {
			deployment, withApp(corev1ac.Container().WithLivenessProbe(corev1ac.Probe().OnlyHTTPGet(corev1ac.HTTPGetAction().WithPort(intstr.FromInt32(80))))),
			inApp(`image: app, livenessProbe: {exec: {command: [a]}}`),
		},
		"variable": {
			deployment, withApp(corev1ac.Container().WithEnv(corev1ac.EnvVar().WithName("A").OnlyValue("a"))),
			inApp(`image: app, env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]`),
		},
		"atomic member": {
			deployment, withApp(corev1ac.Container().WithEnv(corev1ac.EnvVar().WithName("A").
				OnlyValueFrom(corev1ac.EnvVarSource().OnlyFieldRef(corev1ac.ObjectFieldSelector().WithFieldPath("metadata.name"))))),
			inApp(`image: app, env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]`),
		},
		"atomic parent": {
			deployment, withApp(corev1ac.Container().WithEnvFrom(corev1ac.EnvFromSource().OnlySecretRef(corev1ac.SecretEnvSource().WithName("s")))),
			inApp(`image: app, envFrom: [{configMapRef: {name: c}}]`),
		},
		"thirty volumes, and a member that is a default": {deployment, withPod(volumes), `spec: {template: {spec: {volumes: [{name: v0}, {name: v1, secret: {secretName: s}}]}}}`},
		"discriminator": {
			deployment, new(appsv1ac.DeploymentApplyConfiguration).WithSpec(appsv1ac.DeploymentSpec().
				WithStrategy(appsv1ac.DeploymentStrategy().OnlyRollingUpdate(appsv1ac.RollingUpdateDeployment().WithMaxSurge(intstr.FromInt32(2))))),
			`spec: {strategy: {type: Recreate, rollingUpdate: null}}`,
		},
		"metric": {
			autoscaler, new(autoscalingv2ac.HorizontalPodAutoscalerApplyConfiguration).WithSpec(autoscalingv2ac.HorizontalPodAutoscalerSpec().
				WithMetrics(autoscalingv2ac.MetricSpec().OnlyResource(autoscalingv2ac.ResourceMetricSource().WithName("cpu").
					WithTarget(autoscalingv2ac.MetricTarget().WithType("Utilization").WithAverageUtilization(50))))),
			`spec: {metrics: [{type: Pods, pods: {metric: {name: m}, target: {type: AverageValue, averageValue: 1}}}]}`,
		},
		"budget": {
			budget, new(policyv1ac.PodDisruptionBudgetApplyConfiguration).WithSpec(policyv1ac.PodDisruptionBudgetSpec().OnlyMinAvailable(intstr.FromInt32(0))),
			`spec: {minAvailable: null, maxUnavailable: 1}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := existing(t, c.kind)
			manifest, err := apply.Marshal(c.mine)
			s.check(err)
			mine := string(manifest)
			first := s.mustApply("me", mine, applier.Force)

			s.update("other", c.theirs)
			_, err = s.apply("me", mine)
			if conflict := new(applier.ConflictError); !errors.As(err, &conflict) {
				t.Errorf("without Force got %v, want a conflict", err)
			}
			restored := s.mustApply("me", mine, applier.Force)
			s.wantEqual("spec", first.Object["spec"], restored.Object["spec"])

			_, requests := s.counted("me", mine, applier.Force, applier.Live(restored))
			s.wantRequests(requests)
			s.wantOwned("me:unset")
			plan, err := newApplier(t, "me").Plan(t.Context(), s.config(mine))
			if s.check(err); len(plan.Unheld()) > 0 {
				t.Errorf("the plan reports %q as not held", plan.Unheld())
			}
		})
	}
}

func TestATombstoneOnAMemberIsHeldIfNoOtherIsSet(t *testing.T) {
	s := existing(t, deployment)
	s.mustApply("other", inApp(`livenessProbe: {grpc: {port: 1}}`))
	s.mustApply("me", inApp(`livenessProbe: {periodSeconds: 5, exec: {UNSET}}`))
	s.wantOwned("me:unset", `.spec.template.spec.containers[name="app"].livenessProbe.exec`)
}

func TestResolvedManifestsMergeByTheServersSchema(t *testing.T) {
	s := absent(t, gadget)
	a, _, _ := watched(s, "me")
	identity := fmt.Sprintf("apiVersion: applier.example.com/v1\nkind: Gadget\nmetadata: {name: %s, namespace: %s}\n", s.name, s.namespace)
	base := s.read([]byte(identity + "spec: {text: on, count: 1, sealed: {a: b}, ports: [{port: 53}], choice: {left: l}}"))
	s.check(applymeta.AddLabels(base, map[string]string{"a": "b"})) // without a schema, so it must keep "on" as it is
	base, err := a.Resolve(t.Context(), base)
	s.check(err)
	merged, err := apply.Merge(base, s.read([]byte(identity+"spec: {sealed: {c: d}, ports: [{port: 53, protocol: UDP}], choice: {right: r}}")))
	s.check(err)
	s.check(apply.Unset(merged, "spec.count"))
	_, err = a.Apply(t.Context(), merged)
	s.check(err)
	s.want("spec", `{text: "on", sealed: {c: d}, ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}], choice: {right: r}}`)

	_, err = a.Resolve(t.Context(), s.read([]byte("{apiVersion: applier.example.com/v1, kind: None, metadata: {name: a}}")))
	s.wantError(err, "no matches for kind")
}
