package apply_test

import (
	"encoding/json"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	cbor "k8s.io/apimachinery/pkg/runtime/serializer/cbor/direct"
	upstreamcorev1ac "k8s.io/client-go/applyconfigurations/core/v1"

	"github.com/applygen/applygen/apply"
	widgetac "github.com/applygen/applygen/internal/testapi/applyconfiguration/testapi/v1"
	widgetv1 "github.com/applygen/applygen/internal/testapi/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func TestStoredManifestKeepsItsMeaning(t *testing.T) {
	w := everyForm(t)
	wantEqual(t, "tombstones", []string{
		".metadata.annotations.example.com/deprecated",
		`.metadata.finalizers[="example.com/old"]`,
		".metadata.labels",
		`.metadata.ownerReferences[uid="6f1c"]`,
		".spec.codes[=404]",
		".spec.first",
		".spec.owner",
		`.spec.parts[name="app"].env.DEBUG`,
		`.spec.parts[name="app"].ports[port=53,protocol="UDP"]`,
		`.spec.parts[name="sidecar"]`,
		`.spec.ports[port=8080,protocol="TCP"]`,
		".spec.steps",
		`.spec.third[=""]`,
		".spec.title",
		".spec.tree.left.value",
		".spec.zones.east.min",
		".spec.zones.west",
		`.status.conditions[type="Stale"]`,
	}, tombstones(t, w))

	want := parse(t, string(readFile(t, "testdata", "every-form.yaml")))
	want["spec"].(object)["ports"].([]any)[0].(object)["protocol"] = "TCP" // a marker spells out its defaults
	wantEqual(t, "manifest", want, parse(t, marshal(t, w)))
}

func TestEqualBuildersGiveEqualBytes(t *testing.T) {
	const want = `{"replicas":1,"tags":[{"k8s_io__value":"unset","value":"a"},{"k8s_io__value":"unset","value":"b"}],` +
		`"settings":{"a":"1","b":{"k8s_io__value":"unset"},"c":"\u003c"}}`
	for _, s := range []*specBuilder{
		spec().WithReplicas(1).WithSettings(stringMap{"a": "1", "c": "<"}).UnsetSettingsKey("b").UnsetTagsItem("a").UnsetTagsItem("b"),
		spec().UnsetTagsItem("b").UnsetTagsItem("a").UnsetSettingsKey("b").WithSettings(stringMap{"c": "<", "a": "1"}).WithReplicas(1),
	} {
		wantEqual(t, "by pointer", want, marshal(t, s))
		wantEqual(t, "by value", want, marshal(t, *s))
	}
}

// sendable has tombstones, a null and empties, all of which json.Marshal writes.
func sendable() *widgetBuilder {
	return widget().UnsetLabelsKey("a").WithSpec(spec().
		WithWeight(1<<53 + 1).NullNote().ReplaceArgs().UnsetFirst().UnsetPartsItem("a").
		WithZones(map[string]limitsBuilder{"a": *limits().UnsetMin()}))
}

func TestEncodersAgreeOnKinds(t *testing.T) {
	w := sendable()
	want := marshal(t, w)
	for name, encode := range map[string]func() (any, error){
		"json by pointer": func() (any, error) { return w, nil },
		"json by value":   func() (any, error) { return *w, nil },
		"ToUnstructured": func() (any, error) {
			u, err := apply.ToUnstructured(w)
			return u.DeepCopy().Object, err // DeepCopy panics on what is not unstructured
		},
		"converter": func() (any, error) { return runtime.DefaultUnstructuredConverter.ToUnstructured(w) },
		"CBOR": func() (any, error) {
			data, err := cbor.Marshal(w)
			check(t, err)
			var content map[string]any
			err = cbor.Unmarshal(data, &content)
			return content, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			value, err := encode()
			check(t, err)
			got, err := json.Marshal(value)
			check(t, err)
			wantEqual(t, "manifest", parse(t, want), parse(t, string(got)))
		})
	}
}

func TestDecodersAgreeOnKinds(t *testing.T) {
	want := marshal(t, sendable())
	u, err := apply.ToUnstructured(sendable())
	check(t, err)
	data, err := cbor.Marshal(u.Object)
	check(t, err)
	for name, decode := range map[string]func(*widgetBuilder) error{
		"json": func(w *widgetBuilder) error { return json.Unmarshal([]byte(want), w) },
		"converter": func(w *widgetBuilder) error {
			return runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, w)
		},
		"CBOR": func(w *widgetBuilder) error { return cbor.Unmarshal(data, w) },
	} {
		t.Run(name, func(t *testing.T) {
			w := new(widgetBuilder)
			check(t, decode(w))
			wantEqual(t, "manifest", want, marshal(t, w))
		})
	}
}

// Only kinds encode themselves, so other encoders see the fields of a fragment.
func TestOtherEncodersNeverDropAFragmentsTombstone(t *testing.T) {
	for name, encode := range map[string]func(any) (any, error){
		"json": func(cfg any) (any, error) {
			text, err := json.Marshal(cfg)
			return json.RawMessage(text), err
		},
		"converter": func(cfg any) (any, error) { return runtime.DefaultUnstructuredConverter.ToUnstructured(cfg) },
		"CBOR": func(cfg any) (content any, err error) {
			data, err := cbor.Marshal(cfg)
			if err == nil {
				err = cbor.Unmarshal(data, &content)
			}
			return content, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, s := range []*specBuilder{
				spec().UnsetTitle(), spec().NullNote(), spec().UnsetFirst(), spec().WithParts(part("a").UnsetImage()),
				spec().WithZones(map[string]limitsBuilder{"a": *limits().UnsetMin()}),
			} {
				_, err := encode(s)
				wantError(t, err, "apply.Marshal")
			}
			content, err := encode(spec().UnsetTitle().WithTitle("").ReplaceArgs().WithFirst("f").WithParts(part("a")))
			check(t, err)
			text, err := json.Marshal(content)
			check(t, err)
			wantEqual(t, "without tombstones", parse(t, `{title: "", args: [], first: f, parts: [{name: a}]}`), parse(t, string(text)))
		})
	}
}

func TestConverterFillsAFragment(t *testing.T) {
	s := spec()
	check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object{"first": "f", "parts": []any{object{"name": "a"}}}, s))
	wantManifest(t, s, `{first: f, parts: [{name: a}]}`)
}

func TestSemanticDeepEqualSeesTombstones(t *testing.T) {
	for _, tc := range []struct {
		a, b any
		want bool
	}{
		{everyForm(t), everyForm(t), true},
		{everyForm(t), everyForm(t).UnsetFinalizersItem("x"), false},
		{spec().UnsetTitle(), spec(), false},
		{spec().UnsetNote(), spec().NullNote(), false},
		{spec().UnsetTitle().WithTitle("a"), spec().WithTitle("a"), true},
		{spec().UnsetTagsItem("a").UnsetTagsItem("b"), spec().UnsetTagsItem("b").UnsetTagsItem("a"), true},
	} {
		wantEqual(t, marshal(t, tc.a)+" equals "+marshal(t, tc.b), tc.want, equality.Semantic.DeepEqual(tc.a, tc.b))
	}
}

func TestUpstreamBuilders(t *testing.T) {
	pod := upstreamcorev1ac.Pod("p", "ns").WithLabels(stringMap{"a": "b"}).WithSpec(upstreamcorev1ac.PodSpec().
		WithHostNetwork(false).
		WithVolumes(upstreamcorev1ac.Volume().WithName("v").WithConfigMap(upstreamcorev1ac.ConfigMapVolumeSource().WithName("c"))))
	want, err := json.Marshal(pod)
	check(t, err)
	wantEqual(t, "manifest", string(want), marshal(t, pod))
	wantEqual(t, "tombstones", []string(nil), tombstones(t, pod))

	read := upstreamcorev1ac.Pod("", "")
	check(t, apply.Unmarshal(want, read))
	wantEqual(t, "builder", pod, read)
	wantError(t, apply.Unmarshal([]byte(expand(`spec: {hostname: {UNSET}}`)), read), ".spec.hostname:", "not generated by applygen")
	wantError(t, apply.Unmarshal([]byte(`kind: Service`), read), `"Service"`, `"Pod"`)

	var obj corev1.Pod
	check(t, apply.ToObject(pod, &obj))
	wantManifest(t, corev1ac.PodFrom(&obj), `{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: ns, labels: {a: b}}, spec: {volumes: [{name: v, configMap: {name: c}}]}}`)
}

// Run this with -race too.
func TestConcurrentReaders(t *testing.T) {
	shared, untouched := everyForm(t), everyForm(t)
	want := marshal(t, untouched)
	var readers sync.WaitGroup
	for range 8 {
		readers.Add(1)
		go func() {
			defer readers.Done()
			for range 20 {
				for name, write := range writers {
					if err := write(shared); err != nil {
						t.Errorf("%s: %v", name, err)
					}
				}
				got, err := apply.Marshal(shared.DeepCopy().WithName(*shared.GetName()))
				if err != nil || string(got) != want {
					t.Errorf("Marshal = %s, %v", got, err)
				}
				var obj widgetv1.Widget
				if err := apply.ToObject(shared, &obj); err != nil || apply.Validate(widgetac.WidgetFrom(&obj)) != nil {
					t.Errorf("the conversions failed: %v", err)
				}
			}
		}()
	}
	readers.Wait()
	wantEqual(t, "builder", untouched, shared)
}
