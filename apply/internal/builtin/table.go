package builtin

import "github.com/applygen/applygen/internal/lazy"

// field is what a server's code does with one field, and no schema says.
type field struct {
	// fill returns the field's default, or nil, given its siblings. Defaults matter
	// where an apply takes them away: inside an atomic value, and under a tombstone.
	// One that is missing costs a request, but a wrong one would skip a needed apply,
	// so each has a test against the server.
	fill func(sibling Siblings) any
	// preserved fields get their old value back when a write drops them.
	preserved bool
	// alias is a deprecated sibling from which the server refills the field.
	alias string
	// storedIn is the sibling map into which a write-only map goes, as base64.
	storedIn string
}

// Siblings looks up the other fields of an object.
type Siblings func(name string) any

func constant(v any) field { return field{fill: func(Siblings) any { return v }} }

// provided returns a default that depends on one sibling.
func provided(name string, defaults map[string]any) field {
	return field{fill: func(sibling Siblings) any {
		text, _ := sibling(name).(string)
		return defaults[text]
	}}
}

const rbacGroup = "rbac.authorization.k8s.io"

// fields is keyed by a type's name below k8s.io/api, and then by JSON name.
var fields = lazy.Value[map[string]map[string]field]{Build: func() map[string]map[string]field {
	empty, preserved := constant(map[string]any{}), field{preserved: true}
	number := func(n int64) field { return constant(n) }
	return map[string]map[string]field{
		"admissionregistration.v1.RuleWithOperations": {"scope": constant("*")},
		"apps.v1.DeploymentSpec":                      {"replicas": number(1), "revisionHistoryLimit": number(10), "progressDeadlineSeconds": number(600)},
		"apps.v1.DeploymentStrategy": {
			"rollingUpdate": provided("type", map[string]any{"RollingUpdate": map[string]any{"maxSurge": "25%", "maxUnavailable": "25%"}}),
		},
		"apps.v1.StatefulSetSpec":             {"replicas": number(1), "revisionHistoryLimit": number(10)},
		"core.v1.Namespace":                   {"spec": preserved},
		"core.v1.ObjectFieldSelector":         {"apiVersion": constant("v1")},
		"core.v1.PersistentVolumeClaim":       {"apiVersion": constant("v1"), "kind": constant("PersistentVolumeClaim"), "status": empty},
		"core.v1.PersistentVolumeClaimSpec":   {"volumeMode": constant("Filesystem")},
		"core.v1.PersistentVolumeClaimStatus": {"phase": constant("Pending")},
		"core.v1.PodSpec": {
			"dnsPolicy": constant("ClusterFirst"), "schedulerName": constant("default-scheduler"), "securityContext": empty,
			"terminationGracePeriodSeconds": number(30), "serviceAccountName": {alias: "serviceAccount"},
		},
		"core.v1.Probe":                         {"timeoutSeconds": number(1), "periodSeconds": number(10), "successThreshold": number(1), "failureThreshold": number(3)},
		"core.v1.Secret":                        {"stringData": {storedIn: "data"}},
		"core.v1.ServiceAccountTokenProjection": {"expirationSeconds": number(3600)},
		"core.v1.ServicePort":                   {"nodePort": preserved, "targetPort": {fill: func(sibling Siblings) any { return sibling("port") }}},
		"core.v1.ServiceSpec":                   {"clusterIP": preserved, "clusterIPs": preserved, "healthCheckNodePort": preserved},
		"discovery.v1.EndpointPort":             {"name": constant(""), "protocol": constant("TCP")},
		"networking.v1.NetworkPolicyPort":       {"protocol": constant("TCP")},
		"rbac.v1.RoleRef":                       {"apiGroup": constant(rbacGroup)},
		"rbac.v1.Subject":                       {"apiGroup": provided("kind", map[string]any{"User": rbacGroup, "Group": rbacGroup})},
	}
}}

// Kind is what is known of a whole kind, in every version.
type Kind struct {
	// Confidential lists the starts of the paths whose values are not to be shown.
	Confidential []string
	// Counter is an annotation in which the server counts writes.
	Counter string
	// Stamp is an annotation that the kind's controller sets.
	Stamp string
	// FilledIn is what a server puts into an object that was sent with only a name,
	// as JSON in which "*" stands for any value.
	FilledIn string
	// Precious says that deleting an object loses data, and Contains that it deletes
	// objects of other kinds.
	Precious, Contains bool
}

// kinds is keyed by kind and group, as in "DaemonSet.apps".
var kinds = lazy.Value[map[string]Kind]{Build: func() map[string]Kind {
	return map[string]Kind{
		"DaemonSet.apps":  {Counter: "deprecated.daemonset.template.generation"},
		"Deployment.apps": {Stamp: "deployment.kubernetes.io/revision"},
		"Namespace":       {FilledIn: `{"metadata":{"labels":{"kubernetes.io/metadata.name":"*"}},"spec":{"finalizers":["kubernetes"]},"status":{"phase":"*"}}`, Precious: true, Contains: true},
		"CustomResourceDefinition.apiextensions.k8s.io": {Precious: true, Contains: true},
		"PersistentVolume":      {Precious: true},
		"PersistentVolumeClaim": {Precious: true},
		// kubectl and other tools keep a copy of the data in annotations.
		"Secret": {Confidential: []string{".data", ".stringData", ".metadata.annotations"}, FilledIn: `{"type":"Opaque"}`},
	}
}}

// immutablePhrases are the ways in which validation says that a field cannot
// change. It has no status code or cause type for that.
var immutablePhrases = [...]string{
	"immutable", "may not change", "may not be changed", "cannot change", "cannot be changed",
	"updates to statefulset spec for fields other than", "updates to parameters are forbidden", "updates to provisioner are forbidden",
}
