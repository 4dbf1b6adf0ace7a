package oneof_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/internal/oneof"
	"github.com/applygen/applygen/internal/testserver"
)

// site is an object in which FIELDS stands for the members of one type's one-of.
type site struct {
	object string
	// values has those of the members for which {} will not do.
	values map[string]string
}

func object(apiVersion, kind, rest string) string {
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: a}, %s}`, apiVersion, kind, rest)
}

func inPod(spec, container string) string {
	return object("v1", "PodTemplate", `template: {spec: {containers: [{name: a, image: a, `+container+`}], `+spec+`}}`)
}

func sites() map[string]site {
	const workload = `selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: a}]}}`
	const admission = "admissionregistration.k8s.io/v1"
	ingress := func(backend string) string {
		return object("networking.k8s.io/v1", "Ingress", `spec: {defaultBackend: {`+backend+`}}`)
	}
	references := map[string]string{
		"fieldRef": `{fieldPath: metadata.name}`, "resourceFieldRef": `{containerName: a, resource: limits.cpu}`,
		"configMapRef": `{name: a}`, "secretRef": `{name: a}`,
	}
	probe, volume := site{object: inPod("", `livenessProbe: {FIELDS}`)}, site{object: inPod(`volumes: [{name: a, FIELDS}]`, "")}
	persistent := site{object: object("v1", "PersistentVolume", `spec: {capacity: {storage: 1}, accessModes: [ReadWriteOnce], FIELDS}`)}
	profile := map[string]string{"localhostProfile": "a"}
	return map[string]site{
		"admissionregistration.v1.ParamRef": {
			object(admission, "ValidatingAdmissionPolicyBinding", `spec: {policyName: a, validationActions: [Deny], paramRef: {parameterNotFoundAction: Deny, FIELDS}}`),
			map[string]string{"name": "a"},
		},
		"admissionregistration.v1.WebhookClientConfig": {
			object(admission, "ValidatingWebhookConfiguration", `webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {FIELDS}}]`),
			map[string]string{"url": `"https://127.0.0.1"`},
		},
		"apps.v1.DeploymentStrategy":        {object: object("apps/v1", "Deployment", `spec: {`+workload+`, strategy: {FIELDS}}`), values: map[string]string{"type": "Recreate"}},
		"apps.v1.StatefulSetUpdateStrategy": {object: object("apps/v1", "StatefulSet", `spec: {`+workload+`, updateStrategy: {FIELDS}}`), values: map[string]string{"type": "OnDelete"}},
		"autoscaling.v2.MetricSpec": {
			object: object("autoscaling/v2", "HorizontalPodAutoscaler", `spec: {maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, metrics: [{FIELDS}]}`),
		},
		"batch.v1.PodFailurePolicyRule": {
			object("batch/v1", "Job", `spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}, podFailurePolicy: {rules: [{action: Ignore, FIELDS}]}}`),
			map[string]string{"onPodConditions": `[{type: A, status: "True"}]`},
		},
		"core.v1.AppArmorProfile":        {inPod(`securityContext: {appArmorProfile: {FIELDS}}`, ""), with(profile, "type", "Unconfined")},
		"core.v1.DownwardAPIVolumeFile":  {inPod(`volumes: [{name: a, downwardAPI: {items: [{path: a, FIELDS}]}}]`, ""), references},
		"core.v1.EnvFromSource":          {inPod("", `envFrom: [{FIELDS}]`), references},
		"core.v1.EnvVar":                 {inPod("", `env: [{name: A, FIELDS}]`), map[string]string{"value": "a", "valueFrom": `{fieldRef: {fieldPath: metadata.name}}`}},
		"core.v1.EnvVarSource":           {inPod("", `env: [{name: A, valueFrom: {FIELDS}}]`), references},
		"core.v1.LifecycleHandler":       {object: inPod("", `lifecycle: {preStop: {FIELDS}}`)},
		"core.v1.PersistentVolumeSource": persistent,
		"core.v1.PersistentVolumeSpec":   persistent,
		"core.v1.PodResourceClaim":       {inPod(`resourceClaims: [{name: a, FIELDS}]`, ""), map[string]string{"resourceClaimName": "a", "resourceClaimTemplateName": "a"}},
		"core.v1.Probe":                  probe,
		"core.v1.ProbeHandler":           probe,
		"core.v1.SeccompProfile":         {inPod(`securityContext: {seccompProfile: {FIELDS}}`, ""), with(profile, "type", "Unconfined")},
		"core.v1.Volume":                 volume,
		"core.v1.VolumeMount":            {inPod(`volumes: [{name: a}]`, `volumeMounts: [{name: a, mountPath: /a, FIELDS}]`), map[string]string{"subPath": "a", "subPathExpr": "a"}},
		"core.v1.VolumeProjection":       {object: inPod(`volumes: [{name: a, projected: {sources: [{FIELDS}]}}]`, "")},
		"core.v1.VolumeSource":           volume,
		"networking.v1.IngressBackend":   {object: ingress(`FIELDS`)},
		"networking.v1.ServiceBackendPort": {
			ingress(`service: {name: a, port: {FIELDS}}`), map[string]string{"name": "a", "number": "1"},
		},
		"policy.v1.PodDisruptionBudgetSpec": {
			object("policy/v1", "PodDisruptionBudget", `spec: {FIELDS}`), map[string]string{"minAvailable": "1", "maxUnavailable": "1"},
		},
	}
}

func with(values map[string]string, name, value string) map[string]string {
	values = maps.Clone(values)
	values[name] = value
	return values
}

// complaints returns what validation says of the object with the given fields.
func (s site) complaints(t *testing.T, client dynamic.Interface, fields ...string) (causes []string) {
	t.Helper()
	for i, name := range fields {
		if !strings.Contains(name, ":") {
			fields[i] = name + ": " + cmp.Or(s.values[name], "{}")
		}
	}
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(strings.Replace(s.object, "FIELDS", strings.Join(fields, ", "), 1)), u); err != nil {
		t.Fatal(err)
	}
	resource, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
	namespace := "default"
	if u.GetKind() == "PersistentVolume" || strings.HasPrefix(u.GetKind(), "Validating") {
		namespace = ""
	}
	_, err := client.Resource(resource).Namespace(namespace).Create(t.Context(), u, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: "Strict"})
	if status := new(apierrors.StatusError); errors.As(err, &status) && apierrors.IsInvalid(err) {
		for _, cause := range status.Status().Details.Causes {
			causes = append(causes, cause.Field+": "+cause.Message)
		}
	} else if err != nil {
		t.Fatalf("%v: %v", fields, err)
	}
	return causes
}

var exclusion = regexp.MustCompile(`(?i)more than (1|one)|exactly one|mutually exclusive|(cannot|not) (specify|set) both|cannot be both|at most one|may not be specified when|only (allowed|be set)|must populate the given metric source only|specified simultaneously|specifying both`)

// A server counts a persistent volume's flexVolume, but forgets to compare it with the
// sources that it has looked at before. The API allows no such pair.
var checkedAfterFlex = map[string]bool{"azureDisk": true, "azureFile": true, "csi": true, "local": true, "vsphereVolume": true}

// A member alone may be invalid in other ways, so the test asks whether the server
// complains of an exclusion.
func TestTheServerRefusesTwoMembers(t *testing.T) {
	server, err := testserver.Start("ImageVolume=true", "EnvFiles=true", "ClusterTrustBundle=true", "ClusterTrustBundleProjection=true", "PodCertificateRequest=true")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			t.Error(err)
		}
	})
	server.Config.WarningHandler = rest.NoWarnings{}
	client := dynamic.NewForConfigOrDie(server.Config)
	for name, oneOfs := range oneof.Table() {
		t.Run(name, func(t *testing.T) {
			s, ok := sites()[name]
			if !ok {
				t.Fatal("the test has no object with this type")
			}
			expect := func(isRefused bool, fields ...string) {
				t.Helper()
				if causes := s.complaints(t, client, fields...); slices.ContainsFunc(causes, exclusion.MatchString) != isRefused {
					t.Errorf("%q: want an exclusion: %t, got %q", fields, isRefused, causes)
				}
			}
			for _, o := range oneOfs {
				for i, member := range o.Members {
					alone := []string{member}
					if o.Discriminator != "" {
						alone = append(alone, o.Discriminator+": "+o.Values[member])
					}
					if expect(false, slices.Clone(alone)...); len(o.Members) == 1 {
						expect(true, member, o.Discriminator)
					}
					for _, rival := range o.Members[:i] {
						if strings.Contains(name, "PersistentVolume") && (member == "flexVolume" || rival == "flexVolume") && !checkedAfterFlex[member] && !checkedAfterFlex[rival] {
							continue
						}
						expect(true, append(slices.Clone(alone), rival)...)
					}
				}
			}
		})
	}
}
