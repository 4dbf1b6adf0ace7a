package generators_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/internal/testmodule"
)

// The module in testdata/merging has tests of its own, for one-ofs from tags and
// from a CRD, and for builders as fields.
func TestOneOfsAndBuildersAsFields(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, testmodule.Applygen+"/mergingtest")
	if err := os.CopyFS(m.Dir, os.DirFS("../testdata/merging")); err != nil {
		t.Fatal(err)
	}
	result := generate(t, m, generators.Options{Packages: []string{"./api/unions/v1"}})
	var warnings []string
	for _, warning := range result.Warnings {
		_, problem, _ := strings.Cut(warning, "warning: ")
		problem, _, _ = strings.Cut(problem, ";")
		warnings = append(warnings, problem)
	}
	if diff := cmp.Diff([]string{
		`+kubebuilder:validation:AtMostOneOf names "Wrong", which is no field of Counted`,
		"no value of Legacy.Type stands for Stray, so that is left out of the union",
		"the discriminator Numbered.Type is no string, so its union has no effect",
	}, warnings); diff != "" {
		t.Errorf("warnings (-want +got):\n%s", diff)
	}
	generate(t, m, generators.Options{CRDs: []string{"sources.yaml"}, Packages: []string{}, OutputDir: "fromcrd"})
	// The pattern covers the first output, and one of its builders is a field.
	generate(t, m, generators.Options{Packages: []string{"./api/holder/...", "./ac/..."}, OutputDir: "holderac"})
	generate(t, m, generators.Options{Packages: []string{"./api/holder/v1"}, OutputDir: "compat", Compat: true})
	for _, dir := range []string{"ac", "fromcrd", "holderac", "compat"} {
		m.CheckFormat(dir)
	}
	m.Go("build", "./compat/...")
	m.Go("test", "-vet=off", "-ldflags=-s -w", "-count=1", ".")
}
