package peers

import (
	"encoding/json"
	"fmt"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
	gatewaybuilders "sigs.k8s.io/gateway-api/applyconfiguration"
	gatewayopenapi "sigs.k8s.io/gateway-api/pkg/generated/openapi"

	"github.com/applygen/applygen/internal/testmodule"
)

// symbols maps "apps/v1.DeploymentApplyConfiguration.WithSpec" to its type.
type symbols map[string]string

// loadSymbols compiles a tree of builders and lists what it exports. Paths are
// written relative to the tree, so that two trees can be compared.
func loadSymbols(t *testing.T, dir, tree string) symbols {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: dir}, tree+"/...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loading %s failed: %v", tree, err)
	}
	// Both generators use client-go's builders for meta/v1.
	const meta = "k8s.io/client-go/applyconfigurations/meta/v1"
	relative := func(pkg *types.Package) string {
		if rest, ok := strings.CutPrefix(pkg.Path(), tree); ok && pkg.Path() != meta {
			return "." + rest
		}
		return pkg.Path()
	}
	all := symbols{}
	for _, pkg := range loaded {
		if pkg.PkgPath == meta {
			continue
		}
		for _, name := range pkg.Types.Scope().Names() {
			if object := pkg.Types.Scope().Lookup(name); object.Exported() {
				all.add(relative(pkg.Types)+" "+pkg.Name+"."+name, object, relative)
			}
		}
	}
	return all
}

func (s symbols) add(name string, object types.Object, qualifier types.Qualifier) {
	named, isType := object.Type().(*types.Named)
	if !isType {
		s[name] = "function " + typeText(object.Type(), qualifier)
		return
	}
	s[name] = fmt.Sprint("type, comparable: ", types.Comparable(named))
	for field := range named.Underlying().(*types.Struct).Fields() {
		if field.Exported() {
			s[name+"."+field.Name()] = fmt.Sprint("field ", typeText(field.Type(), qualifier), ", embedded: ", field.Embedded())
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			s[name+"."+method.Name()] = fmt.Sprint("method ", typeText(method.Type(), qualifier), " on ", typeText(method.Signature().Recv().Type(), qualifier))
		}
	}
}

// typeText spells identical types alike: without aliases and parameter names.
func typeText(t types.Type, qualifier types.Qualifier) string {
	switch t := types.Unalias(t).(type) {
	case *types.Signature:
		return fmt.Sprint(typeText(t.Params(), qualifier), " variadic: ", t.Variadic(), " returns ", typeText(t.Results(), qualifier))
	case *types.Tuple:
		var parts []string
		for v := range t.Variables() {
			parts = append(parts, typeText(v.Type(), qualifier))
		}
		return "(" + strings.Join(parts, ", ") + ")"
	case *types.Pointer:
		return "*" + typeText(t.Elem(), qualifier)
	case *types.Slice:
		return "[]" + typeText(t.Elem(), qualifier)
	case *types.Map:
		return "map[" + typeText(t.Key(), qualifier) + "]" + typeText(t.Elem(), qualifier)
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Interface:
		if t.Empty() {
			return "any"
		}
		return types.TypeString(t, qualifier)
	default:
		return types.TypeString(t, qualifier)
	}
}

// requireSymbols checks that ours has all of theirs, which are at least least.
func requireSymbols(t *testing.T, ours, theirs symbols, least int) {
	t.Helper()
	counts := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		counts[strings.Trim(strings.Fields(theirs[name])[0], ",")]++
		if got, ok := ours[name]; !ok {
			t.Errorf("%s is missing", name)
		} else if got != theirs[name] {
			t.Errorf("%s differs:\n  ours:   %s\n  theirs: %s", name, got, theirs[name])
		}
	}
	if t.Logf("compared %d symbols: %v", len(theirs), counts); len(theirs) < least {
		t.Errorf("found only %d symbols, want at least %d", len(theirs), least)
	}
}

func TestEverySymbolOfClientGoExists(t *testing.T) {
	ours := loadSymbols(t, ".", "github.com/applygen/applygen/applyconfigurations")
	// 11,374 functions, methods and fields, internal.Parser, and 942 types.
	requireSymbols(t, ours, loadSymbols(t, ".", "k8s.io/client-go/applyconfigurations"), 12_317)
}

// The flags are those of gateway-api's hack/update-clientset.sh, and --compat.
func TestEverySymbolOfGatewayAPIExists(t *testing.T) {
	const gateway = "sigs.k8s.io/gateway-api"
	m := testmodule.New(t, "example.com/gateway")
	m.Write("swagger.json", string(gatewaySwagger(t)))
	source := strings.TrimSpace(m.Go("list", "-m", "-f", "{{.Dir}}", gateway))
	m.Go("tool", "applygen", "--compat",
		"--openapi-schema", "swagger.json",
		"--output-dir", "applyconfiguration",
		"--output-pkg", "example.com/gateway/applyconfiguration",
		"--go-header-file", filepath.Join(source, "hack/boilerplate/boilerplate.generatego.txt"),
		gateway+"/apis/v1", gateway+"/apis/v1alpha2", gateway+"/apis/v1alpha3", gateway+"/apis/v1beta1", gateway+"/apisx/v1alpha1")
	ours := loadSymbols(t, m.Dir, "example.com/gateway/applyconfiguration")
	theirs := loadSymbols(t, ".", gateway+"/applyconfiguration")
	shipped := len(theirs)
	maps.DeleteFunc(theirs, func(name, _ string) bool { return isLeftover(name) })
	t.Logf("ignored %d symbols of leftover builders", shipped-len(theirs))
	requireSymbols(t, ours, theirs, 1500)
}

var builderSymbol = regexp.MustCompile(`^\./(apisx?)/\w+ (\w+)\.(\w+?)(ApplyConfiguration(\.\w+)?)?$`)

// isLeftover reports whether a symbol belongs to a builder from an older
// release. applyconfiguration-gen deletes nothing, so gateway-api still ships
// some. They are the ones that its ForKind, which is rewritten, does not know.
func isLeftover(symbol string) bool {
	match := builderSymbol.FindStringSubmatch(symbol)
	if match == nil || strings.HasPrefix(match[3], "Extract") {
		return false
	}
	group := map[string]string{"apis": "gateway.networking.k8s.io", "apisx": "gateway.networking.x-k8s.io"}[match[1]]
	return gatewaybuilders.ForKind(schema.GroupVersionKind{Group: group, Version: match[2], Kind: match[3]}) == nil
}

// gatewaySwagger returns the definitions that gateway-api's openapi-gen step made.
func gatewaySwagger(t *testing.T) []byte {
	definitions := spec.Definitions{}
	for name, definition := range gatewayopenapi.GetOpenAPIDefinitions(func(name string) spec.Ref {
		return spec.MustCreateRef("#/definitions/" + definitionName(name))
	}) {
		definitions[definitionName(name)] = definition.Schema
	}
	return mustMarshal(t, json.Marshal, spec.Swagger{SwaggerProps: spec.SwaggerProps{Swagger: "2.0", Definitions: definitions}})
}

func definitionName(name string) string {
	if strings.Contains(name, "/") {
		return util.ToRESTFriendlyName(name)
	}
	return name
}
