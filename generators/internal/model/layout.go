package model

import (
	gotypes "go/types"
	"slices"
)

// members returns the fields of a builder, without their final names and tags.
func (m *modeler) members(b *Builder) []Member {
	s := b.Struct
	var members []Member
	embedded := nameSet{}
	// embed fails if two builders from different packages have one name.
	embed := func(field *Field, inner *Builder, t gotypes.Type) bool {
		name := inner.Type.Obj().Name()
		if embedded[name] {
			return false
		}
		members = append(members, Member{Field: field, Name: embedded.claim(name), Type: t, Embeds: inner})
		return true
	}
	for start, end := 0, 0; start < len(s.Fields); start = end {
		top := s.via[start][0]
		for end < len(s.Fields) && s.via[end][0] == top {
			end++
		}
		// If one of an inlined struct's fields is shadowed, the rest are
		// declared directly. That way no builder has a field without effect.
		inner := m.builderIn(b, top.Shape.Deref().Struct)
		if top.JSON == "" && inner != nil && len(inner.Struct.Fields) == end-start && embed(top, inner, inner.Type) {
			continue
		}
		for _, field := range s.Fields[start:end] {
			if field.IsServerOnly() {
				continue
			}
			if inner := m.builderIn(b, field.Shape.Deref().Struct); !field.Embedded || inner == nil || !embed(field, inner, gotypes.NewPointer(inner.Type)) {
				members = append(members, Member{Field: field, Name: field.GoName, Type: m.fieldType(b, field)})
			}
		}
	}
	return members
}

// fieldType returns the type of a builder's field, which can always be nil.
func (m *modeler) fieldType(b *Builder, field *Field) gotypes.Type {
	value := m.valueType(b, field.Shape)
	t := gotypes.Unalias(value)
	if array, ok := t.(*gotypes.Array); ok && field.Topology(b.Struct.Dialect).ListType != Atomic {
		return gotypes.NewSlice(array.Elem()) // a manager may send some of the items
	}
	switch t.(type) {
	case *gotypes.Slice, *gotypes.Map:
		if field.Shape.Kind != Pointer {
			return t
		}
	}
	return gotypes.NewPointer(value)
}

// candidate is a Setter whose names are not settled.
type candidate struct {
	*Setter
	// depth counts the embedded structs between the builder and the field.
	depth int
	// isMeta is set for the fields of TypeMeta and ObjectMeta.
	isMeta bool
	// member is the builder's own Member, if it declares the field.
	member *Member
	can    abilities
}

type abilities struct{ replace, only, edit, editItem, null, unset, unsetKey, unsetItem bool }

// level is an embedded builder whose setters are repeated on an outer one.
type level struct {
	builder *Builder
	// object is the struct that the builder's fields are encoded as part of.
	object   *Struct
	outer    []*Struct
	path     []string
	selector []string
	route    []hop
	depth    int
	dialect  Dialect
	atomic   bool
	// bare is set inside metadata of which the server has no schema.
	bare bool
}

func (m *modeler) layOut(b *Builder) {
	s := b.Struct
	b.Members, b.IsObject = m.members(b), s.hasTypeMeta()
	candidates := m.candidates(b, b.Members, level{builder: b, object: s, dialect: s.Dialect, atomic: s.IsAtomic(s.Dialect)})
	m.nameMethods(b, candidates)
	for i := range b.Members {
		b.Members[i].Tag = jsonTag(b.Members[i])
	}
	b.Marshals = b.IsObject || m.embedsObject(b, nil) || slices.ContainsFunc(s.Fields, (*Field).IsUndeclared)
}

// embedsObject reports whether a builder would inherit another's MarshalJSON.
func (m *modeler) embedsObject(b *Builder, outer []*Struct) bool {
	if slices.Contains(outer, b.Struct) {
		return false
	}
	return slices.ContainsFunc(m.members(b), func(member Member) bool {
		return member.Embeds != nil && (member.Embeds.Struct.hasTypeMeta() || m.embedsObject(member.Embeds, append(outer, b.Struct)))
	})
}

func jsonTag(member Member) string {
	if member.Field.JSON == "" {
		return ",inline"
	}
	tag := member.Field.JSON + ",omitempty"
	if _, isPointer := member.Type.(*gotypes.Pointer); !isPointer {
		tag = member.Field.JSON + ",omitzero" // an empty list or map is a value
	}
	if member.Field.IsQuoted() {
		tag += ",string"
	}
	return tag
}

func (m *modeler) candidates(b *Builder, members []Member, at level) []*candidate {
	var all []*candidate
	at.outer = append(slices.Clip(at.outer), at.builder.Struct)
	for i := range members {
		member := &members[i]
		field := member.Field
		inner := at
		inner.selector = append(slices.Clip(at.selector), member.Name)
		inner.route = append(slices.Clip(at.route), hop{at.builder, field})
		inner.depth += len(at.builder.Struct.viaOf(field))
		if field.JSON != "" {
			inner.path = append(slices.Clip(at.path), field.JSON)
			c := m.describeSetter(b, member, at, inner)
			if at.builder == b {
				c.member = member
			}
			all = append(all, c)
		}
		child := m.builderIn(at.builder, field.Shape.Deref().Struct)
		isMetadata := len(at.path) == 0 && field.JSON == "metadata" && child != nil && child.Struct.IsObjectMeta()
		if member.Embeds == nil && (!isMetadata || !b.IsObject) || slices.Contains(at.outer, child.Struct) {
			continue
		}
		if inner.builder = child; field.JSON != "" {
			inner.object = child.Struct
			inner.atomic = at.atomic || field.Topology(at.dialect).IsAtomicObject(field.Shape.Deref(), at.dialect)
			inner.bare = at.bare || field.IsSchemaless(at.dialect)
		}
		if child.Struct.IsObjectMeta() {
			inner.dialect, inner.bare = BuiltIn, at.object.HasBareMetadata(at.dialect)
			b.HasMetadata = b.HasMetadata || isMetadata
		}
		all = append(all, m.candidates(b, m.members(child), inner)...)
	}
	return all
}

// viaOf returns the members that lead to one of a builder's, itself included.
func (s *Struct) viaOf(field *Field) []*Field {
	if i := slices.Index(s.Fields, field); i >= 0 {
		return s.via[i]
	}
	return []*Field{field}
}

var serverSetMetadata = []string{"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation", "resourceVersion", "uid"}

func (m *modeler) describeSetter(b *Builder, member *Member, at, inner level) *candidate {
	field, shape := member.Field, member.Field.Shape.Deref()
	c := &candidate{Setter: &Setter{Field: field, Path: inner.path, route: inner.route}, depth: inner.depth}
	inTypeMeta := len(c.Path) == 1 && field.Owner.isMeta("TypeMeta")
	inMetadata := len(c.Path) == 2 && c.Path[0] == "metadata" && field.Owner.IsObjectMeta()
	c.isMeta = inTypeMeta || inMetadata
	if at.builder.Origin == External && at.builder.Type.Obj().Pkg().Path() != MetaBuilders {
		c.Selector, c.Stored = inner.selector, member.Type
	}

	stored := member.Type
	pointer, isPointer := stored.(*gotypes.Pointer)
	if isPointer {
		stored = pointer.Elem()
	}
	holdsBuilder := m.holdsBuilder(at.builder, shape)
	c.Argument, c.IsPointer = stored, isPointer
	topology := field.Topology(at.dialect)
	switch underlying := stored.Underlying().(type) {
	case *gotypes.Slice:
		if shape.Kind == Opaque {
			break
		}
		c.Item, c.IsCollection, c.can.replace = underlying.Elem(), true, true
		itemIsBuilder := holdsBuilder && shape.Elem.Deref().Kind == Object
		if c.ItemIsBuilder = itemIsBuilder; itemIsBuilder {
			c.Item = gotypes.NewPointer(c.Item)
		}
		if !isPointer || itemIsBuilder {
			c.Style, c.Argument = Appends, c.Item
		}
		if shape.Kind == List && !at.bare {
			c.Keys = m.itemKeys(at, shape, topology)
			c.can.editItem, c.can.unsetItem = itemIsBuilder && len(c.Keys) > 0, !at.atomic && len(c.Keys) > 0
		}
	case *gotypes.Map:
		if shape.Kind == Opaque {
			break
		}
		c.MapKey, c.IsCollection, c.can.replace = underlying.Key(), true, true
		c.can.unsetKey = !at.atomic && topology.MapType != Atomic
		if !isPointer {
			c.Style = Merges
		}
	default:
		if shape.Kind == Object && holdsBuilder {
			c.Style, c.Argument, c.can.edit = SetsBuilder, member.Type, true
		}
	}
	isIdentity := inTypeMeta || b.IsObject && (c.Path[0] == "metadata" && len(c.Path) == 1 || inMetadata && (field.JSON == "name" || field.JSON == "namespace"))
	c.IsServerSet = b.IsObject && inMetadata && slices.Contains(serverSetMetadata, field.JSON)
	c.can.unset = !at.atomic && !isIdentity && !field.IsUndeclared()
	c.can.only = at.object.inOneOf(field) && !isIdentity
	c.can.null = field.IsNullable() && !isIdentity
	return c
}

// itemKeys returns the parameters that name an item, or nil if none can.
func (m *modeler) itemKeys(at level, list *Shape, topology Topology) []Parameter {
	item := list.Elem.Deref()
	if topology.ListType == Set && IsScalarType(item.JSONType()) {
		return []Parameter{{"value", m.valueType(at.builder, item)}}
	}
	if topology.ListType != Keyed || item.Struct == nil {
		return nil
	}
	// These names appear in the method's body.
	taken := nameSet{"b": true, "edit": true, "applyimpl": true}
	var parameters []Parameter
	for _, name := range topology.Keys {
		key := item.Struct.Field(name)
		if key == nil {
			return nil
		}
		t := m.valueType(at.builder, key.Shape)
		// Without a default, lacking the key is part of an item's identity.
		if value, _ := m.Default(key, at.dialect); value == nil && len(topology.Keys) > 1 && key.ImplicitDefault() == nil && m.KeyMayBeOmitted(key, at.dialect) {
			t = gotypes.NewPointer(t)
		}
		parameters = append(parameters, Parameter{parameterName(name, taken), t})
	}
	return parameters
}
