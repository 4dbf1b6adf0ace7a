package schema

import "reflect"

// Transfer copies a schema from one version of structured-merge-diff to another,
// field by field, and leaves out fields that only one of them has. The user's
// Kubernetes libraries choose their major version, so we cannot name it.
func Transfer[From, To any](from From, to *To) {
	transfer(reflect.ValueOf(from), reflect.ValueOf(to).Elem())
}

func transfer(from, to reflect.Value) {
	switch {
	case from.IsZero():
	case from.Type().AssignableTo(to.Type()):
		to.Set(from)
	case from.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		transfer(from.Elem(), to.Elem())
	case from.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			transfer(from.Index(i), to.Index(i))
		}
	case from.Kind() == reflect.Struct:
		for i := range from.NumField() {
			if field := to.FieldByName(from.Type().Field(i).Name); field.CanSet() {
				transfer(from.Field(i), field)
			}
		}
	default:
		to.Set(from.Convert(to.Type()))
	}
}
