package main

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applymeta"
	appsv1ac "github.com/applygen/applygen/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/applyconfigurations/core/v1"
	websitev1 "github.com/applygen/applygen/examples/operator/api/v1"
	websitev1ac "github.com/applygen/applygen/examples/operator/api/v1/applyconfiguration/api/v1"
)

// Whoever adds these to a Website's Deployment, the operator removes them.
const (
	deprecatedAnnotation = "operator.example.com/legacy-routing"
	bannedSidecar        = "legacy-proxy"
)

type reconciler struct {
	cache   client.Reader
	scheme  *runtime.Scheme
	applier *applier.Applier
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var site websitev1.Website
	if err := r.cache.Get(ctx, request.NamespacedName, &site); err != nil || site.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	template, err := podTemplateFor(&site)
	if err != nil {
		return ctrl.Result{}, reconcile.TerminalError(err) // only a change to the Website can help
	}
	var deployment appsv1.Deployment
	if err := r.sync(ctx, &site, deploymentFor(&site, template), &deployment); err != nil {
		return ctrl.Result{}, err
	}
	if err := r.sync(ctx, &site, serviceFor(&site), &corev1.Service{}); err != nil {
		return ctrl.Result{}, err
	}
	_, err = r.applier.ApplyStatus(ctx, statusFor(&site, &deployment), applier.Force, applier.Live(&site))
	return ctrl.Result{}, client.IgnoreNotFound(err)
}

// sync makes cfg a child of the site, applies it unless the cache shows that there
// is no need, and leaves the result in obj.
func (r *reconciler) sync(ctx context.Context, site *websitev1.Website, cfg runtime.ApplyConfiguration, obj client.Object) error {
	if err := errors.Join(applymeta.SetController(cfg, site, r.scheme), applymeta.AddLabels(cfg, labelsFor(site))); err != nil {
		return err
	}
	if err := r.cache.Get(ctx, client.ObjectKeyFromObject(site), obj); client.IgnoreNotFound(err) != nil {
		return err
	}
	_, err := r.applier.Apply(ctx, cfg, applier.Force, applier.Live(obj), applier.Into(obj))
	return err
}

func labelsFor(site *websitev1.Website) map[string]string {
	return map[string]string{"operator.example.com/website": site.Name}
}

func deploymentFor(site *websitev1.Website, template *corev1ac.PodTemplateSpecApplyConfiguration) *appsv1ac.DeploymentApplyConfiguration {
	strategy := appsv1ac.DeploymentStrategy().WithType(appsv1.RollingUpdateDeploymentStrategyType)
	if site.Spec.Exclusive {
		// The server defaulted rollingUpdate, and refuses it beside Recreate.
		strategy.WithType(appsv1.RecreateDeploymentStrategyType).UnsetRollingUpdate()
	}
	return appsv1ac.Deployment(site.Name, site.Namespace).
		UnsetAnnotationsKey(deprecatedAnnotation).
		WithSpec(appsv1ac.DeploymentSpec().
			WithReplicas(site.Spec.Replicas).
			WithStrategy(strategy).
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(labelsFor(site))).
			WithTemplate(template))
}

// podTemplateFor lays the user's wishes over the defaults, and what the operator
// insists on over both.
func podTemplateFor(site *websitev1.Website) (*corev1ac.PodTemplateSpecApplyConfiguration, error) {
	defaults := corev1ac.PodTemplateSpec().WithSpec(corev1ac.PodSpec().WithContainers(corev1ac.Container().
		WithName("web").
		WithImage(site.Spec.Image).
		WithPorts(corev1ac.ContainerPort().WithName("http").WithContainerPort(8080)).
		WithReadinessProbe(corev1ac.Probe().OnlyHTTPGet(corev1ac.HTTPGetAction().WithPort(intstr.FromString("http")))).
		WithEnv(corev1ac.EnvVar().WithName("POD_NAME").OnlyValueFrom(corev1ac.EnvVarSource().
			OnlyFieldRef(corev1ac.ObjectFieldSelector().WithFieldPath("metadata.name"))))))
	template, err := apply.Merge(defaults, site.Spec.PodTemplate)
	if err != nil {
		return nil, fmt.Errorf("spec.podTemplate: %w", err)
	}
	if err := apply.Unset(template, site.Spec.Unset...); err != nil {
		return nil, fmt.Errorf("spec.unset: %w", err)
	}
	return apply.Merge(template, corev1ac.PodTemplateSpec().
		WithLabels(labelsFor(site)).
		WithSpec(corev1ac.PodSpec().UnsetContainersItem(bannedSidecar)))
}

func serviceFor(site *websitev1.Website) *corev1ac.ServiceApplyConfiguration {
	return corev1ac.Service(site.Name, site.Namespace).
		WithSpec(corev1ac.ServiceSpec().
			WithSelector(labelsFor(site)).
			WithPorts(corev1ac.ServicePort().WithPort(80).WithTargetPort(intstr.FromString("http"))))
}

func statusFor(site *websitev1.Website, deployment *appsv1.Deployment) *websitev1ac.WebsiteApplyConfiguration {
	ready := metav1.Condition{
		Type: "Ready", Status: metav1.ConditionFalse, Reason: "Waiting", ObservedGeneration: site.Generation,
		Message: fmt.Sprintf("%d of %d pods are available", deployment.Status.AvailableReplicas, site.Spec.Replicas),
	}
	if deployment.Status.AvailableReplicas >= site.Spec.Replicas {
		ready.Status, ready.Reason = metav1.ConditionTrue, "Available"
	}
	return websitev1ac.Website(site.Name, site.Namespace).
		WithStatus(websitev1ac.WebsiteStatus().WithConditions(applymeta.Condition(site.Status.Conditions, ready)))
}
