package generators_test

import (
	"flag"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/internal/testmodule"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// archives reads testdata/DIR/*.txtar, by name without the extension.
func archives(t *testing.T, dir string) map[string]*txtar.Archive {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("..", "testdata", dir, "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives in testdata/%s: %v", dir, err)
	}
	found := map[string]*txtar.Archive{}
	for _, path := range paths {
		if found[strings.TrimSuffix(filepath.Base(path), ".txtar")], err = txtar.ParseFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return found
}

// tryGenerate runs the generator in a module, by default on ./api/... and into ./ac.
func tryGenerate(t *testing.T, m *testmodule.Module, options generators.Options) (*generators.Result, error) {
	t.Helper()
	options.Dir = m.Dir
	if options.Packages == nil {
		options.Packages = []string{"./api/..."}
	}
	if options.OutputDir == "" {
		options.OutputDir = "ac"
	}
	return generators.Generate(t.Context(), options)
}

// generate is tryGenerate for a run that must succeed, and writes the result.
func generate(t *testing.T, m *testmodule.Module, options generators.Options) *generators.Result {
	t.Helper()
	result, err := tryGenerate(t, m, options)
	if err == nil {
		err = result.Write(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// requireFormatted holds the emitter to gofmt, which it does not run.
func requireFormatted(t *testing.T, files map[string]string) {
	t.Helper()
	for name, source := range files {
		formatted, err := format.Source([]byte(source))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if string(formatted) != source {
			t.Errorf("gofmt changes %s:\n%s", name, cmp.Diff(source, string(formatted)))
		}
	}
}

// kindCheck names a kind to put through package buildertest.
type kindCheck struct {
	// builders is a folder below the output, and sample may name a manifest.
	builders, kind, sample string
}

// checkKinds compiles the output folder and runs package buildertest on it.
func checkKinds(t *testing.T, m *testmodule.Module, module, output string, checks []kindCheck) {
	t.Helper()
	if err := os.CopyFS(m.Path("buildertest"), os.DirFS("../internal/buildertest")); err != nil && !os.IsExist(err) {
		t.Fatal(err)
	}
	var imports, calls strings.Builder
	for i, c := range checks {
		fmt.Fprintf(&imports, "\tac%d %q\n", i, module+"/"+output+"/"+c.builders)
		fmt.Fprintf(&calls, "\tcheck(buildertest.NewKind(ac%d.%sFrom, ac%[1]d.Extract%[2]s, converter), %q, %q)\n", i, c.kind, c.builders, c.sample)
	}
	m.Write("check/main.go", fmt.Sprintf(`package main

import (
	"errors"
	"fmt"
	"os"

	"%[1]s/buildertest"
	root "%[1]s/%[2]s"
%[3]s)

func main() {
	converter := root.NewTypeConverter(nil)
%[4]s}

func check[O, B any](kind buildertest.Kind[O, B], name, sample string) {
	var err error
	if sample != "" {
		var manifest []byte
		manifest, err = os.ReadFile(sample)
		err = errors.Join(err, kind.CheckManifest(manifest))
	}
	for seed := uint64(0); seed < 20 && err == nil; seed++ {
		err = kind.CheckRandom(seed)
	}
	if err != nil {
		fmt.Printf("%%s: %%v\n", name, err)
	} else {
		fmt.Println("ok")
	}
}
`, module, output, &imports, &calls))
	requireFormatted(t, m.Files(output))
	if got := m.Go("run", "./check"); got != strings.Repeat("ok\n", len(checks)) {
		t.Error(strings.ReplaceAll(got, "ok\n", ""))
	}
}

// widgetAPI returns the source of an API package with one kind. spec holds the
// fields of its WidgetSpec.
func widgetAPI(group, spec string) string {
	return `// +groupName=` + group + `
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Widget is a kind.
// +kubebuilder:object:root=true
type Widget struct {
	metav1.TypeMeta
	metav1.ObjectMeta "json:\"metadata\""

	// Spec is what is wanted.
	Spec WidgetSpec "json:\"spec\""
}

type WidgetSpec struct {
` + spec + `
}
`
}

func requireError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func requireSameFiles(t *testing.T, want, got map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("files differ (-want +got):\n%s", diff)
	}
}
