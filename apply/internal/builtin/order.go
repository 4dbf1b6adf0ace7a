package builtin

import (
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
)

// Namespace is the kind whose objects hold those of other kinds.
var Namespace = runtimeschema.GroupVersionKind{Version: "v1", Kind: "Namespace"}

// otherKinds stands for all that stages does not name.
const otherKinds = "*"

// stages lists kinds in the order in which they are applied.
var stages = [...]string{
	"Namespace CustomResourceDefinition.apiextensions.k8s.io",
	// What admission looks up, or a pod needs in order to start.
	"ServiceAccount Secret ConfigMap LimitRange ResourceQuota PersistentVolume Role.rbac.authorization.k8s.io ClusterRole.rbac.authorization.k8s.io " +
		"PriorityClass.scheduling.k8s.io RuntimeClass.node.k8s.io StorageClass.storage.k8s.io IngressClass.networking.k8s.io",
	// A pod's environment names only the Services that are older than it.
	"Service PersistentVolumeClaim NetworkPolicy.networking.k8s.io RoleBinding.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io",
	otherKinds,
	// These would stand in the way of the rest until their own servers run.
	"APIService.apiregistration.k8s.io MutatingWebhookConfiguration.admissionregistration.k8s.io ValidatingWebhookConfiguration.admissionregistration.k8s.io",
}

// Stage returns a kind's place in the order of application. An object may need
// those of earlier stages.
func Stage(kind runtimeschema.GroupKind) int {
	for stage, kinds := range stages {
		if slices.Contains(strings.Fields(kinds), kind.String()) {
			return stage
		}
	}
	return slices.Index(stages[:], otherKinds)
}
