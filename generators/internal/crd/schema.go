package crd

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/applygen/applygen/generators/internal/diag"
	"github.com/applygen/applygen/generators/internal/model"
	"github.com/applygen/applygen/internal/jsonfield"
	"github.com/applygen/applygen/internal/marker"
)

const (
	extensionEmbedded    = "x-kubernetes-embedded-resource"
	extensionIntOrString = "x-kubernetes-int-or-string"
	extensionPreserve    = "x-kubernetes-preserve-unknown-fields"
)

// form is what a schema becomes in Go.
type form uint8

// The scalars come first.
const (
	formString form = iota
	formInt32
	formInt64
	formNumber
	formBoolean
	formBytes
	formTime
	formIntOrString
	formQuantity

	formAnything
	formStruct
	formMap
	formList
)

func (f form) isScalar() bool { return f < formAnything }

// schema is one place in a structural schema, less its validation rules.
type schema struct {
	place       diag.Place
	description string
	// These two belong to the property, and not to its type.
	nullable bool
	// fallback is the default, as JSON.
	fallback string

	// id is equal for schemas that give the same type. See signature.
	id   int
	form form
	// enum holds strings or int64s, sorted.
	enum []any
	// properties is sorted by name.
	properties []property
	// element is a list's or a map's.
	element  *schema
	listType string
	keys     []string
	// atomic describes a struct or map, open and resource a struct. A resource
	// has apiVersion, kind and metadata besides its properties.
	atomic, open, resource bool
	// oneOfs holds the groups of properties of which at most one may be set.
	oneOfs [][]string
}

type property struct {
	name string
	*schema
}

func (s *schema) property(name string) *schema {
	if i, found := slices.BinarySearchFunc(s.properties, name, func(p property, name string) int { return cmp.Compare(p.name, name) }); found {
		return s.properties[i].schema
	}
	return nil
}

// signature spells all that shapes the generated type. Whatever is added to
// schema and changes a builder's methods belongs here too.
func (s *schema) signature() string {
	out := append(make([]byte, 0, 64), byte(s.form))
	if len(s.enum) > 0 || !s.form.isScalar() {
		out = fmt.Appendf(out, "%#v %s %q %t %t %t %q", s.enum, s.listType, s.keys, s.atomic, s.open, s.resource, s.oneOfs)
	}
	add := func(name string, inner *schema) {
		out = strconv.AppendInt(append(append(out, 0), name+"\x00"...), int64(inner.id), 10)
		out = append(strconv.AppendBool(out, inner.nullable), inner.fallback...)
	}
	for _, p := range s.properties {
		add(p.name, p.schema)
	}
	if s.element != nil {
		add("", s.element)
	}
	return string(out)
}

func (r *Reader) identify(s *schema) *schema {
	signature := s.signature()
	if s.id = r.ids[signature]; s.id == 0 {
		s.id = len(r.ids) + 1
		r.ids[signature] = s.id
	}
	return s
}

// location is where a schema stands.
type location struct {
	path  string
	depth int
	// open is set for the items of a list that preserves unknown fields.
	open bool
}

func (l location) below(step string) location {
	return location{path: l.path + step, depth: l.depth + 1}
}

// schema reads a structural schema. After a fault it returns a stand-in.
func (r *Reader) schema(node *yaml.Node, at location) *schema {
	s := &schema{place: r.place(node), form: formAnything}
	switch {
	case at.depth > maxDepth:
		r.fail(node, tooDeep, tooDeepFix)
	case len(at.path) > maxPathBytes:
		r.fail(node, fmt.Sprintf("the path to this schema is longer than the limit of %d bytes", maxPathBytes), tooDeepFix)
	case r.expect(node, yaml.MappingNode, "the schema of "+at.path) && r.checkKeywords(node, at):
		s.description, s.nullable = text(child(node, "description")), r.flag(node, "nullable")
		r.readForm(s, node, at)
		r.readTopology(s, node, at)
		r.readValues(s, node, at)
		r.checkJunctors(node, s, at)
		s.readOneOfs(node)
	}
	return r.identify(s)
}

func (r *Reader) readForm(s *schema, node *yaml.Node, at location) {
	typeName, format := text(child(node, "type")), text(child(node, "format"))
	at.open = r.flag(node, extensionPreserve) || at.open
	s.resource = r.flag(node, extensionEmbedded) || at.depth == 0
	switch {
	case s.resource && typeName != "object" && (typeName != "" || at.depth > 0 || !at.open):
		r.notStructural(node, at.path+" is a resource but not of type object", "add type: object")
	case r.flag(node, extensionIntOrString):
		// Only the pattern tells a quantity, by its binary suffixes.
		if s.form = formIntOrString; strings.Contains(text(child(node, "pattern")), "[KMGTPE]i") {
			s.form = formQuantity
		}
	case typeName == "string":
		s.form = map[string]form{"byte": formBytes, "date-time": formTime, "datetime": formTime}[format]
	case typeName == "integer" && format == "int32":
		s.form = formInt32
	case typeName == "integer":
		s.form = formInt64
	case typeName == "number":
		s.form = formNumber
	case typeName == "boolean":
		s.form = formBoolean
	case typeName == "array" && child(node, "items") == nil:
		r.notStructural(node, "the array "+at.path+" has no items", "add items")
	case typeName == "array":
		inner := at.below("[]")
		inner.open = at.open
		s.form, s.element = formList, r.schema(child(node, "items"), inner)
	case typeName == "object", typeName == "" && at.open && (s.resource || child(node, "properties") != nil):
		r.readObject(s, node, at)
	case child(node, "type") != nil:
		r.fail(child(node, "type"), "the type of "+at.path+" is unknown", "use one of object, array, string, integer, number and boolean, with nullable: true for null")
	case !at.open:
		r.notStructural(node, at.path+" has no type", "add type, "+extensionIntOrString+" or "+extensionPreserve)
	}
}

func (r *Reader) readObject(s *schema, node *yaml.Node, at location) {
	s.form, s.open = formStruct, at.open
	properties := child(node, "properties")
	if r.expect(properties, yaml.MappingNode, "properties") && len(properties.Content) > 2*maxProperties {
		r.fail(properties, fmt.Sprintf("%s has more than the limit of %d properties", at.path, maxProperties), "describe them with additionalProperties")
		return
	}
	for key, value := range members(properties) {
		inner := r.schema(value, at.below("."+key.Value))
		if !s.resource || !r.isImplied(key, inner, at) {
			r.checkPropertyName(key)
			s.properties = append(s.properties, property{key.Value, inner})
		}
	}
	slices.SortFunc(s.properties, func(a, b property) int { return cmp.Compare(a.name, b.name) })

	switch additional := child(node, "additionalProperties"); {
	case additional == nil:
	case s.resource:
		r.notStructural(additional, "the resource "+at.path+" has additionalProperties", "use "+extensionPreserve)
	case additional.Kind == yaml.ScalarNode:
		s.open = r.flag(node, "additionalProperties") || s.open
	case len(s.properties) > 0:
		r.notStructural(additional, at.path+" has both properties and additionalProperties", "keep one, or use "+extensionPreserve)
	default:
		s.form, s.open, s.element = formMap, false, r.schema(additional, at.below("[*]"))
	}
	if s.open && len(s.properties) == 0 && !s.resource {
		s.form, s.open, s.element = formMap, false, r.identify(&schema{form: formAnything})
	}
}

// isImplied reports whether a resource has a property whatever its schema says.
func (r *Reader) isImplied(key *yaml.Node, s *schema, at location) bool {
	switch key.Value {
	case "apiVersion", "kind":
		if s.form != formString {
			r.notStructural(key, at.path+"."+key.Value+" is not a string", "give it type: string")
		}
	case "metadata":
		restricts := slices.ContainsFunc(s.properties, func(p property) bool { return p.name != "name" && p.name != "generateName" })
		if s.form != formStruct && s.form != formMap {
			r.notStructural(key, at.path+".metadata is not an object", "give it type: object")
		} else if at.depth == 0 && restricts {
			r.notStructural(key, at.path+".metadata has properties other than name and generateName", "remove them")
		}
	default:
		return false
	}
	return true
}

func (r *Reader) checkPropertyName(key *yaml.Node) {
	const fix = "rename it, or remove it from a copy of the CRD and set " + extensionPreserve + " on its object"
	if name := key.Value; name == marker.Key || name == marker.Undeclared {
		r.fail(key, fmt.Sprintf("the property name %q is reserved", name), "rename it")
	} else if name == "" || jsonfield.ParseTag(structTag(name)).Name != name {
		r.fail(key, fmt.Sprintf("a Go struct tag cannot hold the property name %q", name), fix)
	}
}

// structTag has no omitempty, so that the model takes a list's key as required.
func structTag(name string) reflect.StructTag {
	return reflect.StructTag("json:" + strconv.Quote(name+","))
}

func (r *Reader) readTopology(s *schema, node *yaml.Node, at location) {
	if mapType := r.choice(node, model.ExtensionMapType, "object", model.Atomic, model.Granular); mapType != "" {
		s.atomic = mapType == model.Atomic
	}
	listType := r.choice(node, model.ExtensionListType, "array", model.Atomic, model.Set, model.Keyed)
	keys := r.texts(node, model.ExtensionListKeys)
	if len(keys) > 0 && listType != model.Keyed {
		r.fail(child(node, model.ExtensionListKeys), at.path+" has list keys but is not a list of type map", "add "+model.ExtensionListType+": map")
	}
	if s.form == formList {
		s.listType, s.keys = cmp.Or(listType, model.Atomic), keys
		r.checkList(s, node, at)
	}
}

// choice reads an extension that has one of a few values, and suits one type.
func (r *Reader) choice(node *yaml.Node, extension, typeName string, allowed ...string) string {
	value := child(node, extension)
	switch {
	case value == nil:
	case !slices.Contains(allowed, value.Value):
		r.fail(value, fmt.Sprintf("%s has the unknown value %q", extension, value.Value), "use one of "+strings.Join(allowed, ", "))
	case text(child(node, "type")) != typeName:
		r.fail(value, extension+" is on a schema that is not of type "+typeName, "remove it")
	default:
		return value.Value
	}
	return ""
}

// readValues reads the default and the enum.
func (r *Reader) readValues(s *schema, node *yaml.Node, at location) {
	if value := child(node, "default"); value != nil {
		if s.fallback = r.json(value); !s.form.admits(s.fallback) {
			r.fail(value, "the default of "+at.path+" is not of its type", "correct it, with quotes around a string")
		}
	}
	if values := child(node, "enum"); r.expect(values, yaml.SequenceNode, "enum") {
		var texts []string
		var numbers []int64
		for _, value := range values.Content {
			// A value of another type can never be sent, so it needs no constant.
			var number int64
			if s.form == formString && value.ShortTag() == "!!str" {
				texts = append(texts, value.Value)
			} else if value.ShortTag() == "!!int" && value.Decode(&number) == nil && (s.form == formInt64 || s.form == formInt32 && number == int64(int32(number))) {
				numbers = append(numbers, number)
			}
		}
		s.enum = append(distinct(texts), distinct(numbers)...)
	}
}

func distinct[T cmp.Ordered](values []T) (sorted []any) {
	slices.Sort(values)
	for _, value := range slices.Compact(values) {
		sorted = append(sorted, value)
	}
	return sorted
}

// admits reports whether JSON text starts as a value of this form does.
func (f form) admits(value string) bool {
	const number = "-0123456789"
	starts := [...]string{
		formString: `"`, formBytes: `"`, formTime: `"`, formInt32: number, formInt64: number, formNumber: number, formBoolean: "tf",
		formIntOrString: `"` + number, formQuantity: `"` + number, formStruct: "{", formMap: "{", formList: "[",
	}[f]
	return starts == "" || value == "" || strings.Contains(starts, value[:1])
}
