package fake

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/applygen/applygen/apply/internal/builder"
)

var crdKind = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}

// defaultKinds is what a server serves unless it is told otherwise.
var defaultKinds = sync.OnceValue(func() catalog {
	kinds := maps.Clone(builtInKinds())
	maps.DeleteFunc(kinds, func(gvk schema.GroupVersionKind, _ *kind) bool {
		return strings.Contains(gvk.Version, "alpha") || strings.Contains(gvk.Version, "beta")
	})
	// client-go has no type for definitions, so they are kept as they come.
	crd := &kind{GroupVersionKind: crdKind, plural: "customresourcedefinitions", hasStatus: true}
	crd.form = newStructural(crdKind, spec.Schema{SchemaProps: spec.SchemaProps{
		Properties: map[string]spec.Schema{specField: anyValue(), statusField: anyValue()},
	}}, nil)
	return kinds.replace(crdKind.GroupKind(), asVersions(crd))
})

func newCatalog(builders []runtime.ApplyConfiguration) (catalog, error) {
	kinds, versions := maps.Clone(defaultKinds()), map[schema.GroupKind][]*kind{}
	for _, b := range builders {
		k, err := kindOfBuilder(b)
		switch {
		case err != nil:
			return nil, fmt.Errorf("the kind of a %T: %w", b, err)
		case k.isBuiltIn():
			kinds[k.GroupVersionKind] = k
		default:
			versions[k.GroupKind()] = append(versions[k.GroupKind()], k)
		}
	}
	for name, group := range versions {
		kinds = kinds.replace(name, asVersions(group...))
	}
	return kinds, nil
}

func kindOfBuilder(b runtime.ApplyConfiguration) (*kind, error) {
	identity, ok := b.(interface {
		GetAPIVersion() *string
		GetKind() *string
		GetNamespace() *string
	})
	if !ok || reflect.ValueOf(b).IsZero() || identity.GetAPIVersion() == nil || identity.GetKind() == nil {
		return nil, errors.New("it has no apiVersion and kind; pass what the kind's constructor returns")
	}
	gvk := schema.FromAPIVersionAndKind(*identity.GetAPIVersion(), *identity.GetKind())
	if k := builtInKinds()[gvk]; k != nil {
		return k, nil
	}
	t := builder.Topology(b)
	if t == nil {
		return nil, errors.New("applygen did not generate it, so it has no schema; pass its CustomResourceDefinition to WithManifests")
	}
	referred := definitions{}
	root := referred.describe(t)
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	return &kind{
		GroupVersionKind: gvk, form: newStructural(gvk, root, referred), plural: resource.Resource,
		namespaced: identity.GetNamespace() != nil, hasStatus: t.Field(statusField) != nil,
	}, nil
}

// crdSpec is what the fake reads of a CustomResourceDefinition.
type crdSpec struct {
	Group    string
	Scope    string
	Names    struct{ Kind, Plural string }
	Versions []struct {
		Name         string
		Served       bool
		Schema       struct{ OpenAPIV3Schema *spec.Schema }
		Subresources struct{ Status *struct{} }
	}
}

func (c *crdSpec) groupKind() schema.GroupKind {
	return schema.GroupKind{Group: c.Group, Kind: c.Names.Kind}
}

func readCRD(crd *object) (*crdSpec, error) {
	text, err := json.Marshal(crd.Object[specField])
	if err != nil {
		return nil, err
	}
	c := new(crdSpec)
	if err := json.Unmarshal(text, c); err != nil {
		return nil, err
	}
	switch {
	case c.Group == "" || c.Names.Kind == "" || len(c.Versions) == 0:
		return nil, errors.New("group, names.kind and versions are required")
	case crd.GetName() != c.Names.Plural+"."+c.Group:
		return nil, errors.New("the name must be names.plural, a dot and the group")
	case !slices.Contains([]string{"Namespaced", "Cluster"}, c.Scope):
		return nil, errors.New("the scope must be Namespaced or Cluster")
	}
	return c, nil
}

func (c *crdSpec) kinds() ([]*kind, error) {
	var versions []*kind
	for _, v := range c.Versions {
		if v.Schema.OpenAPIV3Schema == nil {
			return nil, fmt.Errorf("version %s has no schema", v.Name)
		}
		if gvk := c.groupKind().WithVersion(v.Name); v.Served {
			versions = append(versions, &kind{
				GroupVersionKind: gvk, form: newStructural(gvk, *v.Schema.OpenAPIV3Schema, nil), plural: c.Names.Plural,
				namespaced: c.Scope == "Namespaced", hasStatus: v.Subresources.Status != nil,
			})
		}
	}
	for _, k := range asVersions(versions...) {
		if _, err := k.managers(); err != nil {
			return nil, err
		}
	}
	return versions, nil
}

// established is the status of a definition that is served.
func established() map[string]any {
	return map[string]any{"conditions": []any{
		map[string]any{"type": "NamesAccepted", "status": "True", "reason": "NoConflicts"},
		map[string]any{"type": "Established", "status": "True", "reason": "InitialNamesAccepted"},
	}}
}

// asVersions gives the versions of one custom kind field managers that know
// them all, because owners may have written in any.
func asVersions(versions ...*kind) []*kind {
	converter := sync.OnceValues(func() (managedfields.TypeConverter, error) {
		all, err := definitionsOf(versions)
		if err != nil {
			return nil, err
		}
		return managedfields.NewTypeConverter(all, false)
	})
	for _, k := range versions {
		k.managers = lazyManagers(k, converter)
	}
	return versions
}
