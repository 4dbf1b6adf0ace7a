package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/applygen/applygen/internal/testmodule"
)

// publish commits the working tree to a repository of its own, and makes the go
// command fetch this module from there. It returns the commit.
func publish(t *testing.T) string {
	repository := t.TempDir()
	for name, value := range map[string]string{
		"GOPRIVATE": testmodule.Applygen, "GOWORK": "off",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url.file://" + filepath.ToSlash(repository) + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + testmodule.Applygen,
		"GIT_ALLOW_PROTOCOL": "file",
		// One tree gives one commit, so repeated runs share the module cache.
		"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z",
	} {
		t.Setenv(name, value)
	}
	git := func(args ...string) string {
		options := []string{"--git-dir", filepath.Join(repository, ".git"), "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
		command := exec.Command("git", append(options, args...)...)
		command.Dir = testmodule.Root()
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	git("--work-tree=.", "init", "--quiet")
	git("add", "--all")
	git("commit", "--quiet", "--message", "snapshot")
	return git("rev-parse", "HEAD")
}

func TestOutsideTheCheckout(t *testing.T) {
	command := testmodule.Applygen + "/cmd/applygen@" + publish(t)
	m := testmodule.New(t, "example.com/m")
	m.Write("go.mod", "module example.com/m\n\ngo 1.26.0\n")
	m.Write("api/v1/types.go", widgetAPI)
	m.Go("get", "-tool", command)
	m.Go("get", "./api/...")
	m.Go("generate", "./...")
	m.Write("main.go", `package main

import (
	"fmt"

	"`+testmodule.Applygen+`/apply"

	ac "example.com/m/api/v1/applyconfiguration/api/v1"
	corev1ac "example.com/m/api/v1/applyconfiguration/core/v1"
)

func main() {
	manifest, err := apply.Marshal(ac.Widget("a", "b").WithProbe(corev1ac.Probe().WithTimeoutSeconds(0).UnsetExec()))
	fmt.Print(string(manifest), err)
}
`)
	m.Go("get", ".")
	const want = `{"kind":"Widget","apiVersion":"example.com/v1","metadata":{"name":"a","namespace":"b"},"probe":{"exec":{"k8s_io__value":"unset"},"timeoutSeconds":0}}<nil>`
	if got := m.Go("run", "."); got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	// go generate has listed the old builder's file by the time that applygen deletes it.
	m.Write("api/v1/types.go", strings.ReplaceAll(widgetAPI, "Widget", "Gadget"))
	m.Go("generate", "./...")

	t.Setenv("GOBIN", m.Path("bin"))
	m.Go("install", command)
	verify := exec.Command(m.Path("bin/applygen"), "--verify", ".")
	verify.Dir = m.Path("api/v1")
	if output, err := verify.CombinedOutput(); err != nil {
		t.Errorf("the installed command: %v\n%s", err, output)
	}
}
