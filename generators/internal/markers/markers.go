// Package markers reads the "+name=value" comments that applygen understands.
package markers

import (
	"go/token"
	"slices"
	"strconv"
	"strings"

	"k8s.io/gengo/v2/codetags"

	"github.com/applygen/applygen/generators/internal/diag"
	"github.com/applygen/applygen/generators/internal/load"
)

// Name is a marker's name, without the plus sign.
type Name string

// The markers that have an effect. docs/tags.md describes each.
const (
	GroupName     Name = "groupName"
	VersionName   Name = "versionName"
	Generate      Name = "k8s:applyconfiguration-gen"
	ACGenerate    Name = "kubebuilder:ac:generate"
	ACOutput      Name = "kubebuilder:ac:output:package"
	OpenAPIGen    Name = "k8s:openapi-gen"
	OpenAPIModel  Name = "k8s:openapi-model-package"
	Client        Name = "genclient"
	NonNamespaced Name = "genclient:nonNamespaced"
	NoStatus      Name = "genclient:noStatus"
	OnlyVerbs     Name = "genclient:onlyVerbs"
	SkipVerbs     Name = "genclient:skipVerbs"
	ReadOnly      Name = "genclient:readonly"
	ClientMethod  Name = "genclient:method"
	ObjectRoot    Name = "kubebuilder:object:root"
	Resource      Name = "kubebuilder:resource"
	Scale         Name = "kubebuilder:subresource:scale"
	Status        Name = "kubebuilder:subresource:status"

	ListType      Name = "listType"
	ListMapKey    Name = "listMapKey"
	MapType       Name = "mapType"
	StructType    Name = "structType"
	K8sListType   Name = "k8s:listType"
	K8sListMapKey Name = "k8s:listMapKey"
	K8sMapType    Name = "k8s:mapType"
	K8sStructType Name = "k8s:structType"
	PatchStrategy Name = "patchStrategy"
	PatchMergeKey Name = "patchMergeKey"

	ExactlyOneOf          Name = "kubebuilder:validation:ExactlyOneOf"
	AtMostOneOf           Name = "kubebuilder:validation:AtMostOneOf"
	Union                 Name = "union"
	UnionDiscriminator    Name = "unionDiscriminator"
	UnionMember           Name = "unionMember"
	UnionDeprecated       Name = "unionDeprecated"
	K8sUnionDiscriminator Name = "k8s:unionDiscriminator"
	K8sUnionMember        Name = "k8s:unionMember"
	K8sZeroOrOneOfMember  Name = "k8s:zeroOrOneOfMember"

	Default            Name = "default"
	KubebuilderDefault Name = "kubebuilder:default"
	Nullable           Name = "nullable"
	Optional           Name = "optional"
	Required           Name = "required"
	K8sOptional        Name = "k8s:optional"
	K8sRequired        Name = "k8s:required"
	ValidationOptional Name = "kubebuilder:validation:Optional"
	ValidationRequired Name = "kubebuilder:validation:Required"
	ValidationType     Name = "kubebuilder:validation:Type"
	ValidationEnum     Name = "kubebuilder:validation:Enum"
	Enum               Name = "enum"
	K8sEnum            Name = "k8s:enum"
	IntOrString        Name = "kubebuilder:validation:XIntOrString"
	Schemaless         Name = "kubebuilder:validation:Schemaless"
	PreserveUnknown    Name = "kubebuilder:pruning:PreserveUnknownFields"
	XPreserveUnknown   Name = "kubebuilder:validation:XPreserveUnknownFields"
	EmbeddedResource   Name = "kubebuilder:validation:EmbeddedResource"
	XEmbeddedResource  Name = "kubebuilder:validation:XEmbeddedResource"
)

// Known lists every marker above.
var Known = []Name{
	GroupName, VersionName, Generate, ACGenerate, ACOutput, OpenAPIGen, OpenAPIModel,
	Client, NonNamespaced, NoStatus, OnlyVerbs, SkipVerbs, ReadOnly, ClientMethod, ObjectRoot, Resource, Scale, Status,
	ListType, ListMapKey, MapType, StructType, K8sListType, K8sListMapKey, K8sMapType, K8sStructType, PatchStrategy, PatchMergeKey,
	ExactlyOneOf, AtMostOneOf, Union, UnionDiscriminator, UnionMember, UnionDeprecated, K8sUnionDiscriminator, K8sUnionMember, K8sZeroOrOneOfMember,
	Default, KubebuilderDefault, Nullable, Optional, Required, K8sOptional, K8sRequired, ValidationOptional, ValidationRequired,
	ValidationType, ValidationEnum, Enum, K8sEnum, IntOrString, Schemaless, PreserveUnknown, XPreserveUnknown, EmbeddedResource, XEmbeddedResource,
}

// Marker is one parsed comment line.
type Marker struct {
	Name Name
	// Value is the text after the name, as typed.
	Value string
	Place diag.Place
	// Owner is the same for the markers of one declaration.
	Owner token.Pos
}

// Set is the markers at one place, in source order.
type Set []Marker

// Parse reads comment lines.
func Parse(comments []load.Comment) Set {
	set := make(Set, 0, len(comments))
	for _, comment := range comments {
		set = append(set, parse(comment))
	}
	return set
}

func parse(comment load.Comment) Marker {
	text := comment.Text[len("+"):]
	// kubebuilder joins the first named argument to the name with a colon.
	for _, name := range [...]Name{Resource, Scale} {
		if arguments, ok := strings.CutPrefix(text, string(name)+":"); ok {
			return Marker{name, arguments, comment.Place, comment.Owner}
		}
	}
	name, value, _ := strings.Cut(text, "=")
	if before, _, commented := strings.Cut(name, "//"); commented {
		name, value = before, ""
	}
	return Marker{Name(strings.TrimRight(name, ": \t")), strings.TrimSpace(value), comment.Place, comment.Owner}
}

// Word returns the value without quotes or a trailing comment.
func (m Marker) Word() string { return word(m.Value) }

func word(value string) string {
	if text, err := strconv.Unquote(value); err == nil {
		return text
	}
	if strings.ContainsAny(value, "#/") {
		if tag, err := codetags.Parse("word=" + strings.Replace(value, " //", " #", 1)); err == nil {
			return tag.Value
		}
	}
	return value
}

// Argument returns the value of "name=value" in a comma-separated list.
func (m Marker) Argument(name string) string {
	for argument := range strings.SplitSeq(m.Value, ",") {
		if key, value, ok := strings.Cut(argument, "="); ok && strings.TrimSpace(key) == name {
			return word(strings.TrimSpace(value))
		}
	}
	return ""
}

// All returns the markers that have any of the names.
func (s Set) All(names ...Name) Set {
	var found Set
	for _, marker := range s {
		if slices.Contains(names, marker.Name) {
			found = append(found, marker)
		}
	}
	return found
}

// First returns the first marker that has any of the names.
func (s Set) First(names ...Name) (Marker, bool) {
	for _, marker := range s {
		if slices.Contains(names, marker.Name) {
			return marker, true
		}
	}
	return Marker{}, false
}

// Word returns the Word of the First marker, or "".
func (s Set) Word(names ...Name) string {
	marker, _ := s.First(names...)
	return marker.Word()
}

// Has reports whether one of the markers is present and not set to false.
func (s Set) Has(names ...Name) bool {
	marker, ok := s.First(names...)
	return ok && marker.Word() != "false"
}

// HasPrefix reports whether any marker's name starts with prefix.
func (s Set) HasPrefix(prefix string) bool {
	return slices.ContainsFunc(s, func(m Marker) bool { return strings.HasPrefix(string(m.Name), prefix) })
}
