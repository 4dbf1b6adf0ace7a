package generators

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

var directive = regexp.MustCompile(`(?m)^//go:generate\s.*applygen`)

// isWrittenByGoGenerate looks for a go:generate line that runs applygen, in the
// user's inputs and in the folders of the module that lead to the output. It
// goes by the source, so that the output is the same however applygen is run.
func (out *output) isWrittenByGoGenerate() bool {
	var dirs []string
	for _, input := range out.inputs {
		if input.Place.Editable {
			dirs = append(dirs, input.Dir)
		}
	}
	for dir := out.dir; !isModuleRoot(dir) && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return slices.ContainsFunc(dirs, hasDirective)
}

func hasDirective(dir string) bool {
	entries, _ := os.ReadDir(dir) // what cannot be read, go generate cannot run
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if filepath.Ext(entry.Name()) != ".go" {
			return false
		}
		source, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		return directive.Match(source)
	})
}
