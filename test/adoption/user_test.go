package adoption

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/mod/module"

	"github.com/applygen/applygen/internal/testmodule"
)

const (
	applygen          = testmodule.Applygen
	shipped           = applygen + "/applyconfigurations"
	controllerRuntime = "sigs.k8s.io/controller-runtime"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shell runs a script that must succeed, and returns its standard output.
func shell(t *testing.T, dir, script string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
	command.Dir, command.Stderr = dir, &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, output, &stderr)
	}
	return strings.TrimSpace(string(output))
}

// fetchFrom makes the go command fetch applygen from a local repository.
func fetchFrom(t *testing.T, repository string) {
	for name, value := range map[string]string{
		"GOPRIVATE": applygen, "GOWORK": "off", "GIT_ALLOW_PROTOCOL": "file",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url.file://" + filepath.ToSlash(repository) + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + applygen,
	} {
		t.Setenv(name, value)
	}
}

// publish cuts a release of the working tree in a repository of its own, so it
// needs no history, and makes the go command fetch from there.
func publish(t *testing.T) {
	repository := t.TempDir()
	t.Setenv("REPOSITORY", repository)
	// One tree gives one commit, so repeated runs share the module cache.
	commit := func(date string) string {
		return shell(t, repository, "GIT_AUTHOR_DATE="+date+" GIT_COMMITTER_DATE="+date+
			" git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q -a -m snapshot; git rev-parse HEAD")
	}
	shell(t, repository, "git init -q")
	shell(t, testmodule.Root(), `git --git-dir "$REPOSITORY/.git" --work-tree . add --all; git -C "$REPOSITORY" checkout-index --all`)
	first := commit("2020-01-01T00:00:00Z")
	shell(t, repository, "go mod edit -require "+applygen+"@v0.0.0-20200101000000-"+first[:12]+" applyconfigurations/go.mod")
	commit("2020-01-02T00:00:00Z")
	fetchFrom(t, repository)
}

// compileQuickly turns off optimization, for versions that share no compiled
// package with this module.
func compileQuickly(t *testing.T) {
	t.Setenv("GOFLAGS", shell(t, ".", "go env GOFLAGS")+" '-gcflags=all=-N -l -dwarf=false'")
}

// documented returns the blocks of commands in one section of a page.
func documented(t *testing.T, page, heading string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testmodule.Root(), page))
	check(t, err)
	_, section, _ := strings.Cut("\n"+string(text), "\n"+heading+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no commands under %q", page, heading)
	}
	return blocks
}

// requirements returns the version of Go and of each module in a module's graph.
func requirements(t *testing.T, m *testmodule.Module) map[string]string {
	t.Helper()
	versions := map[string]string{}
	for line := range strings.Lines(shell(t, m.Dir, "go list -m go all")) {
		path, version, _ := strings.Cut(strings.TrimSpace(line), " ")
		versions[path] = version
	}
	return versions
}

// requireNoUpgrade fails if Go or a Kubernetes library has moved since before,
// and logs what else has.
func requireNoUpgrade(t *testing.T, m *testmodule.Module, before map[string]string) {
	t.Helper()
	after := requirements(t, m)
	for path, version := range before {
		switch {
		case after[path] == version:
		case path == "go" || module.MatchPrefixPatterns("k8s.io,"+controllerRuntime, path):
			t.Errorf("%s went from %s to %s", path, version, after[path])
		default:
			t.Logf("%s went from %s to %s", path, version, after[path])
		}
	}
}
