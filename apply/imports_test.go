package apply_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/applygen/applygen/internal/testmodule"
)

// layers lists the runtime's packages, each of which may import only earlier ones.
var layers = []string{
	"internal/lazy", "internal/marker", "internal/jsonfield", "internal/jsontext", "internal/schema", "internal/oneof",
	"apply/internal/paths", "apply/internal/govalue", "apply/internal/document",
	"apply/internal/intent", "apply/internal/owners", "apply/internal/builtin", "apply/internal/decide",
	"apply/internal/builder", "apply/internal/manifest", "apply/internal/overlay", "apply",
	"apply/internal/openapi", "apply/internal/mapping", "apply/applier", "apply/applymeta",
	"apply/internal/batch", "apply/internal/members", "apply/applyset",
}

// forbidden adds what the order of the layers does not say.
var forbidden = map[string][]string{
	"apply/internal/intent":   {"reflect"},
	"apply/internal/document": {"apply/internal/owners"},
	"apply/internal/decide":   {"reflect", "apply/internal/document"},
	"apply/internal/builder":  {"apply/internal/decide"},
	"apply":                   {"apply/internal/decide"},
}

// Only these layers do I/O or read the clock, or depend on a REST client.
var connected = []string{"apply/internal/openapi", "apply/internal/mapping", "apply/applier", "apply/applymeta", "apply/internal/batch", "apply/applyset"}

var impure = []string{"context", "io/fs", "math/rand", "math/rand/v2", "net", "os", "time"}

func TestImportRules(t *testing.T) {
	prefix := testmodule.Applygen + "/"
	command := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}} : {{join .Deps " "}}`)
	for _, name := range layers {
		command.Args = append(command.Args, prefix+name)
	}
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(output)) {
		direct, all, _ := strings.Cut(line, " : ")
		imports := strings.Fields(direct)
		name := strings.TrimPrefix(imports[0], prefix)
		isConnected := slices.Contains(connected, name)
		for _, path := range imports[1:] {
			short, isOurs := strings.CutPrefix(path, prefix)
			if isOurs && !slices.Contains(layers[:slices.Index(layers, name)], short) ||
				slices.Contains(forbidden[name], short) || !isConnected && slices.Contains(impure, path) {
				t.Errorf("%s may not import %s", name, short)
			}
		}
		if !isConnected && strings.Contains(all, "k8s.io/client-go/rest") || strings.Contains(all, "controller-runtime") {
			t.Errorf("%s depends on a client that it does not need", name)
		}
	}
}

// The compiler builds the methods of every generic type that an imported type leads to,
// which can take longer than compiling a package of builders.
func TestABuilderLeadsToNoGenericCode(t *testing.T) {
	dir := t.TempDir()
	source, archive := filepath.Join(dir, "user.go"), filepath.Join(dir, "user.a")
	check(t, os.WriteFile(source, []byte(`package user
import "`+testmodule.Applygen+`/apply/applyimpl"
func Set(state *applyimpl.State) { applyimpl.Lift(state, "name") }
`), 0o600))
	if output, err := exec.Command("go", "build", "-o", archive, source).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	symbols, err := exec.Command("go", "tool", "nm", archive).Output()
	check(t, err)
	if count := strings.Count(string(symbols), " T "); count == 0 || count > 100 {
		t.Errorf("a package with one function compiles %d", count)
	}
}
