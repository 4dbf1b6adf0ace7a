package write

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/applygen/applygen/internal/testmodule"
)

func TestFailedCommitChangesNothing(t *testing.T) {
	m := testmodule.New(t, "example.com/m")
	m.Write("out/changed.go", "old")
	m.Write("out/stale.go", "old")
	m.Write("out/zone.go/obstacle", "")
	before := m.Files("out")
	err := Plan{
		{Path: m.Path("out/changed.go"), Old: []byte("old"), New: []byte("new")},
		{Path: m.Path("out/stale.go"), Old: []byte("old")},
		{Path: m.Path("out/new/file.go"), New: []byte("new")},
		// A folder in its way fails this rename, after the others have been done.
		{Path: m.Path("out/zone.go"), New: []byte("new")},
	}.Commit(t.Context())
	if err == nil || !strings.Contains(err.Error(), "zone.go") {
		t.Fatalf("got %v, want an error that names zone.go", err)
	}
	if diff := cmp.Diff(before, m.Files("out")); diff != "" {
		t.Errorf("files differ (-before +after):\n%s", diff)
	}
	if _, err := os.Stat(m.Path("out/new")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a new folder was left behind: %v", err)
	}
}

func TestSecondRunWaitsAndMayGiveUp(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	nothing := func() error { return nil }
	err := Locked(t.Context(), func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		return Locked(ctx, nothing)
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
	if err := Locked(t.Context(), nothing); err != nil {
		t.Errorf("after the others have gone: %v", err)
	}
}
