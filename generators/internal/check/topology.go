package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/applygen/applygen/generators/internal/diag"
	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/generators/internal/model"
)

func (c checker) topology(f *model.Field, d model.Dialect) {
	shape := f.Shape.Deref()
	if f.IsSchemaless(d) {
		c.placement(f.Markers, "", nameOf(f), d)
		return
	}
	c.placement(f.Markers, placeKind(shape), nameOf(f), d)
	for _, inner := range f.Shape.Chain() {
		if inner.Kind != model.Pointer && inner.Kind != model.Object {
			c.placement(inner.Markers, placeKind(inner), inner.Source.Name.Name, d)
		}
		if inner.Kind == model.List && inner != shape {
			c.list(inner, inner.Topology(d), inner.Markers, f, d)
		}
	}
	if shape.Kind == model.List {
		c.list(shape, f.Topology(d), f.ListMarkers(d), f, d)
		c.patch(f, d)
	}
}

// placeKind is a JSON type, or "" where any topology marker may stand.
func placeKind(shape *model.Shape) string {
	if shape.Kind == model.Bytes {
		return "array" // k8s.io/api marks byte slices as atomic lists
	}
	return shape.JSONType()
}

// placement checks the values of the topology markers at one place, and that
// they suit what stands there.
func (c checker) placement(set markers.Set, kind, name string, d model.Dialect) {
	listType, listKey, mapType := d.TopologyMarkers()
	for _, m := range set.All(slices.Concat(listType, listKey)...) {
		if kind != "" && kind != "array" {
			c.Mistake(m.Place, fmt.Sprintf("+%s is on %s, which is not a list", m.Name, name), "remove it")
			return
		}
	}
	for _, m := range set.All(mapType...) {
		if kind != "" && kind != "object" {
			c.Mistake(m.Place, fmt.Sprintf("+%s is on %s, which is not a map or struct", m.Name, name), "remove it, or use +listType for a list")
			return
		}
	}
	c.values(set.All(listType...), model.Atomic, model.Set, model.Keyed)
	c.values(set.All(mapType...), model.Atomic, model.Granular)
}

func (c checker) values(set markers.Set, allowed ...string) {
	for i, m := range set {
		// A type may override the one it is defined as, so only markers in
		// one comment can conflict.
		switch previous := set[max(0, i-1)]; {
		case !slices.Contains(allowed, m.Word()):
			c.Error(m.Place, fmt.Sprintf("+%s has the unknown value %q", m.Name, m.Word()), "use one of "+strings.Join(allowed, ", "))
		case m.Word() != previous.Word() && m.Owner == previous.Owner:
			c.Error(m.Place, fmt.Sprintf("+%s=%s conflicts with +%s=%s", m.Name, m.Word(), previous.Name, previous.Word()), "keep one")
		}
	}
}

func (c checker) list(list *model.Shape, topology model.Topology, set markers.Set, f *model.Field, d model.Dialect) {
	listType, listKey, _ := d.TopologyMarkers()
	at := f.Place
	if m, ok := set.First(listType...); ok {
		at = m.Place
	}
	item := list.Elem.Deref()
	if key, ok := set.First(listKey...); ok && set.Word(listType...) != model.Keyed {
		// A field may override the keyed list type of its named slice.
		if declared, ok := set.First(listType...); !ok || declared.Owner == key.Owner {
			c.Mistake(key.Place, fmt.Sprintf("+%s has no effect on %s without +listType=map", key.Name, nameOf(f)), "set +listType=map, or remove the key")
		}
	}
	switch topology.ListType {
	case model.Set:
		isAtomic := item.Kind == model.List && item.Topology(d).ListType == model.Atomic || item.Topology(d).IsAtomicObject(item, d)
		if item.Kind != model.Opaque && !model.IsScalarType(item.JSONType()) && !isAtomic {
			c.Error(at, fmt.Sprintf("%s is a set, but its items are not scalar", nameOf(f)), "use +listType=map with +listMapKey, or +listType=atomic")
		}
	case model.Keyed:
		if item.Struct == nil {
			c.Error(at, fmt.Sprintf("%s has +listType=map, but its items are not structs", nameOf(f)), "use +listType=set or +listType=atomic")
			return
		}
		if len(topology.Keys) == 0 {
			c.Error(at, fmt.Sprintf("%s has +listType=map but no keys", nameOf(f)), "add +listMapKey=NAME for each field that identifies an item")
		}
		for _, name := range topology.Keys {
			keys := set.All(listKey...)
			if i := slices.IndexFunc(keys, func(m markers.Marker) bool { return m.Word() == name }); i >= 0 {
				at = keys[i].Place
			}
			c.key(at, item.Struct, name, d)
		}
	}
}

func (c checker) key(at diag.Place, item *model.Struct, name string, d model.Dialect) {
	key := item.Field(name)
	if key == nil {
		var names []string
		for _, field := range item.Fields {
			if model.IsScalarType(field.JSONType()) {
				names = append(names, field.JSON)
			}
		}
		c.Error(at, fmt.Sprintf("the list key %q is not a field of %s", name, item.Name), "give one JSON name per marker, out of: "+strings.Join(names, ", "))
		return
	}
	value, err := c.model.Default(key, d)
	switch jsonType := key.JSONType(); {
	case jsonType != "" && !model.IsScalarType(jsonType):
		c.Error(at, fmt.Sprintf("the list key %q of %s is not scalar", name, item.Name), "choose a string, number or boolean field")
	case key.IsNullable():
		c.Error(at, fmt.Sprintf("the list key %q of %s is nullable", name, item.Name), "remove +nullable from it")
	case err != nil:
		c.Error(key.Place, fmt.Sprintf("the default of the list key %s is invalid: %v", nameOf(key), err), "write it as JSON, with quotes around a string")
	case value != nil && !hasType(value, jsonType):
		c.Error(key.Place, fmt.Sprintf("the default of the list key %s is not of type %s", nameOf(key), jsonType), "correct the default")
	case value == nil && !key.IsRequired() && d == model.Custom:
		c.Warn(at, fmt.Sprintf("the list key %q of %s is neither required nor defaulted, so an API server will refuse the CRD", name, item.Name),
			"mark it +required, or give it a default")
	}
}

func hasType(value any, jsonType string) bool {
	switch value.(type) {
	case string:
		return jsonType != "integer" && jsonType != "number" && jsonType != "boolean"
	case bool:
		return jsonType == "boolean"
	case int64, float64:
		return jsonType != "string" && jsonType != "boolean"
	default:
		return false
	}
}

func (c checker) patch(f *model.Field, d model.Dialect) {
	strategy, key := f.Patch()
	listType, _, _ := d.TopologyMarkers()
	if strategy == "" && key == "" || len(f.ListMarkers(d).All(listType...)) > 0 {
		return
	}
	if d == model.Custom {
		fix := "add +listType=set"
		if key != "" {
			fix = "add +listType=map and +listMapKey=" + key
		}
		c.Warn(f.Place, fmt.Sprintf("a custom resource ignores patch strategy and merge key, so %s is an atomic list", nameOf(f)), fix)
		return
	}
	if !slices.Contains([]string{"", "merge", "retainKeys", "merge,retainKeys", "replace"}, strategy) {
		c.Error(f.Place, fmt.Sprintf("%s has the unknown patch strategy %q", nameOf(f), strategy), "use merge, retainKeys or merge,retainKeys")
	}
	for _, m := range f.Markers.All(markers.PatchStrategy, markers.PatchMergeKey) {
		if tag, ok := f.StructTag.Lookup(string(m.Name)); ok && tag != m.Word() {
			c.Error(m.Place, fmt.Sprintf("+%s=%s conflicts with the struct tag's %q", m.Name, m.Word(), tag), "make them agree")
		}
	}
}
