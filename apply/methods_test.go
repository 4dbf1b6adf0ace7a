package apply_test

import (
	"fmt"
	"math"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/applygen/applygen/apply"
	widgetac "github.com/applygen/applygen/internal/testapi/applyconfiguration/testapi/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func TestMethods(t *testing.T) {
	setMax := func(l *limitsBuilder) { l.WithMax(2) }
	setImage := func(p *partBuilder) { p.WithImage("i") }
	setLabel := func(p *portBuilder) { p.WithLabel("l") }
	for _, tc := range []struct {
		name string
		spec *specBuilder
		want string
	}{
		{"nothing", spec(), `{}`},
		{"zeros", spec().WithReplicas(0).WithPaused(false).WithTitle("").WithRatio(0).WithTarget(intstr.IntOrString{}).WithLimits(limits()),
			`{replicas: 0, paused: false, title: "", ratio: 0, target: 0, limits: {}}`},
		{"required fields are not implied", spec().WithQuota(widgetac.Quota().WithCount(0)), `{quota: {count: 0}}`},
		{"large and quoted numbers", spec().WithWeight(math.MaxInt64).WithSerial(math.MinInt64), `{weight: 9223372036854775807, serial: "-9223372036854775808"}`},
		{"array", spec().WithCorner([2]int32{0, 1}), `{corner: [0, 1]}`},
		{"zero time", spec().WithSince(metav1.Time{}), `{since: null}`},
		{"schemaless", spec().WithConfig(runtime.RawExtension{Raw: []byte(`{"a": [1, null]}`)}), `{config: {a: [1, null]}}`},
		{"inlined", spec().WithFirst("1").UnsetSecond().UnsetThirdItem("3").WithMantle("m").UnsetShell(),
			`{first: "1", second: {UNSET}, third: [{UNSET, value: "3"}], mantle: m, shell: {UNSET}}`},

		{"With sets again", spec().WithTitle("a").WithTitle("b"), `{title: b}`},
		{"With appends", spec().WithArgs("a").WithArgs("a", "b").WithBlob(0).WithBlob(1).WithParts(part("a")).WithParts(part("b")),
			`{args: [a, a, b], blob: AAE=, parts: [{name: a}, {name: b}]}`},
		{"With merges", spec().WithSettings(stringMap{"a": "1", "b": "1"}).WithSettings(stringMap{"b": "2"}), `{settings: {a: "1", b: "2"}}`},
		{"With nothing", spec().WithArgs().WithParts().WithBlob().WithSettings(nil).WithSelector(stringMap{}), `{}`},
		{"With nothing keeps a tombstone", spec().UnsetArgs().WithArgs().UnsetSettings().WithSettings(nil), `{args: {UNSET}, settings: {UNSET}}`},
		{"With nil withdraws", spec().WithLimits(limits()).WithLimits(nil).UnsetFrozen().WithFrozen(nil), `{}`},

		{"Replace", spec().WithArgs("a").ReplaceArgs("b").WithSettings(stringMap{"a": "1"}).ReplaceSettings(stringMap{"b": "2"}).WithBlob(9).ReplaceBlob(0),
			`{args: [b], settings: {b: "2"}, blob: AA==}`},
		{"Replace with nothing", spec().WithArgs("a").ReplaceArgs().ReplaceParts().ReplaceSettings(nil).ReplaceBlob(), `{args: [], parts: [], settings: {}, blob: ""}`},
		{"Replace clears every tombstone", spec().UnsetPartsItem("a").ReplaceParts(part("b")).UnsetSettingsKey("a").ReplaceSettings(nil).UnsetTags().ReplaceTags(),
			`{parts: [{name: b}], settings: {}, tags: []}`},

		{"Edit creates", spec().EditLimits(setMax).EditFrozen(func(*limitsBuilder) {}), `{limits: {max: 2}, frozen: {}}`},
		{"Edit keeps", spec().WithLimits(limits().UnsetMin()).EditLimits(setMax), `{limits: {min: {UNSET}, max: 2}}`},
		{"Edit lifts", spec().UnsetLimits().EditLimits(setMax).NullFallback().EditFallback(setMax), `{limits: {max: 2}, fallback: {max: 2}}`},
		{"EditItem keeps its place", spec().WithParts(part("a"), part("b")).EditPartsItem("c", setImage).EditPartsItem("a", setImage),
			`{parts: [{name: a, image: i}, {name: b}, {name: c, image: i}]}`},
		{"EditItem matches a default", spec().WithPorts(port(80)).EditPortsItem("TCP", 80, setLabel).EditPortsItem("UDP", 80, setLabel),
			`{ports: [{port: 80, label: l}, {port: 80, protocol: UDP, label: l}]}`},
		{"EditItem lifts its own tombstone", spec().UnsetPartsItem("a").UnsetPartsItem("b").EditPartsItem("a", setImage), `{parts: [{name: a, image: i}, {name: b, UNSET}]}`},

		{"Null", spec().WithNote("a").NullNote().UnsetFallback().NullFallback(), `{note: null, fallback: null}`},
		{"after Null", spec().NullNote().WithNote("a").NullFallback().UnsetFallback(), `{note: a, fallback: {UNSET}}`},

		{"Unset clears", spec().WithTitle("a").UnsetTitle().WithLimits(limits()).UnsetLimits().UnsetTagsItem("a").UnsetTags(), `{title: {UNSET}, limits: {UNSET}, tags: {UNSET}}`},
		{"With lifts", spec().UnsetTitle().WithTitle("").UnsetArgs().WithArgs("a").UnsetFirst().WithFirst("f"), `{title: "", args: [a], first: f}`},
		{"UnsetKey", spec().WithSettings(stringMap{"a": "1", "b": "2"}).UnsetSettingsKey("a", "c", "c"), `{settings: {a: {UNSET}, b: "2", c: {UNSET}}}`},
		{"UnsetKey with no keys", spec().UnsetSettingsKey().UnsetZones().UnsetZonesKey(), `{zones: {UNSET}}`},
		{"UnsetKey narrows Unset", spec().UnsetSettings().UnsetSettingsKey("a"), `{settings: {a: {UNSET}}}`},
		{"With lifts one key", spec().UnsetSettingsKey("a", "b").WithSettings(stringMap{"a": "1"}), `{settings: {a: "1", b: {UNSET}}}`},
		{"keys with separators", spec().UnsetSettingsKey("", "a,b", `a."b"`), `{settings: {"": {UNSET}, "a,b": {UNSET}, 'a."b"': {UNSET}}}`},
		{"tombstone in a map's value", spec().WithZones(map[string]limitsBuilder{"a": *limits().UnsetMin()}), `{zones: {a: {min: {UNSET}}}}`},
		{"UnsetItem", spec().WithTags("a", "b").UnsetTagsItem("a").UnsetCodesItem(0).WithParts(part("a"), part("a")).UnsetPartsItem("a"),
			`{tags: [b, {UNSET, value: a}], codes: [{UNSET, value: 0}], parts: [{name: a, UNSET}]}`},
		{"UnsetItem narrows Unset", spec().UnsetTags().UnsetTagsItem("a"), `{tags: [{UNSET, value: a}]}`},
		{"UnsetItem matches a default", spec().WithPorts(port(80), port(80).WithProtocol("UDP")).UnsetPortsItem("TCP", 80),
			`{ports: [{port: 80, protocol: UDP}, {port: 80, protocol: TCP, UNSET}]}`},
		{"With lifts by a default", spec().UnsetPortsItem("TCP", 80).WithPorts(port(80)), `{ports: [{port: 80}]}`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			wantManifest(t, tc.spec, tc.want)
			read := spec().WithTitle("to be replaced")
			check(t, apply.Unmarshal([]byte(expand(tc.want)), read))
			wantEqual(t, "the manifest, read and written", marshal(t, tc.spec), marshal(t, read))
		})
	}
}

// The metadata builder is client-go's, so its tombstones live in the outer one.
func TestMetadataMethods(t *testing.T) {
	blank := func() *widgetBuilder { return new(widgetBuilder) }
	owner := metav1ac.OwnerReference().WithUID("u")
	for _, tc := range []struct {
		name   string
		widget *widgetBuilder
		want   string
	}{
		{"tombstones", blank().UnsetAnnotationsKey("a").UnsetLabelsKey("l").UnsetFinalizersItem("f").UnsetOwnerReferencesItem("u"),
			`{annotations: {a: {UNSET}}, labels: {l: {UNSET}}, finalizers: [{UNSET, value: f}], ownerReferences: [{uid: u, UNSET}]}`},
		{"lifted", blank().UnsetLabelsKey("l").WithLabels(stringMap{"l": ""}).UnsetOwnerReferencesItem("u").WithOwnerReferences(owner).UnsetGenerateName().WithGenerateName("g"),
			`{labels: {l: ""}, ownerReferences: [{uid: u}], generateName: g}`},
		{"siblings stay", blank().UnsetLabels().WithName("n").ReplaceFinalizers(), `{labels: {UNSET}, name: "n", finalizers: []}`},
		{"edited", blank().UnsetLabelsKey("l").EditOwnerReferencesItem("u", func(o *metav1ac.OwnerReferenceApplyConfiguration) { o.WithController(false) }),
			`{labels: {l: {UNSET}}, ownerReferences: [{uid: u, controller: false}]}`},
		{"set whole", blank().UnsetLabelsKey("l").WithObjectMeta(metav1ac.ObjectMeta().WithName("n")), `{name: "n"}`},
	} {
		t.Run(tc.name, func(t *testing.T) { wantManifest(t, tc.widget, "metadata: "+tc.want) })
	}
}

func TestMetadataMethodsLiftItsTombstone(t *testing.T) {
	unset := func() *corev1ac.PodTemplateSpecApplyConfiguration {
		return corev1ac.PodTemplateSpec().UnsetObjectMeta()
	}
	owner := metav1ac.OwnerReference().WithUID("u")
	wantManifest(t, unset().WithName("a"), `metadata: {name: a}`)
	wantManifest(t, unset().WithLabels(stringMap{"l": "v"}), `metadata: {labels: {l: v}}`)
	wantManifest(t, unset().WithFinalizers("f"), `metadata: {finalizers: [f]}`)
	wantManifest(t, unset().WithOwnerReferences(owner), `metadata: {ownerReferences: [{uid: u}]}`)
	wantManifest(t, unset().WithLabels(nil).WithFinalizers().WithOwnerReferences(), `metadata: {UNSET}`)
}

func TestConstructors(t *testing.T) {
	wantManifest(t, widget(), `{`+widgetIdentity+`, metadata: {name: w, namespace: ns}}`)
	wantManifest(t, corev1ac.Namespace("n"), `{apiVersion: v1, kind: Namespace, metadata: {name: "n"}}`)
}

func TestGettersChangeNothing(t *testing.T) {
	get := func(w *widgetBuilder) []*string {
		return []*string{w.GetAPIVersion(), w.GetKind(), w.GetName(), w.GetNamespace()}
	}
	blank := new(widgetBuilder)
	wantEqual(t, "getters", make([]*string, 4), get(blank))
	wantEqual(t, "builder", new(widgetBuilder), blank)
	wantEqual(t, "getters of nil", make([]*string, 4), get(nil))
	wantEqual(t, "getters", []*string{ptr.To("test.applygen.example.com/v1"), ptr.To("Widget"), ptr.To("w"), ptr.To("ns")}, get(widget()))
}

func TestSettersLeaveTheirArgumentsAlone(t *testing.T) {
	settings, tags := stringMap{"a": "1"}, append(make([]string, 0, 4), "a", "b")
	spec().WithSettings(settings).WithSettings(stringMap{"b": "2"}).UnsetSettingsKey("a").WithTags(tags...).WithTags("c").UnsetTagsItem("a")
	spec().ReplaceSettings(settings).WithSettings(stringMap{"b": "2"}).ReplaceTags(tags...).WithTags("c")
	wantEqual(t, "map", stringMap{"a": "1"}, settings)
	wantEqual(t, "slice", []string{"a", "b", "", ""}, tags[:4])
}

// One builder given to two lists is copied by value, as client-go does it.
func TestListItemsHaveTheirOwnTombstones(t *testing.T) {
	shared := part("a").WithEnv(stringMap{"x": "1"}).WithPorts(port(1)).UnsetImage()
	first, second := spec().WithParts(shared), spec().WithParts(shared)
	first.EditPartsItem("a", func(p *partBuilder) { p.WithImage("i").UnsetEnvKey("x").UnsetPortsItem("TCP", 1) })
	shared.UnsetLimits()
	wantManifest(t, first, `parts: [{name: a, image: i, env: {x: {UNSET}}, ports: [{port: 1, protocol: TCP, UNSET}]}]`)
	wantManifest(t, second, `parts: [{name: a, image: {UNSET}, env: {x: "1"}, ports: [{port: 1}]}]`)
}

// Long collections are searched by a sample of each item, and copied less often.
func TestLongCollections(t *testing.T) {
	const length = 200
	s := spec()
	for i := range int32(length) {
		name := fmt.Sprint("n", i)
		s.WithParts(part(name)).WithPorts(port(i), port(i).WithProtocol("UDP")).WithTags(name).WithSettings(stringMap{name: ""})
	}
	*s.Parts[7].Name = "renamed"
	before, assigned := marshal(t, s), *s
	assigned.UnsetPartsItem("n7").UnsetPartsItem("renamed").UnsetPortsItem("TCP", 9).UnsetTagsItem("n3").UnsetTagsItem("absent").
		UnsetSettingsKey("absent").UnsetSettingsKey("n5").EditPartsItem("new", func(*partBuilder) {}).
		EditPortsItem("UDP", 9, func(p *portBuilder) { p.WithLabel("l") })
	check(t, apply.Validate(assigned))
	wantEqual(t, "lengths", []int{length, 2*length - 1, length - 1, length - 1}, []int{len(assigned.Parts), len(assigned.Ports), len(assigned.Tags), len(assigned.Settings)})
	wantManifest(t, assigned.Ports[18], `{port: 9, protocol: UDP, label: l}`)
	wantEqual(t, "the builder that was assigned from", before, marshal(t, s))
	wantError(t, apply.Validate(s.WithParts(part("n199")).WithPorts(port(5).WithProtocol("TCP"))), `.parts[name="n199"]: the item is repeated`, `.ports[port=5,protocol="TCP"]: the item is repeated`)
}

func TestCopiesOfALongListGrowApart(t *testing.T) {
	edit := func(s *specBuilder, name string) { s.EditPartsItem(name, func(*partBuilder) {}) }
	with := func(s *specBuilder, name string) { s.WithParts(part(name)) }
	for i, grow := range [][2]func(*specBuilder, string){{edit, edit}, {edit, with}, {with, edit}, {with, with}} {
		first := spec()
		for len(first.Parts) < 100 || len(first.Parts) == cap(first.Parts) {
			edit(first, fmt.Sprint("a-long-name-", len(first.Parts)))
		}
		second, last := *first, len(first.Parts)
		grow[0](first, "first")
		grow[1](&second, "second")
		edit(first, "a-long-name-70")
		wantEqual(t, fmt.Sprint("case ", i), []any{last + 1, "first", "second"}, []any{len(first.Parts), *first.Parts[last].Name, *second.Parts[last].Name})
	}
}
