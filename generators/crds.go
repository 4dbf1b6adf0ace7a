package generators

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/applygen/applygen/generators/internal/crd"
	"github.com/applygen/applygen/generators/internal/load"
)

// readCRDs is the front end for --crd. All of its inputs go to one output.
func (r *run) readCRDs(ctx context.Context) (*load.Program, []*output, error) {
	r.progress("reading CRDs")
	out := &output{dir: r.absolute(cmp.Or(r.OutputDir, defaultOutputDir))}
	var err error
	if out.importPath, err = r.importPathOf(out.dir); err != nil {
		return nil, nil, err
	}
	reader := crd.NewReader(r.Kinds, &r.problems)
	for _, path := range r.CRDs {
		if err := r.readCRDPath(ctx, reader, path); err != nil {
			return nil, nil, fmt.Errorf("--crd: %w", err)
		}
	}
	if reader.Finish(strings.Join(r.CRDs, " ")); r.problems.HasErrors() {
		return nil, nil, errors.New(strings.Join(r.report(), "\n"))
	}
	r.progress("loading packages")
	program, err := load.Library(ctx, r.dir, crd.Library(), &r.problems)
	if err != nil {
		return nil, nil, err
	}
	reader.Describe(program, out.importPath)
	out.inputs, out.groups = program.Inputs, reader.Groups()
	return program, []*output{out}, nil
}

func (r *run) readCRDPath(ctx context.Context, reader *crd.Reader, path string) error {
	if path == "-" {
		return reader.Read("<stdin>", cmp.Or[io.Reader](r.Stdin, os.Stdin), true)
	}
	read := func(name string, named bool) error {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return reader.Read(r.shorten(name), file, named)
	}
	path = r.absolute(path)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return read(path, true)
	}
	// With the separator, a root that is a symbolic link is followed.
	return filepath.WalkDir(path+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case entry.IsDir() && strings.HasPrefix(entry.Name(), ".") && filepath.Clean(name) != path:
			return fs.SkipDir
		case entry.IsDir(), !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			return nil
		default:
			return read(name, false)
		}
	})
}
