package model

import (
	"cmp"
	"fmt"
	"go/token"
	gotypes "go/types"
	"slices"
	"strings"

	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/generators/internal/markers"
)

const metaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"

func (s *Struct) isMeta(name string) bool {
	return s != nil && s.Source.Name == types.Name{Package: metaPackage, Name: name}
}

// IsObjectMeta reports whether the struct is metav1.ObjectMeta.
func (s *Struct) IsObjectMeta() bool { return s.isMeta("ObjectMeta") }

func (s *Struct) hasTypeMeta() bool {
	kind, version := s.Field("kind"), s.Field("apiVersion")
	return kind != nil && version != nil && kind.Owner.isMeta("TypeMeta") && version.Owner == kind.Owner && kind.Owner != s
}

func (s *Struct) metadata() *Struct {
	if field := s.Field("metadata"); field != nil {
		return field.Shape.Deref().Struct
	}
	return nil
}

// embedsMeta answers from the source alone, before anything is modelled.
func embedsMeta(t *types.Type, name string) bool {
	object, _, _ := gotypes.LookupFieldOrMethod(t.GoType, true, nil, name)
	field, ok := object.(*gotypes.Var)
	return ok && field.Embedded() && strings.TrimPrefix(gotypes.Unalias(field.Type()).String(), "*") == metaPackage+"."+name
}

func isResource(set markers.Set) bool {
	return set.Has(markers.Client) || set.Has(markers.Resource) || set.Has(markers.ObjectRoot) || set.Has(markers.ACGenerate)
}

func canBeApplied(set markers.Set) bool {
	if len(set.All(markers.ACGenerate)) > 0 {
		return set.Has(markers.ACGenerate)
	}
	if !isResource(set) || set.Has(markers.ReadOnly) {
		return false
	}
	verbs := func(name markers.Name) []string {
		return strings.FieldsFunc(set.Word(name), func(r rune) bool { return r == ',' || r == ' ' })
	}
	only, skipped := verbs(markers.OnlyVerbs), verbs(markers.SkipVerbs)
	return slices.ContainsFunc([]string{"apply", "applyStatus"}, func(verb string) bool {
		return !slices.Contains(skipped, verb) && (len(only) == 0 || slices.Contains(only, verb))
	})
}

func (m *modeler) findRoots() {
	// seeds holds the inputs of apply methods: true if named without a package.
	seeds := map[types.Name]bool{}
	for _, api := range m.Inputs {
		for _, t := range api.Types {
			for _, method := range markers.Parse(m.program.Declaration(t).Comments).All(markers.ClientMethod) {
				if method.Argument("verb") != "apply" {
					continue
				}
				input := types.ParseFullyQualifiedName(method.Argument("input"))
				if input.Name == "" {
					input = t.Name
				}
				unqualified := input.Package == ""
				input.Package = cmp.Or(input.Package, api.Path)
				seeds[input] = seeds[input] || unqualified
			}
		}
	}
	m.unwalked = map[*Struct]bool{}
	for _, api := range m.Inputs {
		for _, t := range api.Types {
			if unqualified, seeded := seeds[t.Name]; m.isRoot(t, seeded) {
				root := m.structOf(t, origin{host: api})
				m.unwalked[root] = unqualified && !canBeApplied(root.Markers)
				api.Roots, m.Roots = append(api.Roots, root), append(m.Roots, root)
			}
		}
	}
}

func (m *modeler) isRoot(t *types.Type, seeded bool) bool {
	declaration := m.program.Declaration(t)
	set := markers.Parse(declaration.Comments)
	named, _ := t.GoType.(*gotypes.Named)
	if t.Kind != types.Struct || named == nil || named.TypeParams().Len() > 0 || !token.IsExported(t.Name.Name) {
		if declaration.Problem != "" && canBeApplied(set) {
			m.problems.Error(declaration.Place, fmt.Sprintf("%s does not compile: %s", t.Name.Name, declaration.Problem), "fix the type")
		} else if canBeApplied(set) && !embedsMeta(t, "ListMeta") {
			m.problems.Warn(declaration.Place, t.Name.Name+" is marked as a kind but gets no builder", "declare it as an exported struct type with no type parameters")
		}
		return false
	}
	if embedsMeta(t, "ListMeta") {
		return false
	}
	// The internal version of an API, which is never sent, has no JSON tags.
	if slices.ContainsFunc(t.Members, func(member types.Member) bool {
		return member.Type.Name == types.Name{Package: metaPackage, Name: "ObjectMeta"} && member.Tags == ""
	}) {
		return false
	}
	return seeded || canBeApplied(set) || m.options.AllKinds && embedsMeta(t, "TypeMeta")
}

// describeKinds gives a Kind to every root, and to other structs that declare
// TypeMeta in a package whose group is known.
func (m *modeler) describeKinds() {
	for _, s := range m.Structs {
		isRoot := slices.Contains(s.API.Roots, s)
		declaresTypeMeta := slices.ContainsFunc(s.members, func(member *Field) bool {
			return member != nil && member.JSON == "" && member.Shape.Deref().Struct.isMeta("TypeMeta")
		})
		if !s.hasTypeMeta() || !isRoot && (!declaresTypeMeta || s.API.APIVersion() == "") {
			continue
		}
		s.Kind = &Kind{APIVersion: s.API.APIVersion(), Name: s.Name, IsRoot: isRoot}
		own := markers.Parse(m.program.Declaration(s.Source).Comments)
		s.Kind.BuiltIn = isServedByKubernetes(s.API.Path)
		s.Kind.HasStatus = !s.Kind.BuiltIn && own.Has(markers.Status)
		if !s.metadata().IsObjectMeta() {
			continue
		}
		if s.Kind.Subresources = subresources(s, own); s.Described != nil {
			s.Kind.Name, s.Kind.Subresources = s.Described.Kind, s.Described.Subresources
			s.Kind.HasStatus = slices.Contains(s.Kind.Subresources, "status")
		}
		if isResource(own) {
			s.Kind.Scope = Namespaced
		}
		if own.Has(markers.NonNamespaced) || slices.ContainsFunc(own.All(markers.Resource), func(marker markers.Marker) bool {
			return strings.EqualFold(marker.Argument("scope"), "Cluster")
		}) {
			s.Kind.Scope = Cluster
		}
	}
}

// isServedByKubernetes reports whether kube-apiserver is built with a package's
// types. No marker tells: custom resources may carry all that built-in kinds do.
func isServedByKubernetes(importPath string) bool {
	return slices.ContainsFunc([]string{builtInAPIs, "k8s.io/apiextensions-apiserver/pkg/apis/", "k8s.io/kube-aggregator/pkg/apis/"},
		func(prefix string) bool { return strings.HasPrefix(importPath, prefix) })
}

func subresources(s *Struct, set markers.Set) []string {
	var names []string
	if s.Field("status") != nil && !set.Has(markers.NoStatus) {
		names = append(names, "status")
	}
	if set.Has(markers.Scale) {
		names = append(names, "scale")
	}
	for _, method := range set.All(markers.ClientMethod) {
		if name := method.Argument("subresource"); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsResource reports whether the struct is a kind with object metadata.
func (s *Struct) IsResource() bool { return s.Kind != nil && s.metadata().IsObjectMeta() }

func (m *modeler) settleDialects() {
	type visit struct {
		s       *Struct
		dialect Dialect
	}
	var queue []visit
	for _, root := range m.Roots {
		queue = append(queue, visit{root, root.API.Dialect})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		s, dialect := queue[0].s, queue[0].dialect
		if s.Reached[dialect] {
			continue
		}
		s.Reached[dialect] = true
		for _, child := range s.children() {
			if child.IsObjectMeta() {
				queue = append(queue, visit{child, BuiltIn})
			} else {
				queue = append(queue, visit{child, dialect})
			}
		}
	}
	for _, s := range m.Structs {
		switch {
		case len(s.API.Roots) > 0:
			s.Dialect = s.API.Dialect
		case !s.Reached[Custom]:
			s.Dialect = BuiltIn
		}
	}
}
