package main

import (
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/applygen/applygen/generators"
)

type command struct {
	flags     *pflag.FlagSet
	options   generators.Options
	verify    bool
	version   bool
	verbosity int
}

func parseFlags(args []string) (*command, error) {
	c := &command{flags: pflag.NewFlagSet("applygen", pflag.ContinueOnError)}
	flags, o := c.flags, &c.options
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	flags.StringArrayVar(&o.CRDs, "crd", nil, "read CRDs from `PATH`: a file, a folder, or - for standard input; repeatable")
	flags.StringSliceVar(&o.Kinds, "kind", nil, "with --crd, generate only `KIND[.GROUP]`; repeatable")
	flags.StringVar(&o.OutputDir, "output-dir", "", "write the builders to `DIR` (default \"applyconfiguration\")")
	flags.StringVar(&o.OutputPackage, "output-pkg", "", "import `PATH` of the output folder (default: from go.mod)")
	flags.StringVar(&o.HeaderFile, "go-header-file", "", "start each Go file with the comment in `FILE`; YEAR is replaced")
	flags.StringVar(&o.ManifestSchemaDir, "manifest-schema-dir", "", "also write a JSON Schema for each kind to `DIR`")
	flags.BoolVar(&c.verify, "verify", false, "write nothing; print a diff and exit 1 if the output is stale")
	flags.StringSliceVar(&o.Groups, "group", nil, "API group of a package with no +groupName, as `[PATH=]GROUP`")
	flags.BoolVar(&o.AllKinds, "all-kinds", false, "take every struct with TypeMeta for a kind, marked or not")
	flags.BoolVar(&o.Compat, "compat", false, "leave as plain API types what applyconfiguration-gen leaves")
	flags.StringSliceVar(&o.Externals, "external-applyconfigurations", nil, "use existing builders, as `PKG.TYPE:BUILDERPKG`")
	flags.StringVar(&o.OpenAPISchema, "openapi-schema", "", "take topology from the Swagger 2.0 `FILE` before the markers")
	flags.IntVarP(&c.verbosity, "v", "v", 0, "log each stage if `LEVEL` is above 0")
	flags.BoolVar(&c.version, "version", false, "print the version")

	// Scripts written for applyconfiguration-gen pass these. They concern its
	// logging and the markers of other generators, and have no effect here.
	lintRules := flags.StringSlice("lint-rules", nil, "")
	flags.Lookup("lint-rules").Hidden = true
	logging := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(logging)
	logging.VisitAll(func(f *flag.Flag) {
		if flags.Lookup(f.Name) == nil {
			flags.AddGoFlag(f)
			flags.Lookup(f.Name).Hidden = true
		}
	})

	if err := flags.Parse(args); err != nil {
		return c, err
	}
	for _, rule := range *lintRules {
		if rule != "known-tags-only" && rule != "require-explicit-disablement" {
			return c, fmt.Errorf("unknown rule %q in --lint-rules", rule)
		}
	}
	if o.Packages = flags.Args(); len(o.Packages) == 0 && len(o.CRDs) == 0 && !c.version {
		return c, errors.New("no packages given")
	}
	return c, nil
}

func (c *command) usage() string {
	return `applygen generates builders, with tombstones, for Kubernetes server-side apply.

Usage:
  applygen [flags] PACKAGE...
  applygen [flags] --crd PATH

Examples:
  # In an API package: writes ./applyconfiguration
  //go:generate go tool applygen .

  # Several packages into one folder
  applygen --output-dir pkg/applyconfiguration ./api/...

  # An API from another module in go.mod
  applygen --output-dir internal/gatewayac sigs.k8s.io/gateway-api/apis/v1

  # A kind that has no Go types
  kubectl get crd certificates.cert-manager.io -o yaml | applygen --crd - --output-dir internal/certac

  # In CI
  applygen --verify --output-dir pkg/applyconfiguration ./api/...

Flags:
` + c.flags.FlagUsages()
}
