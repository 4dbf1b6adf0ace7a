package apply_test

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applyimpl"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func rawJSON(text string) kruntime.RawExtension { return kruntime.RawExtension{Raw: []byte(text)} }

func holding(value any) kruntime.RawExtension {
	return kruntime.RawExtension{Object: &unstructured.Unstructured{Object: object{"a": value}}}
}

func TestTextThatIsNotUTF8(t *testing.T) {
	const bad = "caf\xe9"
	for _, tc := range []struct {
		path string
		spec *specBuilder
	}{
		{".title", spec().WithTitle(bad)},
		{".args[1]", spec().WithArgs("a", bad)},
		{".tags[0]", spec().WithTags(bad)},
		{".tags", spec().UnsetTagsItem(bad)},
		{".settings.k", spec().WithSettings(stringMap{"k": bad})},
		{`.settings["k\xe8"]`, spec().WithSettings(stringMap{"k\xe9": "", "k\xe8": ""})},
		{`.settings["caf\xe9"]`, spec().UnsetSettingsKey(bad)},
		{`.zones["caf\xe9"]`, spec().WithZones(map[string]limitsBuilder{bad: {}})},
		{".parts[0].name", spec().WithParts(part(bad))},
		{".parts", spec().EditPartsItem(bad, func(*partBuilder) {})},
		{".target", spec().WithTarget(intstr.FromString(bad))},
		{".config", spec().WithConfig(rawJSON(`{"a":"` + bad + `"}`))},
		{".config", spec().WithConfig(rawJSON(`"\ud800"`))},
		{".config", spec().WithConfig(holding([]any{object{bad: 1}}))},
	} {
		wantError(t, apply.Validate(tc.spec), tc.path+": the text is not UTF-8")
	}
	check(t, apply.Validate(spec().WithTitle("\ufffd").WithTarget(intstr.FromString("\ufffd")).WithBlob(0xe9).WithConfig(rawJSON(`"\uFFFD"`))))
}

func TestAServerStoresEveryCharacter(t *testing.T) {
	const text = "a\u0085\x7f\u009f\ufeff/😀"
	s := newWidget(t)
	w := widget().WithName(s.name).WithNamespace(s.namespace).WithSpec(spec().
		WithTitle(text).WithTags(text).WithSettings(stringMap{text: text}).WithTarget(intstr.FromString(text)).
		WithConfig(rawJSON("{\"a\":\"a\u0085\x7f\u009f\ufeff\\/\\ud83d\\ude00\"}")))
	for _, body := range []string{marshal(t, w), s.json(w)} {
		s.send("application/apply-patch+yaml", "me", "", body)
		wantEqual(t, "spec", any(object{"title": text, "tags": []any{text}, "settings": object{text: text}, "target": text, "config": object{"a": text}}), (*read[object](s))["spec"])
	}
}

func TestABuilderInsideItsOwnOpaqueValue(t *testing.T) {
	for name, wrap := range map[string]func(*widgetBuilder) any{
		"by pointer": func(w *widgetBuilder) any { return w },
		"by value":   func(w *widgetBuilder) any { return *w },
		"twice":      func(w *widgetBuilder) any { return []any{w, struct{ W any }{w}} },
		"in another": func(w *widgetBuilder) any { return widget().WithSpec(spec().WithConfig(holding(w))) },
	} {
		t.Run(name, func(t *testing.T) {
			w := widget().WithSpec(spec())
			w.Spec.WithConfig(holding(wrap(w)))
			wantError(t, apply.Validate(w), ".spec.config: the value contains itself")
			_, err := json.Marshal(w)
			wantError(t, err, "contains itself")

			w.Spec.WithConfig(holding(wrap(widget())))
			check(t, apply.Validate(w))
		})
	}
}

func TestIdentityIsExact(t *testing.T) {
	wantEqual(t, "tombstones", []string{".codes[=1000000]"}, tombstones(t, spec().WithCodes(1000000).UnsetCodesItem(1000000)))
	s := spec()
	check(t, apply.Unmarshal([]byte(expand(`codes: [{UNSET, value: 1e6}]`)), s))
	wantManifest(t, s.WithCodes(1000000), `codes: [1000000]`)

	b := &ledgerBuilder{Numbers: []json.Number{"1.0", "9007199254740992", "9007199254740993"}}
	applyimpl.UnsetItem(b, "numbers", json.Number("1e0"))
	applyimpl.UnsetItem(b, "numbers", int64(1<<53+1))
	wantEqual(t, "items", []json.Number{"9007199254740992"}, b.Numbers)
	wantEqual(t, "tombstones", []string{".numbers[=1]", ".numbers[=9007199254740993]"}, tombstones(t, b))
	wantError(t, apply.Validate(&ledgerBuilder{Numbers: []json.Number{"1000", "1e3"}}), ".numbers[=1000]: the item is repeated")
}

func TestAHugeListIsRefusedAtOnce(t *testing.T) {
	for _, manifest := range []string{
		"args: [" + strings.Repeat("a,", 1<<20) + "]",
		"args:\n" + strings.Repeat("- a\n", 1<<20),
		`{"args":[` + strings.Repeat(`"a",`, 1<<20) + `""]}`,
	} {
		data := []byte(manifest)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantError(t, apply.Unmarshal(data, spec()), "800,000 values")
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 8<<20 {
			t.Errorf("refusing took %d bytes", after.TotalAlloc-before.TotalAlloc)
		}
	}
	check(t, apply.Unmarshal([]byte(`{"title":"\"`+strings.Repeat(",", 1<<20)+`"}`), spec()))
}

func TestNilEditFunctions(t *testing.T) {
	wantError(t, apply.Validate(spec().EditLimits(nil)), ".limits: the function given to an Edit method is nil")
	wantError(t, apply.Validate(widget().EditOwnerReferencesItem("u", nil)), ".metadata.ownerReferences: the function")
}

// ledgerBuilder is written as the generator would, so that tests can choose its schema.
type ledgerBuilder struct {
	APIVersion *string       `json:"apiVersion,omitempty"`
	Kind       *string       `json:"kind,omitempty"`
	Numbers    []json.Number `json:"numbers,omitzero"`
	Tombstones ledgerState   `json:"tombstones:Ledger,omitzero"`
}

type ledgerState struct{ applyimpl.State }

func (ledgerState) Schema() *applyimpl.Schema { return &ledgerSchema }

var ledgerSchema = applyimpl.Schema{Text: `
{"name":"Ledger","object":true,"fields":[
	{"name":"apiVersion","scalar":"string"},
	{"name":"kind","scalar":"string"},
	{"name":"numbers","items":{"scalar":"numeric"},"associative":true}]}
`}

// damagedBuilder has a schema for each State, since a builder's type keeps the one it meets.
type damagedBuilder[State any] struct {
	APIVersion *string  `json:"apiVersion,omitempty"`
	Kind       *string  `json:"kind,omitempty"`
	Finalizers []string `json:"finalizers,omitzero"`
	Tombstones State    `json:"tombstones:Damaged,omitzero"`
}

type (
	notJSON      struct{ applyimpl.State }
	noDefinition struct{ applyimpl.State }
	noField      struct{ applyimpl.State }
	noTarget     struct{ applyimpl.State }
)

func damaged(rest string) *applyimpl.Schema {
	return &applyimpl.Schema{Text: "\n" + `{"name":"Damaged","object":true,"fields":[{"name":"apiVersion","scalar":"string"},` + rest}
}

func (notJSON) Schema() *applyimpl.Schema      { return damaged(`{"na`) }
func (noDefinition) Schema() *applyimpl.Schema { return &applyimpl.Schema{} }
func (noField) Schema() *applyimpl.Schema      { return damaged(`{"name":"kind","scalar":"string"}]}`) }
func (noTarget) Schema() *applyimpl.Schema {
	return damaged(`{"name":"finalizers","ref":"Gone"},{"name":"kind","scalar":"string"}]}`)
}

func testDamaged[State any](t *testing.T) {
	const says = "generate it again"
	for _, write := range writers {
		wantError(t, write(&damagedBuilder[State]{Finalizers: []string{"a"}}), says)
	}
	b := new(damagedBuilder[State])
	applyimpl.UnsetItem(b, "finalizers", "a")
	wantError(t, apply.Validate(b), says)
	wantError(t, apply.Unmarshal([]byte(`finalizers: [a]`), b), says)
	wantError(t, applyimpl.Extract(b, &corev1.Pod{}, "me", "", true), says)
}

func TestDamagedSchemas(t *testing.T) {
	t.Run("not JSON", testDamaged[notJSON])
	t.Run("no definition", testDamaged[noDefinition])
	t.Run("no field", testDamaged[noField])
	t.Run("no target", testDamaged[noTarget])
}

// The manual warns of this. Only strict validation, or ToObject, keeps an
// item's tombstone from becoming the item.
func TestCreateWithAnItemsTombstone(t *testing.T) {
	s := newStored(t, "v1", "Pod", "pods")
	pod := corev1ac.Pod(s.name, s.namespace).WithSpec(corev1ac.PodSpec().
		WithContainers(corev1ac.Container().WithName("app").WithImage("i").UnsetEnvItem("DEBUG")))
	create := func(value any, validation string) (*unstructured.Unstructured, error) {
		content, err := kruntime.DefaultUnstructuredConverter.ToUnstructured(value)
		check(t, err)
		return s.client.Create(t.Context(), &unstructured.Unstructured{Object: content}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: validation})
	}
	created, err := create(pod, metav1.FieldValidationWarn)
	check(t, err)
	wantEqual(t, "the item exists", true, strings.Contains(s.json(created.Object["spec"]), `"env":[{"name":"DEBUG"}]`))

	_, err = create(pod, metav1.FieldValidationStrict)
	wantError(t, err, "k8s_io__value")

	var obj corev1.Pod
	check(t, apply.ToObject(pod, &obj))
	created, err = create(&obj, metav1.FieldValidationWarn)
	check(t, err)
	wantEqual(t, "the item exists", false, strings.Contains(s.json(created), "DEBUG"))
}
