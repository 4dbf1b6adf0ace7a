package applier

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Most defaults of built-in kinds are set in the server's code and appear in no
// schema. They matter where an apply takes them away: inside an atomic value,
// and under a tombstone. A default missing here costs a request, but a wrong
// one would skip a needed apply, so each has a test against the server.

var constantDefaults = map[string]map[string]any{
	"admissionregistration.v1.RuleWithOperations": {"scope": "*"},
	"apps.v1.DeploymentSpec":                      {"replicas": int64(1), "revisionHistoryLimit": int64(10), "progressDeadlineSeconds": int64(600)},
	"apps.v1.StatefulSetSpec":                     {"replicas": int64(1), "revisionHistoryLimit": int64(10)},
	"core.v1.ObjectFieldSelector":                 {"apiVersion": "v1"},
	"core.v1.PersistentVolumeClaim":               {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "status": map[string]any{}},
	"core.v1.PersistentVolumeClaimSpec":           {"volumeMode": "Filesystem"},
	"core.v1.PersistentVolumeClaimStatus":         {"phase": "Pending"},
	"core.v1.PodSpec":                             {"dnsPolicy": "ClusterFirst", "schedulerName": "default-scheduler", "securityContext": map[string]any{}, "terminationGracePeriodSeconds": int64(30)},
	"core.v1.Probe":                               {"timeoutSeconds": int64(1), "periodSeconds": int64(10), "successThreshold": int64(1), "failureThreshold": int64(3)},
	"core.v1.ServiceAccountTokenProjection":       {"expirationSeconds": int64(3600)},
	"discovery.v1.EndpointPort":                   {"name": "", "protocol": "TCP"},
	"networking.v1.NetworkPolicyPort":             {"protocol": "TCP"},
	"rbac.v1.RoleRef":                             {"apiGroup": rbacv1.GroupName},
}

// codedDefault returns the default of a field that object lacks, or nil.
func codedDefault(typeName, field string, object map[string]any) any {
	typeName = strings.TrimPrefix(typeName, builtInPrefix)
	switch typeName + "." + field {
	case "apps.v1.DeploymentStrategy.rollingUpdate":
		if object["type"] == "RollingUpdate" {
			return map[string]any{"maxSurge": "25%", "maxUnavailable": "25%"}
		}
	case "core.v1.ServicePort.targetPort":
		return object["port"]
	case "rbac.v1.Subject.apiGroup":
		if object["kind"] == rbacv1.UserKind || object["kind"] == rbacv1.GroupKind {
			return rbacv1.GroupName
		}
	}
	return copyValue(constantDefaults[typeName][field], keepNulls)
}
