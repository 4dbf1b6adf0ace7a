package generators_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/internal/testmodule"
)

// runGolden unpacks each archive of testdata/DIR into a module, and compares
// what run returns with the archive's files below want/.
func runGolden(t *testing.T, dir string, run func(*testing.T, *testmodule.Module) map[string]string) {
	for name, archive := range archives(t, dir) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := map[string]string{}
			archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool {
				name, wanted := strings.CutPrefix(file.Name, "want/")
				if wanted {
					want[name] = string(file.Data)
				}
				return wanted
			})
			m := testmodule.New(t, "example.com/m")
			m.Unpack(".", archive)
			got := run(t, m)
			if !*update {
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("if this is intended, run with -update (-want +got):\n%s", diff)
				}
				return
			}
			for _, name := range slices.Sorted(maps.Keys(got)) {
				archive.Files = append(archive.Files, txtar.File{Name: "want/" + name, Data: []byte(got[name])})
			}
			if err := os.WriteFile(filepath.Join("..", "testdata", dir, name+".txtar"), txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestGoldenOutput(t *testing.T) {
	t.Parallel()
	runGolden(t, "golden", func(t *testing.T, m *testmodule.Module) map[string]string {
		generate(t, m, generators.Options{HeaderFile: "header.txt"})
		m.Go("vet", "./ac/...")
		return m.Files("ac")
	})
}

func TestDiagnostics(t *testing.T) {
	t.Parallel()
	runGolden(t, "diagnostics", func(t *testing.T, m *testmodule.Module) map[string]string {
		result, err := tryGenerate(t, m, generators.Options{})
		if _, statErr := os.Stat(m.Path("ac")); statErr == nil {
			t.Error("Generate wrote something")
		}
		if err != nil {
			return map[string]string{"failure": err.Error() + "\n"}
		}
		if err := result.Write(t.Context()); err != nil {
			t.Fatal(err)
		}
		return map[string]string{"warnings": strings.Join(append(result.Warnings, ""), "\n")}
	})
}
