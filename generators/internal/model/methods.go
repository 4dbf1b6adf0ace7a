package model

import (
	"cmp"
	"slices"
	"strings"
)

// fixedMethods are those that do not depend on a builder's fields. They are
// reserved on every builder, so that a name does not depend on which it has.
var fixedMethods = []string{"DeepCopy", "IsApplyConfiguration", "MarshalJSON", "UnmarshalJSON", "GetKind", "GetAPIVersion", "GetName", "GetNamespace"}

// nameMethods settles the names of a builder's methods and fields.
func (m *modeler) nameMethods(b *Builder, candidates []*candidate) {
	stems := m.stems(candidates)
	names := nameSet{}
	for _, name := range fixedMethods {
		names.claim(name)
	}
	for _, member := range b.Members {
		if member.Embeds != nil {
			names.claim(member.Name)
		}
	}
	ordered := slices.SortedFunc(slices.Values(candidates), func(a, b *candidate) int { return cmp.Compare(stems[a], stems[b]) })
	claimIf := func(exists bool, name string) string {
		if !exists {
			return ""
		}
		return names.claim(name)
	}
	for _, c := range ordered {
		stem := stems[c]
		c.With = names.claim("With" + stem)
		c.Replace, c.Edit = claimIf(c.can.replace, "Replace"+stem), claimIf(c.can.edit, "Edit"+stem)
		c.Null, c.Unset = claimIf(c.can.null, "Null"+stem), claimIf(c.can.unset, "Unset"+stem)
	}
	for _, c := range ordered {
		stem := stems[c]
		c.EditItem = claimIf(c.can.editItem, "Edit"+stem+"Item")
		c.UnsetKey, c.UnsetItem = claimIf(c.can.unsetKey, "Unset"+stem+"Key"), claimIf(c.can.unsetItem, "Unset"+stem+"Item")
	}
	for _, c := range ordered {
		if c.member != nil && c.member.Embeds == nil {
			// Taking the stem keeps a field from hiding metadata's Name.
			if !m.options.Compat || names[c.member.Name] {
				c.member.Name = stems[c]
			}
			c.member.Name = names.claim(c.member.Name)
		}
	}
	for _, c := range candidates {
		names[stems[c]] = true // promoted fields stay reachable
		b.Setters = append(b.Setters, c.Setter)
	}
	b.StateField = names.claim("Tombstones")
	// These choose last, so that they rename nothing that the first release named.
	for _, c := range ordered {
		c.Only = claimIf(c.can.only, "Only"+stems[c])
	}
	b.HasDeepCopyInto = !names["DeepCopyInto"]
}

// stems gives each field the name that follows "With". Where fields share a Go
// name, metadata keeps it, or else the one shallowest field. The others are
// named after their JSON path.
func (m *modeler) stems(candidates []*candidate) map[*candidate]string {
	rank := make(map[*candidate]int, len(candidates))
	rivals := map[string][]*candidate{}
	for i, c := range candidates {
		switch {
		case c.isMeta:
		case m.options.Compat:
			rank[c] = i + 1 // applyconfiguration-gen prefers the first declared
		default:
			rank[c] = c.depth
		}
		rivals[c.Field.GoName] = append(rivals[c.Field.GoName], c)
	}
	stems, taken := make(map[*candidate]string, len(candidates)), nameSet{}
	var losers []*candidate
	for name, group := range rivals {
		slices.SortFunc(group, func(a, b *candidate) int { return cmp.Compare(rank[a], rank[b]) })
		if len(group) == 1 || rank[group[0]] < rank[group[1]] {
			stems[group[0]], group = taken.claim(name), group[1:]
		}
		losers = append(losers, group...)
	}
	slices.SortFunc(losers, func(a, b *candidate) int { return slices.Compare(a.Path, b.Path) })
	for _, c := range losers {
		stems[c] = taken.claim(exported(strings.Join(c.Path, " ")))
	}
	return stems
}
