package load_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/gengo/v2/parser"
	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/generators/internal/diag"
	"github.com/applygen/applygen/generators/internal/load"
)

// describe lists what the generator reads from a type.
func describe(t *types.Type) []string {
	lines := []string{string(t.Kind), strings.TrimSpace(strings.Join(t.CommentLines, "\n"))}
	if t.Kind == types.Alias {
		lines = append(lines, spell(t.Underlying))
	}
	for _, member := range t.Members {
		lines = append(lines, fmt.Sprint(member.Name, member.Embedded, member.Tags, spell(member.Type)),
			strings.TrimSpace(strings.Join(member.CommentLines, "\n")))
	}
	return lines
}

func spell(t *types.Type) string { return strings.ReplaceAll(t.Name.String(), "uint8", "byte") }

func TestAgreesWithGengosParser(t *testing.T) {
	paths := []string{"k8s.io/api/apps/v1", "k8s.io/api/core/v1", "k8s.io/api/resource/v1"}
	var problems diag.List
	program, err := load.Load(t.Context(), ".", paths, &problems)
	if err != nil || len(problems) > 0 {
		t.Fatal(err, problems)
	}
	oracle := parser.New()
	if err := oracle.LoadPackages(paths...); err != nil {
		t.Fatal(err)
	}
	universe, err := oracle.NewUniverse()
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, path := range paths {
		want, got := universe.Package(path), program.Universe.Package(path)
		if diff := cmp.Diff(slices.Sorted(maps.Keys(want.Types)), slices.Sorted(maps.Keys(got.Types))); diff != "" {
			t.Fatalf("types of %s (-gengo +ours):\n%s", path, diff)
		}
		for name, wantType := range want.Types {
			// This version of gengo overwrites a type's comment with that of its alias.
			if slices.Contains(wantType.CommentLines, "for backwards compat") {
				wantType.CommentLines = got.Types[name].CommentLines
			}
			compared++
			if diff := cmp.Diff(describe(wantType), describe(got.Types[name])); diff != "" {
				t.Errorf("%s.%s (-gengo +ours):\n%s", path, name, diff)
			}
		}
		for name, constant := range got.Constants {
			if value := *want.Constants[name].ConstValue; value != *constant.ConstValue {
				t.Errorf("%s.%s is %q, want %q", path, name, *constant.ConstValue, value)
			}
		}
	}
	if compared < 300 {
		t.Errorf("compared only %d types", compared)
	}
	if loaded := len(program.Universe); loaded > 20 {
		t.Errorf("read %d packages, most of which no declaration mentions", loaded)
	}
}
