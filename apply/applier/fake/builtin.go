package fake

import (
	"encoding/base64"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// What a server's code does for particular kinds, and no schema says.
var (
	groupsWithGeneration = sets.New("admissionregistration.k8s.io", "apps", "batch", "discovery.k8s.io",
		"flowcontrol.apiserver.k8s.io", "networking.k8s.io", "policy")
	kindsWithGeneration = sets.New(schema.GroupKind{Kind: "Pod"}, schema.GroupKind{Kind: "PodTemplate"}, schema.GroupKind{Kind: "ReplicationController"})
	// A change of annotations counts as a new generation.
	kindsWithAnnotatedGeneration = sets.New(schema.GroupKind{Group: "apps", Kind: "Deployment"})
	kindsCreatedWithStatus       = sets.New(schema.GroupKind{Kind: "Node"})
	conversions                  = map[schema.GroupKind]func(map[string]any) error{{Kind: "Secret"}: foldStringData}
)

func (k *kind) hasGeneration() bool {
	return !k.isBuiltIn() || groupsWithGeneration.Has(k.Group) || kindsWithGeneration.Has(k.GroupKind())
}

func foldStringData(secret map[string]any) error {
	entries, _, err := unstructured.NestedStringMap(secret, "stringData")
	if err != nil {
		return err
	}
	delete(secret, "stringData")
	for key, value := range entries {
		if err := unstructured.SetNestedField(secret, base64.StdEncoding.EncodeToString([]byte(value)), "data", key); err != nil {
			return err
		}
	}
	return nil
}

// builtInKinds reads plurals, scopes and subresources from the methods of
// client-go's clientset, so they fit the user's version.
var builtInKinds = sync.OnceValue(func() catalog {
	kinds, clientset := catalog{}, reflect.TypeFor[kubernetes.Interface]()
	for i := range clientset.NumMethod() {
		group := clientset.Method(i).Type.Out(0)
		for j := range group.NumMethod() {
			if k := kindOfGetter(group.Method(j)); k != nil {
				kinds[k.GroupVersionKind] = k
			}
		}
	}
	return kinds
})

// kindOfGetter takes a method such as Deployments(namespace) DeploymentInterface.
func kindOfGetter(getter reflect.Method) *kind {
	if getter.Type.NumOut() == 0 {
		return nil
	}
	client := getter.Type.Out(0)
	get, canGet := client.MethodByName("Get")
	if _, canWatch := client.MethodByName("Watch"); !canGet || !canWatch {
		return nil
	}
	t := get.Type.Out(0).Elem()
	gvks, _, err := scheme.Scheme.ObjectKinds(reflect.New(t).Interface().(runtime.Object))
	if err != nil {
		return nil
	}
	k := &kind{GroupVersionKind: gvks[0], form: goType{gvks[0], t}, plural: strings.ToLower(getter.Name), namespaced: getter.Type.NumIn() == 1}
	_, k.hasStatus = client.MethodByName("UpdateStatus")
	k.managers = lazyManagers(k, func() (managedfields.TypeConverter, error) { return builtInConverter(), nil })
	return k
}

var builtInConverter = sync.OnceValue(func() managedfields.TypeConverter {
	return applyconfigurations.NewTypeConverter(scheme.Scheme)
})

// goType is the form of a built-in kind.
type goType struct {
	gvk schema.GroupVersionKind
	t   reflect.Type
}

func (g goType) zero() map[string]any {
	content, _, _ := g.coerce(map[string]any{}) // nothing in it can be wrong
	return content
}

func (g goType) coerce(content map[string]any) (map[string]any, []error, error) {
	content, unknown, err := throughGoType(content, reflect.New(g.t).Interface())
	if convert := conversions[g.gvk.GroupKind()]; convert != nil && err == nil {
		err = convert(content)
	}
	return content, unknown, err
}

func (g goType) complete(content map[string]any) (map[string]any, error) {
	content, _, err := g.coerce(content)
	return content, err
}

func (goType) validate(map[string]any) field.ErrorList { return nil }

func (goType) validateName(name string, _ bool) []string { return rest.IsValidPathSegmentName(name) }

func (g goType) openAPI() (definitions, error) {
	name, err := scheme.Scheme.ToOpenAPIDefinitionName(g.gvk)
	if err != nil {
		return nil, err
	}
	all, err := builtInDefinitions(name)
	if err == nil {
		markKind(all[name], g.gvk)
	}
	return all, err
}
