package generators_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/internal/testmodule"
)

// functions returns the signatures in a generated file that start with prefix.
func functions(source, prefix string) (signatures []string) {
	for line := range strings.Lines(source) {
		if rest, ok := strings.CutPrefix(line, "func "); ok {
			if _, method, isMethod := strings.Cut(rest, "ApplyConfiguration) "); isMethod && rest[0] == '(' {
				rest = method
			}
			if strings.HasPrefix(rest, prefix) {
				signatures = append(signatures, rest[:strings.IndexByte(rest, ')')+1])
			}
		}
	}
	return signatures
}

func TestKindMarkers(t *testing.T) {
	t.Parallel()
	// The value is the constructor's parameters, or "-" for no builder.
	kinds := map[string][2]string{
		"Client":        {"+genclient", "name, namespace string"},
		"Detached":      {"+genclient\n\n// Detached has its marker above a blank line.", "name, namespace string"},
		"NonNamespaced": {"+genclient\n// +genclient:nonNamespaced", "name string"},
		"ReadOnly":      {"+genclient\n// +genclient:readonly", "-"},
		"OnlyCreate":    {"+genclient\n// +genclient:onlyVerbs=create", "-"},
		"SkipsApply":    {"+genclient\n// +genclient:skipVerbs=apply,applyStatus", "-"},
		"SkipsWatch":    {"+genclient\n// +genclient:skipVerbs=watch", "name, namespace string"},
		"NoStatus":      {"+genclient\n// +genclient:noStatus", "name, namespace string"},
		"Root":          {"+kubebuilder:object:root=true\n// +kubebuilder:subresource:scale:specpath=.spec.n", "name, namespace string"},
		"NotRoot":       {"+kubebuilder:object:root=false", "-"},
		"Cluster":       {"+kubebuilder:resource:path=clusters,scope=Cluster,shortName=c;cl", "name string"},
		"OptedOut":      {"+kubebuilder:object:root=true\n// +kubebuilder:ac:generate=false", "-"},
		"Unmarked":      {"Unmarked has no marker.", "-"},
	}
	source := "package v1\n\nimport metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n\nconst GroupName = \"example\" + \".com\"\n"
	for name, kind := range kinds {
		source += "\n// " + kind[0] + "\ntype " + name + " struct {\n\tmetav1.TypeMeta\n\tmetav1.ObjectMeta `json:\"metadata\"`\n\tStatus int `json:\"status\"`\n}\n"
	}
	m := testmodule.New(t, "example.com/m")
	m.Write("api/v1/types.go", source)
	m.Write("api/skipped/v1/types.go", "// +k8s:applyconfiguration-gen=false\n"+widgetAPI("skipped.example.com", ""))
	generate(t, m, generators.Options{})
	files := m.Files("ac")
	for name, kind := range kinds {
		var want []string
		if kind[1] != "-" {
			want = []string{name + "(" + kind[1] + ")"}
		}
		if diff := cmp.Diff(want, functions(files["api/v1/"+strings.ToLower(name)+".go"], name+"(")); diff != "" {
			t.Errorf("constructor of %s (-want +got):\n%s", name, diff)
		}
	}
	for file, want := range map[string]int{"client": 3, "nostatus": 2, "root": 4} {
		if got := functions(files["api/v1/"+file+".go"], "Extract"); len(got) != want {
			t.Errorf("%s: got %q, want %d functions", file, got, want)
		}
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(name string) bool { return strings.HasPrefix(name, "skipped/") }) {
		t.Error("a package that opted out has builders")
	}
}

func TestTopologyDependsOnTheDialect(t *testing.T) {
	t.Parallel()
	const spec = `	Patched []Item "patchStrategy:\"merge\" patchMergeKey:\"Name\""
	// +k8s:listType=map
	// +k8s:listMapKey=Name
	Prefixed []Item
	Named Items
	// +listType=atomic
	Overridden Items
}

// +listType=map
// +listMapKey=Name
type Items []Item

type Item struct { Name string`
	m := testmodule.New(t, "example.com/m")
	m.Write("api/custom/v1/types.go", widgetAPI("custom.example.com", spec))
	m.Write("api/builtin/v1/types.go", "// +k8s:openapi-gen=true\n"+
		strings.Replace(widgetAPI("builtin.example.com", spec), "+kubebuilder:object:root=true", "+genclient", 1))
	m.Write("swagger.json", `{"swagger": "2.0", "definitions": {"com.example.m.api.custom.v1.Widget": {"properties": {"spec": {"properties": {
		"Overridden": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["Name"]},
		"Named": {"type": "array"}}}}}}}`)
	keyed := func(dir string) (names []string) {
		for _, signature := range functions(m.Read("ac/"+dir+"/v1/widgetspec.go"), "Unset") {
			if name, ok := strings.CutSuffix(signature, "Item(Name string)"); ok {
				names = append(names, strings.TrimPrefix(name, "Unset"))
			}
		}
		return names
	}
	generate(t, m, generators.Options{})
	got := map[string][]string{"custom": keyed("custom"), "builtin": keyed("builtin")}
	generate(t, m, generators.Options{OpenAPISchema: "swagger.json"})
	got["swagger"] = keyed("custom")
	want := map[string][]string{"custom": {"Prefixed", "Named"}, "builtin": {"Patched"}, "swagger": {"Prefixed", "Overridden"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("keyed lists (-want +got):\n%s", diff)
	}
}

func TestEveryMarkerIsDocumented(t *testing.T) {
	doc, err := os.ReadFile("../docs/tags.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range markers.Known {
		if !strings.Contains(string(doc), "`+"+string(name)) {
			t.Errorf("docs/tags.md does not mention +%s", name)
		}
	}
}

func TestWhatTheSchemaSaysOfAKind(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/m")
	m.Write("api/tagged/v1/types.go", "// +k8s:openapi-gen=true\n"+
		strings.Replace(widgetAPI("tagged.example.com", ""), "+kubebuilder:object:root=true", "+genclient", 1))
	m.Write("api/status/v1/types.go", strings.Replace(widgetAPI("status.example.com", ""), "is a kind.", "is a kind.\n// +kubebuilder:subresource:status", 1))
	generate(t, m, generators.Options{Packages: []string{"./api/...", "k8s.io/api/coordination/v1"}})
	for _, want := range []string{
		`"apiVersion":"tagged.example.com/v1","kind":"Widget","object"`,
		`"apiVersion":"status.example.com/v1","kind":"Widget","hasStatus":true,"object"`,
		`"apiVersion":"coordination.k8s.io/v1","kind":"Lease","builtIn":true,"object"`,
	} {
		if text := m.Read("ac/internal/internal.go"); !strings.Contains(text, want) {
			t.Errorf("the schema lacks %s:\n%s", want, text)
		}
	}
}
