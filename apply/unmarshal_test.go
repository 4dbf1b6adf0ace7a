package apply_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/apply"
	widgetac "github.com/applygen/applygen/internal/testapi/applyconfiguration/testapi/v1"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
)

// asUTF16 encodes text as Windows PowerShell's ">" does.
func asUTF16(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		out = binary.LittleEndian.AppendUint16(out, unit)
	}
	return string(out)
}

func TestUnmarshalManifestsAsPeopleTypeThem(t *testing.T) {
	const block = `kind: Widget
spec:
  title: |
    é
    😀
  limits:
    min: 1
  frozen:
    min: 1
  zones:
    a:
      k8s_io__value: unset
    b:
      k8s_io__value: unset
`
	const asJSON = `{"kind": "Widget", "spec": {"title": "\u00e9\n\ud83d\ude00\n", "limits": {"min": 1}, "frozen": {"min": 1},
	"zones": {"a": {"k8s_io__value": "unset"}, "b": {"k8s_io__value": "unset"}}}}`
	want := marshal(t, new(widgetBuilder).WithKind("Widget").WithSpec(spec().
		WithTitle("é\n😀\n").WithLimits(limits().WithMin(1)).WithFrozen(limits().WithMin(1)).UnsetZonesKey("a", "b")))
	for name, manifest := range (stringMap{
		"block":            block,
		"CRLF":             strings.ReplaceAll(block, "\n", "\r\n"),
		"BOM":              "\ufeff" + block,
		"UTF-16":           asUTF16(block),
		"no final newline": strings.TrimSpace(block),
		"comments":         "# top\n" + strings.ReplaceAll(block, "min: 1", "min: 1 # why") + "\n# end",
		"leading ---":      "---\n" + block,
		"stray separators": "---\n# Source: chart\n---\n" + block + "---\n",
		"directive":        "%YAML 1.1\n---\n" + block + "...\n",
		"flow":             expand(`{kind: Widget, spec: {title: "é\n😀\n", limits: {min: 1,}, 'frozen': {min: 1}, zones: {a: {UNSET}, b: {UNSET}}}}`),
		"anchors":          expand(`{kind: Widget, spec: {title: "é\n😀\n", limits: &l {min: 1}, frozen: *l, zones: {a: &gone {UNSET}, b: *gone}}}`),
		"merges":           expand(`{kind: Widget, spec: {title: "é\n😀\n", limits: &l {min: 1}, frozen: {<<: [*l, {min: 2}]}, zones: {a: {UNSET}, <<: {a: {}, b: {UNSET}}}}}`),
		"JSON":             asJSON,
		"JSON, BOM, CRLF":  "\ufeff" + strings.ReplaceAll(asJSON, "\n", "\r\n"),
	}) {
		t.Run(name, func(t *testing.T) {
			w := new(widgetBuilder)
			check(t, apply.Unmarshal([]byte(manifest), w))
			wantEqual(t, "manifest", want, marshal(t, w))
		})
	}
}

func TestUnmarshalScalars(t *testing.T) {
	for manifest, want := range (stringMap{
		`{paused: yes, title: no, args: [on, Y], config: {a: off}}`: `{paused: true, title: "no", args: ["on", "Y"], config: {a: false}}`,
		`{target: on}`: `{target: "on"}`,
		`{weight: 1e18, target: 80.0, serial: "9007199254740993.0"}`: `{"weight":1000000000000000000,"serial":"9007199254740993","target":80}`,
		`{weight: -9.223372036854775808e18, target: 8e1}`:            `{"weight":-9223372036854775808,"target":80}`,
		`{codes: [0644, 0o17, 0x10, 1_000, +1, 3.0, 2e3]}`:           `{codes: [420, 15, 16, 1000, 1, 3, 2000]}`,
		`{weight: 9223372036854775807, ratio: .5}`:                   `{weight: 9223372036854775807, ratio: 0.5}`,
		`{title: 2024-02-29, since: 2024-02-29T12:00:00Z}`:           `{title: "2024-02-29", since: "2024-02-29T12:00:00Z"}`,
		`{title: !!str 1.10, args: [22:22, 1.2.3]}`:                  `{title: "1.10", args: ["22:22", "1.2.3"]}`,
		`{settings: {1.10: a, on: b, 010: c}}`:                       `{settings: {"1.10": a, "on": b, "010": c}}`,
		`{sizes: {a: 0.5, b: 1024Mi, c: 2}, target: 80}`:             `{sizes: {a: 500m, b: 1Gi, c: "2"}, target: 80}`,
		`{config: {id: 123456789012345678901234567890}}`:             `{"config":{"id":123456789012345678901234567890}}`,
		"title:\nlimits: ~\nsince: null\nconfig: null\nargs: null":   `{title: null, limits: null, since: null, config: null, args: null}`,
	}) {
		t.Run(manifest, func(t *testing.T) {
			s := spec()
			check(t, apply.Unmarshal([]byte(manifest), s))
			if json.Valid([]byte(want)) {
				wantEqual(t, "manifest", want, marshal(t, s))
			} else {
				wantManifest(t, s, want)
			}
		})
	}
}

var refusedManifests = []struct{ manifest, want string }{
	{``, "empty"},
	{"# nothing\n---\n", "empty"},
	{`null`, "expected an object"},
	{`[{kind: Widget}]`, "expected an object, got a list"},
	{"kind: Widget\n---\nkind: Widget", "line 3: the manifest holds several documents"},
	{"{\"kind\": \"Widget\"}\n{\"kind\": \"Widget\"}", "several documents"},
	{`{kind: Service, spec: {clusterIP: None}}`, `.kind: the manifest has kind "Service", but the builder is for "Widget"`},
	{`{apiVersion: v1, kind: List, items: []}`, `kind "List"`},
	{`apiVersion: test.applygen.example.com/v2`, `.apiVersion: the manifest has apiVersion "test.applygen.example.com/v2"`},
	{"spec:\n\ttitle: t", "line 2: found character that cannot start any token; indent with spaces"},
	{"spec: {title: caf\xe9 au lait}", "save it as UTF-8"},
	{"{\"spec\": {\"title\": \"caf\xe9 au lait\"}}", "save it as UTF-8"},
	{`{"spec": {"title": "t"}`, "neither JSON nor YAML"},
	{"spec:\n  title: {{ .Values.title }}", "line 2: a key must be a string"},
	{`spec: {title: !Ref name}`, "tag !Ref"},
	{`spec: {args: !Split [a]}`, "tag !Split"},
	{`spec: {settings: {!Ref a: b}}`, "not !Ref"},
	{`spec: {title: !!null text}`, "!!null"},
	{`spec: {title: !!binary /w==}`, "!!binary"},
	{`spec: {<<: 1}`, "merges objects"},
	{`spec: {title: *missing}`, "unknown anchor"},

	{`spec: {titel: t}`, ".spec.titel: unknown field"},
	{`spec: {parts: [{name: a, Image: i}]}`, `.spec.parts[0].Image: unknown field; did you mean "image"?`},
	{`metadata: {managedFields: []}`, ".metadata.managedFields: unknown field; only the server sets it"},
	{`spec: {title: a, title: b}`, ".spec.title: the key is repeated"},
	{`{"spec": {"parts": [{}, {"env": {"a": "", "\u0061": ""}}]}}`, ".spec.parts[1].env.a: the key is repeated"},
	{`spec: {config: {a: {b: 1, b: 2}}}`, ".spec.config.a.b: the key is repeated"},
	{`spec: {parts: [{name: a}, {name: a}]}`, `.spec.parts[name="a"]: the item is repeated`},
	{`spec: {parts: [{image: i}]}`, `.spec.parts[0]: the item lacks its key "name"`},

	{`metadata: {labels: {version: 1.10}}`, ".metadata.labels.version: expected a string, got a number; put 1.10 in quotes"},
	{`spec: {title: 0644}`, "put 0644 in quotes"},
	{`spec: {title: True}`, "put True in quotes"},
	{`spec: {replicas: "3"}`, `.spec.replicas: expected a number, got the string "3"; give a number without quotes`},
	{`spec: {replicas: 1.5}`, ".spec.replicas: 1.5 does not fit in int32"},
	{`spec: {replicas: 2147483648}`, "does not fit in int32"},
	{`spec: {weight: 1e19}`, "1e19 does not fit in int64"},
	{`spec: {weight: 9007199254740993.5}`, "does not fit in int64"},
	{`spec: {target: 80.5}`, ".spec.target: not a valid intstr.IntOrString: 80.5 does not fit in int32"},
	{"spec:\n\u00a0\u00a0title: t", `["\u00a0\u00a0title"]: unknown field`},
	{"spec: {}\n\u200bkind: Widget", `["\u200bkind"]: unknown field`},
	{"---\n\ufeffkind: Widget", `\ufeff`},
	{"spec: {title: {k8s_io__value: unset\u00a0}}", `"unset\u00a0"`},
	{"spec: {replicas: !!int 1\u00a0}", `1\u00a0`},
	{"spec: {env\u3164: 1, env\u3164: 2}", `.spec["env\u3164"]: the key is repeated`},
	{`spec: {ratio: .inf}`, "not a number that JSON can hold"},
	{`spec: {serial: "0x10"}`, `.spec.serial: "0x10" is not a quoted JSON value`},
	{`spec: {blob: not base64}`, ".spec.blob: expected base64"},
	{`spec: {corner: [1]}`, ".spec.corner: expected 2 items, got 1"},
	{`spec: {args: a}`, ".spec.args: expected a list, got a string"},
	{`spec: {since: yesterday}`, ".spec.since: not a valid v1.Time"},
	{`spec: {sizes: {a: 1GB}}`, ".spec.sizes.a: not a valid resource.Quantity"},
	{`spec: {sizes: {a: "1e-2000000000"}}`, ".spec.sizes.a: a quantity may have at most"},
	{"spec:\n  sizes:\n    a:\n", ".spec.sizes.a: expected a value, got null"},
	{`spec: {settings: {a: null}}`, ".spec.settings.a: expected a value, got null"},
	{`spec: {parts: [null]}`, ".spec.parts[0]: expected an object, got null"},

	{`{UNSET}`, "the whole manifest cannot be a tombstone"},
	{`spec: {limits: {UNSET, min: 1}}`, `.spec.limits: the tombstone marker stands beside "min"`},
	{`spec: {settings: {UNSET, a: b}}`, `.spec.settings: the tombstone marker stands beside "a"`},
	{`spec: {parts: [{UNSET, name: a, image: i}]}`, `.spec.parts[0]: the tombstone marker stands beside "image"`},
	{`spec: {title: {k8s_io__value: delete}}`, `.spec.title: k8s_io__value is "delete"`},
	{`spec: {parts: [{UNSET}]}`, `.spec.parts[0]: the item lacks its key "name"`},
	{`spec: {parts: [{UNSET, name: a}, {UNSET, name: a}]}`, ".spec.parts[1]: the tombstone is repeated"},
	{`spec: {ports: [{port: 1}, {UNSET, port: 1, protocol: TCP}]}`, `.spec.ports[port=1,protocol="TCP"]: the item stands beside its tombstone`},
	{`spec: {ports: [{UNSET, port: 1, protocol: {UNSET}}]}`, ".spec.ports[0]"},
	{`spec: {ports: [{UNSET, port: 1, protocol: null}]}`, ".spec.ports[0]"},
	{`spec: {tags: [{UNSET}]}`, `.spec.tags[0]: the tombstone does not say which item`},
	{`spec: {codes: [{UNSET, value: a}]}`, ".spec.codes[0]: expected a number"},
	{`spec: {args: [{UNSET, value: a}]}`, ".spec.args[0]: only the items of a set or keyed list"},
	{`spec: {selector: {a: {UNSET}}}`, ".spec.selector.a: a tombstone cannot reach inside .spec.selector"},
	{`spec: {owner: {name: {UNSET}}}`, ".spec.owner.name: a tombstone cannot reach inside .spec.owner"},
	{`spec: {config: {a: {UNSET}}}`, ".spec.config: the value holds the key"},
	{`status: {conditions: [{type: A, reason: {UNSET}}]}`, ".status.conditions[0].reason: this part's builder was not generated by applygen"},
	{`kind: {UNSET}`, ".kind: this identifies the object"},
	{`metadata: {UNSET}`, ".metadata: this identifies the object"},
	{`metadata: {name: {UNSET}}`, ".metadata.name: this identifies the object"},
}

func TestUnmarshalNamesTheCause(t *testing.T) {
	for _, tc := range refusedManifests {
		t.Run(tc.manifest, func(t *testing.T) {
			w := sendable()
			wantError(t, apply.Unmarshal([]byte(expand(tc.manifest)), w), tc.want)
			wantEqual(t, "builder after a failure", sendable(), w)
		})
	}
}

func TestJSONUnmarshalTakesAServersReply(t *testing.T) {
	const reply = `{"kind": "Widget", "newer": 1,
		"metadata": {"name": "w", "creationTimestamp": null, "managedFields": [{"manager": "m"}]},
		"spec": {"title": null, "args": null, "note": null, "Weight": 1, "parts": [{"name": "a", "newer": {}}, {"name": "a"}]}}`
	w := everyForm(t)
	check(t, json.Unmarshal([]byte(reply), w))
	wantEqual(t, "builder", new(widgetBuilder).WithKind("Widget").WithName("w").WithSpec(spec().NullNote().WithParts(part("a"), part("a"))), w)

	check(t, json.Unmarshal([]byte("null"), w))
	wantEqual(t, "name after null", ptr.To("w"), w.GetName())
	wantError(t, json.Unmarshal([]byte(`{"spec": {"replicas": "3"}}`), w), ".spec.replicas:")

	live := readFile(t, "..", "testdata", "bench", "deployment-live.json")
	d, want := appsv1ac.Deployment("", ""), parse(t, string(live))
	check(t, json.Unmarshal(live, d))
	delete(want["metadata"].(object), "managedFields")
	wantEqual(t, "Deployment", want, parse(t, marshal(t, d)))
}

func TestLimitOnDepth(t *testing.T) {
	nested := func(levels int) string {
		return strings.Repeat(`{"left":`, levels-1) + "{}" + strings.Repeat("}", levels-1)
	}
	node := widgetac.Node()
	check(t, apply.Unmarshal([]byte(nested(1000)), node))
	wantEqual(t, "manifest", nested(1000), marshal(t, node.DeepCopy()))
	asYAML, err := apply.MarshalYAML(node)
	check(t, err)
	check(t, apply.Unmarshal(asYAML, node))
	wantError(t, apply.Validate(widgetac.Node().WithLeft(node)), "1000 levels")

	for _, manifest := range []string{nested(1001), "# YAML\n" + nested(1001), nested(100_000), strings.Repeat("[", 1<<20), strings.Repeat("- ", 1<<20), "&a {left: *a}", "&a {<<: *a}"} {
		wantError(t, apply.Unmarshal([]byte(manifest), node), "1000 levels")
	}
}

func TestLimitOnSize(t *testing.T) {
	const limit, frame = 32 << 20, `{"title":""}`
	manifest := fmt.Appendf(nil, `{"title":"%s"}`, strings.Repeat("x", limit-len(frame)))
	s := spec()
	check(t, apply.Unmarshal(manifest, s))
	wantEqual(t, "length", limit-len(frame), len(*s.Title))
	wantError(t, apply.Unmarshal(append(manifest, ' '), s), "32 MiB")
}

func TestLimitOnExpansion(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := 1; i < 64; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	long := "a: &a " + strings.Repeat("x", 1<<16) + "\n"
	var keys strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&keys, "k%d: v, ", i)
	}
	for name, manifest := range (stringMap{
		"doubling":      laughs,
		"long values":   long + "b: [" + strings.Repeat("*a, ", 1000) + "]",
		"long keys":     long + "b: [" + strings.Repeat("{*a : 1}, ", 1000) + "]",
		"nested merges": strings.Repeat("{<<: ", 900) + "{" + keys.String() + strings.Repeat("}", 901),
	}) {
		t.Run(name, func(t *testing.T) {
			wantError(t, apply.Unmarshal([]byte(manifest), spec()), "expand past the limit of 32 MiB")
		})
	}
}

// FuzzUnmarshal checks that what is read can be written, and reads back alike.
func FuzzUnmarshal(f *testing.F) {
	f.Add(readFile(f, "testdata", "every-form.yaml"))
	f.Add([]byte("spec: " + fullSpec))
	for _, tc := range refusedManifests {
		f.Add([]byte(expand(tc.manifest)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if w := new(widgetBuilder); w.UnmarshalJSON(data) == nil {
			_ = apply.Validate(w) // it may be invalid, but must not panic
		}
		w := new(widgetBuilder)
		if apply.Unmarshal(data, w) != nil {
			return
		}
		want := marshal(t, w)
		asYAML, err := apply.MarshalYAML(w)
		check(t, err)
		for _, manifest := range [][]byte{[]byte(want), asYAML} {
			check(t, apply.Unmarshal(manifest, w))
			wantEqual(t, "manifest", canonical(t, want), canonical(t, marshal(t, w)))
		}
		_, err = apply.Tombstones(w)
		check(t, err)
	})
}

// BenchmarkUnmarshal shows that the cost of a byte does not grow with the size.
func BenchmarkUnmarshal(b *testing.B) {
	for _, items := range []int{1_000, 10_000, 100_000} {
		parts, settings := make([]object, items), object{}
		for i := range parts {
			name := fmt.Sprintf("name-%06d", i)
			if parts[i], settings[name] = (object{"name": name, "image": "i"}), "v"; i%2 == 0 {
				parts[i], settings[name] = object{"name": name, markerKey: "unset"}, unsetMarker()
			}
		}
		for format, encode := range map[string]func(any) ([]byte, error){"JSON": json.Marshal, "YAML": yaml.Marshal} {
			data, err := encode(object{"parts": parts, "settings": settings})
			check(b, err)
			b.Run(fmt.Sprint(format, "/", items), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				b.ReportAllocs()
				for b.Loop() {
					check(b, apply.Unmarshal(data, spec()))
				}
			})
		}
	}
}
