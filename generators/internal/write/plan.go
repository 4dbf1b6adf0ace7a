// Package write brings folders in line with generated files. It first works
// out a plan, which changes nothing, and then carries all of it out or none.
package write

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Change is one file to create, rewrite or delete.
type Change struct {
	Path string
	// Old is nil for a file to create, and New is nil for one to delete.
	Old, New []byte
}

// Plan is a list of changes.
type Plan []Change

// Folder is an output folder.
type Folder struct {
	Dir string
	// Files holds what the folder should have, by relative path with slashes.
	Files map[string][]byte
	// Extension limits which other files are looked at.
	Extension string
	// Generated reports whether a file's content is a generator's to replace.
	Generated func(content []byte) bool
	// Foreign reports whether a folder inside Dir belongs to another run.
	Foreign func(dir string) bool
}

// Compare returns the changes that the folder needs. It fails if one of them
// would overwrite a file that was not generated.
func (f Folder) Compare() (Plan, error) {
	var plan Plan
	var refusals []error
	for _, name := range slices.Sorted(maps.Keys(f.Files)) {
		path := filepath.Join(f.Dir, filepath.FromSlash(name))
		old, err := os.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			plan = append(plan, Change{Path: path, New: f.Files[name]})
		case err != nil:
			refusals = append(refusals, err)
		case bytes.Equal(withoutCR(old), f.Files[name]):
		case !f.Generated(old):
			refusals = append(refusals, fmt.Errorf("%s:1:1: applygen would overwrite this file, which it did not generate; move or rename it", path))
		default:
			plan = append(plan, Change{Path: path, Old: old, New: f.Files[name]})
		}
	}
	stale, err := f.stale(".")
	return append(plan, stale...), errors.Join(append(refusals, err)...)
}

// withoutCR undoes the line endings that git may give a checkout.
func withoutCR(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) }

// writesBelow reports whether one of the files is in a subfolder, at any depth.
func (f Folder) writesBelow(dir string) bool {
	for name := range f.Files {
		if strings.HasPrefix(name, dir+"/") {
			return true
		}
	}
	return false
}

// stale finds the files to delete below a subfolder. It follows the symbolic
// links that files are written through. What others lead to is not ours.
func (f Folder) stale(dir string) (Plan, error) {
	var plan Plan
	// Unlike filepath.WalkDir, this follows a root that is a symbolic link.
	err := fs.WalkDir(os.DirFS(f.Dir), dir, func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(f.Dir, filepath.FromSlash(name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && name != "." && f.Foreign != nil && f.Foreign(path):
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0 && f.writesBelow(name):
			behind, err := f.stale(name)
			plan = append(plan, behind...)
			return err
		case !entry.Type().IsRegular() || f.Files[name] != nil:
			return nil
		}
		if leftover, _ := filepath.Match(tempPattern, entry.Name()); leftover {
			plan = append(plan, Change{Path: path, Old: []byte{}})
			return nil
		}
		if filepath.Ext(name) != f.Extension {
			return nil
		}
		old, err := os.ReadFile(path)
		if err == nil && f.Generated(old) {
			plan = append(plan, Change{Path: path, Old: old})
		}
		return err
	})
	return plan, err
}

// Diff prints the plan as a unified diff, with paths relative to base.
func (p Plan) Diff(out io.Writer, base string) error {
	for _, change := range p {
		name := change.Path
		if relative, err := filepath.Rel(base, name); err == nil {
			name = filepath.ToSlash(relative)
		}
		if _, err := out.Write(diff.Diff("a/"+name, withoutCR(change.Old), "b/"+name, change.New)); err != nil {
			return err
		}
	}
	return nil
}
