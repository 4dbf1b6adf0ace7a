package load

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/generators/internal/diag"
)

const (
	apiModule = "k8s.io/api"
	// oldestAPI is the version that applygen's own module requires.
	oldestAPI = "v0.34.0"
)

// Library returns a Program with no inputs, whose Universe has the named types
// of k8s.io/api and of what it imports, in the version that dir's module uses.
// They may mention only each other's packages, which spares listing hundreds.
func Library(ctx context.Context, dir string, names []types.Name, problems *diag.List) (*Program, error) {
	paths := map[string]bool{}
	for _, name := range names {
		paths[name.Package] = true
	}
	patterns := slices.Sorted(maps.Keys(paths))
	roots, err := listAll(&packages.Config{Context: ctx, Dir: dir}, patterns)
	if err != nil {
		// go.sum and vendor have only what is imported, and the code that will
		// import these packages is yet to be generated.
		if roots, err = listApart(ctx, apiVersion(ctx, dir), patterns); err != nil {
			return nil, fmt.Errorf("reading Kubernetes' own types: %w; run go get %s", err, strings.Join(slices.DeleteFunc(patterns, isStandard), " "))
		}
	}
	p := newProgram(roots, problems)
	for _, root := range roots {
		root.Imports = p.metadata
		// Most of the bytes are generated methods, and no type among them matters.
		root.GoFiles = slices.DeleteFunc(root.GoFiles, func(file string) bool { return strings.Contains(filepath.Base(file), "generated") })
	}
	for _, name := range names {
		p.need(p.parse(p.metadata[name.Package]), name.Name)
	}
	p.followPending()
	p.finish()
	for _, name := range names {
		if object := p.packages[name.Package].checked.Scope().Lookup(name.Name); object != nil {
			p.convert(object.Type())
		}
	}
	return p, nil
}

func isStandard(path string) bool { return !strings.Contains(path, ".") }

// listAll fails unless every package is found.
func listAll(config *packages.Config, paths []string) ([]*packages.Package, error) {
	config.Mode = packages.NeedName | packages.NeedFiles | packages.NeedModule
	roots, err := packages.Load(config, paths...)
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		if len(root.GoFiles) == 0 {
			return nil, fmt.Errorf("%s: %s", root.ID, oneLine(fmt.Sprint(root.Errors)))
		}
	}
	if len(roots) < len(paths) {
		return nil, fmt.Errorf("the go command lists %d of %d packages", len(roots), len(paths))
	}
	return roots, nil
}

// apiVersion returns the version of apiModule in the module graph of dir.
func apiVersion(ctx context.Context, dir string) string {
	command := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Version}}", apiModule)
	command.Dir = dir
	output, err := command.Output()
	if version := strings.TrimSpace(string(output)); err == nil && version != "" {
		return version
	}
	return oldestAPI
}

// listApart lists packages from a module of its own, so that the user's go.mod
// and go.sum stay as they are.
func listApart(ctx context.Context, version string, paths []string) ([]*packages.Package, error) {
	dir, err := os.MkdirTemp("", "applygen")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), fmt.Appendf(nil, "module apart\n\nrequire %s %s\n", apiModule, version), 0o600); err != nil {
		return nil, err
	}
	return listAll(&packages.Config{Context: ctx, Dir: dir, BuildFlags: []string{"-mod=mod"}, Env: append(os.Environ(), "GOWORK=off")}, paths)
}
