package generators_test

import (
	"flag"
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
