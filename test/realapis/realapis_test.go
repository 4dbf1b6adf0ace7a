package realapis

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/internal/testmodule"
)

// generate runs the generator with no option but the folders, and writes the result.
func generate(t *testing.T, m *testmodule.Module, packages ...string) {
	t.Helper()
	run(t, m, generators.Options{Packages: packages, OutputDir: "ac", ManifestSchemaDir: "schemas"})
}

func run(t *testing.T, m *testmodule.Module, options generators.Options) *generators.Result {
	t.Helper()
	options.Dir = m.Dir
	result, err := generators.Generate(t.Context(), options)
	if err == nil {
		err = result.Write(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Warnings) > 0 {
		t.Errorf("warnings: %q", result.Warnings)
	}
	return result
}

var resourceConstructor = regexp.MustCompile(`(?s)func (\w+)\(name(?:, namespace)? string\).*?func (\w+)\(obj `)

func TestRealAPIs(t *testing.T) {
	for _, api := range []struct {
		name, packages string
		// kinds counts the project's +kubebuilder:object:root markers, lists aside.
		kinds int
		// crds is a module and a folder in it.
		crds [2]string
	}{
		{"gateway-api", "sigs.k8s.io/gateway-api/apis/...", 21, [2]string{"sigs.k8s.io/gateway-api", "config/crd/experimental"}},
		{"kueue", "sigs.k8s.io/kueue/apis/kueue/v1beta2", 11, [2]string{"sigs.k8s.io/kueue", "config/components/crd/bases"}},
		{name: "cluster-api", packages: "sigs.k8s.io/cluster-api/api/core/v1beta2", kinds: 8},
		{name: "flux", packages: "github.com/fluxcd/source-controller/api/...", kinds: 15},
	} {
		t.Run(api.name, func(t *testing.T) {
			t.Parallel()
			m := testmodule.New(t, "example.com/m")
			generate(t, m, api.packages)
			var kinds []testmodule.Kind
			for name, source := range m.Files("ac") {
				if constructor := resourceConstructor.FindStringSubmatch(source); constructor != nil {
					kinds = append(kinds, testmodule.Kind{Builders: path.Dir(name), Name: constructor[1], From: constructor[2]})
				}
			}
			if len(kinds) != api.kinds {
				t.Errorf("got %d kinds, want %d: %v", len(kinds), api.kinds, kinds)
			}
			m.CheckKinds("ac", kinds)
			m.Go("vet", "./ac/...")
			if api.crds[0] != "" {
				dir := strings.TrimSpace(m.Go("list", "-m", "-f", "{{.Dir}}", api.crds[0]))
				if compared := compareWithCRDs(t, m.Read("ac/internal/internal.go"), path.Join(dir, api.crds[1])); compared < 10 {
					t.Errorf("compared the topology of only %d kinds", compared)
				}
			}
		})
	}
}
