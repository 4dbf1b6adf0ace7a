package testmodule

import (
	stdcmp "cmp"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// CheckFormat verifies that gofmt would leave the files below dir alone.
func (m *Module) CheckFormat(dir string) {
	t := m.t
	t.Helper()
	for name, source := range m.Files(dir) {
		formatted, err := format.Source([]byte(source))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if string(formatted) != source {
			t.Errorf("gofmt changes %s:\n%s", name, cmp.Diff(source, string(formatted)))
		}
	}
}

// Kind names a kind to put through package buildertest.
type Kind struct {
	// Builders is a folder below the output, and Sample may name a manifest.
	Builders, Name, Sample string
	// From is needed only if a clash has renamed that function.
	From string
}

// CheckKinds compiles an output folder and runs package buildertest on it.
func (m *Module) CheckKinds(output string, checks []Kind) {
	t, module := m.t, m.path
	t.Helper()
	m.must(os.CopyFS(m.Path("buildertest"), os.DirFS(filepath.Join(Root(), "internal", "buildertest"))))
	var imports, calls strings.Builder
	for i, c := range checks {
		fmt.Fprintf(&imports, "\tac%d %q\n", i, module+"/"+output+"/"+c.Builders)
		fmt.Fprintf(&calls, "\tcheck(buildertest.NewKind(ac%d.%s, ac%[1]d.Extract%[3]s, converter), %q, %q)\n",
			i, stdcmp.Or(c.From, c.Name+"From"), c.Name, c.Builders, c.Sample)
	}
	m.Write("check/main.go", fmt.Sprintf(`package main

import (
	"errors"
	"fmt"
	"os"

	"%[1]s/buildertest"
	root "%[1]s/%[2]s"
%[3]s)

func main() {
	converter := root.NewTypeConverter(nil)
%[4]s}

func check[O, B any](kind buildertest.Kind[O, B], name, sample string) {
	var err error
	if sample != "" {
		var manifest []byte
		manifest, err = os.ReadFile(sample)
		err = errors.Join(err, kind.CheckManifest(manifest))
	}
	for seed := uint64(0); seed < 20 && err == nil; seed++ {
		err = kind.CheckRandom(seed)
	}
	if err != nil {
		fmt.Printf("%%s: %%v\n", name, err)
	} else {
		fmt.Println("ok")
	}
}
`, module, output, &imports, &calls))
	m.CheckFormat(output)
	if got := m.Go("run", "./check"); got != strings.Repeat("ok\n", len(checks)) {
		t.Error(strings.ReplaceAll(got, "ok\n", ""))
	}
}
