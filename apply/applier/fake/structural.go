package fake

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// structural is the form of a custom resource: an OpenAPI schema.
type structural struct {
	gvk      schema.GroupVersionKind
	root     *spec.Schema
	referred definitions
}

func newStructural(gvk schema.GroupVersionKind, root spec.Schema, referred definitions) structural {
	root.Type = spec.StringOrArray{"object"}
	markKind(&root, gvk)
	addObjectFields(&root)
	return structural{gvk, &root, referred}
}

// addObjectFields declares what every object has, also where one is embedded.
func addObjectFields(s *spec.Schema) {
	for name, property := range s.Properties {
		addObjectFields(&property)
		s.Properties[name] = property
	}
	if s.Items != nil && s.Items.Schema != nil {
		addObjectFields(s.Items.Schema)
	}
	if values := valuesOf(s); values != nil {
		addObjectFields(values)
	}
	if embedded, _ := s.Extensions.GetBool(embeddedExtension); embedded || s.Extensions[kindExtension] != nil {
		s.SetProperty("apiVersion", *spec.StringProperty()).SetProperty("kind", *spec.StringProperty())
		s.SetProperty(metadataField, reference(objectMetaName))
	}
}

func (s structural) openAPI() (definitions, error) {
	all := maps.Clone(s.referred)
	if all[objectMetaName] == nil {
		var err error
		if all, err = builtInDefinitions(objectMetaName); err != nil {
			return nil, err
		}
		maps.Copy(all, s.referred)
	}
	domain := strings.Split(s.gvk.Group, ".")
	slices.Reverse(domain)
	all[strings.Join(append(domain, s.gvk.Version, s.gvk.Kind), ".")] = s.root
	return all, nil
}

func (structural) zero() map[string]any { return map[string]any{} }

func (structural) validateName(name string, prefix bool) []string {
	return validation.NameIsDNSSubdomain(name, prefix)
}

func (s structural) coerce(content map[string]any) (map[string]any, []error, error) {
	var unknown []error
	s.walk(content, s.root, nil, func(value any, at *spec.Schema, path *field.Path) {
		members, _ := value.(map[string]any)
		preserves, _ := at.Extensions.GetBool(preserveExtension)
		for name, member := range members {
			switch child := childOf(at, name); {
			case child == nil && !preserves && at.AdditionalProperties == nil:
				unknown = append(unknown, fmt.Errorf("unknown field %q", path.Child(name)))
				delete(members, name)
			case child != nil && member == nil && !child.Nullable:
				delete(members, name)
			}
		}
	})
	content, err := s.complete(content)
	return content, unknown, err
}

// complete leaves a null that has no default, so that validate refuses it. An
// apply makes one of a map or list that has lost its last member but not its
// last owner.
func (s structural) complete(content map[string]any) (map[string]any, error) {
	s.walk(content, s.root, nil, func(value any, at *spec.Schema, _ *field.Path) {
		members, ok := value.(map[string]any)
		if !ok {
			return
		}
		for name, property := range at.Properties {
			if member, present := members[name]; property.Default != nil && member == nil && (!present || !property.Nullable) {
				members[name] = withIntegers(runtime.DeepCopyJSONValue(property.Default))
			}
		}
	})
	metadata, ok := content[metadataField].(map[string]any)
	if !ok && content[metadataField] != nil {
		return nil, fmt.Errorf("metadata is of type %s, but must be an object", typeOf(content[metadataField]))
	}
	metadata, _, err := throughGoType(metadata, new(metav1.ObjectMeta))
	content[metadataField] = metadata
	return content, err
}

func (s structural) validate(content map[string]any) (faults field.ErrorList) {
	s.walk(content, s.root, nil, func(value any, at *spec.Schema, path *field.Path) {
		if got := typeOf(value); !allows(at, got) {
			faults = append(faults, field.TypeInvalid(path, got, fmt.Sprintf("%s in body must be of type %s: %q", path, at.Type[0], got)))
		}
		if members, ok := value.(map[string]any); ok {
			for _, name := range at.Required {
				if _, present := members[name]; !present {
					faults = append(faults, field.Required(path.Child(name), ""))
				}
			}
		}
	})
	slices.SortFunc(faults, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
	return faults
}

// walk visits each value that has a schema, before its children. It leaves out
// metadata, which a Go type describes.
func (s structural) walk(value any, at *spec.Schema, path *field.Path, visit func(any, *spec.Schema, *field.Path)) {
	if at == nil || value == nil && at.Nullable {
		return
	}
	if name := referent(at); name == objectMetaName {
		return
	} else if name != "" {
		s.walk(value, s.referred[name], path, visit)
		return
	}
	visit(value, at, path)
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			s.walk(member, childOf(at, name), path.Child(name), visit)
		}
	case []any:
		for i := 0; at.Items != nil && i < len(value); i++ {
			s.walk(value[i], at.Items.Schema, path.Index(i), visit)
		}
	}
}

func childOf(s *spec.Schema, name string) *spec.Schema {
	if property, ok := s.Properties[name]; ok {
		return &property
	}
	return valuesOf(s)
}

func valuesOf(s *spec.Schema) *spec.Schema {
	if s.AdditionalProperties == nil {
		return nil
	}
	return s.AdditionalProperties.Schema
}

func allows(s *spec.Schema, jsonType string) bool {
	return len(s.Type) == 0 || s.Type[0] == jsonType || s.Type[0] == "number" && jsonType == "integer"
}

func typeOf(value any) string {
	switch value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case int64:
		return "integer"
	case float64:
		return "number"
	}
	return "null"
}

// withIntegers turns whole numbers into int64 in place. A schema's defaults
// hold them as floats.
func withIntegers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			value[name] = withIntegers(member)
		}
	case []any:
		for i, item := range value {
			value[i] = withIntegers(item)
		}
	case float64:
		if whole := int64(value); float64(whole) == value {
			return whole
		}
	}
	return value
}
