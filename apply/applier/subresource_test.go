package applier_test

import (
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/controllerruntime"
	autoscalingv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/autoscaling/v1"
)

func scaleTo(replicas int32) *autoscalingv1ac.ScaleApplyConfiguration {
	return autoscalingv1ac.Scale().WithSpec(autoscalingv1ac.ScaleSpec().WithReplicas(replicas))
}

func TestApplyScale(t *testing.T) {
	t.Parallel()
	c, err := client.New(restConfig, client.Options{})
	absent(t, deployment).check(err)
	adapted, err := controllerruntime.NewApplier(c, c, "m")
	absent(t, deployment).check(err)
	for _, a := range []*applier.Applier{newApplier(t, "m"), adapted} {
		s := existing(t, deployment)
		s.check(s.plainApply("other", `spec: {replicas: 2}`))
		target, err := a.TargetOf(s.get())
		s.check(err)

		_, err = a.ApplySubresource(t.Context(), target, "scale", scaleTo(0))
		s.wantConflicts(err, `.spec.replicas "other"`)
		_, err = a.ApplySubresource(t.Context(), target, "scale", scaleTo(5), applier.Force, applier.DryRun)
		s.check(err)
		s.want("spec.replicas", `2`)
		var scale autoscalingv1.Scale
		_, err = a.ApplySubresource(t.Context(), target, "scale", scaleTo(3), applier.Force, applier.Into(&scale))
		s.check(err)
		s.wantEqual("the answer", int32(3), scale.Spec.Replicas)
		s.want("spec.replicas", `3`)

		_, err = a.ApplySubresource(t.Context(), target, "scale", scaleTo(1).WithName("another"))
		s.wantError(err, "the configuration is for Scale another")
		_, err = a.ApplySubresource(t.Context(), target, "scale", scaleTo(1), applier.Adopt("other"))
		s.wantError(err, "takes no options but")
		_, err = a.ApplySubresource(t.Context(), target, "scale", autoscalingv1ac.Scale().UnsetSpec())
		s.wantError(err, "the scale subresource cannot remove")
		s.delete()
		if _, err = a.ApplySubresource(t.Context(), target, "scale", scaleTo(1)); !apierrors.IsNotFound(err) {
			t.Errorf("scaling what is gone: %v", err)
		}
	}
}

func TestApplySubresourceOfTheSameKind(t *testing.T) {
	t.Parallel()
	s, a := existing(t, pod), newApplier(t, "m")
	target, err := a.TargetOf(s.get())
	s.check(err)
	debugger := s.config(`spec: {ephemeralContainers: [{name: debug, image: shell}]}`)
	for _, want := range []applier.Outcome{applier.Configured, applier.Unchanged} {
		var result applier.Result
		_, err = a.ApplySubresource(t.Context(), target, "ephemeralcontainers", debugger, applier.Report(&result))
		s.check(err)
		s.wantEqual("the outcome", want, result.Outcome)
	}
	added, _, _ := unstructured.NestedSlice(s.get().Object, "spec", "ephemeralContainers")
	s.wantEqual("ephemeral containers", 1, len(added))

	target.Name = "another"
	_, err = a.ApplySubresource(t.Context(), target, "ephemeralcontainers", debugger)
	s.wantError(err, "the configuration is for Pod")
}
