package model

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/internal/oneof"
	"github.com/applygen/applygen/internal/schema"
)

// findOneOfs gives each struct its own one-ofs and those of the structs that it inlines.
func (m *modeler) findOneOfs() {
	declared := make(map[*Struct][]schema.OneOf, len(m.Structs))
	for _, s := range m.Structs {
		declared[s] = m.declaredOneOfs(s)
	}
	for _, s := range m.Structs {
		owners := []*Struct{s}
		for _, field := range slices.Concat(s.via...) {
			if !slices.Contains(owners, field.Owner) {
				owners = append(owners, field.Owner)
			}
		}
		for _, owner := range owners {
			for _, o := range declared[owner] {
				s.addOneOf(o, owner)
			}
		}
	}
}

// addOneOf leaves out the members that are shadowed, or that this version lacks.
func (s *Struct) addOneOf(o schema.OneOf, owner *Struct) {
	isHidden := func(name string) bool { return s.Field(name) == nil || s.Field(name) != owner.Field(name) }
	o.Members = slices.DeleteFunc(slices.Clone(o.Members), isHidden)
	if o.Discriminator != "" && isHidden(o.Discriminator) {
		o.Discriminator, o.Values = "", nil
	}
	isUseful := len(o.Members) > 1 || len(o.Members) == 1 && o.Discriminator != ""
	if isUseful && !slices.ContainsFunc(s.OneOfs, func(other schema.OneOf) bool { return reflect.DeepEqual(o, other) }) {
		s.OneOfs = append(s.OneOfs, o)
	}
}

func (s *Struct) inOneOf(f *Field) bool {
	return slices.ContainsFunc(s.OneOfs, func(o schema.OneOf) bool { return o.Has(f.JSON) })
}

func (m *modeler) declaredOneOfs(s *Struct) (oneOfs []schema.OneOf) {
	// Only the table speaks for k8s.io/api, where +union often lacks what it needs.
	if known, isBuiltIn := oneof.BuiltIn(s.SchemaName); isBuiltIn {
		return known
	}
	for _, marker := range s.Markers.All(markers.ExactlyOneOf, markers.AtMostOneOf) {
		names := marker.Words()
		for _, name := range names {
			if s.Field(name) == nil {
				m.problems.Warn(marker.Place, fmt.Sprintf("+%s names %q, which is no field of %s", marker.Name, name, s.Name), "give JSON names, separated by semicolons")
			}
		}
		oneOfs = append(oneOfs, schema.OneOf{Members: names})
	}
	for _, u := range append(taggedUnions(s), legacyUnion(s)) {
		oneOfs = append(oneOfs, m.oneOfFor(u))
	}
	return oneOfs
}

// union is a one-of as markers on fields give it.
type union struct {
	discriminator *Field
	members       []*Field
	// values has what the discriminator says for the members whose markers tell.
	values map[*Field]string
}

func (u *union) add(f *Field, value string) {
	if u.values == nil {
		u.values = map[*Field]string{}
	}
	u.members, u.values[f] = append(u.members, f), value
}

// taggedUnions reads validation-gen's tags.
func taggedUnions(s *Struct) (unions []*union) {
	byName := map[string]*union{}
	for _, f := range s.Fields {
		if f.Owner != s {
			continue
		}
		for _, tag := range f.Markers.UnionTags() {
			name := fmt.Sprint(tag.Name == markers.K8sZeroOrOneOfMember, tag.Union)
			if byName[name] = cmp.Or(byName[name], &union{}); tag.Name == markers.K8sUnionDiscriminator {
				byName[name].discriminator = f
			} else {
				byName[name].add(f, tag.MemberName)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		unions = append(unions, byName[name])
	}
	return unions
}

// legacyUnion reads +union. Unless some fields are marked as its members, all
// optional ones are.
func legacyUnion(s *Struct) *union {
	marked, optional := &union{}, &union{}
	for _, f := range s.Fields {
		// The marker's name ends at "=", so it takes in the option if there is no value.
		member, isMember := f.Markers.First(markers.UnionMember, markers.UnionMember+",optional", markers.UnionDeprecated)
		switch {
		case f.Owner != s:
		case f.Markers.Has(markers.UnionDiscriminator):
			marked.discriminator, optional.discriminator = f, f
		case isMember:
			member.Value, _, _ = strings.Cut(member.Value, ",")
			marked.add(f, member.Word())
		case !f.IsRequired() && s.Markers.Has(markers.Union) && len(f.Markers.UnionTags()) == 0:
			optional.add(f, "")
		}
	}
	if len(marked.members) > 0 || slices.ContainsFunc(s.Fields, func(f *Field) bool { return f.Owner == s && len(f.Markers.UnionTags()) > 0 }) {
		return marked
	}
	return optional
}

func (m *modeler) oneOfFor(u *union) (o schema.OneOf) {
	d := u.discriminator
	if d == nil {
		for _, f := range u.members {
			o.Members = append(o.Members, f.JSON)
		}
		return o
	}
	if d.Shape.Deref().Kind != String || d.IsQuoted() {
		m.problems.Warn(d.Place, fmt.Sprintf("the discriminator %s.%s is no string, so its union has no effect", d.Owner.Name, d.GoName), "give it a string type")
		return o
	}
	o.Discriminator, o.Values = d.JSON, map[string]string{}
	allowed := m.Enum(d.Shape.Deref(), d.Markers)
	for _, f := range u.members {
		if value, ok := discriminatorValue(f, u.values[f], allowed); ok {
			o.Members, o.Values[f.JSON] = append(o.Members, f.JSON), value
		} else {
			m.problems.Warn(f.Place, fmt.Sprintf("no value of %s.%s stands for %s, so that is left out of the union", d.Owner.Name, d.GoName, f.GoName),
				`name one with +unionMember=VALUE or +k8s:unionMember(memberName: "VALUE")`)
		}
	}
	return o
}

// discriminatorValue is the member's Go name, unless a marker gives another or
// the discriminator's enum spells it otherwise.
func discriminatorValue(f *Field, marked string, allowed []any) (string, bool) {
	if value := cmp.Or(marked, f.GoName); len(allowed) == 0 || slices.Contains(allowed, any(value)) {
		return value, true
	}
	for _, value := range allowed {
		if text, _ := value.(string); marked == "" && (strings.EqualFold(text, f.GoName) || strings.EqualFold(text, f.JSON)) {
			return text, true
		}
	}
	return "", false
}
