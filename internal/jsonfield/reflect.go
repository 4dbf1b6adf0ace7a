package jsonfield

import "reflect"

// Members describes a struct for Resolve at run time.
func Members(t reflect.Type) []Member[reflect.Type] {
	members := make([]Member[reflect.Type], t.NumField())
	for i := range members {
		member := t.Field(i)
		members[i] = Member[reflect.Type]{Name: member.Name, Exported: member.IsExported(), Tag: ParseTag(member.Tag), Embeds: Embedded(member)}
	}
	return members
}

// Embedded returns the struct that a member embeds, or nil.
func Embedded(member reflect.StructField) reflect.Type {
	t := member.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if !member.Anonymous || t.Kind() != reflect.Struct {
		return nil
	}
	return t
}

// Omits reports whether the field's tag makes encoding/json leave out v.
func (f *Field) Omits(v reflect.Value) bool {
	if f.Tag.OmitEmpty {
		switch v.Kind() {
		case reflect.Slice, reflect.Map, reflect.Array:
			if v.Len() == 0 {
				return true
			}
		case reflect.Struct:
		default:
			if v.IsZero() {
				return true
			}
		}
	}
	if !f.Tag.OmitZero {
		return false
	}
	if v.Kind() != reflect.Pointer && v.CanInterface() {
		pointer := reflect.New(v.Type())
		pointer.Elem().Set(v)
		if zeroer, ok := pointer.Interface().(interface{ IsZero() bool }); ok {
			return zeroer.IsZero()
		}
	}
	return v.IsZero()
}
