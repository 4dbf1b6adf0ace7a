package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

const (
	applygen    = "github.com/applygen/applygen"
	ourTree     = applygen + "/applyconfigurations"
	theirTree   = "k8s.io/client-go/applyconfigurations"
	benchModule = "example.com/bench"
)

// workspace is a temporary module that requires what test/peers does.
type workspace struct {
	dir string
	// peers is the folder of test/peers.
	peers string
}

func newWorkspace(ctx context.Context) (*workspace, error) {
	peers, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "applygen-bench-")
	if err != nil {
		return nil, err
	}
	w := &workspace{dir, peers}
	if err = errors.Join(w.copy("go.mod", "go.mod"), w.copy("go.sum", "go.sum")); err == nil {
		_, err = goOutput(ctx, dir, "mod", "edit", "-module", benchModule, "-replace", applygen+"="+filepath.Join(peers, "..", ".."),
			"-replace", applygen+"/applyconfigurations="+filepath.Join(peers, "..", "..", "applyconfigurations"))
	}
	if err != nil {
		return nil, errors.Join(err, w.remove())
	}
	return w, nil
}

func (w *workspace) remove() error { return os.RemoveAll(w.dir) }

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) write(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(w.path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(w.path(name), []byte(content), 0o644)
}

// copy brings in a file, and replaces each pair's first text with its second.
func (w *workspace) copy(from, to string, replacements ...string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return w.write(to, strings.NewReplacer(replacements...).Replace(string(content)))
}

// goOutput runs a go command that is not measured.
func goOutput(ctx context.Context, dir string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir, command.Stderr = dir, os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%v: %w", command, err)
	}
	return strings.TrimSpace(string(output)), nil
}

// measured returns a command with the collector's default settings, whatever
// the caller's shell says.
func measured(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = dir
	command.Env = slices.DeleteFunc(command.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GOGC=") || strings.HasPrefix(entry, "GOMEMLIMIT=")
	})
	return command
}

// execute returns what a command prints and costs, its children included.
func execute(command *exec.Cmd) (string, sample, error) {
	output, err := command.CombinedOutput()
	if err != nil {
		return "", nil, fmt.Errorf("%v: %w\n%s", command, err, output)
	}
	state := command.ProcessState
	resident := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		resident *= 1024
	}
	return string(output), sample{cpu: (state.UserTime() + state.SystemTime()).Seconds(), peak: resident}, nil
}
