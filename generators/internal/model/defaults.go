package model

import (
	"cmp"
	"errors"
	"fmt"
	gotypes "go/types"
	"slices"
	"strconv"
	"strings"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/generators/internal/load"
	"github.com/applygen/applygen/generators/internal/markers"
)

// Default returns the default that a field declares, or nil.
func (m *Model) Default(f *Field, d Dialect) (any, error) {
	if f.openAPI != nil && f.openAPI.Default != nil && !f.IsRequired() {
		return f.openAPI.Default, nil
	}
	if marker, ok := f.Markers.First(markers.KubebuilderDefault); ok && d == Custom {
		return kubebuilderValue(marker.Value, f.JSONType())
	}
	set, pkg := f.Markers, f.pkg
	if shape := f.Shape.Deref(); d == BuiltIn && len(set.All(markers.Default)) == 0 {
		set, pkg = shape.Markers, shape.Source.Name.Package
	}
	marker, ok := set.First(markers.Default)
	if !ok {
		return nil, nil
	}
	text := marker.Value
	if name, isRef := load.ParseRef(text, pkg); isRef {
		if d == Custom {
			return nil, nil // controller-gen skips these
		}
		constant := m.Universe.Package(name.Package).Constants[name.Name]
		if constant == nil {
			return nil, fmt.Errorf("%s names no constant", text)
		}
		if text = *constant.ConstValue; basicKind(constant.Underlying.GoType) == String {
			return text, nil
		}
	}
	var value any
	if err := kjson.UnmarshalCaseSensitivePreserveInts([]byte(text), &value); err != nil {
		return nil, fmt.Errorf("%s is not JSON", text)
	}
	return value, nil
}

// kubebuilderValue reads kubebuilder's notation, where strings need no quotes.
func kubebuilderValue(text, jsonType string) (any, error) {
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted, nil
	}
	if jsonType == "string" {
		return text, nil
	}
	if inner, ok := strings.CutPrefix(text, "{"); ok && jsonType == "array" {
		text = "[" + strings.TrimSuffix(inner, "}") + "]"
	}
	var value any
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || kjson.UnmarshalCaseSensitivePreserveInts(converted, &value) != nil {
		return nil, errors.New(text + " is not a value")
	}
	return value, nil
}

// ImplicitDefault returns the zero value that openapi-gen gives as the default
// of a field that is always encoded, or nil.
func (f *Field) ImplicitDefault() any {
	switch {
	case f.Shape.Kind == Object:
		return map[string]any{}
	case f.Tag.OmitEmpty, f.Tag.OmitZero, f.IsQuoted():
		return nil
	}
	return map[ShapeKind]any{String: "", Integer: 0, Number: 0, Boolean: false}[f.Shape.Kind]
}

// KeyMayBeOmitted reports whether a list item may leave out this key field.
func (m *Model) KeyMayBeOmitted(f *Field, d Dialect) bool {
	value, _ := m.Default(f, d) // package check reports a bad one
	return value != nil || d == BuiltIn && !f.IsRequired()
}

// Enum returns the values that a shape's type allows, or nil for any.
func (m *Model) Enum(shape *Shape, field markers.Set) []any {
	if described := shape.Declaration.Described; described != nil {
		return described.Enum
	}
	var values []any
	if marker, ok := slices.Concat(field, shape.Markers).First(markers.ValidationEnum); ok {
		list := strings.Split(marker.Value, ";")
		if inner, braced := strings.CutPrefix(marker.Value, "{"); braced {
			list = strings.Split(strings.TrimSuffix(inner, "}"), ",")
		}
		for _, text := range list {
			value, err := kubebuilderValue(strings.TrimSpace(text), shape.JSONType())
			if err != nil {
				return nil
			}
			values = append(values, value)
		}
		return values
	}
	if shape.Kind != String || !shape.Markers.Has(markers.Enum, markers.K8sEnum) {
		return nil
	}
	for _, constant := range m.Universe.Package(shape.Source.Name.Package).Constants {
		if gotypes.Identical(constant.Underlying.GoType, shape.Source.GoType) {
			values = append(values, *constant.ConstValue)
		}
	}
	slices.SortFunc(values, func(a, b any) int { return cmp.Compare(a.(string), b.(string)) })
	return slices.Compact(values)
}
