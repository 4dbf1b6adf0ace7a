//go:build slow

package adoption

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/mod/module"

	"github.com/applygen/applygen/internal/testmodule"
)

const firstRelease = "ada5a8e"

// TestRelease fetches HEAD as it is committed, so it needs the whole history.
func TestRelease(t *testing.T) {
	root, repository := testmodule.Root(), t.TempDir()
	t.Setenv("REPOSITORY", repository)
	shell(t, root, `git init -q --bare -b main "$REPOSITORY"; git push -q "$REPOSITORY" HEAD:refs/heads/main`)
	fetchFrom(t, repository)
	head := shell(t, root, "git rev-parse HEAD")

	pin := shell(t, root, "git show HEAD:applyconfigurations/go.mod | awk '$1 == \""+applygen+"\" { print $2 }'")
	if revision, err := module.PseudoVersionRev(pin); err == nil {
		pin = revision
	}
	// The go command's cache may hold a commit that a rebase has since dropped.
	shell(t, root, "git merge-base --is-ancestor "+pin+" HEAD")

	newModule := func(t *testing.T) *testmodule.Module {
		m := testmodule.New(t, "example.com/user")
		m.Remove("go.sum")
		m.Write("go.mod", "module example.com/user\n\ngo 1.26.0\n")
		m.Write("main.go", `package main

import (
	"fmt"

	"`+applygen+`/apply"
	corev1ac "`+shipped+`/core/v1"
)

func main() {
	manifest, err := apply.Marshal(corev1ac.Probe().WithTimeoutSeconds(0).UnsetExec())
	fmt.Print(string(manifest), err)
}
`)
		return m
	}
	run := func(t *testing.T, m *testmodule.Module) {
		if got, want := shell(t, m.Dir, "go run ."), `{"exec":{"k8s_io__value":"unset"},"timeoutSeconds":0}<nil>`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}

	t.Run("the pin is new enough", func(t *testing.T) {
		compileQuickly(t)
		m := newModule(t)
		shell(t, m.Dir, "go get "+shipped+"@"+head+"; go mod tidy; go build "+shipped+"/...")
		run(t, m)
	})
	t.Run("the nested go.mod and go.sum are tidy", func(t *testing.T) {
		shell(t, root, "go mod tidy -C applyconfigurations -diff")
	})
	t.Run("go install", func(t *testing.T) {
		t.Setenv("GOBIN", t.TempDir())
		if got := shell(t, t.TempDir(), "go install "+applygen+"/cmd/...@"+head+`; "$GOBIN/applygen" --version`); !strings.HasPrefix(got, "applygen v") {
			t.Errorf("the version is %q", got)
		}
	})
	t.Run("upgrade from the first release", func(t *testing.T) {
		m := newModule(t)
		shell(t, m.Dir, "go get -tool "+applygen+"/cmd/applygen@"+firstRelease+"; go mod tidy")
		// What only the first release asked for is in no build, and may go down.
		before, own := requirements(t, m), m.Read("go.mod")
		maps.DeleteFunc(before, func(path, _ string) bool { return !strings.Contains(own, path+" ") })
		shell(t, m.Dir, "go get "+applygen+"@"+head+"; go mod tidy; go tool applygen --version")
		requireNoUpgrade(t, m, before)
		if after := requirements(t, m); after[applygen] == before[applygen] || after[shipped] == "" {
			t.Errorf("the module was not upgraded:\n%s", m.Read("go.mod"))
		}
		run(t, m)
	})
}
