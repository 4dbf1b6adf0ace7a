// Package testmodule makes up Go modules in which tests run the generator and
// compile its output.
package testmodule

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/txtar"
)

// Applygen is this repository's module path.
const Applygen = "github.com/applygen/applygen"

// Root returns the folder of this repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Module is a temporary module. Its methods end the test if they fail.
type Module struct {
	Dir  string
	path string
	t    testing.TB
}

// New returns an empty module with the requirements of the module under test.
func New(t testing.TB, path string) *Module { return NewIn(t, t.TempDir(), path) }

// NewIn is New in a given folder.
func NewIn(t testing.TB, dir, path string) *Module {
	t.Helper()
	m, tested := &Module{dir, path, t}, &Module{t: t}
	tested.Dir = filepath.Dir(strings.TrimSpace(tested.Go("env", "GOMOD")))
	file, err := modfile.Parse("go.mod", []byte(tested.Read("go.mod")), nil)
	m.must(err)
	m.must(file.AddModuleStmt(path))
	for _, replace := range file.Replace {
		if modfile.IsDirectoryPath(replace.New.Path) && !filepath.IsAbs(replace.New.Path) {
			m.must(file.AddReplace(replace.Old.Path, replace.Old.Version, tested.Path(replace.New.Path), ""))
		}
	}
	m.must(file.AddRequire(Applygen, "v0.0.0"))
	m.must(file.AddReplace(Applygen, "", Root(), ""))
	m.Write("go.mod", string(modfile.Format(file.Syntax)))
	m.Write("go.sum", tested.Read("go.sum"))
	return m
}

func (m *Module) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// Path turns a name with slashes into a path inside the module.
func (m *Module) Path(name string) string { return filepath.Join(m.Dir, filepath.FromSlash(name)) }

// Write creates a file and its folders.
func (m *Module) Write(name, content string) {
	m.t.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.Path(name)), 0o755))
	m.must(os.WriteFile(m.Path(name), []byte(content), 0o644))
}

// Read returns a file's content.
func (m *Module) Read(name string) string {
	m.t.Helper()
	content, err := os.ReadFile(m.Path(name))
	m.must(err)
	return string(content)
}

// Remove deletes a file or folder.
func (m *Module) Remove(name string) {
	m.t.Helper()
	m.must(os.RemoveAll(m.Path(name)))
}

// Unpack writes the files of an archive below dir.
func (m *Module) Unpack(dir string, archive *txtar.Archive) {
	m.t.Helper()
	for _, file := range archive.Files {
		m.Write(dir+"/"+file.Name, string(file.Data))
	}
}

// Files returns the content of every file below dir, by name relative to dir.
func (m *Module) Files(dir string) map[string]string {
	m.t.Helper()
	files := map[string]string{}
	m.must(fs.WalkDir(os.DirFS(m.Path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = m.Read(dir + "/" + name)
		}
		return err
	}))
	return files
}

// TryGo runs the go command in the module and returns all that it printed.
func (m *Module) TryGo(args ...string) (string, error) {
	command := exec.CommandContext(m.t.Context(), "go", args...)
	command.Dir = m.Dir
	output, err := command.CombinedOutput()
	return string(output), err
}

// Go is TryGo for a command that must succeed.
func (m *Module) Go(args ...string) string {
	m.t.Helper()
	output, err := m.TryGo(args...)
	if err != nil {
		m.t.Fatalf("go %v: %v\n%s", args, err, output)
	}
	return output
}
