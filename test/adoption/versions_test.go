package adoption

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/applygen/applygen/internal/testmodule"
	"github.com/applygen/applygen/internal/testserver"
)

// stack is what a user's module has before it adopts applygen.
type stack struct {
	goLine, kubernetes string
	// controllerRuntime is empty if none goes with the rest.
	controllerRuntime string
	// toolchain is set if the Go that this repository is worked on with is too old.
	toolchain string
}

const (
	oldest     = "0.34"
	shippedFor = "0.37"
)

var stacks = map[string]stack{
	oldest:     {"1.24.0", "v0.34.0", "v0.22.0", ""},
	"0.35":     {"1.25.0", "v0.35.0", "v0.23.1", ""},
	"0.36":     {"1.26.0", "v0.36.3", "v0.24.1", ""},
	shippedFor: {"1.26.0", "v0.37.0", "v0.25.0", ""},
	"0.38":     {"1.27.0", "v0.38.0", "", "go1.27.3"},
}

var versions = flag.String("versions", oldest, "the versions of k8s.io to test, with spaces between them")

// newModule returns a tidy module that uses the stack, and not yet applygen.
func (s stack) newModule(t *testing.T) *testmodule.Module {
	m := testmodule.New(t, "example.com/user")
	m.Remove("go.sum")
	m.Write("go.mod", fmt.Sprintf("module example.com/user\ngo %s\nrequire (\nk8s.io/api %s\nk8s.io/apimachinery %[2]s\nk8s.io/client-go %[2]s\n)\n", s.goLine, s.kubernetes))
	check(t, os.CopyFS(m.Dir, os.DirFS("testdata/user")))
	m.Write("user.go", "package user\n\nimport _ \"k8s.io/client-go/discovery\"\n")
	if s.controllerRuntime != "" {
		m.Go("mod", "edit", "-require", controllerRuntime+"@"+s.controllerRuntime)
		m.Write("client.go", "package user\n\nimport _ \""+controllerRuntime+"/pkg/client\"\n")
	}
	m.Go("mod", "tidy")
	return m
}

func (s stack) addChecks(t *testing.T, m *testmodule.Module) {
	check(t, os.CopyFS(m.Path("checks"), os.DirFS("testdata/checks")))
	if s.controllerRuntime == "" {
		m.Remove("checks/controllerruntime_test.go")
	}
	m.Go("mod", "tidy")
}

func TestVersions(t *testing.T) {
	server, err := testserver.Start()
	check(t, err)
	t.Cleanup(func() { check(t, server.Stop()) })
	check(t, server.InstallCRDs("testdata/crd.yaml"))
	connection, err := json.Marshal(map[string]any{"Host": server.Config.Host, "TLS": server.Config.TLSClientConfig})
	check(t, err)
	t.Setenv("TEST_SERVER", string(connection))
	publish(t)
	steps := strings.Join(documented(t, "docs/usage.md", "## From go:generate")[:2], "")

	for _, version := range strings.Fields(*versions) {
		t.Run(version, func(t *testing.T) {
			s, known := stacks[version]
			if !known {
				t.Fatal("no such version")
			}
			if s.toolchain != "" {
				t.Setenv("GOTOOLCHAIN", s.toolchain)
			}
			if version != oldest {
				compileQuickly(t)
			}
			m := s.newModule(t)
			t.Log(shell(t, m.Dir, "go version"))
			before := requirements(t, m)
			shell(t, m.Dir, steps)
			s.addChecks(t, m)
			requireNoUpgrade(t, m, before)
			if _, got := requirements(t, m)[shipped]; got != (version == shippedFor) {
				t.Errorf("use of the shipped builders is %t", got)
			}
			m.Go("test", "-vet=off", "-count=1", "./...")

			t.Run("without controller-runtime", func(t *testing.T) { s.checkWithoutControllerRuntime(t, m) })
			t.Run("renamed type", func(t *testing.T) {
				// go generate has listed the old builder's file by the time that applygen deletes it.
				shell(t, m.Dir, "sed s/Note/Memo/ plain/v1/types.go >renamed; mv renamed plain/v1/types.go; go generate ./...; go build ./plain/...")
			})
			if version == oldest {
				t.Run("go install", func(t *testing.T) {
					t.Setenv("GOBIN", t.TempDir())
					shell(t, m.Path("plain/v1"), "go install "+applygen+`/cmd/applygen@latest; "$GOBIN/applygen" --verify .`)
				})
			}
			if version > shippedFor {
				t.Run("shipped builders", func(t *testing.T) { s.checkShippedBuildersSayWhy(t) })
			}
			s.checkEveryPackage(t, m, before)
		})
	}
}

// checkWithoutControllerRuntime takes the builders from another module, which
// spares it from compiling the generator with slightly other libraries.
func (s stack) checkWithoutControllerRuntime(t *testing.T, generated *testmodule.Module) {
	s.controllerRuntime = ""
	m := s.newModule(t)
	before := requirements(t, m)
	m.Go("get", "-tool", applygen+"/cmd/applygen")
	for _, dir := range []string{"api/v1/applyconfiguration", "plain/v1/applyconfiguration"} {
		check(t, os.CopyFS(m.Path(dir), os.DirFS(generated.Path(dir))))
	}
	s.addChecks(t, m)
	requireNoUpgrade(t, m, before)
	if strings.Contains(m.Read("go.mod")+m.Go("list", "-deps", "-test", "./..."), controllerRuntime) {
		t.Errorf("the module has gained controller-runtime:\n%s", m.Read("go.mod"))
	}
}

func (s stack) checkShippedBuildersSayWhy(t *testing.T) {
	m := s.newModule(t)
	m.Write("shipped.go", "package user\n\nimport _ \""+shipped+"/apps/v1\"\n")
	m.Go("mod", "tidy")
	if output, _ := m.TryGo("build", "."); !strings.Contains(output, "GenerateYourOwnBuilders") || strings.Count(output, "undefined") != 1 {
		t.Errorf("want one error, with a hint; got\n%s", output)
	}
}

// checkEveryPackage imports and vets all that users can import or run.
func (s stack) checkEveryPackage(t *testing.T, m *testmodule.Module, before map[string]string) {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{if .GoFiles}}{{.Name}} {{.ImportPath}} {{join .Deps " "}}{{end}}`, "./...")
	list.Dir = testmodule.Root()
	output, err := list.Output()
	check(t, err)
	source, vet := "package user\n", []string{"vet", "./..."}
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		name, path := fields[0], fields[1]
		if s.controllerRuntime == "" && strings.Contains(line, controllerRuntime) ||
			slices.ContainsFunc([]string{"/internal/", "/test/"}, func(part string) bool { return strings.Contains(path+"/", part) }) {
			continue
		}
		if vet = append(vet, path); name == "main" {
			m.Go("mod", "edit", "-tool", path)
		} else {
			source += fmt.Sprintf("import _ %q\n", path)
		}
	}
	m.Write("everything.go", source)
	m.Go("mod", "tidy")
	requireNoUpgrade(t, m, before)

	// go vet would also compile our tests, which are for the oldest version alone.
	copied := t.TempDir()
	check(t, os.CopyFS(copied, os.DirFS(shell(t, m.Dir, "go list -m -f '{{.Dir}}' "+applygen))))
	shell(t, copied, "find . -name '*_test.go' -delete")
	m.Go("mod", "edit", "-replace", applygen+"="+copied)
	m.Go(vet...)
}
