package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/apply/internal/manifest"
)

const standardInput = "-"

var extensions = []string{"json", "yaml", "yml"}

// files is the flags that name manifests.
type files struct {
	names     []string
	recursive bool
}

func (f *files) bind(command *cobra.Command) {
	command.Flags().StringSliceVarP(&f.names, "filename", "f", nil, "A `file` or folder of manifests, or - for standard input; may be repeated")
	command.Flags().BoolVarP(&f.recursive, "recursive", "R", false, "Read the folders inside folders too")
	_ = command.MarkFlagFilename("filename", extensions...) // the flag is there
	command.ValidArgsFunction = cobra.NoFileCompletions
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("unexpected argument %q; put -f before each file, and write --dry-run=server with its equals sign", args[0])
		}
		return nil
	}
}

// read returns the objects of all files, or the faults of all.
func (f *files) read(ctx context.Context, stdin io.Reader) (all []*manifest.Manifest, _ error) {
	if len(f.names) == 0 {
		return nil, errors.New("there is nothing to read; give -f FILE, -f FOLDER or -f -")
	}
	var faults []error
	for _, name := range f.names {
		found, err := f.expand(name)
		faults = append(faults, err)
		for _, name := range found {
			data, err := readFile(ctx, name, stdin, document.MaxBytes+1)
			if name == standardInput {
				name = "stdin"
			}
			var manifests []*manifest.Manifest
			if err == nil {
				manifests, err = manifest.Read(name, data)
			}
			all, faults = append(all, manifests...), append(faults, err)
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return all, nil
}

// expand returns the files that an argument stands for.
func (f *files) expand(name string) (found []string, _ error) {
	if strings.Contains(name, "://") {
		return nil, fmt.Errorf("%s: a URL cannot be read; download it, or pipe it to -f -", name)
	}
	if info, _ := os.Stat(name); name == standardInput || info == nil || !info.IsDir() {
		return []string{name}, nil
	}
	entries, err := os.ReadDir(name)
	faults := []error{err}
	for _, entry := range entries {
		path := filepath.Join(name, entry.Name())
		if entry.IsDir() && f.recursive {
			inner, err := f.expand(path)
			found, faults = append(found, inner...), append(faults, err)
		} else if !entry.IsDir() && slices.Contains(extensions, strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))) {
			found = append(found, path)
		}
	}
	return found, errors.Join(faults...)
}

// readFile reads up to limit bytes. It gives up on a terminal or a pipe when the context ends.
func readFile(ctx context.Context, name string, source io.Reader, limit int64) ([]byte, error) {
	if name != standardInput {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(source, limit))
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// replaceFile writes a whole file or none, with a mode that owes nothing to the old one.
func replaceFile(name string, data []byte, mode os.FileMode) error {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", name)
	}
	file, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name)+".*")
	if err != nil {
		return fmt.Errorf("writing %s: %w", name, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(mode), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
