package apply_test

import (
	"encoding/json"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/apply"
	widgetac "github.com/applygen/applygen/internal/testapi/applyconfiguration/testapi/v1"
	widgetv1 "github.com/applygen/applygen/internal/testapi/v1"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
	networkingv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/networking/v1"
)

// fullSpec sets every field of a WidgetSpec to a value that is not zero.
const fullSpec = `{
  replicas: 1, paused: true, weight: 9007199254740993, title: t, ratio: 0.5, serial: "7", target: http,
  since: "2024-02-29T12:00:00Z", blob: AAH/, corner: [3, 4], quota: {count: 1, enforce: true, scope: s},
  note: text, fallback: {min: 1}, ports: [{port: 80, protocol: TCP, label: web}, {port: 80, protocol: UDP}],
  parts: [{name: b, image: i, env: {k: v}, limits: {max: 2}, ports: [{port: 1, protocol: TCP}]}, {name: "<a>"}],
  tags: [b, "a&"], codes: [0, 404], args: [a, a], steps: [{name: s}, {name: s, image: i}],
  settings: {k: v, empty: ""}, zones: {east: {min: 0}}, sizes: {disk: 1Gi}, selector: {k: v},
  limits: {min: 1, max: 2}, frozen: {max: 3}, owner: {kind: K, name: o}, config: {a: {b: [1, {c: d}]}, e: false},
  tree: {value: root, left: {right: {value: leaf}}}, shell: s, mantle: m, first: "1", second: "2", third: ["3"]}`

func TestFromZeroValues(t *testing.T) {
	now := metav1.Now()
	served := metav1.ObjectMeta{
		Name: "w", UID: "u", ResourceVersion: "1", Generation: 1, CreationTimestamp: now, DeletionTimestamp: &now,
		DeletionGracePeriodSeconds: ptr.To(int64(1)), ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "m"}},
	}
	for _, tc := range []struct {
		name string
		cfg  any
		want string
	}{
		{"nil", widgetac.WidgetSpecFrom(nil), `{}`},
		{"nil kind", widgetac.WidgetFrom(nil), `{` + widgetIdentity + `}`},
		{"zero kind", widgetac.WidgetFrom(&widgetv1.Widget{}), `{` + widgetIdentity + `}`},
		{"server-set metadata", widgetac.WidgetFrom(&widgetv1.Widget{ObjectMeta: served}), `{` + widgetIdentity + `, metadata: {name: w}}`},
		{"a status that says something", widgetac.WidgetFrom(&widgetv1.Widget{Status: widgetv1.WidgetStatus{Phase: "Up"}}), `{` + widgetIdentity + `, status: {phase: Up}}`},
		{"empties under omitempty", widgetac.WidgetSpecFrom(&widgetv1.WidgetSpec{Args: []string{}, Settings: stringMap{}, Blob: []byte{}}), `{}`},
		{"pointers to zeros", widgetac.WidgetSpecFrom(&widgetv1.WidgetSpec{Replicas: ptr.To(int32(0)), Note: ptr.To(""), Frozen: &widgetv1.Limits{}}), `{replicas: 0, note: "", frozen: {}}`},
		{"required zeros", widgetac.QuotaFrom(&widgetv1.Quota{}), `{count: 0, enforce: false, scope: ""}`},
		{"zero elements", widgetac.WidgetSpecFrom(&widgetv1.WidgetSpec{Args: []string{""}, Zones: map[string]widgetv1.Limits{"a": {}}}), `{args: [""], zones: {a: {}}}`},
		{"no null", widgetac.WidgetSpecFrom(&widgetv1.WidgetSpec{Config: &runtime.RawExtension{}}), `{}`},
		{"no targetPort", corev1ac.ServicePortFrom(&corev1.ServicePort{Port: 80}), `{port: 80}`},
		{"no empty resources", corev1ac.ContainerFrom(&corev1.Container{Name: "c", Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{}}}), `{name: c}`},
		{"emptyDir", corev1ac.VolumeSourceFrom(&corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}), `{emptyDir: {}}`},
		{"a rule that allows all", networkingv1ac.NetworkPolicySpecFrom(&networkingv1.NetworkPolicySpec{Ingress: make([]networkingv1.NetworkPolicyIngressRule, 1)}), `{podSelector: {}, ingress: [{}]}`},
		{"a status with required fields", appsv1ac.DaemonSetFrom(&appsv1.DaemonSet{}), `{apiVersion: apps/v1, kind: DaemonSet}`},
		{"no creationTimestamp", appsv1ac.DeploymentSpecFrom(&appsv1.DeploymentSpec{Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Name: "t"}}}), `{template: {metadata: {name: t}}}`},
	} {
		t.Run(tc.name, func(t *testing.T) { wantManifest(t, tc.cfg, tc.want) })
	}
}

func TestFromAndToObjectKeepEveryField(t *testing.T) {
	var obj, back widgetv1.WidgetSpec
	check(t, yaml.UnmarshalStrict([]byte(fullSpec), &obj))
	s := widgetac.WidgetSpecFrom(&obj)
	wantManifest(t, s, fullSpec)
	wantNothingShared(t, &obj, s)
	check(t, apply.ToObject(s, &back))
	wantEqual(t, "object", obj, back)
	wantNothingShared(t, s, &back)
}

func TestFromAndToObjectOnALiveDeployment(t *testing.T) {
	var live, back appsv1.Deployment
	check(t, json.Unmarshal(readFile(t, "..", "testdata", "bench", "deployment-live.json"), &live))
	d := appsv1ac.DeploymentFrom(&live)
	wantNothingShared(t, &live, d)
	check(t, apply.ToObject(d, &back))
	live.TypeMeta = metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}
	live.ObjectMeta = metav1.ObjectMeta{Name: live.Name, Namespace: live.Namespace, Labels: live.Labels, Annotations: live.Annotations, OwnerReferences: live.OwnerReferences, Finalizers: live.Finalizers}
	if !equality.Semantic.DeepEqual(live, back) {
		wantEqual(t, "object", live, back)
	}
}

func TestFromACycle(t *testing.T) {
	node := &widgetv1.Node{}
	node.Left, node.Right = node, node
	wantError(t, apply.Validate(widgetac.WidgetSpecFrom(&widgetv1.WidgetSpec{Tree: node})), ".tree", "contains itself")
}

func TestToObjectLeavesOutTombstones(t *testing.T) {
	got := widgetv1.WidgetSpec{Title: "to be replaced", Weight: 1}
	check(t, apply.ToObject(spec().
		UnsetTitle().NullNote().WithTags("a").UnsetTagsItem("b").UnsetSettingsKey("k").WithFallback(limits().UnsetMin()).
		WithParts(part("kept").WithImage("i").UnsetEnv(), part("only addressed").UnsetImage(), part("bare")), &got))
	wantEqual(t, "object", widgetv1.WidgetSpec{Tags: []string{"a"}, Parts: []widgetv1.Part{{Name: "kept", Image: "i"}, {Name: "bare"}}}, got)
}

func TestToObjectRefusesTheWrongTarget(t *testing.T) {
	wantError(t, apply.ToObject(widget(), nil), "pointer")
	wantError(t, apply.ToObject(widget(), widgetv1.Widget{}), "pointer")
	wantError(t, apply.ToObject(widget(), (*widgetv1.Widget)(nil)), "pointer")

	pod := corev1.Pod{Spec: corev1.PodSpec{Hostname: "kept"}}
	wantError(t, apply.ToObject(widget().WithSpec(spec().WithTitle("t")), &pod), "v1.Pod")
	wantEqual(t, "object after a failure", corev1.Pod{Spec: corev1.PodSpec{Hostname: "kept"}}, pod)

	// The fields fit, but a Secret would decode the text as base64.
	wantError(t, apply.ToObject(corev1ac.ConfigMap("c", "ns").WithData(stringMap{"k": "text"}), &corev1.Secret{}), "ConfigMap", "Secret")
}
