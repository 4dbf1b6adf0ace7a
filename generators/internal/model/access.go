package model

import (
	gotypes "go/types"
	"slices"
)

// Access spells where a setter's field is, for a method that assigns it without reflection.
type Access struct {
	// Outer has the Go names of the embedded builders on the way to Field.
	Outer []string
	// InPointer says that the last of them is a pointer, which may be nil.
	InPointer bool
	Field     string
	// State leads to the field that holds the marks for the setter's Path.
	State []string
}

// hop is one member of a builder on the way to a field.
type hop struct {
	builder *Builder
	field   *Field
}

// settleAccess needs the names of embedded builders, so it follows their layout.
func (m *modeler) settleAccess() {
	for _, b := range m.local {
		for _, setter := range b.Setters {
			setter.Access = m.access(setter.route)
		}
	}
}

// access returns nil unless every name on the way is certain.
func (m *modeler) access(route []hop) *Access {
	var a Access
	for i, at := range route {
		members := at.builder.Members
		switch owner := at.field.Owner; {
		case at.builder.Origin != External && !a.InPointer && at.builder.StateField != "":
			a.State = append(slices.Clip(a.Outer), at.builder.StateField)
		case at.builder.Origin == External && at.builder.Type.Obj().Pkg().Path() == MetaBuilders && (owner.IsObjectMeta() || owner.isMeta("TypeMeta")):
			members = m.members(at.builder)
		default:
			return nil
		}
		member := members[slices.IndexFunc(members, func(member Member) bool { return member.Field == at.field })]
		// The shipped builders settled their clashes under other options.
		if at.builder.Origin == Shipped && member.Embeds == nil && member.Name != at.field.GoName {
			return nil
		}
		if i == len(route)-1 {
			a.Field = member.Name
			return &a
		}
		_, a.InPointer = member.Type.(*gotypes.Pointer)
		a.Outer = append(a.Outer, member.Name)
	}
	return nil
}
