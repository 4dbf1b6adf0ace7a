package write

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Locked calls do while no other run of this user compares or commits. One lock
// serves all folders, since outputs can nest, link to each other and share a
// parent that has yet to be made. The system frees it if the process dies.
func Locked(ctx context.Context, do func() error) error {
	mutex := lockedfile.MutexAt(filepath.Join(os.TempDir(), fmt.Sprintf("applygen-%d.lock", os.Getuid())))
	type lock struct {
		release func()
		err     error
	}
	acquired := make(chan lock)
	go func() {
		release, err := mutex.Lock()
		select {
		case acquired <- lock{release, err}:
		case <-ctx.Done():
			if err == nil {
				release()
			}
		}
	}()
	select {
	case <-ctx.Done():
		return fmt.Errorf("waiting for other runs of applygen: %w", ctx.Err())
	case l := <-acquired:
		if l.err != nil {
			return fmt.Errorf("locking out other runs of applygen: %w", l.err)
		}
		defer l.release()
		return do()
	}
}
