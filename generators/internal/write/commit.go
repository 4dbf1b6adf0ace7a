package write

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// tempPattern starts with a dot, so the go command ignores what a killed run
// leaves behind. The next run deletes it.
const tempPattern = ".applygen-*.tmp"

// Commit carries out the plan. Every new file is first written in full beside
// its destination and only then renamed, so no file is ever half written. If a
// step fails, those before it are undone.
func (p Plan) Commit(ctx context.Context) (err error) {
	var t transaction
	defer func() {
		if err != nil {
			err = errors.Join(err, t.rollBack())
		}
	}()
	staged := make([]string, len(p))
	for i, change := range p {
		if err := ctx.Err(); err != nil {
			return err
		}
		if change.New != nil {
			if staged[i], err = t.stage(change.Path, change.New); err != nil {
				return err
			}
		}
	}
	for i, change := range p {
		if change.New == nil {
			err = os.Remove(change.Path)
		} else {
			err = os.Rename(staged[i], change.Path)
		}
		if err != nil {
			return err
		}
		t.done = append(t.done, change)
	}
	for _, change := range p {
		// Removing a folder fails unless it is empty, which ends the climb.
		for dir := filepath.Dir(change.Path); change.New == nil && removeEmptyDir(dir); {
			dir = filepath.Dir(dir)
		}
	}
	return nil
}

func removeEmptyDir(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && os.Remove(dir) == nil
}

type transaction struct {
	// created holds new folders and temporary files, in order.
	created []string
	done    []Change
}

func (t *transaction) makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := t.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	t.created = append(t.created, dir)
	return os.Mkdir(dir, 0o755)
}

func (t *transaction) stage(path string, content []byte) (string, error) {
	if err := t.makeDir(filepath.Dir(path)); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(path), tempPattern)
	if err != nil {
		return "", err
	}
	t.created = append(t.created, file.Name())
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Chmod(0o644), file.Close())
}

func (t *transaction) rollBack() error {
	var failures []error
	for _, change := range t.done {
		if change.Old == nil {
			failures = append(failures, os.Remove(change.Path))
		} else if temp, err := t.stage(change.Path, change.Old); err != nil {
			failures = append(failures, err)
		} else {
			failures = append(failures, os.Rename(temp, change.Path))
		}
	}
	for _, path := range slices.Backward(t.created) {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
