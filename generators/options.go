package generators

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
	"k8s.io/gengo/v2/types"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/applygen/applygen/generators/internal/diag"
	"github.com/applygen/applygen/generators/internal/emit"
	"github.com/applygen/applygen/generators/internal/model"
)

// Options configures a run. Either Packages or CRDs is required. The other
// fields match the command's flags, which docs/usage.md describes.
type Options struct {
	// Dir is what patterns and relative paths start from. It defaults to the
	// working directory.
	Dir string
	// Packages holds Go package patterns.
	Packages []string
	// CRDs holds files and folders with CustomResourceDefinitions, or "-".
	CRDs []string
	// Stdin is what "-" stands for. It defaults to os.Stdin.
	Stdin io.Reader
	// Kinds narrows CRDs to some kinds, each as "KIND" or "KIND.GROUP".
	Kinds []string

	// OutputDir defaults to "applyconfiguration".
	OutputDir string
	// OutputPackage is the import path of OutputDir. It defaults to what the
	// nearest go.mod implies.
	OutputPackage string
	// HeaderFile holds a comment to start each Go file with.
	HeaderFile string
	// ManifestSchemaDir, if set, receives a JSON Schema for each kind.
	ManifestSchemaDir string

	// Groups holds "IMPORTPATH=GROUP", or "GROUP" for any input, for packages
	// that have no +groupName.
	Groups []string
	// Externals holds "PACKAGE.TYPE:BUILDERPACKAGE" for types whose builders
	// exist already. "@" may stand for the colon.
	Externals []string
	// OpenAPISchema is a Swagger 2.0 file whose topology wins over the markers.
	OpenAPISchema string
	// Compat leaves as plain API types what applyconfiguration-gen leaves.
	Compat bool
	// AllKinds takes every struct with TypeMeta for a kind, lists aside.
	AllKinds bool

	// Progress, if set, is told what the run is doing, one call at a time.
	Progress func(message string)
}

// run is the state of one call of Generate.
type run struct {
	Options
	dir          string
	header       []byte
	modelOptions model.Options
	problems     diag.List
}

func (o Options) checkInputs() error {
	switch {
	case len(o.CRDs) == 0 && len(o.Packages) == 0:
		return errors.New("no packages given; name the packages that hold the API types")
	case len(o.CRDs) == 0 && len(o.Kinds) > 0:
		return errors.New("--kind narrows only --crd; remove it")
	case len(o.CRDs) > 0 && len(o.Packages) > 0:
		return fmt.Errorf("%s is taken for a Go package, which cannot share a run with CRDs; repeat --crd before each path, or give packages a run and an --output-dir of their own", o.Packages[0])
	case len(o.CRDs) > 0 && (o.Compat || o.AllKinds || len(o.Groups) > 0 || o.OpenAPISchema != ""):
		return errors.New("--compat, --all-kinds, --group and --openapi-schema concern Go types; remove them, or remove --crd")
	default:
		return nil
	}
}

func newRun(options Options) (r *run, err error) {
	if err := options.checkInputs(); err != nil {
		return nil, err
	}
	if options.OutputPackage != "" {
		if err := module.CheckImportPath(options.OutputPackage); err != nil {
			return nil, fmt.Errorf("--output-pkg: %w", err)
		}
	}
	r = &run{Options: options, modelOptions: model.Options{Compat: options.Compat, AllKinds: options.AllKinds, Groups: map[string]string{}}}
	if r.dir, err = filepath.Abs(options.Dir); err != nil {
		return nil, err
	}
	for _, entry := range options.Groups {
		if pkg, group, ok := strings.Cut(entry, "="); ok {
			r.modelOptions.Groups[pkg] = group
		} else if entry != "" {
			r.modelOptions.Groups[""] = entry
		}
	}
	if r.modelOptions.Externals, err = parseExternals(options.Externals); err != nil {
		return nil, err
	}
	if options.HeaderFile != "" {
		if r.header, err = emit.Header(r.absolute(options.HeaderFile)); err != nil {
			return nil, err
		}
	}
	if options.OpenAPISchema != "" {
		if r.modelOptions.OpenAPI, err = readSwagger(r.absolute(options.OpenAPISchema)); err != nil {
			return nil, fmt.Errorf("--openapi-schema: %w", err)
		}
	}
	return r, nil
}

func (r *run) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.dir, path)
}

func (r *run) progress(message string) {
	if r.Progress != nil {
		r.Progress(message)
	}
}

func parseExternals(entries []string) (map[types.Name]string, error) {
	externals := map[types.Name]string{}
	for _, entry := range entries {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		typeName, builders, _ := strings.Cut(strings.Replace(entry, "@", ":", 1), ":")
		name := types.ParseFullyQualifiedName(typeName)
		if name.Package == "" || strings.Contains(name.Name, "/") || module.CheckImportPath(builders) != nil {
			return nil, fmt.Errorf("--external-applyconfigurations: cannot read %q; write PACKAGE.TYPE:BUILDERPACKAGE", entry)
		}
		if other, ok := externals[name]; ok && other != builders {
			return nil, fmt.Errorf("--external-applyconfigurations: %s is mapped to both %s and %s; keep one", name, other, builders)
		}
		externals[name] = builders
	}
	return externals, nil
}

func readSwagger(path string) (spec.Definitions, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var document struct {
		Definitions spec.Definitions `json:"definitions"`
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &document); err != nil {
		return nil, fmt.Errorf("%s is not Swagger 2.0 in JSON: %w", path, err)
	}
	if document.Definitions == nil {
		return nil, fmt.Errorf(`%s has no "definitions"; give a Swagger 2.0 document, as served at /openapi/v2`, path)
	}
	return document.Definitions, nil
}
