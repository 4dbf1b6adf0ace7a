package main

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applymeta"
	appsv1ac "github.com/applygen/applygen/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/applyconfigurations/core/v1"
	policyv1ac "github.com/applygen/applygen/applyconfigurations/policy/v1"
	websitev1 "github.com/applygen/applygen/examples/operator/api/v1"
	websitev1ac "github.com/applygen/applygen/examples/operator/api/v1/applyconfiguration/api/v1"
)

// Whoever adds these to a Website's Deployment, the operator removes them.
const (
	deprecatedAnnotation = "operator.example.com/legacy-routing"
	bannedSidecar        = "legacy-proxy"
)

// directory is the namespace in which each Website has a listing.
const directory = metav1.NamespacePublic

// childrenFor returns all that a Website wants. What it leaves out is pruned.
func childrenFor(site *websitev1.Website) ([]runtime.ApplyConfiguration, error) {
	template, err := podTemplateFor(site)
	if err != nil {
		return nil, err
	}
	children := []runtime.ApplyConfiguration{deploymentFor(site, template), serviceFor(site), listingFor(site)}
	if site.Spec.Replicas > 1 { // for a single pod, a budget would only block the draining of its node
		children = append(children, budgetFor(site))
	}
	return children, nil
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
		WithLabels(labelsFor(site)).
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
		WithLabels(labelsFor(site)).
		WithSpec(corev1ac.ServiceSpec().
			WithSelector(labelsFor(site)).
			WithPorts(corev1ac.ServicePort().WithPort(80).WithTargetPort(intstr.FromString("http"))))
}

func budgetFor(site *websitev1.Website) *policyv1ac.PodDisruptionBudgetApplyConfiguration {
	return policyv1ac.PodDisruptionBudget(site.Name, site.Namespace).
		WithLabels(labelsFor(site)).
		WithSpec(policyv1ac.PodDisruptionBudgetSpec().
			WithMinAvailable(intstr.FromInt32(1)).
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(labelsFor(site))))
}

func listingFor(site *websitev1.Website) *corev1ac.ConfigMapApplyConfiguration {
	return corev1ac.ConfigMap("website."+site.Namespace+"."+site.Name, directory).
		WithData(map[string]string{"namespace": site.Namespace, "name": site.Name, "url": "http://" + site.Name + "." + site.Namespace + ".svc"})
}

func statusFor(site *websitev1.Website, ready metav1.Condition) *websitev1ac.WebsiteApplyConfiguration {
	return websitev1ac.Website(site.Name, site.Namespace).
		WithStatus(websitev1ac.WebsiteStatus().WithConditions(applymeta.Condition(site.Status.Conditions, ready)))
}
