package builtin

import (
	_ "embed"
	"reflect"
	"strings"

	"github.com/applygen/applygen/internal/lazy"
	"github.com/applygen/applygen/internal/schema"
)

// catalogText is the merge schema of the shipped builders. A program that never
// asks for it does not link it.
//
//go:embed zz_generated.schema.txt
var catalogText string

var catalog = lazy.Value[*schema.Schema]{Build: func() *schema.Schema { return &schema.Schema{Text: catalogText} }}

// TypeOfKind returns the type of a kind of k8s.io/api, or nil.
func TypeOfKind(apiVersion, kind string) *schema.Type {
	return catalog.Get().LookupKind(apiVersion, kind)
}

// TypeOfBuilder returns the type that one of client-go's builders is for, or nil.
func TypeOfBuilder(builder reflect.Type) *schema.Type {
	folder, ok := strings.CutPrefix(builder.PkgPath(), "k8s.io/client-go/applyconfigurations/")
	if !ok {
		return nil
	}
	name := strings.ReplaceAll(folder, "/", ".") + "." + strings.TrimSuffix(builder.Name(), "ApplyConfiguration")
	if folder == "meta/v1" {
		return catalog.Get().Lookup("io.k8s.apimachinery.pkg.apis." + name)
	}
	return catalog.Get().Lookup(apiPrefix + name)
}

// AnyKind returns what is true of every kind: how its metadata merges.
func AnyKind() *schema.Type {
	text := &schema.Type{Scalar: schema.String}
	return &schema.Type{Object: true, Fields: []*schema.Type{{Name: "metadata", Object: true, Fields: []*schema.Type{
		{Name: "annotations", Object: true, Values: text},
		{Name: "finalizers", Associative: true, Items: text},
		{Name: "labels", Object: true, Values: text},
		{Name: "ownerReferences", Associative: true, Keys: []string{"uid"}, Items: &schema.Type{Object: true, MapType: "atomic"}},
	}}}}
}
