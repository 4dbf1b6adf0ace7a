package generators

import (
	"fmt"
	"maps"

	"github.com/applygen/applygen/generators/internal/diag"
)

// warnOfIdleOptions reports options that do not do what they seem to. None is an
// error: scripts give one list of mappings to several runs, and write to a
// scratch folder under the import path of the real one.
func (r *run) warnOfIdleOptions(outputs []*output) {
	warn := func(problem, fix string) { r.problems.Warn(diag.Place{Editable: true}, problem, fix) }
	types, packages := maps.Clone(r.modelOptions.Externals), maps.Clone(r.modelOptions.Groups)
	delete(packages, "")
	for _, out := range outputs {
		if implied, err := impliedImportPath(out.dir); err == nil && implied != out.importPath {
			warn(fmt.Sprintf("--output-pkg is %s, but by go.mod the output folder is %s, so the builders will not compile there", out.importPath, implied),
				"leave --output-pkg out, or correct --output-dir")
		}
		for _, input := range out.inputs {
			delete(packages, input.Path)
		}
		for _, s := range out.model.Structs {
			delete(types, s.Source.Name)
			delete(packages, s.API.Path)
		}
	}
	for name := range types {
		warn(fmt.Sprintf("--external-applyconfigurations maps %s, which is no struct that a kind holds", name), "correct the name, or drop the mapping")
	}
	for path := range packages {
		warn(fmt.Sprintf("--group names %s, which is no package of this run", path), "give the package's whole import path")
	}
}
