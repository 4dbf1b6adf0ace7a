package apply_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/applygen/applygen/apply"
	widgetac "github.com/applygen/applygen/internal/testapi/applyconfiguration/testapi/v1"
	widgetv1 "github.com/applygen/applygen/internal/testapi/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func cyclicTree() *nodeBuilder {
	node := widgetac.Node()
	return node.WithLeft(node).WithRight(node)
}

// writers are all the functions that must refuse an invalid builder.
var writers = map[string]func(cfg any) error{
	"Validate":       apply.Validate,
	"Marshal":        func(cfg any) error { _, err := apply.Marshal(cfg); return err },
	"MarshalYAML":    func(cfg any) error { _, err := apply.MarshalYAML(cfg); return err },
	"Tombstones":     func(cfg any) error { _, err := apply.Tombstones(cfg); return err },
	"ToUnstructured": func(cfg any) error { _, err := apply.ToUnstructured(cfg); return err },
	"ToObject":       func(cfg any) error { return apply.ToObject(cfg, new(widgetv1.Widget)) },
}

func TestFaultsNameTheirPath(t *testing.T) {
	assign := func(s *specBuilder, change func(*specBuilder)) *specBuilder { change(s); return s }
	raw := func(text string) runtime.RawExtension { return runtime.RawExtension{Raw: []byte(text)} }
	for _, tc := range []struct {
		name       string
		spec       *specBuilder
		path, says string
	}{
		{"nil element", spec().WithParts(part("a"), nil), ".spec.parts:", "nil"},
		{"nil element in Replace", spec().ReplaceSteps(nil), ".spec.steps:", "nil"},
		{"nil element, then more calls", spec().WithParts(nil).WithParts(part("a")).UnsetPartsItem("b"), ".spec.parts:", "nil"},
		{"nil element after Unset", spec().UnsetParts().WithParts(nil), ".spec.parts:", "nil"},
		{"nil element in an item", spec().WithParts(part("a").WithPorts(nil)), `.spec.parts[name="a"].ports:`, "nil"},
		{"cycle", spec().WithTree(cyclicTree()), ".spec.tree.left.left", "contains itself"},
		{"repeated key", spec().WithParts(part("a"), part("a")), `.spec.parts[name="a"]:`, "repeated"},
		{"repeated by default", spec().WithPorts(port(80), port(80).WithProtocol("TCP")), `.spec.ports[port=80,protocol="TCP"]:`, "repeated"},
		{"repeated in a set", spec().WithTags("a", "a"), `.spec.tags[="a"]:`, "repeated"},
		{"missing key", spec().WithParts(part("a"), widgetac.Part()), ".spec.parts[1]:", `"name"`},
		{"value beside a tombstone", assign(spec().UnsetTitle(), func(s *specBuilder) { s.Title = ptr.To("a") }), ".spec.title:", "beside"},
		{"value beside null", assign(spec().NullNote(), func(s *specBuilder) { s.Note = ptr.To("a") }), ".spec.note:", "beside"},
		{"entry beside a tombstone", assign(spec().UnsetSettingsKey("a"), func(s *specBuilder) { s.Settings = stringMap{"a": ""} }), ".spec.settings.a:", "beside"},
		{"item beside a tombstone", assign(spec().UnsetTagsItem("a"), func(s *specBuilder) { s.Tags = []string{"a"} }), `.spec.tags[="a"]:`, "beside"},
		{"under an atomic struct", spec().WithFrozen(limits().UnsetMin()), ".spec.frozen.min:", "inside .spec.frozen,"},
		{"under an atomic list", spec().WithSteps(part("a").UnsetPortsItem("TCP", 1)), `.spec.steps[0].ports[port=1,protocol="TCP"]:`, "inside .spec.steps,"},
		{"on a key", spec().WithParts(widgetac.Part().UnsetName()), ".spec.parts[0].name:", "key"},
		{"on a defaulted key", spec().WithPorts(port(80).UnsetProtocol()), `.spec.ports[port=80,protocol="TCP"].protocol:`, "key"},
		{"marker as a map's key", spec().WithSettings(stringMap{"k8s_io__value": "unset"}), ".spec.settings:", "reserved"},
		{"marker's key with a tombstone", spec().UnsetSettingsKey("k8s_io__value"), ".spec.settings", "reserved"},
		{"marker in raw JSON", spec().WithConfig(raw(`{"a": {"k8s_io__value" : "unset"}}`)), ".spec.config:", "stored as data"},
		{"broken raw JSON", spec().WithConfig(raw(`{"a"`)), ".spec.config:", ""},
		{"NaN", spec().WithRatio(math.NaN()), ".spec.ratio:", "NaN"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := widget().WithSpec(tc.spec)
			for name, write := range writers {
				t.Run(name, func(t *testing.T) { wantError(t, write(w), tc.path, tc.says) })
			}
			_, err := json.Marshal(w)
			wantError(t, err, tc.path, tc.says)
			wantError(t, apply.Validate(w.DeepCopy()), tc.path, tc.says)
		})
	}
}

func TestReplacingAListForgetsItsNilElement(t *testing.T) {
	wantManifest(t, spec().WithParts(nil).ReplaceParts().WithSteps(nil).UnsetSteps(), `{parts: [], steps: {UNSET}}`)
}

func TestFaultsInMetadata(t *testing.T) {
	wantError(t, apply.Validate(widget().WithOwnerReferences(nil)), ".metadata.ownerReferences:", "nil")
	w := widget().UnsetLabelsKey("a").EditObjectMeta(func(m *metav1ac.ObjectMetaApplyConfiguration) { m.WithLabels(stringMap{"a": ""}) })
	wantError(t, apply.Validate(w), ".metadata.labels.a:", "beside")
}

func TestValidateReportsEveryFault(t *testing.T) {
	wantError(t, apply.Validate(spec().WithTags("a", "a").WithParts(nil).WithFrozen(limits().UnsetMax())), ".tags", ".parts", ".frozen.max")

	err := apply.Validate(spec().WithCodes(make([]int32, 5000)...))
	wantError(t, err, "stopped after 100 faults")
	wantEqual(t, "faults", 100, strings.Count(err.Error(), "repeated"))
}

func TestNonBuildersAreRefused(t *testing.T) {
	for _, cfg := range []any{nil, (*widgetBuilder)(nil), &corev1.Pod{}, map[string]any{}, "text", []*widgetBuilder{widget()}} {
		for name, write := range writers {
			t.Run(name, func(t *testing.T) { wantError(t, write(cfg), "builder") })
		}
		wantError(t, apply.Unmarshal([]byte("{}"), cfg), "builder")
	}
	wantError(t, apply.Unmarshal([]byte("{}"), *widget()), "pointer")
}

func TestJSONMarshalRefusesMarkersThatAServerWouldStore(t *testing.T) {
	for path, cfg := range map[string]any{
		".metadata.labels":          widget().UnsetLabels(),
		".metadata.annotations":     widget().UnsetAnnotations(),
		".data":                     corev1ac.ConfigMap("c", "ns").UnsetData(),
		".spec.selector":            widget().WithSpec(spec().UnsetSelector()),
		".spec.sizes":               widget().WithSpec(spec().UnsetSizes()),
		".spec.config":              widget().WithSpec(spec().UnsetConfig()),
		".spec.tree.left.value":     widget().WithSpec(spec().WithTree(widgetac.Node().WithLeft(widgetac.Node().UnsetValue()))),
		`.spec.parts[name="a"].env`: widget().WithSpec(spec().WithParts(part("a").UnsetEnv())),
	} {
		t.Run(path, func(t *testing.T) {
			_, err := json.Marshal(cfg)
			wantError(t, err, path+":", "applier")
			wantEqual(t, "tombstones", []string{path}, tombstones(t, cfg))
			wantEqual(t, "markers from apply.Marshal", 1, strings.Count(marshal(t, cfg), "k8s_io__value"))
		})
	}
}
