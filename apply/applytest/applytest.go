// Package applytest compares builders in tests.
//
// Two builders are equal if their manifests say the same: tombstones count, and
// the order of keyed lists and sets does not. A builder that fails
// apply.Validate equals nothing, not even itself.
//
// It knows which lists are keyed in applygen's builders and in client-go's. In
// other generators' builders, and in an apply.Manifest of a custom kind, it knows
// only those of an object's metadata.
//
// Paths look like this:
//
//	.spec.template.spec.containers[name="app"].args[0]
//	.metadata.annotations["example.com/hash"]
//	.metadata.finalizers[="example.com/cleanup"]
//
// A path to ignore may also be short, as in spec.containers[name=app].image.
package applytest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/internal/builder"
)

// Diff returns "" if two builders are equal, apart from what lies at or below
// the paths to ignore. Otherwise it returns a line for each value that differs,
// marked "-" in want and "+" in got. One of the builders may be applygen's and
// the other another generator's.
func Diff(want, got any, ignore ...string) string {
	wanted, wantErr := flatten(want, ignore, want, got)
	found, gotErr := flatten(got, ignore, want, got)
	var diff strings.Builder
	if wantErr != nil {
		fmt.Fprintf(&diff, "want is invalid: %v\n", wantErr)
	}
	if gotErr != nil {
		fmt.Fprintf(&diff, "got is invalid: %v\n", gotErr)
	}
	if diff.Len() > 0 {
		return diff.String()
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(wanted)), maps.Keys(found))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if wanted[path] == found[path] {
			continue
		}
		if value, ok := wanted[path]; ok {
			fmt.Fprintf(&diff, "- %s: %s\n", path, value)
		}
		if value, ok := found[path]; ok {
			fmt.Fprintf(&diff, "+ %s: %s\n", path, value)
		}
	}
	return diff.String()
}

// Transform returns an option that makes go-cmp compare builders as Diff does,
// wherever they occur. The paths to ignore start at each outermost builder.
func Transform(ignore ...string) cmp.Option {
	atBuilder := func(path cmp.Path) bool {
		// Leave pointers to go-cmp, so that nil equals nil.
		t := path.Last().Type()
		return t != nil && t.Kind() == reflect.Struct && (builder.IsBuilder(t) || t == reflect.TypeFor[apply.Manifest]())
	}
	return cmp.FilterPath(atBuilder, cmp.Transformer("applytest.Transform", func(cfg any) any {
		values, err := flatten(cfg, ignore, cfg)
		if err != nil {
			return &invalid{Fault: err.Error()}
		}
		return values
	}))
}

// invalid stands for a builder that has no manifest.
type invalid struct{ Fault string }

func (*invalid) Equal(*invalid) bool { return false }
