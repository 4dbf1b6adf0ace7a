package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/applygen/applygen/generators/internal/markers"
)

// The values of list and map types.
const (
	Atomic   = "atomic"
	Set      = "set"
	Keyed    = "map"
	Granular = "granular"
)

// Topology says how server-side apply merges a value.
type Topology struct {
	// ListType is never empty for a list.
	ListType string
	Keys     []string
	// MapType is empty where the value's own struct type decides.
	MapType string
}

// TopologyMarkers returns the names that a dialect honours.
func (d Dialect) TopologyMarkers() (listType, listKey, mapType []markers.Name) {
	if d == BuiltIn {
		return []markers.Name{markers.ListType}, []markers.Name{markers.ListMapKey}, []markers.Name{markers.MapType, markers.StructType}
	}
	return []markers.Name{markers.ListType, markers.K8sListType}, []markers.Name{markers.ListMapKey, markers.K8sListMapKey},
		[]markers.Name{markers.MapType, markers.StructType, markers.K8sMapType, markers.K8sStructType}
}

// topologyFrom reads sets of markers, of which the first to speak wins.
func topologyFrom(d Dialect, list markers.Set, object markers.Set) Topology {
	listType, listKey, mapType := d.TopologyMarkers()
	t := Topology{ListType: list.Word(listType...), MapType: object.Word(mapType...)}
	if t.ListType == Keyed {
		for _, key := range list.All(listKey...) {
			if !slices.Contains(t.Keys, key.Word()) {
				t.Keys = append(t.Keys, key.Word())
			}
		}
	}
	return t
}

// Topology returns the topology of a value that is not a field, such as the
// element of a map.
func (s *Shape) Topology(d Dialect) Topology {
	s = s.Deref()
	t := topologyFrom(d, s.listMarkers(d), s.objectMarkers())
	t.ListType = cmp.Or(t.ListType, Atomic)
	return t
}

// listMarkers is empty for built-ins, since openapi-gen unwraps named slices.
func (s *Shape) listMarkers(d Dialect) markers.Set {
	if d == BuiltIn {
		return nil
	}
	return s.Markers
}

// objectMarkers leaves out those that the struct's own definition carries.
func (s *Shape) objectMarkers() markers.Set {
	if s.Struct != nil {
		return s.Markers[:max(0, len(s.Markers)-len(s.Struct.Markers))]
	}
	return s.Markers
}

// ListMarkers returns the markers that decide a field's list type.
func (f *Field) ListMarkers(d Dialect) markers.Set {
	listType, listKey, _ := d.TopologyMarkers()
	if len(f.Markers.All(listKey...)) > 0 && len(f.Markers.All(listType...)) > 0 || f.IsSchemaless(d) {
		return f.Markers
	}
	return slices.Concat(f.Markers, f.Shape.Deref().listMarkers(d))
}

// Patch returns a field's strategic merge patch strategy and key.
func (f *Field) Patch() (strategy, key string) {
	return cmp.Or(f.Markers.Word(markers.PatchStrategy), f.StructTag.Get(string(markers.PatchStrategy))),
		cmp.Or(f.Markers.Word(markers.PatchMergeKey), f.StructTag.Get(string(markers.PatchMergeKey)))
}

// Topology returns the topology of a field.
func (f *Field) Topology(d Dialect) Topology {
	if f.openAPI != nil {
		return topologyFromOpenAPI(f.openAPI)
	}
	t := topologyFrom(d, f.ListMarkers(d), slices.Concat(f.Markers, f.Shape.Deref().objectMarkers()))
	if d == BuiltIn {
		t.fallBackOnPatch(f.Patch())
	}
	if t.ListType == "" || f.IsSchemaless(d) {
		t.ListType, t.Keys = Atomic, nil
	}
	return t
}

func (t *Topology) fallBackOnPatch(strategy, key string) {
	if t.ListType != "" || !slices.Contains(strings.Split(strategy, ","), "merge") {
		return
	}
	if t.ListType = Set; key != "" {
		t.ListType, t.Keys = Keyed, []string{key}
	}
}

// IsAtomic reports whether a struct's fields have one owner between them.
func (s *Struct) IsAtomic(d Dialect) bool {
	if s.openAPI != nil {
		return topologyFromOpenAPI(s.openAPI).MapType == Atomic
	}
	set := s.Markers
	if d == Custom {
		// controller-gen merges the schema of an inlined struct into its host.
		for _, via := range s.via {
			for _, inlined := range via[:len(via)-1] {
				set = slices.Concat(set, inlined.Markers, inlined.Shape.Struct.Markers)
			}
		}
	}
	return topologyFrom(d, nil, set).MapType == Atomic
}

// IsAtomicObject reports whether a struct or map with this topology is atomic.
func (t Topology) IsAtomicObject(shape *Shape, d Dialect) bool {
	if t.MapType == "" && shape.Struct != nil {
		return shape.Struct.IsAtomic(d)
	}
	return t.MapType == Atomic
}

// IsSchemaless reports whether the server ignores the field's Go type.
func (f *Field) IsSchemaless(d Dialect) bool { return d == Custom && f.Markers.Has(markers.Schemaless) }

// IsNullable reports whether null is a value of the field.
func (f *Field) IsNullable() bool {
	return f.Markers.Has(markers.Nullable) || f.Shape.Deref().Markers.Has(markers.Nullable)
}

// IsRequired reports whether the API wants the field in every object.
func (f *Field) IsRequired() bool {
	switch {
	case f.Markers.Has(markers.Required, markers.ValidationRequired, markers.K8sRequired):
		return true
	case f.Markers.Has(markers.Optional, markers.ValidationOptional, markers.K8sOptional):
		return false
	default:
		return !f.Tag.OmitEmpty && !f.Tag.OmitZero && !f.Owner.API.Markers.Has(markers.ValidationOptional)
	}
}

// IsServerOnly reports whether the field is metadata that no builder has,
// because the server refuses it in an apply.
func (f *Field) IsServerOnly() bool {
	return f.Owner.IsObjectMeta() && (f.JSON == "managedFields" || f.JSON == "selfLink")
}

// HasBareMetadata reports whether the server knows nothing about the fields of
// a struct's ObjectMeta. That is so inside a custom resource, except at its root.
func (s *Struct) HasBareMetadata(d Dialect) bool {
	isOwnRoot := s.Kind != nil && s.Kind.Scope != Unscoped && s.Builder != nil && s.Builder.Origin == Local
	return d == Custom && !isOwnRoot && (s.Kind == nil || !s.Kind.IsRoot) && !s.Markers.Has(markers.EmbeddedResource, markers.XEmbeddedResource)
}

// JSONType returns the OpenAPI type of a value that is not a field. It is
// "scalar" for several scalar types, and empty if the value may be anything.
func (s *Shape) JSONType() string {
	switch s = s.Deref(); s.Kind {
	case String, Bytes:
		return "string"
	case Integer:
		return "integer"
	case Number:
		return "number"
	case Boolean:
		return "boolean"
	case Object, Map:
		return "object"
	case List:
		return "array"
	}
	marshaling := s.Declaration.Marshaling
	switch declared := declaredType(s.Markers); {
	case declared != "":
		return declared
	case len(marshaling.SchemaTypes) > 1:
		return "scalar"
	case len(marshaling.SchemaTypes) == 1 && slices.Contains(openAPITypes, marshaling.SchemaTypes[0]):
		return marshaling.SchemaTypes[0]
	case marshaling.Text && !marshaling.JSON:
		return "string"
	case basicKind(s.Source.GoType) != Invalid:
		return "scalar"
	default:
		return ""
	}
}

var openAPITypes = []string{"string", "integer", "number", "boolean", "object", "array"}

func declaredType(set markers.Set) string {
	if set.Has(markers.IntOrString) {
		return "scalar"
	}
	if declared := set.Word(markers.ValidationType); slices.Contains(openAPITypes, declared) {
		return declared
	}
	return ""
}

// JSONType is a Shape's, with the field's tag and markers taken into account.
func (f *Field) JSONType() string {
	shape := f.Shape.Deref()
	if f.IsQuoted() {
		return "string"
	}
	if shape.Kind == Opaque && shape.JSONType() == "" {
		return declaredType(f.Markers)
	}
	return shape.JSONType()
}

// IsQuoted reports whether the field's ",string" option has an effect.
func (f *Field) IsQuoted() bool {
	shape := f.Shape
	if shape.Kind == Pointer && shape.Source.Name.Package == "" {
		shape = shape.Elem
	}
	return f.Tag.Quoted && (shape.IsScalar() || shape.Source.Name.String() == "encoding/json.Number")
}

// IsScalarType reports whether a JSONType is that of a scalar.
func IsScalarType(jsonType string) bool {
	return jsonType != "" && jsonType != "object" && jsonType != "array"
}

// IsEmbeddedResource reports whether the field holds a whole object.
func (f *Field) IsEmbeddedResource() bool {
	return f.Markers.Has(markers.EmbeddedResource, markers.XEmbeddedResource)
}
