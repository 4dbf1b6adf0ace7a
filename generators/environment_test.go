package generators_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/internal/testmodule"
)

const keyedSpec = `	/* Parts are keyed.
	+listType=map
	*/
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	Parts []struct {
		Name string "json:\"name\""
	}`

func TestSourcesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const header = "/*\nCopyright YEAR.\n*/\n"
	output := func(t *testing.T, dir string, save func(string) string) map[string]string {
		m := testmodule.NewIn(t, filepath.Join(t.TempDir(), dir), "example.com/m")
		m.Write("api/v1/types.go", save(widgetAPI("example.com", keyedSpec)))
		m.Write("header.txt", save(header))
		generate(t, m, generators.Options{HeaderFile: "header.txt"})
		return m.Files("ac")
	}
	unchanged := func(text string) string { return text }
	want := output(t, "clean", unchanged)
	if !strings.Contains(want["api/v1/widgetspec.go"], "UnsetPartsItem(name string)") {
		t.Fatal("the markers had no effect")
	}
	for name, save := range map[string]func(string) string{
		"a path with spaces": unchanged,
		"CRLF":               strings.NewReplacer("\n", "\r\n").Replace,
		"BOM":                func(text string) string { return "\ufeff" + text },
		"odd spacing":        strings.NewReplacer("// +", "//\t  +", "=name\n", " = name \t\n", "=example.com", "=example.com  ").Replace,
		"no spacing":         strings.NewReplacer("// +", "//+").Replace,
		"quotes":             strings.NewReplacer("=name\n", "=\"name\"\n").Replace,
		"trailing comment":   strings.NewReplacer("=name\n", "=name // the key\n").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requireSameFiles(t, want, output(t, name, save))
		})
	}
}

func TestCheckoutWithCRLFIsUpToDate(t *testing.T) {
	m := generated(t)
	for name, content := range m.Files("ac") {
		m.Write("ac/"+name, strings.ReplaceAll(content, "\n", "\r\n"))
	}
	if changes := generate(t, m, generators.Options{}).Changes(); changes != 0 {
		t.Errorf("%d files changed", changes)
	}
}

func TestWorkspace(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	api := testmodule.NewIn(t, filepath.Join(root, "the api"), "example.com/api")
	api.Write("things/v1/types.go", widgetAPI("example.com", keyedSpec))
	m := testmodule.NewIn(t, filepath.Join(root, "operator"), "example.com/operator")
	m.Write("../go.work", "go 1.26.0\n\nuse (\n\t\"./the api\"\n\t./operator\n)\n")
	generate(t, m, generators.Options{Packages: []string{"example.com/api/..."}})
	m.CheckKinds("ac", []testmodule.Kind{{Builders: "things/v1", Name: "Widget"}})
}

// thirdParty returns a module that depends on, and vendors, an API with no
// group and with mistakes that only its owner could fix.
func thirdParty(t *testing.T) *testmodule.Module {
	t.Helper()
	m := testmodule.New(t, "example.com/m")
	m.Write("use.go", "package m\n\nimport _ \"example.com/theirs/api/v1\"\n")
	source := widgetAPI("", "// +listtype=set\nHosts []string\n// +listType=set\nName string")
	m.Write("theirs/go.mod", "module example.com/theirs\n")
	m.Write("theirs/api/v1/types.go", strings.TrimPrefix(source, "// +groupName=\n"))
	m.Go("mod", "edit", "-require=example.com/theirs@v1.0.0", "-replace=example.com/theirs=./theirs", "-droptool="+testmodule.Applygen+"/cmd/applygen")
	m.Go("mod", "vendor")
	m.Remove("theirs")
	return m
}

func TestVendoredModuleOfSomebodyElse(t *testing.T) {
	t.Parallel()
	m := thirdParty(t)
	options := generators.Options{Packages: []string{"example.com/theirs/api/v1"}}
	_, err := tryGenerate(t, m, options)
	requireError(t, err, "--group example.com/theirs/api/v1=GROUP")

	for _, group := range []string{"theirs.example.com", "example.com/theirs/api/v1=theirs.example.com"} {
		options.Groups = []string{group}
		if warnings := generate(t, m, options).Warnings; len(warnings) > 0 {
			t.Errorf("warnings that the user can do nothing about: %q", warnings)
		}
		if source := m.Read("ac/api/v1/widget.go"); !strings.Contains(source, `WithAPIVersion("theirs.example.com/v1")`) {
			t.Errorf("the group is not used:\n%s", source)
		}
	}
}

func TestShippedBuildersAreUsedOnlyWhereTheyFit(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/m")
	// A copy of one package stands for other versions of k8s.io/api.
	original := strings.TrimSpace(m.Go("list", "-f", "{{.Dir}}", "k8s.io/api/coordination/v1"))
	if err := os.CopyFS(m.Path("newer/coordination/v1"), os.DirFS(original)); err != nil {
		t.Fatal(err)
	}
	m.Write("newer/go.mod", "module k8s.io/api\n\ngo 1.24.0\n")
	m.Go("mod", "edit", "-replace=k8s.io/api=./newer")
	m.Write("api/v1/types.go", strings.Replace(widgetAPI("example.com", "Lease *coordination.LeaseSpec"),
		"import ", "import coordination \"k8s.io/api/coordination/v1\"\nimport ", 1))
	shipped := testmodule.Applygen + "/applyconfigurations/coordination/v1"
	for _, version := range []string{"v0.36.6", "v0.37.0-rc.1", "v0.38.0", "v0.37.0", "v0.37.4"} {
		m.Go("mod", "edit", "-require=k8s.io/api@"+version)
		generate(t, m, generators.Options{})
		if got, want := strings.Contains(m.Read("ac/api/v1/widgetspec.go"), shipped), version == "v0.37.0" || version == "v0.37.4"; got != want {
			t.Errorf("on k8s.io/api %s, use of the shipped builder is %t", version, got)
		}
	}

	const types = "newer/coordination/v1/types.go"
	m.Write(types, strings.Replace(m.Read(types), "type LeaseSpec struct {", "type LeaseSpec struct {\n\tFuture *int32 `json:\"future,omitempty\"`", 1))
	generate(t, m, generators.Options{})
	if source := m.Read("ac/api/v1/widgetspec.go"); strings.Contains(source, shipped) || !strings.Contains(source, "m/ac/coordination/v1") {
		t.Errorf("a changed type does not use the new builder:\n%s", source)
	}
	m.Write("main.go", `package main

import (
	"fmt"

	"`+testmodule.Applygen+`/apply"

	ac "example.com/m/ac/coordination/v1"
)

func main() {
	manifest, err := apply.Marshal(ac.LeaseSpec().WithFuture(0))
	fmt.Print(string(manifest), err)
}
`)
	if got, want := m.Go("run", "."), `{"future":0}<nil>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBuilderOlderThanItsTypeDropsNothingSilently(t *testing.T) {
	m := generated(t)
	m.Write("api/v1/types.go", strings.Replace(m.Read("api/v1/types.go"), "Size int", "Size, Future int", 1))
	m.Write("main.go", `package main

import (
	"fmt"

	"`+testmodule.Applygen+`/apply"

	ac "example.com/m/ac/api/v1"
	api "example.com/m/api/v1"
)

func main() { fmt.Print(apply.Validate(ac.PartFrom(&api.Part{Future: 1}))) }
`)
	if got := m.Go("run", "."); !strings.Contains(got, ".Future: v1.PartApplyConfiguration lacks this field") {
		t.Errorf("got %s", got)
	}
}
