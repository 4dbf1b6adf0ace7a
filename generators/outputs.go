package generators

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/applygen/applygen/generators/internal/emit"
	"github.com/applygen/applygen/generators/internal/load"
	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/generators/internal/model"
	"github.com/applygen/applygen/generators/internal/schema"
	"github.com/applygen/applygen/generators/internal/write"
)

const defaultOutputDir = "applyconfiguration"

// output is one output folder and the inputs that go there.
type output struct {
	dir, importPath string
	inputs          []*load.Package
	model           *model.Model
	files           map[string][]byte
	// groups holds the API groups of all CRDs that were read, narrowed or not.
	groups map[string]bool
}

// outputsFor groups the inputs. There is one output unless packages name their
// own with a marker.
func (r *run) outputsFor(inputs []*load.Package) ([]*output, error) {
	var outputs []*output
	for _, input := range inputs {
		dir := r.absolute(cmp.Or(r.OutputDir, defaultOutputDir))
		if own, ok := markedOutputDir(input); ok && r.OutputDir == "" && r.OutputPackage == "" {
			dir = filepath.Join(input.Dir, filepath.FromSlash(own))
		}
		i := slices.IndexFunc(outputs, func(out *output) bool { return out.dir == dir })
		if i < 0 {
			importPath, err := r.importPathOf(dir)
			if err != nil {
				return nil, err
			}
			i, outputs = len(outputs), append(outputs, &output{dir: dir, importPath: importPath})
		}
		outputs[i].inputs = append(outputs[i].inputs, input)
	}
	for _, out := range outputs {
		// A stale builder or a hand-written helper in the output is no input.
		out.inputs = slices.DeleteFunc(out.inputs, func(input *load.Package) bool { return input.Place.Position.Filename == "" })
		if i := slices.IndexFunc(out.inputs, func(input *load.Package) bool { return input.Dir == out.dir && len(input.Types) > 0 }); i >= 0 {
			return nil, fmt.Errorf("the output folder is the input package %s; choose another --output-dir", out.inputs[i].Path)
		}
	}
	return outputs, nil
}

// markedOutputDir returns the folder, relative to a package, in which
// controller-gen would write its builders.
func markedOutputDir(input *load.Package) (string, bool) {
	all := model.PackageMarkers(input)
	if marker, ok := all.First(markers.ACOutput); ok {
		return marker.Word(), marker.Place.Editable
	}
	marker, ok := all.First(markers.ACGenerate)
	return defaultOutputDir, ok && marker.Place.Editable && all.Has(markers.ACGenerate)
}

func (r *run) importPathOf(dir string) (string, error) {
	if r.OutputPackage != "" {
		return r.OutputPackage, nil
	}
	return impliedImportPath(dir)
}

// impliedImportPath returns a folder's import path by the nearest go.mod.
func impliedImportPath(dir string) (string, error) {
	for root := dir; ; root = filepath.Dir(root) {
		if text, err := os.ReadFile(filepath.Join(root, "go.mod")); err == nil {
			importPath := path.Join(modfile.ModulePath(text), filepath.ToSlash(strings.TrimPrefix(dir, root)))
			if err := module.CheckImportPath(importPath); err != nil {
				return "", fmt.Errorf("the output folder cannot be imported: %w; choose another --output-dir", err)
			}
			return importPath, nil
		}
		if root == filepath.Dir(root) {
			return "", fmt.Errorf("the output folder %s is in no Go module; choose another --output-dir, or give its import path with --output-pkg", dir)
		}
	}
}

// isBuilderCode recognizes our output, and that of the generators we replace.
// Those write their program's name into the header, so any name is accepted.
func isBuilderCode(content []byte) bool {
	file, err := parser.ParseFile(token.NewFileSet(), "", content, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil || !ast.IsGenerated(file) {
		return false
	}
	return slices.ContainsFunc([]string{emit.GeneratedBy, "ApplyConfiguration struct {", "func ForKind(", "typed.YAMLObject("}, func(sign string) bool {
		return bytes.Contains(content, []byte(sign))
	})
}

func isModuleRoot(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil
}

// isOutputFolder reports whether a folder is the root of generated builders,
// or of another module.
func isOutputFolder(dir string) bool {
	if isModuleRoot(dir) {
		return true
	}
	content, err := os.ReadFile(filepath.Join(dir, emit.RootFile))
	return err == nil && isBuilderCode(content) && bytes.Contains(content, []byte("\nfunc ForKind("))
}

// keepOtherRuns refuses a plan that would drop the builders of a package that
// still exists but is not an input. Another run probably wrote them.
func (r *run) keepOtherRuns(ctx context.Context, out *output, plan write.Plan) error {
	inputs, written := map[string]bool{}, map[string]bool{out.dir: true, filepath.Join(out.dir, "internal"): true}
	for _, input := range out.inputs {
		inputs[input.Path] = true
	}
	for _, pkg := range out.model.Packages {
		written[filepath.Join(out.dir, filepath.FromSlash(pkg.Dir))] = true
	}
	const fix = "generate all packages of an output folder in one run, choose another --output-dir, or delete %s to drop them"
	dropped, refusals := map[string]string{}, map[string]error{}
	for _, change := range plan {
		dir := filepath.Dir(change.Path)
		if _, rest, ok := bytes.Cut(change.Old, []byte("\n"+emit.InputPrefix)); ok && filepath.Base(change.Path) == emit.PackageFile {
			if input := string(bytes.TrimSpace(rest)); !inputs[input] {
				dropped[input] = dir
			}
		} else if _, rest, ok := bytes.Cut(change.Old, []byte("\n"+emit.GroupPrefix)); ok && filepath.Base(change.Path) == emit.PackageFile {
			if group := string(bytes.TrimSpace(rest)); !out.groups[group] {
				refusals[dir] = fmt.Errorf("the output folder holds builders for CRDs of %s, which are not an input of this run; "+fix, group, dir)
			}
		} else if len(change.Old) > 0 && !written[dir] && !bytes.Contains(change.Old, []byte(emit.GeneratedBy)) {
			refusals[dir] = fmt.Errorf("the output folder holds builders from another generator that this run does not replace; "+fix, dir)
		}
	}
	if len(dropped) > 0 {
		existing, err := load.Existing(ctx, r.dir, slices.Sorted(maps.Keys(dropped)))
		if err != nil {
			return err
		}
		for _, input := range existing {
			refusals[dropped[input]] = fmt.Errorf("the output folder holds builders for %s, which is not an input of this run; "+fix, input, dropped[input])
		}
	}
	var sorted []error
	for _, dir := range slices.Sorted(maps.Keys(refusals)) {
		sorted = append(sorted, refusals[dir])
	}
	return errors.Join(sorted...)
}

// manifestSchemas plans the JSON Schemas of an output. Each names its output
// package, so that runs can share a folder without deleting each other's.
func (r *run) manifestSchemas(out *output) (write.Plan, error) {
	comment := emit.GeneratedBy + " Builders: " + out.importPath
	files, err := schema.Manifests(out.model, comment)
	if err != nil {
		return nil, err
	}
	plan, err := write.Folder{
		Dir: r.absolute(r.ManifestSchemaDir), Files: files, Extension: ".json",
		Generated: func(content []byte) bool { return bytes.Contains(content, []byte(`"$comment": "`+emit.GeneratedBy)) },
	}.Compare()
	return slices.DeleteFunc(plan, func(change write.Change) bool {
		return change.New == nil && len(change.Old) > 0 && !bytes.Contains(change.Old, []byte(comment+`"`))
	}), err
}
