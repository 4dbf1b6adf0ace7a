package crd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/applygen/applygen/generators/internal/model"
)

// This file holds an API server's rules for a schema, where they bear on types.

func (r *Reader) notStructural(node *yaml.Node, problem, fix string) {
	r.fail(node, "the schema is not structural: "+problem, fix)
}

// checkKeywords reports whether a schema has no keyword that a CRD forbids.
func (r *Reader) checkKeywords(node *yaml.Node, at location) bool {
	for key := range members(node) {
		switch key.Value {
		case "type", "description", "properties", "items", "required", "format", "default", "enum", "nullable", "additionalProperties",
			"title", "example", "externalDocs", "pattern", "multipleOf", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
			"minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "allOf", "anyOf", "oneOf", "not",
			model.ExtensionListType, model.ExtensionListKeys, model.ExtensionMapType,
			extensionEmbedded, extensionIntOrString, extensionPreserve, "x-kubernetes-validations":
		case "$ref", "$schema", "id", "definitions", "dependencies", "patternProperties", "additionalItems":
			r.notStructural(key, fmt.Sprintf("%s has %s, which a CRD cannot use", at.path, key.Value), "write the schema out without it")
			return false
		default:
			r.problems.Warn(r.place(key), fmt.Sprintf("the unknown keyword %q has no effect", key.Value), "check its spelling and indentation")
		}
	}
	return true
}

func (r *Reader) checkList(list *schema, node *yaml.Node, at location) {
	item, where := list.element, child(node, model.ExtensionListType)
	switch {
	case list.listType == model.Atomic:
	case item.nullable:
		r.fail(where, "the items of "+at.path+" are nullable, which only those of an atomic list may be", "remove nullable")
	case list.listType == model.Set:
		if !item.form.isScalar() && item.form != formAnything && !item.atomic && item.listType != model.Atomic {
			r.fail(where, at.path+" is a set, but its items are neither scalar nor atomic", "make it a list of type map or atomic")
		}
	case item.form != formStruct:
		r.fail(where, at.path+" is a list of type map, but its items have no properties", "make it a set or an atomic list")
	case len(list.keys) == 0:
		r.fail(where, at.path+" is a list of type map with no keys", "add "+model.ExtensionListKeys)
	default:
		r.checkKeys(list, node, at)
	}
}

func (r *Reader) checkKeys(list *schema, node *yaml.Node, at location) {
	required := r.texts(child(node, "items"), "required")
	for i, name := range list.keys {
		fail := func(problem, fix string) {
			r.fail(child(node, model.ExtensionListKeys), fmt.Sprintf("the list key %q of %s %s", name, at.path, problem), fix)
		}
		key := list.element.property(name)
		if list.element.resource && (name == "apiVersion" || name == "kind") {
			key = &schema{form: formString}
		}
		switch {
		case key == nil:
			fail("is not a property of its items", "correct the name")
		case slices.Contains(list.keys[:i], name):
			fail("is repeated", "keep one")
		case !key.form.isScalar() && key.form != formAnything:
			fail("is not scalar", "choose a string, number or boolean")
		case key.nullable:
			fail("is nullable", "remove nullable from it")
		case key.fallback == "" && !slices.Contains(required, name):
			fail("is neither required nor defaulted", "add it to required, or give it a default")
		}
	}
}

// checkJunctors checks that allOf, anyOf, oneOf and not only restrict values.
// Builders take no fields from them, which would be wrong if they declared any.
func (r *Reader) checkJunctors(node *yaml.Node, s *schema, at location) {
	for key, value := range members(node) {
		switch key.Value {
		case "not":
			r.checkRestriction(value, s, at)
		case "allOf", "anyOf", "oneOf":
			for _, branch := range items(value) {
				r.checkRestriction(branch, s, at)
			}
		}
	}
}

// checkRestriction is given a nil schema below a property that is not declared.
func (r *Reader) checkRestriction(node *yaml.Node, s *schema, at location) {
	s = cmp.Or(s, &schema{form: formAnything})
	for key, value := range members(node) {
		switch name := key.Value; {
		case name == "type" && (s.form == formIntOrString || s.form == formQuantity), name == "x-kubernetes-validations":
		case name == "type", name == "default", name == "$ref", strings.HasPrefix(name, "x-kubernetes-"):
			r.notStructural(key, fmt.Sprintf("%s has %s inside allOf, anyOf, oneOf or not", at.path, name), "declare it outside them")
		case name == "items":
			r.checkRestriction(value, s.element, at)
		case name == "properties":
			for property, restriction := range members(value) {
				declared := s.property(property.Value)
				// A server looks for this only at the root, and elsewhere prunes the property.
				if declared == nil && at.depth == 0 && s.form == formStruct && !slices.Contains([]string{"apiVersion", "kind", "metadata"}, property.Value) {
					r.notStructural(property, fmt.Sprintf("%s has the property %q only inside allOf, anyOf, oneOf or not", at.path, property.Value), "declare it outside them too")
				}
				r.checkRestriction(restriction, declared, at)
			}
		}
	}
	r.checkJunctors(node, s, at)
}
