package generators_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/internal/testmodule"
)

// thingCRD returns a CRD whose spec has the given schema, on line 18.
func thingCRD(spec string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things.lab.example.com
spec:
  group: lab.example.com
  names: {kind: Thing, plural: things}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            ` + spec + "\n"
}

func object(properties ...string) string {
	return "{type: object, properties: {" + strings.Join(properties, ", ") + "}}"
}

var validCRD = thingCRD(object("a: {type: string}"))

func changedCRD(from, to string) string { return strings.Replace(validCRD, from, to, 1) }

func keyedList(keys, items string) string {
	return thingCRD("{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [" + keys + "], items: " + items + "}")
}

type faultyCRD struct {
	text    string
	line    int
	message string
}

// invalidCRDs are refused by an API server too, which TestBuildersFromCRDs checks.
var invalidCRDs = []faultyCRD{
	{changedCRD("lab.example.com\n  names", "lab\n  names"), 6, `"lab" is not a valid API group`},
	{changedCRD("name: things.", "name: thing."), 4, "name it things.lab.example.com"},
	{changedCRD("kind: Thing", "kind: 1Thing"), 7, "not a valid kind"},
	{changedCRD("name: v1", "name: V1"), 10, "not a valid version"},
	{changedCRD("Namespaced", "Global"), 8, "unknown scope"},
	{changedCRD("  scope: Namespaced\n", ""), 6, "lacks scope"},
	{changedCRD("storage: true", "storage: false"), 10, "0 versions have storage: true"},
	{changedCRD("served: true", "served: maybe"), 11, "served must be true or false"},
	{changedCRD("  scope:", "  preserveUnknownFields: true\n  scope:"), 8, "not structural"},
	{validCRD[:strings.Index(validCRD, "    schema:")], 10, "lacks schema"},
	{changedCRD("        type: object\n", ""), 15, "Thing is a resource but not of type object"},
	{changedCRD("          spec:", "          metadata:"), 17, "other than name and generateName"},
	{changedCRD("        type: object\n", "        type: object\n        anyOf: [{properties: {b: {minLength: 1}}}]\n"), 16, `"b" only inside`},
	{thingCRD("{description: none}"), 18, "not structural: Thing.spec has no type"},
	{thingCRD("{type: text}"), 18, "the type of Thing.spec is unknown"},
	{thingCRD("{type: [string, 'null']}"), 18, "nullable: true"},
	{thingCRD("{type: array}"), 18, "has no items"},
	{thingCRD("{type: array, items: [{type: string}]}"), 18, "must be an object"},
	{thingCRD("{type: object, properties: [a]}"), 18, "properties must be an object"},
	{thingCRD("{$ref: '#/definitions/a'}"), 18, "has $ref"},
	{thingCRD("{type: object, properties: {a: {type: string}}, additionalProperties: {type: string}}"), 18, "both properties and additionalProperties"},
	{thingCRD("{type: object, oneOf: [{properties: {a: {type: string}}}]}"), 18, "has type inside"},
	{thingCRD("{type: string, x-kubernetes-embedded-resource: true}"), 18, "not of type object"},
	{thingCRD("{type: string, default: 1}"), 18, "is not of its type"},
	{thingCRD("{type: string, x-kubernetes-list-type: set}"), 18, "not of type array"},
	{thingCRD("{type: object, x-kubernetes-map-type: solid}"), 18, `unknown value "solid"`},
	{thingCRD("{type: array, x-kubernetes-list-type: set, items: {type: object}}"), 18, "neither scalar nor atomic"},
	{thingCRD("{type: array, x-kubernetes-list-type: set, items: {type: string, nullable: true}}"), 18, "are nullable"},
	{thingCRD("{type: array, x-kubernetes-list-map-keys: [a], items: {type: object}}"), 18, "not a list of type map"},
	{keyedList("", "{type: object}"), 18, "no keys"},
	{keyedList("a", "{type: string}"), 18, "have no properties"},
	{keyedList("b", object("a: {type: string}")), 18, "is not a property"},
	{keyedList("a", object("a: {type: string}")), 18, "neither required nor defaulted"},
	{keyedList("a", object("a: {type: object, default: {}}")), 18, "is not scalar"},
	{keyedList("a", object("a: {type: string, default: x, nullable: true}")), 18, "is nullable"},
	{keyedList("a, a", object("a: {type: string, default: x}")), 18, "is repeated"},
}

func TestFaultyCRDs(t *testing.T) {
	t.Parallel()
	laughs := "a0: &a0 {type: string}"
	for i := 1; i < 30; i++ {
		laughs += fmt.Sprintf(", a%d: &a%[1]d %s", i, object(fmt.Sprintf("x: *a%d, y: *a%[1]d", i-1)))
	}
	var wide []string
	for i := range 10_001 {
		wide = append(wide, fmt.Sprintf("a%d: {type: string}", i))
	}
	m := testmodule.New(t, "example.com/m")
	for _, c := range append([]faultyCRD{
		{changedCRD("k8s.io/v1", "k8s.io/v1beta1"), 1, "v1beta1, which Kubernetes 1.22 removed"},
		{"# A chart\n{{- if .Values.crds }}\n" + validCRD + "{{- end }}\n", 2, "this is a template"},
		{changedCRD("metadata:\n", "metadata:\n  labels: {{ .Values.labels }}\n"), 4, "this is a template"},
		{changedCRD("group: lab.example.com", `group: "{{ .Values.group }}"`), 6, "this is a template"},
		{changedCRD("  scope", "\tscope"), 8, "indent with spaces"},
		{changedCRD("scope: ", "scope:\u00a0"), 8, "no-break space"},
		{changedCRD("Namespaced", "Nam\xe9"), 1, "UTF-8"},
		{thingCRD(object("a: {type: string}, a: {type: integer}")), 18, `the key "a" is repeated`},
		{thingCRD(object("'a,b': {type: string}")), 18, `cannot hold the property name "a,b"`},
		{thingCRD(object("k8s_io__value: {type: string}")), 18, "is reserved"},
		{validCRD + "---\n" + changedCRD("type: string", "type: integer"), 29, "differs from its definition at crd.yaml:15"},
		{thingCRD(strings.Repeat("{type: array, items: ", 101) + "{type: string}" + strings.Repeat("}", 101)), 18, "limit of 100 levels"},
		{thingCRD(strings.Repeat("[", 20_000)), 18, "limit of 100 levels"},
		{thingCRD(object(laughs)), 18, "aliases expand past the limit"},
		{thingCRD("&self {type: array, items: *self}"), 18, "aliases expand past the limit"},
		{thingCRD(object(wide...)), 18, "limit of 10000 properties"},
		{thingCRD(object(strings.Repeat("a", 1001) + ": {type: string}")), 18, "limit of 1000 bytes"},
	}, invalidCRDs...) {
		m.Write("crd.yaml", c.text)
		_, err := generateCRDs(t, m, generators.Options{CRDs: []string{"crd.yaml"}})
		if want := fmt.Sprintf(`(?m)^crd.yaml:%d:.*%s`, c.line, regexp.QuoteMeta(c.message)); !regexp.MustCompile(want).MatchString(fmt.Sprint(err)) {
			t.Errorf("got %.300v, want a match for %s", err, want)
		}
	}
	if _, err := os.Stat(m.Path("ac")); err == nil {
		t.Error("a failed run wrote something")
	}
}

// generateCRDs writes to ./ac, and returns what is there then.
func generateCRDs(t *testing.T, m *testmodule.Module, options generators.Options) (map[string]string, error) {
	t.Helper()
	options.Dir, options.OutputDir = m.Dir, "ac"
	result, err := generators.Generate(t.Context(), options)
	if err == nil {
		err = result.Write(t.Context())
	}
	if err != nil {
		return nil, err
	}
	return m.Files("ac"), nil
}

func fromStdin(t *testing.T, m *testmodule.Module, text string, kinds ...string) map[string]string {
	t.Helper()
	files, err := generateCRDs(t, m, generators.Options{CRDs: []string{"-"}, Stdin: strings.NewReader(text), Kinds: kinds})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestBuildersFromCRDs(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, testmodule.Applygen+"/crdtest")
	if err := os.CopyFS(m.Dir, os.DirFS("../testdata/crd")); err != nil {
		t.Fatal(err)
	}
	m.Write("valid.yaml", validCRD)
	for i, c := range invalidCRDs {
		m.Write(fmt.Sprintf("invalid/%d.yaml", i), c.text)
	}
	files, err := generateCRDs(t, m, generators.Options{CRDs: []string{"bundle.yaml"}, ManifestSchemaDir: "schemas"})
	if err != nil {
		t.Fatal(err)
	}
	for file, parts := range map[string][]string{
		"internal/internal.go": {"SupportsGeneratedCodeV2", `/v1","kind":"Gizmo","hasStatus":true`, `"kind":"GizmoPort","object"`, `/v1beta1","kind":"Gizmo","object"`},
		"lab/v1/gizmo.go":      {"// A gizmo. */ ` \" \\", "a bullet", "// func init() { panic(1) }"},
		"lab/v1/gizmospec.go":  {"\t// Small.\n\t// */ func\n\t// init()\n\tSmall *int32"},
	} {
		for _, part := range parts {
			if !strings.Contains(files[file], part) {
				t.Errorf("%s lacks %q", file, part)
			}
		}
	}
	// A description is not a marker, and nothing inside an atomic value can be unset.
	all := strings.Join(slices.Collect(maps.Values(files)), "")
	for _, absent := range []string{"NullSmall", "UnsetPinnedKey", "GizmoSealedApplyConfiguration) Unset", "UnsetArgsItem", "ExtractGizmoPortStatus"} {
		if strings.Contains(all, absent) {
			t.Errorf("the output has %s", absent)
		}
	}
	m.CheckFormat("ac")
	m.Go("vet", "./ac/...")
	m.Go("test", "-vet=off", "-ldflags=-s -w", "-count=1", ".")
}

func TestFormsOfCRDInput(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/m")
	const first, second = "a: {type: object, properties: {x: {type: string, enum: [p, q]}}}", "b: {type: object, properties: {x: {type: string, enum: [q, p]}}}"
	clean := thingCRD(object(first, second))
	want := fromStdin(t, m, clean)
	asJSON, err := yaml.YAMLToJSON([]byte(clean))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		thingCRD(object(second, first)),
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		`{"kind": "List", "items": [{"kind": "Pod", "note": "\ud83d\ude00 \\ud83d"}, ` + string(asJSON) + "]}",
		"- a list\n---\ntext\n---\n" + clean + "status: {conditions: null}\n---\n" + clean,
	} {
		requireSameFiles(t, want, fromStdin(t, m, text))
	}

	m.Write("chart/crds/thing.YML", clean)
	m.Write("chart/templates/pod.yaml", "{{- if .Values.pod }}\nkind: Pod\n")
	m.Write("chart/.old/thing.yaml", validCRD)
	m.Write("chart/README.md", validCRD)
	got, err := generateCRDs(t, m, generators.Options{CRDs: []string{"chart", "chart/crds/thing.YML"}})
	if err != nil {
		t.Fatal(err)
	}
	requireSameFiles(t, want, got)

	for message, options := range map[string]generators.Options{
		"no CustomResourceDefinition found in chart/templates": {CRDs: []string{"chart/templates"}},
		"no such file": {CRDs: []string{"missing.yaml"}},
		"--kind Thong matches no CRD; choose from": {CRDs: []string{"chart"}, Kinds: []string{"Thing", "Thong"}},
		"is served":                 {CRDs: []string{"-"}, Stdin: strings.NewReader(changedCRD("served: true", "served: false"))},
		"past the limit of 64 MiB":  {CRDs: []string{"-"}, Stdin: strings.NewReader(strings.Repeat("#", 64<<20+1))},
		"cannot share a run":        {CRDs: []string{"chart"}, Packages: []string{"."}},
		"concern Go types":          {CRDs: []string{"chart"}, Compat: true},
		"--kind narrows only --crd": {Packages: []string{"."}, Kinds: []string{"Thing"}},
	} {
		_, err := generateCRDs(t, m, options)
		requireError(t, err, message)
	}
}

func TestRunsOfCRDsShareNoFolder(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/m")
	other := strings.NewReplacer("lab.", "shop.", "kind: Thing", "kind: odd-one").Replace(validCRD)
	files := fromStdin(t, m, validCRD+"---\n"+other)
	if !strings.Contains(files["shop/v1/oddone.go"], `WithKind("odd-one")`) || !strings.Contains(files["utils.go"], `case "odd-one"`) {
		t.Errorf("the kind odd-one lost its name:\n%s", files["utils.go"])
	}
	_, err := generateCRDs(t, m, generators.Options{CRDs: []string{"-"}, Stdin: strings.NewReader(validCRD)})
	requireError(t, err, "holds builders for CRDs of shop.example.com")

	// A kind that is not wanted need not be valid, and its builders go.
	narrowed := fromStdin(t, m, validCRD+"---\n"+strings.Replace(other, "Namespaced", "Global", 1), "thing.lab.example.com")
	if narrowed["lab/v1/thing.go"] == "" || narrowed["shop/v1/oddone.go"] != "" {
		t.Errorf("got the files %v", slices.Sorted(maps.Keys(narrowed)))
	}
}

func TestCRDsInAModuleThatImportsNothingYet(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/m")
	want := fromStdin(t, m, validCRD)
	m.Remove("go.sum")
	m.Remove("ac")
	before := m.Read("go.mod")
	requireSameFiles(t, want, fromStdin(t, m, validCRD))
	if _, err := os.Stat(m.Path("go.sum")); err == nil || m.Read("go.mod") != before {
		t.Error("the run changed go.mod or go.sum")
	}
}

func TestNewFieldsRenameNothing(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/m")
	declared := func(properties ...string) (names []string) {
		for _, source := range fromStdin(t, m, thingCRD(object(properties...))) {
			for _, match := range regexp.MustCompile(`(?m)^(?:type |func |\t)(Thing\w*)`).FindAllStringSubmatch(source, -1) {
				names = append(names, match[1])
			}
		}
		return names
	}
	tls := object("policy: {type: string, enum: [Strict]}")
	server, proxies := "server: "+object("tls: "+tls), "proxies: {type: array, items: "+object("tls: "+tls)+"}"
	before := declared(server, proxies)
	for _, name := range []string{"ThingServer", "ThingProxy", "ThingProxyTLS", "ThingServerTLSApplyConfiguration", "ThingServerTLSPolicyStrict"} {
		if !slices.Contains(before, name) {
			t.Errorf("%s is not among %v", name, before)
		}
	}
	for _, properties := range [][]string{
		{server, proxies, "tls: " + tls, "a: " + object("tls: "+tls)},
		{server, proxies, "Server: {type: object}"},
		{server, proxies, "proxy: {type: object}"},
		{"server: " + object("tls: "+tls, "port: {type: integer}"), proxies},
	} {
		after := declared(properties...)
		for _, name := range before {
			if !slices.Contains(after, name) {
				t.Errorf("%s is gone with %v", name, properties)
			}
		}
	}
}
