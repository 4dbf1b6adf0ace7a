package applier

import (
	"fmt"
	"maps"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// typed pairs an object with the builder's schema. Each operation on the result
// validates what it reads.
func (r *request) typed(object map[string]any) *typed.TypedValue {
	t := typed.DeducedParseableType
	if r.topology != nil {
		t = r.topology.Parseable()
		t.Schema = lenient(t.Schema)
	}
	return typed.AsTypedUnvalidated(value.NewValueInterface(object), t.Schema, t.TypeRef) //nolint:staticcheck // validating twice would double the cost of IsNoOp
}

func untyped(v *typed.TypedValue) map[string]any {
	object, _ := v.AsValue().Unstructured().(map[string]any)
	return object
}

// withoutManagedFields returns a shallow copy of an object.
func withoutManagedFields(object map[string]any) map[string]any {
	object, metadata := maps.Clone(object), maps.Clone(metadataOf(object))
	delete(metadata, "managedFields")
	object["metadata"] = metadata
	return object
}

var lenientSchemas sync.Map // *schema.Schema to *schema.Schema

// lenient returns a schema in which every struct accepts unknown fields, as it
// must when the server is newer than the builders.
func lenient(strict *schema.Schema) *schema.Schema {
	if known, ok := lenientSchemas.Load(strict); ok {
		return known.(*schema.Schema)
	}
	deduced := typed.DeducedParseableType
	result := &schema.Schema{}
	for _, definition := range deduced.Schema.Types {
		if _, ok := strict.FindNamedType(definition.Name); !ok {
			result.Types = append(result.Types, definition)
		}
	}
	for _, definition := range strict.Types {
		result.Types = append(result.Types, schema.TypeDef{Name: definition.Name, Atom: lenientAtom(definition.Atom, deduced.TypeRef)})
	}
	known, _ := lenientSchemas.LoadOrStore(strict, result)
	return known.(*schema.Schema)
}

func lenientAtom(atom schema.Atom, unknown schema.TypeRef) schema.Atom {
	if atom.List != nil {
		list := *atom.List
		list.ElementType.Inlined = lenientAtom(list.ElementType.Inlined, unknown)
		atom.List = &list
	}
	if strict := atom.Map; strict != nil {
		atom.Map = &schema.Map{ElementType: strict.ElementType, ElementRelationship: strict.ElementRelationship}
		atom.Map.ElementType.Inlined = lenientAtom(strict.ElementType.Inlined, unknown)
		if strict.ElementType == (schema.TypeRef{}) {
			atom.Map.ElementType = unknown
		}
		for _, field := range strict.Fields {
			field.Type.Inlined = lenientAtom(field.Type.Inlined, unknown)
			atom.Fields = append(atom.Fields, field)
		}
	}
	return atom
}

// oneVersion takes every managedFields entry to be in the builder's version.
type oneVersion struct{}

func (oneVersion) Convert(v *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return v, nil
}

func (oneVersion) IsMissingVersionError(error) bool { return false }

// simulate returns what a forced apply makes of an object and its owners, up to
// the point where the server would add defaults and call admission.
func (r *request) simulate(live map[string]any, before owners) (map[string]any, owners, error) {
	const self = "self"
	version := fieldpath.APIVersion(r.apiVersion())
	ids, sets := map[string]ownerID{self: r.self()}, fieldpath.ManagedFields{}
	for id, e := range before {
		name := self
		if id != r.self() {
			name = strconv.Itoa(len(ids))
		}
		ids[name], sets[name] = id, fieldpath.NewVersionedSet(e.fields, version, id.operation == metav1.ManagedFieldsOperationApply)
	}
	updater := (&merge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	merged, sets, err := updater.Apply(r.typed(withoutManagedFields(live)), r.typed(r.body), version, sets, self, true)
	if err != nil {
		return nil, nil, fmt.Errorf("the object does not fit the builder's schema: %w", err)
	}
	after := owners{}
	for name, set := range sets {
		e := before[ids[name]]
		if e.fields = set.Set(); name == self {
			e.apiVersion, e.fields = r.apiVersion(), r.ownable(e.fields, before)
		}
		after.put(ids[name], e)
	}
	return untyped(merged), after, nil
}

// ownable returns the part of a configuration's fields that the server records.
func (r *request) ownable(fields *fieldpath.Set, current owners) *fieldpath.Set {
	fields = fields.Difference(unownable)
	if r.subresource == statusSubresource {
		return fields.RecursiveDifference(fieldpath.NewSet(fieldpath.MakePathOrDie("spec")))
	}
	for id := range current {
		if id.subresource == statusSubresource {
			return fields.RecursiveDifference(statusRoot)
		}
	}
	return fields
}
