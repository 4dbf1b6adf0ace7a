package members

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// These are Kubernetes' ApplySet convention, KEP-3659.
const (
	IDLabel              = "applyset.kubernetes.io/id"
	PartOfLabel          = "applyset.kubernetes.io/part-of"
	toolingAnnotation    = "applyset.kubernetes.io/tooling"
	kindsAnnotation      = "applyset.kubernetes.io/contains-group-kinds"
	namespacesAnnotation = "applyset.kubernetes.io/additional-namespaces"

	tool    = "applygen"
	tooling = tool + "/v1"
)

// Scope is what one list request covers. A cluster-scoped kind has no namespace.
type Scope struct {
	Kind      schema.GroupKind
	Namespace string
}

// Key identifies an object in every version.
type Key struct {
	Scope
	Name string
}

func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind.Kind + " " + k.Name
	}
	return k.Kind.Kind + " " + k.Namespace + "/" + k.Name
}

// ID returns the ID of the set that has this parent.
func ID(parent Key) string {
	sum := sha256.Sum256([]byte(parent.Name + "." + parent.Namespace + "." + parent.Kind.Kind + "." + parent.Kind.Group))
	return "applyset-" + base64.RawURLEncoding.EncodeToString(sum[:]) + "-v1"
}

// inventory says where members may be: in each of its kinds in each of its namespaces.
type inventory struct {
	kinds      sets.Set[schema.GroupKind]
	namespaces sets.Set[string]
}

// newInventory starts with the parent's namespace, which is always implied.
func newInventory(parentNamespace string) inventory {
	v := inventory{sets.New[schema.GroupKind](), sets.New[string]()}
	if parentNamespace != "" {
		v.namespaces.Insert(parentNamespace)
	}
	return v
}

func inventoryOf(parent metav1.Object) inventory {
	v, annotations := newInventory(parent.GetNamespace()), parent.GetAnnotations()
	isSeparator := func(r rune) bool { return r == ',' || r <= ' ' }
	for kind := range strings.FieldsFuncSeq(annotations[kindsAnnotation], isSeparator) {
		v.kinds.Insert(schema.ParseGroupKind(kind))
	}
	v.namespaces.Insert(strings.FieldsFunc(annotations[namespacesAnnotation], isSeparator)...)
	return v
}

func (v inventory) add(s Scope) {
	if v.kinds.Insert(s.Kind); s.Namespace != "" {
		v.namespaces.Insert(s.Namespace)
	}
}

func (v inventory) union(other inventory) inventory {
	return inventory{v.kinds.Union(other.kinds), v.namespaces.Union(other.namespaces)}
}

func (v inventory) equal(other inventory) bool {
	return v.kinds.Equal(other.kinds) && v.namespaces.Equal(other.namespaces)
}

func (v inventory) covers(s Scope) bool {
	return v.kinds.Has(s.Kind) && (s.Namespace == "" || v.namespaces.Has(s.Namespace))
}

func (v inventory) sortedKinds() []schema.GroupKind {
	return slices.SortedFunc(maps.Keys(v.kinds), func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) })
}

// isOn reports whether an object is marked as the parent of a set with this inventory.
func (v inventory) isOn(parent metav1.Object, id string) bool {
	return parent.GetLabels()[IDLabel] == id && toolOf(parent) == tool && v.equal(inventoryOf(parent))
}

// patchFor returns a merge patch that marks the parent if it is still in this state.
// An apply could create the parent, and would give up what its manager applied before.
func (v inventory) patchFor(parent metav1.Object, id string) []byte {
	var kinds []string
	for _, kind := range v.sortedKinds() {
		kinds = append(kinds, kind.String())
	}
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{ // strings always encode
		"resourceVersion": parent.GetResourceVersion(),
		"labels":          map[string]string{IDLabel: id},
		"annotations": map[string]string{
			toolingAnnotation:    tooling,
			kindsAnnotation:      strings.Join(kinds, ","),
			namespacesAnnotation: strings.Join(sets.List(v.namespaces.Clone().Delete(parent.GetNamespace())), ","),
		},
	}})
	return patch
}

// toolOf returns the name of the tool that manages a parent's set, without its version.
func toolOf(parent metav1.Object) string {
	name := parent.GetAnnotations()[toolingAnnotation]
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
		return name[:slash]
	}
	return name
}
