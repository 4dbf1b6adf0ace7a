package model

import "slices"

// coverPromotedMethods repeats the methods that a builder would otherwise
// inherit through an embedded pointer, and that would panic while it is nil.
// These are left over where names clash, or where the outer type is atomic.
func (m *modeler) coverPromotedMethods() {
	covers := make([][]*Setter, len(m.local))
	for i, b := range m.local {
		covers[i] = m.promotedThroughPointers(b)
	}
	for i, b := range m.local {
		b.Setters = append(b.Setters, covers[i]...)
	}
}

func (s *Setter) methods() []*string {
	return []*string{&s.With, &s.Replace, &s.Only, &s.Edit, &s.EditItem, &s.Null, &s.Unset, &s.UnsetKey, &s.UnsetItem}
}

func (m *modeler) promotedThroughPointers(b *Builder) (covers []*Setter) {
	if !slices.ContainsFunc(b.Members, func(member Member) bool { return member.Embeds != nil && member.Embeds.Origin != External }) {
		return nil
	}
	taken := nameSet{b.StateField: true}
	for _, member := range b.Members {
		taken[member.Name] = true
	}
	type embedding struct {
		builder *Builder
		// path is empty as long as no pointer is in the way.
		path []string
	}
	visited := map[*Struct]bool{}
	// Going breadth first finds the method that Go would promote.
	for queue := []embedding{{builder: b}}; len(queue) > 0; queue = queue[1:] {
		current := queue[0]
		if visited[current.builder.Struct] || current.builder.Origin == External {
			continue
		}
		if visited[current.builder.Struct] = true; current.builder.StateField == "" {
			m.layOut(current.builder)
		}
		for _, setter := range current.builder.Setters {
			cover, needed := *setter, false
			for _, name := range cover.methods() {
				if taken[*name] || *name == "" {
					*name = ""
				} else {
					taken[*name], needed = true, true
				}
			}
			if needed && len(current.path) > 0 {
				cover.Path, cover.route, cover.Selector = slices.Concat(current.path, setter.Path), nil, nil
				covers = append(covers, &cover)
			}
		}
		for _, member := range current.builder.Members {
			if path := current.path; member.Embeds != nil {
				if member.Field.JSON != "" {
					path = append(slices.Clip(path), member.Field.JSON)
				}
				queue = append(queue, embedding{member.Embeds, path})
			}
		}
	}
	return covers
}
