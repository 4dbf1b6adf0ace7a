package model

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// The OpenAPI extensions that carry topology.
const (
	ExtensionListType = "x-kubernetes-list-type"
	ExtensionListKeys = "x-kubernetes-list-map-keys"
	ExtensionMapType  = "x-kubernetes-map-type"
)

// applyOpenAPI walks the user's OpenAPI document beside each root, and leaves
// on every struct and field the schema that describes it.
func (m *modeler) applyOpenAPI() {
	if m.options.OpenAPI == nil {
		return
	}
	visited := map[*Struct]bool{}
	for _, root := range m.Roots {
		if definition, ok := m.openAPIDefinition(root); ok {
			m.attachOpenAPI(root, &definition, visited)
		} else {
			m.problems.Warn(root.Place, "--openapi-schema does not define "+root.Name+", so its markers give its topology", "add it to the document")
		}
	}
}

func (m *modeler) openAPIDefinition(root *Struct) (spec.Schema, bool) {
	for _, name := range []string{root.SchemaName, util.ToRESTFriendlyName(root.Source.Name.String())} {
		if definition, ok := m.options.OpenAPI[name]; ok {
			return definition, true
		}
	}
	// A cluster names a custom resource's definition after its group.
	for _, name := range slices.Sorted(maps.Keys(m.options.OpenAPI)) {
		var kinds []struct{ Group, Version, Kind string }
		definition := m.options.OpenAPI[name]
		if definition.Extensions.GetObject("x-kubernetes-group-version-kind", &kinds) != nil {
			continue
		}
		for _, kind := range kinds {
			if kind.Kind == root.Name && path.Join(kind.Group, kind.Version) == root.API.APIVersion() {
				return definition, true
			}
		}
	}
	return spec.Schema{}, false
}

// resolve follows a reference. Extensions beside it win over the target's.
func (m *modeler) resolve(schema spec.Schema) (resolved, target *spec.Schema) {
	ref := schema.Ref.String()
	if len(schema.AllOf) == 1 {
		ref = cmp.Or(ref, schema.AllOf[0].Ref.String())
	}
	definition, ok := m.options.OpenAPI[path.Base(ref)]
	if !ok {
		return &schema, nil
	}
	merged := definition
	merged.Default, merged.Extensions = schema.Default, spec.Extensions{}
	maps.Copy(merged.Extensions, definition.Extensions)
	maps.Copy(merged.Extensions, schema.Extensions)
	return &merged, &definition
}

func (m *modeler) attachOpenAPI(s *Struct, schema *spec.Schema, visited map[*Struct]bool) {
	if visited[s] || s.IsObjectMeta() {
		return
	}
	visited[s], s.openAPI = true, schema
	for _, field := range s.Fields {
		property, ok := schema.Properties[field.JSON]
		if !ok || field.openAPI != nil {
			continue
		}
		current, target := m.resolve(property)
		field.openAPI = current
		for _, shape := range field.Shape.Chain() {
			switch {
			case shape.Kind == List && current.Items != nil && current.Items.Schema != nil:
				current, target = m.resolve(*current.Items.Schema)
			case shape.Kind == Map && current.AdditionalProperties != nil && current.AdditionalProperties.Schema != nil:
				current, target = m.resolve(*current.AdditionalProperties.Schema)
			case shape.Kind == Object && len(current.Properties) > 0:
				m.attachOpenAPI(shape.Struct, cmp.Or(target, current), visited)
			}
		}
	}
}

func topologyFromOpenAPI(schema *spec.Schema) Topology {
	text := func(key string) string {
		value, _ := schema.Extensions.GetString(key)
		return value
	}
	t := Topology{ListType: text(ExtensionListType), MapType: cmp.Or(text(ExtensionMapType), Granular)}
	if t.ListType == Keyed {
		t.Keys, _ = schema.Extensions.GetStringSlice(ExtensionListKeys)
	}
	t.fallBackOnPatch(text("x-kubernetes-patch-strategy"), text("x-kubernetes-patch-merge-key"))
	t.ListType = cmp.Or(t.ListType, Atomic)
	return t
}
