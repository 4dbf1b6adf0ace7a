// These tests run in a module that has the builders for bundle.yaml in ./ac.
package builders

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/crdtest/ac"
	corev1ac "github.com/applygen/applygen/crdtest/ac/core/v1"
	lab "github.com/applygen/applygen/crdtest/ac/lab/v1"
	labv1beta1 "github.com/applygen/applygen/crdtest/ac/lab/v1beta1"
	"github.com/applygen/applygen/internal/testserver"
)

var server *testserver.Server

func TestMain(m *testing.M) {
	var err error
	if server, err = testserver.Start(); err != nil {
		log.Fatal(err)
	}
	code := 1
	if err = server.InstallCRDs("bundle.yaml"); err == nil {
		code = m.Run()
	}
	if err := errors.Join(err, server.Stop()); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(manifest []byte) (object map[string]any) {
	// The comment keeps YAML in braces from being taken for JSON.
	return *must(&object, utilyaml.Unmarshal(append([]byte("#\n"), manifest...), &object))
}

func requireManifest(t *testing.T, cfg any, want string) {
	t.Helper()
	if diff := cmp.Diff(parse([]byte(want)), parse(must(apply.Marshal(cfg)))); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func requireError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func sample() (*lab.GizmoApplyConfiguration, string) {
	text, gizmo := must(os.ReadFile("gizmo.yaml")), new(lab.GizmoApplyConfiguration)
	return must(gizmo, apply.Unmarshal(text, gizmo)), string(text)
}

func applyAs(t *testing.T, manager string, cfg runtime.ApplyConfiguration) *unstructured.Unstructured {
	t.Helper()
	live := &unstructured.Unstructured{}
	must(must(applier.NewForConfig(server.Config, manager)).Apply(t.Context(), cfg, applier.Force, applier.AlwaysHold, applier.Into(live)))
	return live
}

func TestSettersGiveTheSample(t *testing.T) {
	gizmo := lab.Gizmo("full", "default").WithLabels(map[string]string{"a": "b"}).WithName_("not the object's name").WithSpec(lab.GizmoSpec().
		WithSmall(int32(0)).WithLarge(int64(9007199254740993)).WithRatio(0.5).WithEnabled(false).WithBlob(0, 1, 2).
		WithExpires(time.Date(2030, 1, 2, 3, 4, 5, 678e6, time.FixedZone("", 7200))).NullNote().
		WithPort(intstr.FromString("http")).WithMemory(resource.MustParse("1Gi")).WithMode(lab.GizmoModeEmpty).WithCode(lab.GizmoCodeMinus1).
		WithXY_("a").WithXY("b").WithX1st("c").WithType("d").WithFoo("e").WithFoo_("f").WithX("g").WithRef("h").WithTombstones("i").
		WithCAURLs("u").WithArgs("a", nil).
		WithPorts(lab.GizmoSpecPort().WithNumber(53)).
		EditPortsItem(53, lab.GizmoSpecPortTypeUDP, func(port *lab.GizmoSpecPortApplyConfiguration) { port.WithLabel("dns") }).
		WithLimits(map[string]resource.Quantity{"cpu": resource.MustParse("500m")}).
		WithPinned(map[string]string{"a": "b"}).WithGroups(map[string][]string{"admins": {"ann"}}).
		// Equal schemas share a type, under the name of each place.
		WithPrimary(lab.GizmoReplica().WithHost("h").WithTLS(lab.GizmoSealedTLS().WithInsecure(false))).
		WithReplicas(map[string]lab.GizmoPrimaryApplyConfiguration{"east": *lab.GizmoPrimary().WithHost("e")}).
		WithSealed(lab.GizmoSealed().WithHost("s")).WithMarker(lab.GizmoMarker()).
		WithAnything([]any{1, map[string]any{"a": nil}}).
		WithValues(map[string]any{"a": map[string]any{"b": []any{1.5, 9007199254740993}}, "empty": map[string]any{}}).
		WithPlugin(lab.GizmoPlugin().WithName("p").WithAdditionalProperties(map[string]any{"extra": map[string]any{"deep": true}, "count": 0})).
		WithTemplate(lab.GizmoTemplate().WithAPIVersion("v1").WithKind("ConfigMap").WithName("inner").WithFinalizers("example.com/f").
			WithAdditionalProperties(map[string]any{"data": map[string]string{"k": "v"}})).
		WithSelector(metav1ac.LabelSelector().WithMatchLabels(map[string]string{"app": "a"})).
		WithResources(corev1ac.ResourceRequirements().WithLimits(map[corev1.ResourceName]resource.Quantity{"memory": resource.MustParse("1Gi")})))
	_, text := sample()
	requireManifest(t, gizmo, text)
}

// This is checked by compiling.
var (
	_ = lab.GizmoSpec().WithGranularSelector(lab.GizmoGranularSelector().WithMatchExpressions(metav1ac.LabelSelectorRequirement())).
		WithPartialSelector(lab.GizmoPartialSelector()).WithSecret(corev1ac.SecretKeySelector()).WithConfigMap(corev1ac.ConfigMapKeySelector())
	_ = lab.GizmoStatus().WithConditions(metav1ac.Condition())
	_ = lab.GizmoPort("no-namespace")
)

func TestEnums(t *testing.T) {
	got := []lab.GizmoMode{lab.GizmoModeFast, lab.GizmoModeFast_, lab.GizmoModeNotEqual, lab.GizmoModeAB, lab.GizmoModeReadOnly, lab.GizmoMode1_2}
	if diff := cmp.Diff([]lab.GizmoMode{"Fast", "fast", "!=", "a;b", "READ_ONLY", "1.2"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestForKindHasTheServedVersions(t *testing.T) {
	for version, served := range map[string]bool{"v1": true, "v1beta1": true, "v1alpha1": false} {
		if got := ac.ForKind(schema.GroupVersionKind{Group: "lab.example.com", Version: version, Kind: "Gizmo"}); (got != nil) != served {
			t.Errorf("%s: got %T", version, got)
		}
	}
}

func TestUndeclaredProperties(t *testing.T) {
	original, text := sample()
	copied := original.DeepCopy()
	original.Spec.Plugin.AdditionalProperties["extra"].(map[string]any)["deep"] = false
	requireManifest(t, copied, text)
	if got, want := string(must(json.Marshal(copied.Spec.Plugin))), `{"name":"p","count":0,"extra":{"deep":true}}`; got != want {
		t.Errorf("encoding/json wrote %s, want %s", got, want)
	}

	const tombstone = `{count: {k8s_io__value: unset}}`
	plugin := lab.GizmoPlugin().WithAdditionalProperties(map[string]any{"count": 1}).UnsetAdditionalPropertiesKey("count")
	requireManifest(t, plugin, tombstone)
	requireManifest(t, must(plugin, apply.Unmarshal([]byte(tombstone), plugin)), tombstone)
	requireManifest(t, plugin.WithAdditionalProperties(map[string]any{"count": 2}), `{count: 2}`)
	requireError(t, apply.Validate(plugin.WithAdditionalProperties(map[string]any{"name": "x"})), ".name: the schema declares this property")
	requireError(t, apply.Unmarshal([]byte(`{extra: 1}`), lab.GizmoPrimary()), "unknown field")
}

func TestTheServerGivesBackWhatWasApplied(t *testing.T) {
	gizmo, text := sample()
	applyAs(t, "us", gizmo)
	live := applyAs(t, "them", lab.Gizmo("full", "default").WithSpec(lab.GizmoSpec().WithCAURLs("theirs").
		WithPorts(lab.GizmoSpecPort().WithNumber(80)).WithGroups(map[string][]string{"admins": {"bob"}}).
		WithValues(map[string]any{"a": map[string]any{"c": 1}}).WithPlugin(lab.GizmoPlugin().WithAdditionalProperties(map[string]any{"theirs": 1})).
		WithTemplate(lab.GizmoTemplate().WithFinalizers("example.com/theirs"))))
	requireManifest(t, must(lab.ExtractGizmo(live, "us")), text)
	requireManifest(t, must(lab.ExtractGizmo(live, "nobody")), `{apiVersion: lab.example.com/v1, kind: Gizmo, metadata: {name: full, namespace: default}}`)
	if !must(applier.IsNoOp(gizmo, live, "us")) {
		t.Error("the same configuration is not a no-op")
	}
	if gizmo.Spec.Plugin.WithAdditionalProperties(map[string]any{"count": 1}); must(applier.IsNoOp(gizmo, live, "us")) {
		t.Error("a changed undeclared property is a no-op")
	}

	status := lab.Gizmo("full", "default").WithStatus(lab.GizmoStatus().WithConditions(metav1ac.Condition().WithType("Ready").WithStatus("True")))
	must(must(applier.NewForConfig(server.Config, "us")).ApplyStatus(t.Context(), status, applier.Into(live)))
	requireManifest(t, must(lab.ExtractGizmoStatus(live, "us")), string(must(apply.Marshal(status))))

	_, err := labv1beta1.ExtractGizmo(live, "us")
	requireError(t, err, `apiVersion "lab.example.com/v1"`)
	_, err = lab.ExtractGizmo(nil, "us")
	requireError(t, err, "nil")
	entries := live.GetManagedFields()
	for i := range entries {
		entries[i].FieldsV1.Raw = []byte(strings.Replace(string(entries[i].FieldsV1.Raw), "f:ratio", "f:newer", 1))
	}
	live.SetManagedFields(entries)
	_, err = lab.ExtractGizmo(live, "us")
	requireError(t, err, ".spec.newer: the builder lacks")
	live.SetManagedFields(nil)
	if _, err := lab.ExtractGizmo(live, "us"); !errors.Is(err, apply.ErrNoManagedFields) {
		t.Errorf("without managedFields: %v", err)
	}
}

func TestObjectWithOnlyAName(t *testing.T) {
	cfg := lab.GizmoPort("bare")
	requireManifest(t, must(lab.ExtractGizmoPort(applyAs(t, "us", cfg), "us")), string(must(apply.Marshal(cfg))))
}

func TestKindWithoutASchema(t *testing.T) {
	cfg := labv1beta1.Gizmo("loose", "default").WithAdditionalProperties(map[string]any{"spec": map[string]any{"foo": "a"}})
	requireManifest(t, must(labv1beta1.ExtractGizmo(applyAs(t, "us", cfg), "us")), string(must(apply.Marshal(cfg))))
}

func TestTombstonesOnAServer(t *testing.T) {
	theirs, _ := sample()
	applyAs(t, "them", theirs.WithName("removals"))
	ours := lab.Gizmo("removals", "default").WithSpec(lab.GizmoSpec().WithSmall(1).UnsetXY_().UnsetLimitsKey("cpu").
		UnsetPortsItem(53, lab.GizmoSpecPortTypeTCP).WithPlugin(lab.GizmoPlugin().UnsetAdditionalPropertiesKey("count")))
	live := applyAs(t, "us", ours)
	spec := live.Object["spec"].(map[string]any)
	limits, _ := spec["limits"].(map[string]any)
	got := map[string]any{"x-y": spec["x-y"], "xY": spec["xY"], "cpu": limits["cpu"], "ports": spec["ports"], "plugin": spec["plugin"]}
	want := parse([]byte(`{x-y: null, xY: b, cpu: null, ports: [{number: 53, type: UDP, label: dns}], plugin: {name: p, extra: {deep: true}}}`))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	requireManifest(t, must(lab.ExtractGizmo(live, "us")), string(must(apply.Marshal(ours))))
	if !must(applier.IsNoOp(ours, live, "us", applier.AlwaysHold)) {
		t.Error("the same tombstones are not a no-op")
	}
}

func TestTheServerAlsoRefusesTheInvalidCRDs(t *testing.T) {
	definitions := dynamic.NewForConfigOrDie(server.Config).Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
	create := func(file string) error {
		object := &unstructured.Unstructured{Object: parse(must(os.ReadFile(file)))}
		_, err := definitions.Create(t.Context(), object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	}
	if err := create("valid.yaml"); err != nil {
		t.Fatal(err)
	}
	files := must(filepath.Glob("invalid/*"))
	if len(files) == 0 {
		t.Fatal("no invalid CRDs")
	}
	for _, file := range files {
		if err := create(file); !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
			t.Errorf("got %v for:\n%s", err, must(os.ReadFile(file)))
		}
	}
}
