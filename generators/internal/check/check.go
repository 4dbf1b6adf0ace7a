// Package check reports what is wrong with a model, each problem at its place
// in the source.
package check

import (
	"fmt"
	"go/token"
	gotypes "go/types"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/generators/internal/diag"
	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/generators/internal/model"
	"github.com/applygen/applygen/internal/jsonfield"
	"github.com/applygen/applygen/internal/marker"
)

type checker struct {
	*diag.List
	model *model.Model
}

// Model adds the problems of a model to a list.
func Model(m *model.Model, problems *diag.List) {
	c := checker{problems, m}
	kinds := map[[2]string]*model.Struct{}
	for _, api := range m.Inputs {
		c.spelling(markers.Parse(api.Comments))
		if len(api.Roots) > 0 {
			c.groupVersion(api)
		}
	}
	for _, root := range m.Roots {
		c.root(root, kinds)
	}
	for _, s := range m.Structs {
		c.structure(s)
	}
	for _, pkg := range m.Packages {
		if slices.ContainsFunc(m.Inputs, func(api *model.API) bool { return api.Path == pkg.Path && !api.IsDescribed }) {
			c.Error(pkg.API.Place, "the builders would be written into the input package "+pkg.Path, "choose another --output-dir")
		}
	}
}

func (c checker) groupVersion(api *model.API) {
	if !api.GroupKnown {
		c.Error(api.Place, "the API group of "+api.Path+" is unknown",
			"add a comment // +groupName=GROUP to any of its files, or pass --group "+api.Path+"=GROUP")
	} else if api.Group != "" && len(validation.IsDNS1123Subdomain(api.Group)) > 0 {
		at := api.Place
		if declared, ok := api.Markers.First(markers.GroupName); ok {
			at = declared.Place
		}
		c.Error(at, fmt.Sprintf("%q is not a valid API group", api.Group), "use a lower-case DNS name")
	}
	if len(validation.IsDNS1035Label(api.Version)) > 0 {
		c.Error(api.Place, "the API version of "+api.Path+" is unknown", "name the folder like v1 or v1beta1, or add a comment // +versionName=VERSION")
	}
}

func (c checker) root(s *model.Struct, kinds map[[2]string]*model.Struct) {
	if slices.ContainsFunc(s.Fields, func(f *model.Field) bool { return f.Problem != "" }) {
		return
	}
	if s.Kind == nil {
		c.Error(s.Place, s.Name+" is marked as a kind but has no apiVersion and kind", "embed metav1.TypeMeta with the tag `json:\",inline\"`")
		return
	}
	if s.Markers.Has(markers.Client, markers.Resource) && !s.IsResource() && !s.Markers.Has(markers.OnlyVerbs) {
		c.Warn(s.Place, s.Name+" has no object metadata, so it cannot be applied", "embed metav1.ObjectMeta with the tag `json:\"metadata,omitempty\"`")
	}
	member, _, _ := gotypes.LookupFieldOrMethod(s.Source.GoType, true, nil, "MarshalJSON")
	if _, isMethod := member.(*gotypes.Func); isMethod {
		c.Warn(s.Place, "the builder of "+s.Name+" follows its fields and not its MarshalJSON", "keep the two alike")
	}
	for _, resource := range s.Markers.All(markers.Resource) {
		if scope := resource.Argument("scope"); scope != "" && !strings.EqualFold(scope, "Cluster") && !strings.EqualFold(scope, "Namespaced") {
			c.Mistake(resource.Place, fmt.Sprintf("unknown scope %q", scope), "use Cluster or Namespaced")
		}
		if argument, ok := resource.MisspeltArgument("scope"); ok {
			c.Mistake(resource.Place, fmt.Sprintf("unknown argument %q", argument), "write scope=Cluster or scope=Namespaced")
		}
	}
	key := [2]string{s.Kind.APIVersion, s.Kind.Name}
	if other := kinds[key]; other != nil && s.Kind.APIVersion != "" {
		c.Error(s.Place, fmt.Sprintf("the kind %s of %s is also declared in %s", s.Name, s.Kind.APIVersion, other.API.Path),
			"correct the group or version, or give each package its own --output-dir")
	}
	kinds[key] = s
}

func (c checker) structure(s *model.Struct) {
	for _, pair := range s.Conflicts {
		c.Error(pair[1].Place, fmt.Sprintf("%s.%s and %s.%s both have the JSON name %q in %s, so neither is encoded",
			pair[0].Owner.Name, pair[0].GoName, pair[1].Owner.Name, pair[1].GoName, pair[0].JSON, s.Name), "rename one, or tag it json:\"-\"")
	}
	c.spelling(s.Markers)
	for dialect, reached := range s.Reached {
		if reached {
			c.placement(s.Markers, "object", s.Name, model.Dialect(dialect))
		}
	}
	for _, field := range s.Fields {
		if field.Owner != s {
			continue // checked with the struct that declares it
		}
		c.spelling(field.Markers)
		if !c.encodable(field) {
			continue
		}
		for dialect, reached := range s.Reached {
			if reached {
				c.topology(field, model.Dialect(dialect))
			}
		}
	}
}

func nameOf(f *model.Field) string { return f.Owner.Name + "." + f.GoName }

func (c checker) encodable(f *model.Field) bool {
	if f.Problem != "" {
		c.Error(f.Place, fmt.Sprintf("the type of %s does not compile: %s", nameOf(f), f.Problem), "fix the type, or run go mod tidy if a module is missing")
		return false
	}
	if f.JSON == marker.Key {
		c.Error(f.Place, fmt.Sprintf("the JSON name of %s is reserved for tombstones", nameOf(f)), "rename the field")
	} else if f.JSON == marker.Undeclared && !f.IsUndeclared() {
		c.Error(f.Place, fmt.Sprintf("the JSON name of %s is reserved", nameOf(f)), "rename the field")
	}
	if !f.Embedded && f.Tag.Name == "" && slices.Contains(strings.Split(f.StructTag.Get("json"), ","), "inline") {
		c.Warn(f.Place, fmt.Sprintf("%s is not embedded, so encoding/json writes it as %q and does not inline it", nameOf(f), f.JSON), "embed it, or give it a JSON name")
	}
	for _, shape := range f.Shape.Chain() {
		if shape.Kind == model.Invalid {
			c.Error(f.Place, nameOf(f)+": "+shape.Problem, shape.Fix)
			return false
		}
		c.spelling(shape.Markers)
		c.inheritedEncoding(shape)
	}
	return true
}

// inheritedEncoding warns of fields that an embedded MarshalJSON hides. The
// builder agrees with encoding/json, but the author probably did not mean it.
func (c checker) inheritedEncoding(shape *model.Shape) {
	via := shape.Declaration.Marshaling.Via
	if via == nil {
		return
	}
	i := slices.IndexFunc(shape.Source.Members, func(member types.Member) bool {
		return member.Name != via.Name() && token.IsExported(member.Name) && !jsonfield.ParseTag(reflect.StructTag(member.Tags)).Skip
	})
	if i >= 0 {
		c.Warn(shape.Declaration.Members[i].Place,
			fmt.Sprintf("%s is never encoded, because its struct inherits the encoding of the embedded %s", shape.Source.Members[i].Name, via.Name()),
			"give the embedded field a Go name, or give the struct a MarshalJSON of its own")
	}
}

func (c checker) spelling(set markers.Set) {
	for _, m := range set {
		if !m.Place.Editable {
			continue
		}
		if suggestion, ok := markers.Suggest(m.Name); ok {
			c.Warn(m.Place, fmt.Sprintf("unknown marker +%s has no effect", m.Name), fmt.Sprintf("did you mean +%s?", suggestion))
		}
	}
}
