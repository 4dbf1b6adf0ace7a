package peers

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	theirapps "k8s.io/client-go/applyconfigurations/apps/v1"
	theircore "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	ourapps "github.com/applygen/applygen/applyconfigurations/apps/v1"
	ourcore "github.com/applygen/applygen/applyconfigurations/core/v1"
)

// The two functions below differ only in their imports. Each builds
// testdata/bench/deployment-applied.json.

func ourDeployment() *ourapps.DeploymentApplyConfiguration {
	labels := map[string]string{"app.kubernetes.io/instance": "prod", "app.kubernetes.io/name": "web"}
	requests := corev1.ResourceList{"cpu": resource.MustParse("100m"), "memory": resource.MustParse("128Mi")}
	limits := corev1.ResourceList{"cpu": resource.MustParse("1"), "memory": resource.MustParse("512Mi")}
	probe := func(path string) *ourcore.ProbeApplyConfiguration {
		return ourcore.Probe().WithPeriodSeconds(10).
			WithHTTPGet(ourcore.HTTPGetAction().WithPath(path).WithPort(intstr.FromString("http")))
	}
	app := ourcore.Container().WithName("app").WithImage("registry.example.com/web:1.2.3").
		WithArgs("--port=8080", "--config=/etc/web/config.yaml").
		WithPorts(
			ourcore.ContainerPort().WithName("http").WithContainerPort(8080),
			ourcore.ContainerPort().WithName("metrics").WithContainerPort(9090)).
		WithEnv(
			ourcore.EnvVar().WithName("LOG_LEVEL").WithValue("info"),
			ourcore.EnvVar().WithName("POD_NAME").WithValueFrom(ourcore.EnvVarSource().
				WithFieldRef(ourcore.ObjectFieldSelector().WithFieldPath("metadata.name"))),
			ourcore.EnvVar().WithName("DB_URL").WithValueFrom(ourcore.EnvVarSource().
				WithSecretKeyRef(ourcore.SecretKeySelector().WithName("db").WithKey("url")))).
		WithResources(ourcore.ResourceRequirements().WithLimits(limits).WithRequests(requests)).
		WithVolumeMounts(
			ourcore.VolumeMount().WithName("config").WithReadOnly(true).WithMountPath("/etc/web"),
			ourcore.VolumeMount().WithName("tmp").WithMountPath("/tmp")).
		WithLivenessProbe(probe("/healthz")).
		WithReadinessProbe(probe("/readyz"))
	proxy := ourcore.Container().WithName("proxy").WithImage("registry.example.com/proxy:4.5").
		WithPorts(ourcore.ContainerPort().WithName("https").WithContainerPort(8443)).
		WithEnv(ourcore.EnvVar().WithName("UPSTREAM").WithValue("localhost:8080")).
		WithResources(ourcore.ResourceRequirements().WithRequests(requests)).
		WithSecurityContext(ourcore.SecurityContext().
			WithCapabilities(ourcore.Capabilities().WithDrop("ALL")).WithAllowPrivilegeEscalation(false))
	pod := ourcore.PodSpec().WithContainers(app, proxy).WithServiceAccountName("web").
		WithVolumes(
			ourcore.Volume().WithName("config").WithConfigMap(ourcore.ConfigMapVolumeSource().WithName("web")),
			ourcore.Volume().WithName("tmp").WithEmptyDir(ourcore.EmptyDirVolumeSource())).
		WithSecurityContext(ourcore.PodSecurityContext().WithRunAsNonRoot(true))
	return ourapps.Deployment("web", "default").
		WithLabels(labels).
		WithAnnotations(map[string]string{"example.com/hash": "9f2c1e"}).
		WithOwnerReferences(metav1ac.OwnerReference().WithAPIVersion("example.com/v1").WithKind("Web").WithName("web").
			WithUID("6f1d2c3b-0000-4000-8000-000000000001").WithController(true).WithBlockOwnerDeletion(true)).
		WithSpec(ourapps.DeploymentSpec().WithReplicas(3).
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(ourcore.PodTemplateSpec().WithLabels(labels).WithSpec(pod)).
			WithStrategy(ourapps.DeploymentStrategy().WithType(appsv1.RollingUpdateDeploymentStrategyType).
				WithRollingUpdate(ourapps.RollingUpdateDeployment().
					WithMaxUnavailable(intstr.FromInt32(0)).WithMaxSurge(intstr.FromString("25%")))))
}

func theirDeployment() *theirapps.DeploymentApplyConfiguration {
	labels := map[string]string{"app.kubernetes.io/instance": "prod", "app.kubernetes.io/name": "web"}
	requests := corev1.ResourceList{"cpu": resource.MustParse("100m"), "memory": resource.MustParse("128Mi")}
	limits := corev1.ResourceList{"cpu": resource.MustParse("1"), "memory": resource.MustParse("512Mi")}
	probe := func(path string) *theircore.ProbeApplyConfiguration {
		return theircore.Probe().WithPeriodSeconds(10).
			WithHTTPGet(theircore.HTTPGetAction().WithPath(path).WithPort(intstr.FromString("http")))
	}
	app := theircore.Container().WithName("app").WithImage("registry.example.com/web:1.2.3").
		WithArgs("--port=8080", "--config=/etc/web/config.yaml").
		WithPorts(
			theircore.ContainerPort().WithName("http").WithContainerPort(8080),
			theircore.ContainerPort().WithName("metrics").WithContainerPort(9090)).
		WithEnv(
			theircore.EnvVar().WithName("LOG_LEVEL").WithValue("info"),
			theircore.EnvVar().WithName("POD_NAME").WithValueFrom(theircore.EnvVarSource().
				WithFieldRef(theircore.ObjectFieldSelector().WithFieldPath("metadata.name"))),
			theircore.EnvVar().WithName("DB_URL").WithValueFrom(theircore.EnvVarSource().
				WithSecretKeyRef(theircore.SecretKeySelector().WithName("db").WithKey("url")))).
		WithResources(theircore.ResourceRequirements().WithLimits(limits).WithRequests(requests)).
		WithVolumeMounts(
			theircore.VolumeMount().WithName("config").WithReadOnly(true).WithMountPath("/etc/web"),
			theircore.VolumeMount().WithName("tmp").WithMountPath("/tmp")).
		WithLivenessProbe(probe("/healthz")).
		WithReadinessProbe(probe("/readyz"))
	proxy := theircore.Container().WithName("proxy").WithImage("registry.example.com/proxy:4.5").
		WithPorts(theircore.ContainerPort().WithName("https").WithContainerPort(8443)).
		WithEnv(theircore.EnvVar().WithName("UPSTREAM").WithValue("localhost:8080")).
		WithResources(theircore.ResourceRequirements().WithRequests(requests)).
		WithSecurityContext(theircore.SecurityContext().
			WithCapabilities(theircore.Capabilities().WithDrop("ALL")).WithAllowPrivilegeEscalation(false))
	pod := theircore.PodSpec().WithContainers(app, proxy).WithServiceAccountName("web").
		WithVolumes(
			theircore.Volume().WithName("config").WithConfigMap(theircore.ConfigMapVolumeSource().WithName("web")),
			theircore.Volume().WithName("tmp").WithEmptyDir(theircore.EmptyDirVolumeSource())).
		WithSecurityContext(theircore.PodSecurityContext().WithRunAsNonRoot(true))
	return theirapps.Deployment("web", "default").
		WithLabels(labels).
		WithAnnotations(map[string]string{"example.com/hash": "9f2c1e"}).
		WithOwnerReferences(metav1ac.OwnerReference().WithAPIVersion("example.com/v1").WithKind("Web").WithName("web").
			WithUID("6f1d2c3b-0000-4000-8000-000000000001").WithController(true).WithBlockOwnerDeletion(true)).
		WithSpec(theirapps.DeploymentSpec().WithReplicas(3).
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(theircore.PodTemplateSpec().WithLabels(labels).WithSpec(pod)).
			WithStrategy(theirapps.DeploymentStrategy().WithType(appsv1.RollingUpdateDeploymentStrategyType).
				WithRollingUpdate(theirapps.RollingUpdateDeployment().
					WithMaxUnavailable(intstr.FromInt32(0)).WithMaxSurge(intstr.FromString("25%")))))
}
