package oneof

import (
	"maps"
	"slices"
	"strings"

	"github.com/applygen/applygen/internal/lazy"
	"github.com/applygen/applygen/internal/schema"
)

func among(members string) []schema.OneOf { return []schema.OneOf{{Members: strings.Fields(members)}} }

func byType(values map[string]string) []schema.OneOf {
	return []schema.OneOf{{Members: slices.Sorted(maps.Keys(values)), Discriminator: "type", Values: values}}
}

// Table has the one-ofs of k8s.io/api, by a type's name below it. A struct that
// inlines another repeats its entry. A test holds each to a server's validation.
func Table() map[string][]schema.OneOf { return table.Get() }

var table = lazy.Value[map[string][]schema.OneOf]{Build: func() map[string][]schema.OneOf {
	const storage = `awsElasticBlockStore azureDisk azureFile cephfs cinder csi fc flexVolume flocker gcePersistentDisk glusterfs
		hostPath iscsi nfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume`
	var (
		volume           = among(storage + " configMap downwardAPI emptyDir ephemeral gitRepo image persistentVolumeClaim projected secret")
		persistentVolume = among(storage + " local")
		probe            = among("exec grpc httpGet tcpSocket")
		profile          = byType(map[string]string{"localhostProfile": "Localhost"})
		strategy         = byType(map[string]string{"rollingUpdate": "RollingUpdate"})
	)
	return map[string][]schema.OneOf{
		"admissionregistration.v1.ParamRef":            among("name selector"),
		"admissionregistration.v1.WebhookClientConfig": among("service url"),
		"apps.v1.DeploymentStrategy":                   strategy,
		"apps.v1.StatefulSetUpdateStrategy":            strategy,
		"autoscaling.v2.MetricSpec": byType(map[string]string{
			"containerResource": "ContainerResource", "external": "External", "object": "Object", "pods": "Pods", "resource": "Resource",
		}),
		"batch.v1.PodFailurePolicyRule":     among("onExitCodes onPodConditions"),
		"core.v1.AppArmorProfile":           profile,
		"core.v1.DownwardAPIVolumeFile":     among("fieldRef resourceFieldRef"),
		"core.v1.EnvFromSource":             among("configMapRef secretRef"),
		"core.v1.EnvVar":                    among("value valueFrom"),
		"core.v1.EnvVarSource":              among("configMapKeyRef fieldRef fileKeyRef resourceFieldRef secretKeyRef"),
		"core.v1.LifecycleHandler":          among("exec httpGet sleep tcpSocket"),
		"core.v1.PersistentVolumeSource":    persistentVolume,
		"core.v1.PersistentVolumeSpec":      persistentVolume,
		"core.v1.PodResourceClaim":          among("resourceClaimName resourceClaimTemplateName"),
		"core.v1.Probe":                     probe,
		"core.v1.ProbeHandler":              probe,
		"core.v1.SeccompProfile":            profile,
		"core.v1.Volume":                    volume,
		"core.v1.VolumeMount":               among("subPath subPathExpr"),
		"core.v1.VolumeProjection":          among("clusterTrustBundle configMap downwardAPI podCertificate secret serviceAccountToken"),
		"core.v1.VolumeSource":              volume,
		"networking.v1.IngressBackend":      among("resource service"),
		"networking.v1.ServiceBackendPort":  among("name number"),
		"policy.v1.PodDisruptionBudgetSpec": among("maxUnavailable minAvailable"),
	}
}}
