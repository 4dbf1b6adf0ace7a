package peers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	theirs "k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"

	ours "github.com/applygen/applygen/applyconfigurations"
)

var (
	ourConverter   = sync.OnceValue(func() managedfields.TypeConverter { return ours.NewTypeConverter(scheme.Scheme) })
	theirConverter = sync.OnceValue(func() managedfields.TypeConverter { return theirs.NewTypeConverter(scheme.Scheme) })
	ourSchema      = sync.OnceValue(func() *smd.Schema { return schemaOf(ourConverter()) })
	theirSchema    = sync.OnceValue(func() *smd.Schema { return schemaOf(theirConverter()) })
)

// schemaOf returns a converter's whole schema, which any typed value leads to.
func schemaOf(converter managedfields.TypeConverter) *smd.Schema {
	value, err := converter.ObjectToTyped(&appsv1.Deployment{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}})
	if err != nil {
		panic(err)
	}
	return value.Schema()
}

// topologyWalk follows both schemas in step and compares what decides how each
// place merges. Names of types play no part, because either side may inline.
type topologyWalk struct {
	t       *testing.T
	visited map[[2]string]bool
	places  int
	// explained counts the uses of each entry of explainedDifferences.
	explained map[string]int
}

// explainedDifferences holds, by the name of client-go's type, our description
// of the places where it differs. Nothing below such a place is compared.
var explainedDifferences = map[string]string{
	// A time is a scalar on both sides. client-go's converter gives up on
	// strings that have a format, and so also accepts a number there.
	"io.k8s.apimachinery.pkg.apis.meta.v1.Time":      "scalar(string)",
	"io.k8s.apimachinery.pkg.apis.meta.v1.MicroTime": "scalar(string)",
	// An object merges alike on both sides; we also accept other JSON. It lies
	// inside managedFields, an atomic list that no builder can set.
	"io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1": "scalar(untyped) list(atomic) map(separable)",
}

func (w *topologyWalk) compare(path string, ourRef, theirRef smd.TypeRef) {
	w.places++
	ours, ourOK := ourSchema().Resolve(ourRef)
	theirs, theirOK := theirSchema().Resolve(theirRef)
	if !ourOK || !theirOK {
		w.t.Errorf("%s: resolves in ours: %t, in client-go's: %t", path, ourOK, theirOK)
		return
	}
	ourName, theirName := ptr.Deref(ourRef.NamedType, ""), ptr.Deref(theirRef.NamedType, "")
	if got, want := describe(ourSchema(), ours), describe(theirSchema(), theirs); got != want {
		if explainedDifferences[theirName] == got {
			w.explained[theirName]++
		} else {
			w.t.Errorf("%s: ours is %q, client-go's is %q", path, got, want)
		}
		return
	}
	if ourName != "" && theirName != "" {
		if w.visited[[2]string{ourName, theirName}] {
			return
		}
		w.visited[[2]string{ourName, theirName}], path = true, theirName
	}
	if ours.List != nil {
		w.compare(path+"[]", ours.List.ElementType, theirs.List.ElementType)
	}
	if ours.Map != nil {
		w.compareMaps(path, ours.Map, theirs.Map)
	}
}

func (w *topologyWalk) compareMaps(path string, ours, theirs *smd.Map) {
	if none := (smd.TypeRef{}); ours.ElementType != none || theirs.ElementType != none {
		w.compare(path+"{}", ours.ElementType, theirs.ElementType)
	}
	for _, field := range ours.Fields {
		if _, ok := theirs.FindField(field.Name); !ok {
			w.t.Errorf("%s.%s: client-go lacks the field", path, field.Name)
		}
	}
	for _, field := range theirs.Fields {
		if our, ok := ours.FindField(field.Name); ok {
			w.compare(path+"."+field.Name, our.Type, field.Type)
		} else {
			w.t.Errorf("%s.%s: we lack the field", path, field.Name)
		}
	}
}

func describe(s *smd.Schema, atom smd.Atom) string {
	var parts []string
	if atom.Scalar != nil {
		parts = append(parts, fmt.Sprintf("scalar(%s)", *atom.Scalar))
	}
	if atom.List != nil {
		parts = append(parts, fmt.Sprintf("list(%s%s)", atom.List.ElementRelationship, describeKeys(s, atom.List)))
	}
	if atom.Map != nil {
		parts = append(parts, fmt.Sprintf("map(%s)", cmp.Or(atom.Map.ElementRelationship, smd.Separable)))
	}
	return strings.Join(parts, " ")
}

// describeKeys includes the defaults, which are part of an item's identity.
func describeKeys(s *smd.Schema, list *smd.List) (text string) {
	item, _ := s.Resolve(list.ElementType)
	for _, key := range list.Keys {
		text += " " + key
		if field, _ := item.FindField(key); field.Default != nil {
			text += "=" + string(must(json.Marshal(field.Default)))
		}
	}
	return text
}

func TestTopologyMatchesClientGo(t *testing.T) {
	w := topologyWalk{t: t, visited: map[[2]string]bool{}, explained: map[string]int{}}
	for _, definition := range theirSchema().Types {
		switch definition.Name {
		case "io.k8s.apimachinery.pkg.runtime.RawExtension":
			// client-go defines it but never refers to it: its fields of this
			// type are __untyped_atomic_, and are compared where they occur.
		case "io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1", "io.k8s.apimachinery.pkg.apis.meta.v1.MicroTime",
			"io.k8s.apimachinery.pkg.apis.meta.v1.Time", "io.k8s.apimachinery.pkg.util.intstr.IntOrString":
			// We inline these, so they too are compared where they occur.
		default:
			ref := smd.TypeRef{NamedType: &definition.Name}
			w.compare(definition.Name, ref, ref)
		}
	}
	for name := range explainedDifferences {
		if w.explained[name] == 0 {
			t.Errorf("%s no longer differs; remove its explanation", name)
		}
	}
	t.Logf("compared %d places in %d types; explained: %v", w.places, len(theirSchema().Types), w.explained)
}
