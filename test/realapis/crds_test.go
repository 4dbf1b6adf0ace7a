package realapis

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/internal/testmodule"
)

var moreCRDs = flag.Bool("more-crds", false, "also generate from the CRDs of projects that CI leaves out")

type project struct {
	// crds and examples are folders in module.
	name, module, crds, examples string
	// kinds counts served versions. manifests is the least that examples has of them.
	// faulty counts those that are excerpts, proposals or out of date, and must be refused.
	kinds, manifests, faulty int
	// known lists some builders of Kubernetes' own types that the output must take.
	known string
	extra bool
}

var projects = []project{
	{"gateway-api", "sigs.k8s.io/gateway-api@v1.6.3", "config/crd/experimental", "examples", 22, 100, 0, "metav1ac.Condition metav1ac.LabelSelector", false},
	{"cluster-api", "sigs.k8s.io/cluster-api@v1.14.2", "core/config/crd/bases", "docs/book", 28, 20, 5, "metav1ac.Condition corev1ac.ObjectReference", false},
	{"flux", "github.com/fluxcd/kustomize-controller@v1.9.6", "config/crd/bases", "config", 1, 5, 0, "metav1ac.Condition", false},
	{"kueue", "sigs.k8s.io/kueue@v0.17.0", "config/components/crd/bases", ".", 22, 30, 3, "corev1ac.Container corev1ac.Volume corev1ac.Toleration", false},
	{"cert-manager", "github.com/cert-manager/cert-manager@v1.21.3", "deploy/crds", ".", 6, 5, 1, "corev1ac.Affinity", true},
	{"prometheus", "github.com/prometheus-operator/prometheus-operator@v0.92.1", "example/prometheus-operator-crd-full", "example", 11, 10, 0, "corev1ac.Container corev1ac.ConfigMapKeySelector", true},
	{"argo", "github.com/argoproj/argo-workflows/v4@v4.0.5", "manifests/base/crds/full", "examples", 8, 150, 0, "corev1ac.Container", true},
	{"istio", "istio.io/api@v1.32.0", "kubernetes", ".", 33, 1, 0, "", true},
}

// download fetches a module's files, and none of its dependencies.
func download(t *testing.T, m *testmodule.Module, module string) string {
	t.Helper()
	var downloaded struct{ Dir string }
	output := m.Go("-C", t.TempDir(), "mod", "download", "-json", module)
	if err := json.Unmarshal([]byte(output), &downloaded); err != nil {
		t.Fatal(err, output)
	}
	return downloaded.Dir
}

func TestRealCRDs(t *testing.T) {
	for _, p := range projects {
		if p.extra && !*moreCRDs {
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			m := testmodule.New(t, "example.com/m")
			dir := download(t, m, p.module)
			result := run(t, m, generators.Options{CRDs: []string{filepath.Join(dir, p.crds)}, OutputDir: "ac"})
			if result.Kinds != p.kinds {
				t.Errorf("got %d kinds, want %d", result.Kinds, p.kinds)
			}
			var all strings.Builder
			for _, source := range m.Files("ac") {
				all.WriteString(source)
			}
			for name := range strings.FieldsSeq(p.known) {
				if !strings.Contains(all.String(), name+"ApplyConfiguration") {
					t.Errorf("no field takes %s", name)
				}
			}
			if module, _, _ := strings.Cut(p.module, "@"); strings.Contains(m.Go("list", "-deps", "./ac/..."), module) {
				t.Errorf("the output imports %s", module)
			}
			m.CheckFormat("ac")
			m.Go("vet", "./ac/...")
			if compared := compareWithCRDs(t, m.Read("ac/internal/internal.go"), filepath.Join(dir, p.crds)); compared != p.kinds {
				t.Errorf("compared the topology of %d kinds, want %d", compared, p.kinds)
			}

			files := []string{"examples_test.go"}
			if p.name == "gateway-api" {
				run(t, m, generators.Options{Packages: []string{"sigs.k8s.io/gateway-api/apis/v1"}, OutputDir: "fromgo"})
				files = append(files, "gateway_test.go")
			}
			for _, file := range files {
				source, err := os.ReadFile(filepath.Join("testdata", file))
				if err != nil {
					t.Fatal(err)
				}
				m.Write(file, string(source))
			}
			t.Log(m.Go("test", "-vet=off", "-ldflags=-s -w", "-v", ".",
				"-examples", filepath.Join(dir, p.examples), "-least", strconv.Itoa(p.manifests), "-faulty", strconv.Itoa(p.faulty)))
		})
	}
}

// Kueue's PodSpec has a field that k8s.io/api has since dropped.
func TestPodTemplateOfTheSameVersionIsRecognized(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/m")
	text, err := os.ReadFile(filepath.Join(download(t, m, "sigs.k8s.io/kueue@v0.17.0"), "config/components/crd/bases/kueue.x-k8s.io_workloads.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	const indent = "                            "
	m.Write("crd.yaml", regexp.MustCompile(`(?m)^`+indent+`workloadRef:\n(?:(?:`+indent+` .*)?\n)+`).ReplaceAllString(string(text), ""))
	run(t, m, generators.Options{CRDs: []string{"crd.yaml"}, OutputDir: "ac"})
	if source := m.Read("ac/kueue/v1beta2/workloadpodset.go"); !strings.Contains(source, "WithTemplate(value *corev1ac.PodTemplateSpecApplyConfiguration)") {
		t.Errorf("the template has a builder of its own:\n%s", source)
	}
}

func TestEditorSchemaOfACRD(t *testing.T) {
	t.Parallel()
	m, fixtures := testmodule.New(t, "example.com/m"), filepath.Join(testmodule.Root(), "testdata", "crd")
	run(t, m, generators.Options{CRDs: []string{filepath.Join(fixtures, "bundle.yaml")}, OutputDir: "ac", ManifestSchemaDir: "schemas"})
	schema, err := jsonschema.NewCompiler().Compile(m.Path("schemas/lab.example.com/gizmo_v1.json"))
	sample, readErr := os.ReadFile(filepath.Join(fixtures, "gizmo.yaml"))
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	const tombstone = "{k8s_io__value: unset}"
	for _, c := range []struct {
		from, to string
		valid    bool
	}{
		{"", "", true},
		{"count: 0", "count: " + tombstone, true},
		{"{number: 53}", "{number: 53, k8s_io__value: unset}", true},
		{"deep: true", "deep: " + tombstone, false},
		{"host: s", "host: " + tombstone, false},
		{"host: h", "unknown: h", false},
		{"name: p", "name: 1", false},
		{"type: UDP", "type: SCTP", false},
		{`expires: "2030`, `expires: 1 #`, false},
	} {
		var manifest any
		if err := yaml.Unmarshal([]byte(strings.Replace(string(sample), c.from, c.to, 1)), &manifest); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(manifest); (err == nil) != c.valid {
			t.Errorf("with %q: got %v", c.to, err)
		}
	}
}
