package peers

import (
	theiradmissionregistrationv1 "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	theiradmissionregistrationv1alpha1 "k8s.io/client-go/applyconfigurations/admissionregistration/v1alpha1"
	theiradmissionregistrationv1beta1 "k8s.io/client-go/applyconfigurations/admissionregistration/v1beta1"
	theirapiserverinternalv1alpha1 "k8s.io/client-go/applyconfigurations/apiserverinternal/v1alpha1"
	theirappsv1 "k8s.io/client-go/applyconfigurations/apps/v1"
	theirappsv1beta1 "k8s.io/client-go/applyconfigurations/apps/v1beta1"
	theirappsv1beta2 "k8s.io/client-go/applyconfigurations/apps/v1beta2"
	theirautoscalingv1 "k8s.io/client-go/applyconfigurations/autoscaling/v1"
	theirautoscalingv2 "k8s.io/client-go/applyconfigurations/autoscaling/v2"
	theirbatchv1 "k8s.io/client-go/applyconfigurations/batch/v1"
	theirbatchv1beta1 "k8s.io/client-go/applyconfigurations/batch/v1beta1"
	theircertificatesv1 "k8s.io/client-go/applyconfigurations/certificates/v1"
	theircertificatesv1alpha1 "k8s.io/client-go/applyconfigurations/certificates/v1alpha1"
	theircertificatesv1beta1 "k8s.io/client-go/applyconfigurations/certificates/v1beta1"
	theircoordinationv1 "k8s.io/client-go/applyconfigurations/coordination/v1"
	theircoordinationv1alpha2 "k8s.io/client-go/applyconfigurations/coordination/v1alpha2"
	theircoordinationv1beta1 "k8s.io/client-go/applyconfigurations/coordination/v1beta1"
	theircorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	theirdiscoveryv1 "k8s.io/client-go/applyconfigurations/discovery/v1"
	theirdiscoveryv1beta1 "k8s.io/client-go/applyconfigurations/discovery/v1beta1"
	theireventsv1 "k8s.io/client-go/applyconfigurations/events/v1"
	theireventsv1beta1 "k8s.io/client-go/applyconfigurations/events/v1beta1"
	theirextensionsv1beta1 "k8s.io/client-go/applyconfigurations/extensions/v1beta1"
	theirflowcontrolv1 "k8s.io/client-go/applyconfigurations/flowcontrol/v1"
	theirflowcontrolv1beta1 "k8s.io/client-go/applyconfigurations/flowcontrol/v1beta1"
	theirflowcontrolv1beta2 "k8s.io/client-go/applyconfigurations/flowcontrol/v1beta2"
	theirflowcontrolv1beta3 "k8s.io/client-go/applyconfigurations/flowcontrol/v1beta3"
	theirimagepolicyv1alpha1 "k8s.io/client-go/applyconfigurations/imagepolicy/v1alpha1"
	theirlifecyclev1alpha1 "k8s.io/client-go/applyconfigurations/lifecycle/v1alpha1"
	theirnetworkingv1 "k8s.io/client-go/applyconfigurations/networking/v1"
	theirnetworkingv1beta1 "k8s.io/client-go/applyconfigurations/networking/v1beta1"
	theirnodev1 "k8s.io/client-go/applyconfigurations/node/v1"
	theirnodev1alpha1 "k8s.io/client-go/applyconfigurations/node/v1alpha1"
	theirnodev1beta1 "k8s.io/client-go/applyconfigurations/node/v1beta1"
	theirpolicyv1 "k8s.io/client-go/applyconfigurations/policy/v1"
	theirpolicyv1beta1 "k8s.io/client-go/applyconfigurations/policy/v1beta1"
	theirrbacv1 "k8s.io/client-go/applyconfigurations/rbac/v1"
	theirrbacv1alpha1 "k8s.io/client-go/applyconfigurations/rbac/v1alpha1"
	theirrbacv1beta1 "k8s.io/client-go/applyconfigurations/rbac/v1beta1"
	theirresourcev1 "k8s.io/client-go/applyconfigurations/resource/v1"
	theirresourcev1alpha3 "k8s.io/client-go/applyconfigurations/resource/v1alpha3"
	theirresourcev1beta1 "k8s.io/client-go/applyconfigurations/resource/v1beta1"
	theirresourcev1beta2 "k8s.io/client-go/applyconfigurations/resource/v1beta2"
	theirschedulingv1 "k8s.io/client-go/applyconfigurations/scheduling/v1"
	theirschedulingv1alpha3 "k8s.io/client-go/applyconfigurations/scheduling/v1alpha3"
	theirschedulingv1beta1 "k8s.io/client-go/applyconfigurations/scheduling/v1beta1"
	theirstoragev1 "k8s.io/client-go/applyconfigurations/storage/v1"
	theirstoragev1alpha1 "k8s.io/client-go/applyconfigurations/storage/v1alpha1"
	theirstoragev1beta1 "k8s.io/client-go/applyconfigurations/storage/v1beta1"
	theirstoragemigrationv1 "k8s.io/client-go/applyconfigurations/storagemigration/v1"
	theirstoragemigrationv1beta1 "k8s.io/client-go/applyconfigurations/storagemigration/v1beta1"

	admissionregistrationv1 "github.com/applygen/applygen/applyconfigurations/admissionregistration/v1"
	admissionregistrationv1alpha1 "github.com/applygen/applygen/applyconfigurations/admissionregistration/v1alpha1"
	admissionregistrationv1beta1 "github.com/applygen/applygen/applyconfigurations/admissionregistration/v1beta1"
	apiserverinternalv1alpha1 "github.com/applygen/applygen/applyconfigurations/apiserverinternal/v1alpha1"
	appsv1 "github.com/applygen/applygen/applyconfigurations/apps/v1"
	appsv1beta1 "github.com/applygen/applygen/applyconfigurations/apps/v1beta1"
	appsv1beta2 "github.com/applygen/applygen/applyconfigurations/apps/v1beta2"
	autoscalingv1 "github.com/applygen/applygen/applyconfigurations/autoscaling/v1"
	autoscalingv2 "github.com/applygen/applygen/applyconfigurations/autoscaling/v2"
	batchv1 "github.com/applygen/applygen/applyconfigurations/batch/v1"
	batchv1beta1 "github.com/applygen/applygen/applyconfigurations/batch/v1beta1"
	certificatesv1 "github.com/applygen/applygen/applyconfigurations/certificates/v1"
	certificatesv1alpha1 "github.com/applygen/applygen/applyconfigurations/certificates/v1alpha1"
	certificatesv1beta1 "github.com/applygen/applygen/applyconfigurations/certificates/v1beta1"
	coordinationv1 "github.com/applygen/applygen/applyconfigurations/coordination/v1"
	coordinationv1alpha2 "github.com/applygen/applygen/applyconfigurations/coordination/v1alpha2"
	coordinationv1beta1 "github.com/applygen/applygen/applyconfigurations/coordination/v1beta1"
	corev1 "github.com/applygen/applygen/applyconfigurations/core/v1"
	discoveryv1 "github.com/applygen/applygen/applyconfigurations/discovery/v1"
	discoveryv1beta1 "github.com/applygen/applygen/applyconfigurations/discovery/v1beta1"
	eventsv1 "github.com/applygen/applygen/applyconfigurations/events/v1"
	eventsv1beta1 "github.com/applygen/applygen/applyconfigurations/events/v1beta1"
	extensionsv1beta1 "github.com/applygen/applygen/applyconfigurations/extensions/v1beta1"
	flowcontrolv1 "github.com/applygen/applygen/applyconfigurations/flowcontrol/v1"
	flowcontrolv1beta1 "github.com/applygen/applygen/applyconfigurations/flowcontrol/v1beta1"
	flowcontrolv1beta2 "github.com/applygen/applygen/applyconfigurations/flowcontrol/v1beta2"
	flowcontrolv1beta3 "github.com/applygen/applygen/applyconfigurations/flowcontrol/v1beta3"
	imagepolicyv1alpha1 "github.com/applygen/applygen/applyconfigurations/imagepolicy/v1alpha1"
	lifecyclev1alpha1 "github.com/applygen/applygen/applyconfigurations/lifecycle/v1alpha1"
	networkingv1 "github.com/applygen/applygen/applyconfigurations/networking/v1"
	networkingv1beta1 "github.com/applygen/applygen/applyconfigurations/networking/v1beta1"
	nodev1 "github.com/applygen/applygen/applyconfigurations/node/v1"
	nodev1alpha1 "github.com/applygen/applygen/applyconfigurations/node/v1alpha1"
	nodev1beta1 "github.com/applygen/applygen/applyconfigurations/node/v1beta1"
	policyv1 "github.com/applygen/applygen/applyconfigurations/policy/v1"
	policyv1beta1 "github.com/applygen/applygen/applyconfigurations/policy/v1beta1"
	rbacv1 "github.com/applygen/applygen/applyconfigurations/rbac/v1"
	rbacv1alpha1 "github.com/applygen/applygen/applyconfigurations/rbac/v1alpha1"
	rbacv1beta1 "github.com/applygen/applygen/applyconfigurations/rbac/v1beta1"
	resourcev1 "github.com/applygen/applygen/applyconfigurations/resource/v1"
	resourcev1alpha3 "github.com/applygen/applygen/applyconfigurations/resource/v1alpha3"
	resourcev1beta1 "github.com/applygen/applygen/applyconfigurations/resource/v1beta1"
	resourcev1beta2 "github.com/applygen/applygen/applyconfigurations/resource/v1beta2"
	schedulingv1 "github.com/applygen/applygen/applyconfigurations/scheduling/v1"
	schedulingv1alpha3 "github.com/applygen/applygen/applyconfigurations/scheduling/v1alpha3"
	schedulingv1beta1 "github.com/applygen/applygen/applyconfigurations/scheduling/v1beta1"
	storagev1 "github.com/applygen/applygen/applyconfigurations/storage/v1"
	storagev1alpha1 "github.com/applygen/applygen/applyconfigurations/storage/v1alpha1"
	storagev1beta1 "github.com/applygen/applygen/applyconfigurations/storage/v1beta1"
	storagemigrationv1 "github.com/applygen/applygen/applyconfigurations/storagemigration/v1"
	storagemigrationv1beta1 "github.com/applygen/applygen/applyconfigurations/storagemigration/v1beta1"
)

// builtInKinds lists what reflection cannot find: the functions of each kind
// that client-go has a builder for. TestEveryKindIsListed keeps it complete.
var builtInKinds = []kind{
	{admissionregistrationv1.MutatingAdmissionPolicy, theiradmissionregistrationv1.MutatingAdmissionPolicy, admissionregistrationv1.ExtractMutatingAdmissionPolicyFrom, theiradmissionregistrationv1.ExtractMutatingAdmissionPolicyFrom},
	{admissionregistrationv1.MutatingAdmissionPolicyBinding, theiradmissionregistrationv1.MutatingAdmissionPolicyBinding, admissionregistrationv1.ExtractMutatingAdmissionPolicyBindingFrom, theiradmissionregistrationv1.ExtractMutatingAdmissionPolicyBindingFrom},
	{admissionregistrationv1.MutatingWebhookConfiguration, theiradmissionregistrationv1.MutatingWebhookConfiguration, admissionregistrationv1.ExtractMutatingWebhookConfigurationFrom, theiradmissionregistrationv1.ExtractMutatingWebhookConfigurationFrom},
	{admissionregistrationv1.ValidatingAdmissionPolicy, theiradmissionregistrationv1.ValidatingAdmissionPolicy, admissionregistrationv1.ExtractValidatingAdmissionPolicyFrom, theiradmissionregistrationv1.ExtractValidatingAdmissionPolicyFrom},
	{admissionregistrationv1.ValidatingAdmissionPolicyBinding, theiradmissionregistrationv1.ValidatingAdmissionPolicyBinding, admissionregistrationv1.ExtractValidatingAdmissionPolicyBindingFrom, theiradmissionregistrationv1.ExtractValidatingAdmissionPolicyBindingFrom},
	{admissionregistrationv1.ValidatingWebhookConfiguration, theiradmissionregistrationv1.ValidatingWebhookConfiguration, admissionregistrationv1.ExtractValidatingWebhookConfigurationFrom, theiradmissionregistrationv1.ExtractValidatingWebhookConfigurationFrom},
	{admissionregistrationv1alpha1.MutatingAdmissionPolicy, theiradmissionregistrationv1alpha1.MutatingAdmissionPolicy, admissionregistrationv1alpha1.ExtractMutatingAdmissionPolicyFrom, theiradmissionregistrationv1alpha1.ExtractMutatingAdmissionPolicyFrom},
	{admissionregistrationv1alpha1.MutatingAdmissionPolicyBinding, theiradmissionregistrationv1alpha1.MutatingAdmissionPolicyBinding, admissionregistrationv1alpha1.ExtractMutatingAdmissionPolicyBindingFrom, theiradmissionregistrationv1alpha1.ExtractMutatingAdmissionPolicyBindingFrom},
	{admissionregistrationv1alpha1.ValidatingAdmissionPolicy, theiradmissionregistrationv1alpha1.ValidatingAdmissionPolicy, admissionregistrationv1alpha1.ExtractValidatingAdmissionPolicyFrom, theiradmissionregistrationv1alpha1.ExtractValidatingAdmissionPolicyFrom},
	{admissionregistrationv1alpha1.ValidatingAdmissionPolicyBinding, theiradmissionregistrationv1alpha1.ValidatingAdmissionPolicyBinding, admissionregistrationv1alpha1.ExtractValidatingAdmissionPolicyBindingFrom, theiradmissionregistrationv1alpha1.ExtractValidatingAdmissionPolicyBindingFrom},
	{admissionregistrationv1beta1.MutatingAdmissionPolicy, theiradmissionregistrationv1beta1.MutatingAdmissionPolicy, admissionregistrationv1beta1.ExtractMutatingAdmissionPolicyFrom, theiradmissionregistrationv1beta1.ExtractMutatingAdmissionPolicyFrom},
	{admissionregistrationv1beta1.MutatingAdmissionPolicyBinding, theiradmissionregistrationv1beta1.MutatingAdmissionPolicyBinding, admissionregistrationv1beta1.ExtractMutatingAdmissionPolicyBindingFrom, theiradmissionregistrationv1beta1.ExtractMutatingAdmissionPolicyBindingFrom},
	{admissionregistrationv1beta1.MutatingWebhookConfiguration, theiradmissionregistrationv1beta1.MutatingWebhookConfiguration, admissionregistrationv1beta1.ExtractMutatingWebhookConfigurationFrom, theiradmissionregistrationv1beta1.ExtractMutatingWebhookConfigurationFrom},
	{admissionregistrationv1beta1.ValidatingAdmissionPolicy, theiradmissionregistrationv1beta1.ValidatingAdmissionPolicy, admissionregistrationv1beta1.ExtractValidatingAdmissionPolicyFrom, theiradmissionregistrationv1beta1.ExtractValidatingAdmissionPolicyFrom},
	{admissionregistrationv1beta1.ValidatingAdmissionPolicyBinding, theiradmissionregistrationv1beta1.ValidatingAdmissionPolicyBinding, admissionregistrationv1beta1.ExtractValidatingAdmissionPolicyBindingFrom, theiradmissionregistrationv1beta1.ExtractValidatingAdmissionPolicyBindingFrom},
	{admissionregistrationv1beta1.ValidatingWebhookConfiguration, theiradmissionregistrationv1beta1.ValidatingWebhookConfiguration, admissionregistrationv1beta1.ExtractValidatingWebhookConfigurationFrom, theiradmissionregistrationv1beta1.ExtractValidatingWebhookConfigurationFrom},
	{apiserverinternalv1alpha1.StorageVersion, theirapiserverinternalv1alpha1.StorageVersion, apiserverinternalv1alpha1.ExtractStorageVersionFrom, theirapiserverinternalv1alpha1.ExtractStorageVersionFrom},
	{appsv1.ControllerRevision, theirappsv1.ControllerRevision, appsv1.ExtractControllerRevisionFrom, theirappsv1.ExtractControllerRevisionFrom},
	{appsv1.DaemonSet, theirappsv1.DaemonSet, appsv1.ExtractDaemonSetFrom, theirappsv1.ExtractDaemonSetFrom},
	{appsv1.Deployment, theirappsv1.Deployment, appsv1.ExtractDeploymentFrom, theirappsv1.ExtractDeploymentFrom},
	{appsv1.ReplicaSet, theirappsv1.ReplicaSet, appsv1.ExtractReplicaSetFrom, theirappsv1.ExtractReplicaSetFrom},
	{appsv1.StatefulSet, theirappsv1.StatefulSet, appsv1.ExtractStatefulSetFrom, theirappsv1.ExtractStatefulSetFrom},
	{appsv1beta1.ControllerRevision, theirappsv1beta1.ControllerRevision, appsv1beta1.ExtractControllerRevisionFrom, theirappsv1beta1.ExtractControllerRevisionFrom},
	{appsv1beta1.Deployment, theirappsv1beta1.Deployment, appsv1beta1.ExtractDeploymentFrom, theirappsv1beta1.ExtractDeploymentFrom},
	{appsv1beta1.StatefulSet, theirappsv1beta1.StatefulSet, appsv1beta1.ExtractStatefulSetFrom, theirappsv1beta1.ExtractStatefulSetFrom},
	{appsv1beta2.ControllerRevision, theirappsv1beta2.ControllerRevision, appsv1beta2.ExtractControllerRevisionFrom, theirappsv1beta2.ExtractControllerRevisionFrom},
	{appsv1beta2.DaemonSet, theirappsv1beta2.DaemonSet, appsv1beta2.ExtractDaemonSetFrom, theirappsv1beta2.ExtractDaemonSetFrom},
	{appsv1beta2.Deployment, theirappsv1beta2.Deployment, appsv1beta2.ExtractDeploymentFrom, theirappsv1beta2.ExtractDeploymentFrom},
	{appsv1beta2.ReplicaSet, theirappsv1beta2.ReplicaSet, appsv1beta2.ExtractReplicaSetFrom, theirappsv1beta2.ExtractReplicaSetFrom},
	{appsv1beta2.Scale, theirappsv1beta2.Scale, nil, nil},
	{appsv1beta2.StatefulSet, theirappsv1beta2.StatefulSet, appsv1beta2.ExtractStatefulSetFrom, theirappsv1beta2.ExtractStatefulSetFrom},
	{autoscalingv1.HorizontalPodAutoscaler, theirautoscalingv1.HorizontalPodAutoscaler, autoscalingv1.ExtractHorizontalPodAutoscalerFrom, theirautoscalingv1.ExtractHorizontalPodAutoscalerFrom},
	{autoscalingv1.Scale, theirautoscalingv1.Scale, nil, nil},
	{autoscalingv2.HorizontalPodAutoscaler, theirautoscalingv2.HorizontalPodAutoscaler, autoscalingv2.ExtractHorizontalPodAutoscalerFrom, theirautoscalingv2.ExtractHorizontalPodAutoscalerFrom},
	{batchv1.CronJob, theirbatchv1.CronJob, batchv1.ExtractCronJobFrom, theirbatchv1.ExtractCronJobFrom},
	{batchv1.Job, theirbatchv1.Job, batchv1.ExtractJobFrom, theirbatchv1.ExtractJobFrom},
	{batchv1beta1.CronJob, theirbatchv1beta1.CronJob, batchv1beta1.ExtractCronJobFrom, theirbatchv1beta1.ExtractCronJobFrom},
	{certificatesv1.CertificateSigningRequest, theircertificatesv1.CertificateSigningRequest, certificatesv1.ExtractCertificateSigningRequestFrom, theircertificatesv1.ExtractCertificateSigningRequestFrom},
	{certificatesv1.ClusterTrustBundle, theircertificatesv1.ClusterTrustBundle, certificatesv1.ExtractClusterTrustBundleFrom, theircertificatesv1.ExtractClusterTrustBundleFrom},
	{certificatesv1.PodCertificateRequest, theircertificatesv1.PodCertificateRequest, certificatesv1.ExtractPodCertificateRequestFrom, theircertificatesv1.ExtractPodCertificateRequestFrom},
	{certificatesv1alpha1.ClusterTrustBundle, theircertificatesv1alpha1.ClusterTrustBundle, certificatesv1alpha1.ExtractClusterTrustBundleFrom, theircertificatesv1alpha1.ExtractClusterTrustBundleFrom},
	{certificatesv1beta1.CertificateSigningRequest, theircertificatesv1beta1.CertificateSigningRequest, certificatesv1beta1.ExtractCertificateSigningRequestFrom, theircertificatesv1beta1.ExtractCertificateSigningRequestFrom},
	{certificatesv1beta1.ClusterTrustBundle, theircertificatesv1beta1.ClusterTrustBundle, certificatesv1beta1.ExtractClusterTrustBundleFrom, theircertificatesv1beta1.ExtractClusterTrustBundleFrom},
	{certificatesv1beta1.PodCertificateRequest, theircertificatesv1beta1.PodCertificateRequest, certificatesv1beta1.ExtractPodCertificateRequestFrom, theircertificatesv1beta1.ExtractPodCertificateRequestFrom},
	{coordinationv1.Lease, theircoordinationv1.Lease, coordinationv1.ExtractLeaseFrom, theircoordinationv1.ExtractLeaseFrom},
	{coordinationv1alpha2.LeaseCandidate, theircoordinationv1alpha2.LeaseCandidate, coordinationv1alpha2.ExtractLeaseCandidateFrom, theircoordinationv1alpha2.ExtractLeaseCandidateFrom},
	{coordinationv1beta1.Lease, theircoordinationv1beta1.Lease, coordinationv1beta1.ExtractLeaseFrom, theircoordinationv1beta1.ExtractLeaseFrom},
	{coordinationv1beta1.LeaseCandidate, theircoordinationv1beta1.LeaseCandidate, coordinationv1beta1.ExtractLeaseCandidateFrom, theircoordinationv1beta1.ExtractLeaseCandidateFrom},
	{corev1.ComponentStatus, theircorev1.ComponentStatus, corev1.ExtractComponentStatusFrom, theircorev1.ExtractComponentStatusFrom},
	{corev1.ConfigMap, theircorev1.ConfigMap, corev1.ExtractConfigMapFrom, theircorev1.ExtractConfigMapFrom},
	{corev1.Endpoints, theircorev1.Endpoints, corev1.ExtractEndpointsFrom, theircorev1.ExtractEndpointsFrom},
	{corev1.Event, theircorev1.Event, corev1.ExtractEventFrom, theircorev1.ExtractEventFrom},
	{corev1.LimitRange, theircorev1.LimitRange, corev1.ExtractLimitRangeFrom, theircorev1.ExtractLimitRangeFrom},
	{corev1.Namespace, theircorev1.Namespace, corev1.ExtractNamespaceFrom, theircorev1.ExtractNamespaceFrom},
	{corev1.Node, theircorev1.Node, corev1.ExtractNodeFrom, theircorev1.ExtractNodeFrom},
	{corev1.PersistentVolume, theircorev1.PersistentVolume, corev1.ExtractPersistentVolumeFrom, theircorev1.ExtractPersistentVolumeFrom},
	{corev1.PersistentVolumeClaim, theircorev1.PersistentVolumeClaim, corev1.ExtractPersistentVolumeClaimFrom, theircorev1.ExtractPersistentVolumeClaimFrom},
	{corev1.Pod, theircorev1.Pod, corev1.ExtractPodFrom, theircorev1.ExtractPodFrom},
	{corev1.PodTemplate, theircorev1.PodTemplate, corev1.ExtractPodTemplateFrom, theircorev1.ExtractPodTemplateFrom},
	{corev1.ReplicationController, theircorev1.ReplicationController, corev1.ExtractReplicationControllerFrom, theircorev1.ExtractReplicationControllerFrom},
	{corev1.ResourceQuota, theircorev1.ResourceQuota, corev1.ExtractResourceQuotaFrom, theircorev1.ExtractResourceQuotaFrom},
	{corev1.Secret, theircorev1.Secret, corev1.ExtractSecretFrom, theircorev1.ExtractSecretFrom},
	{corev1.Service, theircorev1.Service, corev1.ExtractServiceFrom, theircorev1.ExtractServiceFrom},
	{corev1.ServiceAccount, theircorev1.ServiceAccount, corev1.ExtractServiceAccountFrom, theircorev1.ExtractServiceAccountFrom},
	{discoveryv1.EndpointSlice, theirdiscoveryv1.EndpointSlice, discoveryv1.ExtractEndpointSliceFrom, theirdiscoveryv1.ExtractEndpointSliceFrom},
	{discoveryv1beta1.EndpointSlice, theirdiscoveryv1beta1.EndpointSlice, discoveryv1beta1.ExtractEndpointSliceFrom, theirdiscoveryv1beta1.ExtractEndpointSliceFrom},
	{eventsv1.Event, theireventsv1.Event, eventsv1.ExtractEventFrom, theireventsv1.ExtractEventFrom},
	{eventsv1beta1.Event, theireventsv1beta1.Event, eventsv1beta1.ExtractEventFrom, theireventsv1beta1.ExtractEventFrom},
	{extensionsv1beta1.DaemonSet, theirextensionsv1beta1.DaemonSet, extensionsv1beta1.ExtractDaemonSetFrom, theirextensionsv1beta1.ExtractDaemonSetFrom},
	{extensionsv1beta1.Deployment, theirextensionsv1beta1.Deployment, extensionsv1beta1.ExtractDeploymentFrom, theirextensionsv1beta1.ExtractDeploymentFrom},
	{extensionsv1beta1.Ingress, theirextensionsv1beta1.Ingress, extensionsv1beta1.ExtractIngressFrom, theirextensionsv1beta1.ExtractIngressFrom},
	{extensionsv1beta1.NetworkPolicy, theirextensionsv1beta1.NetworkPolicy, extensionsv1beta1.ExtractNetworkPolicyFrom, theirextensionsv1beta1.ExtractNetworkPolicyFrom},
	{extensionsv1beta1.ReplicaSet, theirextensionsv1beta1.ReplicaSet, extensionsv1beta1.ExtractReplicaSetFrom, theirextensionsv1beta1.ExtractReplicaSetFrom},
	{extensionsv1beta1.Scale, theirextensionsv1beta1.Scale, nil, nil},
	{flowcontrolv1.FlowSchema, theirflowcontrolv1.FlowSchema, flowcontrolv1.ExtractFlowSchemaFrom, theirflowcontrolv1.ExtractFlowSchemaFrom},
	{flowcontrolv1.PriorityLevelConfiguration, theirflowcontrolv1.PriorityLevelConfiguration, flowcontrolv1.ExtractPriorityLevelConfigurationFrom, theirflowcontrolv1.ExtractPriorityLevelConfigurationFrom},
	{flowcontrolv1beta1.FlowSchema, theirflowcontrolv1beta1.FlowSchema, flowcontrolv1beta1.ExtractFlowSchemaFrom, theirflowcontrolv1beta1.ExtractFlowSchemaFrom},
	{flowcontrolv1beta1.PriorityLevelConfiguration, theirflowcontrolv1beta1.PriorityLevelConfiguration, flowcontrolv1beta1.ExtractPriorityLevelConfigurationFrom, theirflowcontrolv1beta1.ExtractPriorityLevelConfigurationFrom},
	{flowcontrolv1beta2.FlowSchema, theirflowcontrolv1beta2.FlowSchema, flowcontrolv1beta2.ExtractFlowSchemaFrom, theirflowcontrolv1beta2.ExtractFlowSchemaFrom},
	{flowcontrolv1beta2.PriorityLevelConfiguration, theirflowcontrolv1beta2.PriorityLevelConfiguration, flowcontrolv1beta2.ExtractPriorityLevelConfigurationFrom, theirflowcontrolv1beta2.ExtractPriorityLevelConfigurationFrom},
	{flowcontrolv1beta3.FlowSchema, theirflowcontrolv1beta3.FlowSchema, flowcontrolv1beta3.ExtractFlowSchemaFrom, theirflowcontrolv1beta3.ExtractFlowSchemaFrom},
	{flowcontrolv1beta3.PriorityLevelConfiguration, theirflowcontrolv1beta3.PriorityLevelConfiguration, flowcontrolv1beta3.ExtractPriorityLevelConfigurationFrom, theirflowcontrolv1beta3.ExtractPriorityLevelConfigurationFrom},
	{imagepolicyv1alpha1.ImageReview, theirimagepolicyv1alpha1.ImageReview, imagepolicyv1alpha1.ExtractImageReviewFrom, theirimagepolicyv1alpha1.ExtractImageReviewFrom},
	{lifecyclev1alpha1.Eviction, theirlifecyclev1alpha1.Eviction, lifecyclev1alpha1.ExtractEvictionFrom, theirlifecyclev1alpha1.ExtractEvictionFrom},
	{lifecyclev1alpha1.EvictionRequest, theirlifecyclev1alpha1.EvictionRequest, lifecyclev1alpha1.ExtractEvictionRequestFrom, theirlifecyclev1alpha1.ExtractEvictionRequestFrom},
	{networkingv1.Ingress, theirnetworkingv1.Ingress, networkingv1.ExtractIngressFrom, theirnetworkingv1.ExtractIngressFrom},
	{networkingv1.IngressClass, theirnetworkingv1.IngressClass, networkingv1.ExtractIngressClassFrom, theirnetworkingv1.ExtractIngressClassFrom},
	{networkingv1.IPAddress, theirnetworkingv1.IPAddress, networkingv1.ExtractIPAddressFrom, theirnetworkingv1.ExtractIPAddressFrom},
	{networkingv1.NetworkPolicy, theirnetworkingv1.NetworkPolicy, networkingv1.ExtractNetworkPolicyFrom, theirnetworkingv1.ExtractNetworkPolicyFrom},
	{networkingv1.ServiceCIDR, theirnetworkingv1.ServiceCIDR, networkingv1.ExtractServiceCIDRFrom, theirnetworkingv1.ExtractServiceCIDRFrom},
	{networkingv1beta1.Ingress, theirnetworkingv1beta1.Ingress, networkingv1beta1.ExtractIngressFrom, theirnetworkingv1beta1.ExtractIngressFrom},
	{networkingv1beta1.IngressClass, theirnetworkingv1beta1.IngressClass, networkingv1beta1.ExtractIngressClassFrom, theirnetworkingv1beta1.ExtractIngressClassFrom},
	{networkingv1beta1.IPAddress, theirnetworkingv1beta1.IPAddress, networkingv1beta1.ExtractIPAddressFrom, theirnetworkingv1beta1.ExtractIPAddressFrom},
	{networkingv1beta1.ServiceCIDR, theirnetworkingv1beta1.ServiceCIDR, networkingv1beta1.ExtractServiceCIDRFrom, theirnetworkingv1beta1.ExtractServiceCIDRFrom},
	{nodev1.RuntimeClass, theirnodev1.RuntimeClass, nodev1.ExtractRuntimeClassFrom, theirnodev1.ExtractRuntimeClassFrom},
	{nodev1alpha1.RuntimeClass, theirnodev1alpha1.RuntimeClass, nodev1alpha1.ExtractRuntimeClassFrom, theirnodev1alpha1.ExtractRuntimeClassFrom},
	{nodev1beta1.RuntimeClass, theirnodev1beta1.RuntimeClass, nodev1beta1.ExtractRuntimeClassFrom, theirnodev1beta1.ExtractRuntimeClassFrom},
	{policyv1.Eviction, theirpolicyv1.Eviction, policyv1.ExtractEvictionFrom, theirpolicyv1.ExtractEvictionFrom},
	{policyv1.PodDisruptionBudget, theirpolicyv1.PodDisruptionBudget, policyv1.ExtractPodDisruptionBudgetFrom, theirpolicyv1.ExtractPodDisruptionBudgetFrom},
	{policyv1beta1.Eviction, theirpolicyv1beta1.Eviction, policyv1beta1.ExtractEvictionFrom, theirpolicyv1beta1.ExtractEvictionFrom},
	{policyv1beta1.PodDisruptionBudget, theirpolicyv1beta1.PodDisruptionBudget, policyv1beta1.ExtractPodDisruptionBudgetFrom, theirpolicyv1beta1.ExtractPodDisruptionBudgetFrom},
	{rbacv1.ClusterRole, theirrbacv1.ClusterRole, rbacv1.ExtractClusterRoleFrom, theirrbacv1.ExtractClusterRoleFrom},
	{rbacv1.ClusterRoleBinding, theirrbacv1.ClusterRoleBinding, rbacv1.ExtractClusterRoleBindingFrom, theirrbacv1.ExtractClusterRoleBindingFrom},
	{rbacv1.Role, theirrbacv1.Role, rbacv1.ExtractRoleFrom, theirrbacv1.ExtractRoleFrom},
	{rbacv1.RoleBinding, theirrbacv1.RoleBinding, rbacv1.ExtractRoleBindingFrom, theirrbacv1.ExtractRoleBindingFrom},
	{rbacv1alpha1.ClusterRole, theirrbacv1alpha1.ClusterRole, rbacv1alpha1.ExtractClusterRoleFrom, theirrbacv1alpha1.ExtractClusterRoleFrom},
	{rbacv1alpha1.ClusterRoleBinding, theirrbacv1alpha1.ClusterRoleBinding, rbacv1alpha1.ExtractClusterRoleBindingFrom, theirrbacv1alpha1.ExtractClusterRoleBindingFrom},
	{rbacv1alpha1.Role, theirrbacv1alpha1.Role, rbacv1alpha1.ExtractRoleFrom, theirrbacv1alpha1.ExtractRoleFrom},
	{rbacv1alpha1.RoleBinding, theirrbacv1alpha1.RoleBinding, rbacv1alpha1.ExtractRoleBindingFrom, theirrbacv1alpha1.ExtractRoleBindingFrom},
	{rbacv1beta1.ClusterRole, theirrbacv1beta1.ClusterRole, rbacv1beta1.ExtractClusterRoleFrom, theirrbacv1beta1.ExtractClusterRoleFrom},
	{rbacv1beta1.ClusterRoleBinding, theirrbacv1beta1.ClusterRoleBinding, rbacv1beta1.ExtractClusterRoleBindingFrom, theirrbacv1beta1.ExtractClusterRoleBindingFrom},
	{rbacv1beta1.Role, theirrbacv1beta1.Role, rbacv1beta1.ExtractRoleFrom, theirrbacv1beta1.ExtractRoleFrom},
	{rbacv1beta1.RoleBinding, theirrbacv1beta1.RoleBinding, rbacv1beta1.ExtractRoleBindingFrom, theirrbacv1beta1.ExtractRoleBindingFrom},
	{resourcev1.DeviceClass, theirresourcev1.DeviceClass, resourcev1.ExtractDeviceClassFrom, theirresourcev1.ExtractDeviceClassFrom},
	{resourcev1.DeviceTaintRule, theirresourcev1.DeviceTaintRule, resourcev1.ExtractDeviceTaintRuleFrom, theirresourcev1.ExtractDeviceTaintRuleFrom},
	{resourcev1.ResourceClaim, theirresourcev1.ResourceClaim, resourcev1.ExtractResourceClaimFrom, theirresourcev1.ExtractResourceClaimFrom},
	{resourcev1.ResourceClaimTemplate, theirresourcev1.ResourceClaimTemplate, resourcev1.ExtractResourceClaimTemplateFrom, theirresourcev1.ExtractResourceClaimTemplateFrom},
	{resourcev1.ResourceSlice, theirresourcev1.ResourceSlice, resourcev1.ExtractResourceSliceFrom, theirresourcev1.ExtractResourceSliceFrom},
	{resourcev1alpha3.DeviceTaintRule, theirresourcev1alpha3.DeviceTaintRule, resourcev1alpha3.ExtractDeviceTaintRuleFrom, theirresourcev1alpha3.ExtractDeviceTaintRuleFrom},
	{resourcev1alpha3.ResourcePoolStatusRequest, theirresourcev1alpha3.ResourcePoolStatusRequest, resourcev1alpha3.ExtractResourcePoolStatusRequestFrom, theirresourcev1alpha3.ExtractResourcePoolStatusRequestFrom},
	{resourcev1beta1.DeviceClass, theirresourcev1beta1.DeviceClass, resourcev1beta1.ExtractDeviceClassFrom, theirresourcev1beta1.ExtractDeviceClassFrom},
	{resourcev1beta1.ResourceClaim, theirresourcev1beta1.ResourceClaim, resourcev1beta1.ExtractResourceClaimFrom, theirresourcev1beta1.ExtractResourceClaimFrom},
	{resourcev1beta1.ResourceClaimTemplate, theirresourcev1beta1.ResourceClaimTemplate, resourcev1beta1.ExtractResourceClaimTemplateFrom, theirresourcev1beta1.ExtractResourceClaimTemplateFrom},
	{resourcev1beta1.ResourceSlice, theirresourcev1beta1.ResourceSlice, resourcev1beta1.ExtractResourceSliceFrom, theirresourcev1beta1.ExtractResourceSliceFrom},
	{resourcev1beta2.DeviceClass, theirresourcev1beta2.DeviceClass, resourcev1beta2.ExtractDeviceClassFrom, theirresourcev1beta2.ExtractDeviceClassFrom},
	{resourcev1beta2.DeviceTaintRule, theirresourcev1beta2.DeviceTaintRule, resourcev1beta2.ExtractDeviceTaintRuleFrom, theirresourcev1beta2.ExtractDeviceTaintRuleFrom},
	{resourcev1beta2.ResourceClaim, theirresourcev1beta2.ResourceClaim, resourcev1beta2.ExtractResourceClaimFrom, theirresourcev1beta2.ExtractResourceClaimFrom},
	{resourcev1beta2.ResourceClaimTemplate, theirresourcev1beta2.ResourceClaimTemplate, resourcev1beta2.ExtractResourceClaimTemplateFrom, theirresourcev1beta2.ExtractResourceClaimTemplateFrom},
	{resourcev1beta2.ResourceSlice, theirresourcev1beta2.ResourceSlice, resourcev1beta2.ExtractResourceSliceFrom, theirresourcev1beta2.ExtractResourceSliceFrom},
	{schedulingv1.PriorityClass, theirschedulingv1.PriorityClass, schedulingv1.ExtractPriorityClassFrom, theirschedulingv1.ExtractPriorityClassFrom},
	{schedulingv1alpha3.CompositePodGroup, theirschedulingv1alpha3.CompositePodGroup, schedulingv1alpha3.ExtractCompositePodGroupFrom, theirschedulingv1alpha3.ExtractCompositePodGroupFrom},
	{schedulingv1alpha3.PodGroup, theirschedulingv1alpha3.PodGroup, schedulingv1alpha3.ExtractPodGroupFrom, theirschedulingv1alpha3.ExtractPodGroupFrom},
	{schedulingv1alpha3.Workload, theirschedulingv1alpha3.Workload, schedulingv1alpha3.ExtractWorkloadFrom, theirschedulingv1alpha3.ExtractWorkloadFrom},
	{schedulingv1beta1.PodGroup, theirschedulingv1beta1.PodGroup, schedulingv1beta1.ExtractPodGroupFrom, theirschedulingv1beta1.ExtractPodGroupFrom},
	{schedulingv1beta1.PriorityClass, theirschedulingv1beta1.PriorityClass, schedulingv1beta1.ExtractPriorityClassFrom, theirschedulingv1beta1.ExtractPriorityClassFrom},
	{schedulingv1beta1.Workload, theirschedulingv1beta1.Workload, schedulingv1beta1.ExtractWorkloadFrom, theirschedulingv1beta1.ExtractWorkloadFrom},
	{storagev1.CSIDriver, theirstoragev1.CSIDriver, storagev1.ExtractCSIDriverFrom, theirstoragev1.ExtractCSIDriverFrom},
	{storagev1.CSINode, theirstoragev1.CSINode, storagev1.ExtractCSINodeFrom, theirstoragev1.ExtractCSINodeFrom},
	{storagev1.CSIStorageCapacity, theirstoragev1.CSIStorageCapacity, storagev1.ExtractCSIStorageCapacityFrom, theirstoragev1.ExtractCSIStorageCapacityFrom},
	{storagev1.StorageClass, theirstoragev1.StorageClass, storagev1.ExtractStorageClassFrom, theirstoragev1.ExtractStorageClassFrom},
	{storagev1.VolumeAttachment, theirstoragev1.VolumeAttachment, storagev1.ExtractVolumeAttachmentFrom, theirstoragev1.ExtractVolumeAttachmentFrom},
	{storagev1.VolumeAttributesClass, theirstoragev1.VolumeAttributesClass, storagev1.ExtractVolumeAttributesClassFrom, theirstoragev1.ExtractVolumeAttributesClassFrom},
	{storagev1alpha1.CSIStorageCapacity, theirstoragev1alpha1.CSIStorageCapacity, storagev1alpha1.ExtractCSIStorageCapacityFrom, theirstoragev1alpha1.ExtractCSIStorageCapacityFrom},
	{storagev1alpha1.VolumeAttachment, theirstoragev1alpha1.VolumeAttachment, storagev1alpha1.ExtractVolumeAttachmentFrom, theirstoragev1alpha1.ExtractVolumeAttachmentFrom},
	{storagev1alpha1.VolumeAttributesClass, theirstoragev1alpha1.VolumeAttributesClass, storagev1alpha1.ExtractVolumeAttributesClassFrom, theirstoragev1alpha1.ExtractVolumeAttributesClassFrom},
	{storagev1beta1.CSIDriver, theirstoragev1beta1.CSIDriver, storagev1beta1.ExtractCSIDriverFrom, theirstoragev1beta1.ExtractCSIDriverFrom},
	{storagev1beta1.CSINode, theirstoragev1beta1.CSINode, storagev1beta1.ExtractCSINodeFrom, theirstoragev1beta1.ExtractCSINodeFrom},
	{storagev1beta1.CSIStorageCapacity, theirstoragev1beta1.CSIStorageCapacity, storagev1beta1.ExtractCSIStorageCapacityFrom, theirstoragev1beta1.ExtractCSIStorageCapacityFrom},
	{storagev1beta1.StorageClass, theirstoragev1beta1.StorageClass, storagev1beta1.ExtractStorageClassFrom, theirstoragev1beta1.ExtractStorageClassFrom},
	{storagev1beta1.VolumeAttachment, theirstoragev1beta1.VolumeAttachment, storagev1beta1.ExtractVolumeAttachmentFrom, theirstoragev1beta1.ExtractVolumeAttachmentFrom},
	{storagev1beta1.VolumeAttributesClass, theirstoragev1beta1.VolumeAttributesClass, storagev1beta1.ExtractVolumeAttributesClassFrom, theirstoragev1beta1.ExtractVolumeAttributesClassFrom},
	{storagemigrationv1.StorageVersionMigration, theirstoragemigrationv1.StorageVersionMigration, storagemigrationv1.ExtractStorageVersionMigrationFrom, theirstoragemigrationv1.ExtractStorageVersionMigrationFrom},
	{storagemigrationv1beta1.StorageVersionMigration, theirstoragemigrationv1beta1.StorageVersionMigration, storagemigrationv1beta1.ExtractStorageVersionMigrationFrom, theirstoragemigrationv1beta1.ExtractStorageVersionMigrationFrom},
}
