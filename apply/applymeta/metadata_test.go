package applymeta_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clientgoac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applymeta"
	widgetac "github.com/applygen/applygen/internal/testapi/applyconfiguration/testapi/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func owner(name string) (*corev1.Service, *runtime.Scheme) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Service{})
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "prod", UID: types.UID("uid-" + name)}}, scheme
}

func read(t *testing.T, text string) *apply.Manifest {
	t.Helper()
	manifests, err := apply.ReadManifests("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return manifests[0]
}

func TestMetadataLeavesTheRestOfAManifest(t *testing.T) {
	m := read(t, "kind: Thing\napiVersion: a/v1\nmetadata:\n  name: t\n  annotations: {applygen/unset: 'spec.ports[port=1]'}\nspec: {z: null, a: [1]}")
	if err := errors.Join(applymeta.AddLabels(m, map[string]string{"a": "b"}), applymeta.UnsetLabels(m, "c")); err != nil {
		t.Fatal(err)
	}
	const want = `{"kind":"Thing","apiVersion":"a/v1","metadata":{"name":"t","annotations":{"applygen/unset":"spec.ports[port=1]"},` +
		`"labels":{"a":"b","c":{"k8s_io__value":"unset"}}},"spec":{"z":null,"a":[1]}}`
	if got, err := apply.Marshal(m); err != nil || string(got) != want {
		t.Errorf("got %s and the error %v, want %s", got, err, want)
	}
}

func TestMetadataOfAnyConfiguration(t *testing.T) {
	old := map[string]string{"kept": "1", "changed": "1"}
	generic := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Thing", "metadata": map[string]any{"name": "n"}}}
	generic.SetLabels(old)
	for name, cfg := range map[string]runtime.ApplyConfiguration{
		"manifest": read(t, `{apiVersion: v1, kind: ConfigMap, data: {k8s_io__value: unset},
			metadata: {name: "n", labels: {kept: "1", changed: "1"}, annotations: {applygen/unset: metadata.labels.added}}}`),
		"built-in":     corev1ac.ConfigMap("n", "other").WithLabels(old).UnsetLabelsKey("added").UnsetAnnotations(),
		"custom":       widgetac.Widget("n", "other").WithLabels(old).WithFinalizers("f"),
		"client-go":    clientgoac.ConfigMap("n", "other").WithLabels(old),
		"unstructured": client.ApplyConfigurationFromUnstructured(generic),
	} {
		t.Run(name, func(t *testing.T) {
			service, scheme := owner("web")
			for range 2 {
				if err := errors.Join(
					applymeta.Set(cfg, metav1ac.ObjectMeta().WithNamespace("prod").WithFinalizers("f")),
					applymeta.AddLabels(cfg, map[string]string{"changed": "2", "added": "2"}),
					applymeta.AddAnnotations(cfg, map[string]string{"a": ""}),
					applymeta.AddAnnotations(cfg, nil),
					applymeta.SetController(cfg, service, scheme),
				); err != nil {
					t.Fatal(err)
				}
			}
			got, err := applymeta.Get(cfg)
			if err != nil || got.Kind == "" || got.APIVersion == "" {
				t.Fatalf("got %v and the error %v, want a kind", got, err)
			}
			want := metav1.ObjectMeta{
				Name: "n", Namespace: "prod", Finalizers: []string{"f"},
				Labels: map[string]string{"kept": "1", "changed": "2", "added": "2"}, Annotations: map[string]string{"a": ""},
				OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Service", Name: "web", UID: service.UID, Controller: ptr.To(true), BlockOwnerDeletion: ptr.To(true)}},
			}
			if diff := cmp.Diff(want, got.ObjectMeta); diff != "" {
				t.Errorf("metadata (-want +got):\n%s", diff)
			}
		})
	}
}

func TestUnsetMetadata(t *testing.T) {
	cfg := corev1ac.ConfigMap("n", "ns").WithLabels(map[string]string{"a": "1", "b": "1"})
	if err := errors.Join(applymeta.UnsetLabels(cfg, "a"), applymeta.UnsetAnnotations(cfg, "x/y"), applymeta.UnsetLabels(cfg)); err != nil {
		t.Fatal(err)
	}
	want := corev1ac.ConfigMap("n", "ns").WithLabels(map[string]string{"b": "1"}).UnsetLabelsKey("a").UnsetAnnotationsKey("x/y")
	if diff := cmp.Diff(want, cfg); diff != "" {
		t.Errorf("builder (-want +got):\n%s", diff)
	}
	if err := apply.Validate(cfg); err != nil {
		t.Error(err)
	}
}

func TestMetadataFaults(t *testing.T) {
	owned := corev1ac.ConfigMap("n", "prod")
	web, scheme := owner("web")
	rival, _ := owner("rival")
	if err := applymeta.SetController(owned, web, scheme); err != nil {
		t.Fatal(err)
	}
	labels := map[string]string{"a": "b"}
	for want, err := range map[string]error{
		"already has a controller":  applymeta.SetController(owned, rival, scheme),
		`cannot be in "prod"`:       applymeta.SetController(corev1ac.ConfigMap("n", "test"), web, scheme),
		"the builder is nil":        applymeta.AddLabels(nil, labels),
		"is a nil *v1.ConfigMap":    applymeta.AddLabels((*corev1ac.ConfigMapApplyConfiguration)(nil), labels),
		"pass a pointer":            applymeta.AddLabels(*owned, labels),
		"not UTF-8":                 applymeta.AddLabels(owned, map[string]string{"a": "\xff"}),
		"the metadata to set":       applymeta.Set(owned, nil),
		"not generated by applygen": applymeta.UnsetLabels(clientgoac.ConfigMap("n", "ns"), "a"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
