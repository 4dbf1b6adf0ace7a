package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/applygen/applygen/internal/testmodule"
)

const widgetAPI = `// +groupName=example.com
package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

//go:generate go tool applygen .

// +kubebuilder:object:root=true
type Widget struct {
	metav1.TypeMeta
	metav1.ObjectMeta "json:\"metadata\""
	Probe *corev1.Probe "json:\"probe\""
}
`

func TestCommand(t *testing.T) {
	m := testmodule.New(t, "example.com/m")
	m.Write("api/v1/types.go", widgetAPI)
	m.Write("code.txt", "func main() {}\n")
	const bundle = "crd/bundle.yaml"
	if err := os.CopyFS(m.Path("crd"), os.DirFS("../../testdata/crd")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(m.Dir)
	// The steps build on each other.
	for _, step := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"--help", 0, "//go:generate go tool applygen .", ""},
		{"--version", 0, "applygen ", ""},
		{"", exitUsage, "", "no packages given"},
		{"--out-dir x .", exitUsage, "", "unknown flag: --out-dir"},
		{"--lint-rules=none .", exitUsage, "", `unknown rule "none"`},
		{"./nowhere", exitFailure, "", "cannot load ./nowhere"},
		{"--go-header-file missing.txt ./api/v1", exitFailure, "", "missing.txt"},
		{"--go-header-file code.txt ./api/v1", exitFailure, "", "is not a Go comment"},
		{"--openapi-schema code.txt ./api/v1", exitFailure, "", "is not Swagger 2.0"},
		{"--external-applyconfigurations Probe ./api/v1", exitFailure, "", "PACKAGE.TYPE:BUILDERPACKAGE"},
		{"--output-dir .. ./api/v1", exitFailure, "", "--output-pkg"},
		{"--crd code.txt", exitFailure, "", "no CustomResourceDefinition found in code.txt"},
		{"--verify --kind GizmoPort --crd " + bundle, exitFailure, "+++ b/applyconfiguration/lab/v1/gizmoport.go", "4 files out of date"},
		{"--output-dir crds --crd " + bundle, 0, "applygen: 4 kinds", ""},
		{"--verify --output-dir crds --crd " + bundle, 0, "applygen: 4 kinds, up to date\n", ""},
		{"--verify ./api/v1", exitFailure, "+++ b/applyconfiguration/api/v1/widget.go", "12 files out of date"},
		{"./api/v1", 0, "applygen: 1 kind, 12 files changed\n", ""},
		{"--verify ./api/v1", 0, "applygen: 1 kind, up to date\n", ""},
		{"-v 1 --lint-rules= --openapi-schema= --external-applyconfigurations= --logtostderr ./api/v1", 0, "0 files changed", "loading packages"},
	} {
		var stdout, stderr strings.Builder
		code := run(t.Context(), strings.Fields(step.args), &stdout, &stderr)
		has := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if code != step.code || !has(stdout.String(), step.stdout) || !has(stderr.String(), step.stderr) {
			t.Errorf("applygen %s: exit %d, stdout %q, stderr %q; want %+v", step.args, code, &stdout, &stderr, step)
		}
	}
}

func TestFlagsAgreeWithTheDocs(t *testing.T) {
	doc, err := os.ReadFile("../../docs/usage.md")
	if err != nil {
		t.Fatal(err)
	}
	c, _ := parseFlags(nil)
	c.flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && !strings.Contains(string(doc), "-"+flag.Name) {
			t.Errorf("docs/usage.md does not mention --%s", flag.Name)
		}
	})
	for _, row := range regexp.MustCompile("(?m)^\\| `--([a-z-]+)").FindAllStringSubmatch(string(doc), -1) {
		if !strings.Contains(c.flags.FlagUsages(), "--"+row[1]+" ") {
			t.Errorf("docs/usage.md lists --%s, and --help does not", row[1])
		}
	}
}
