package load

import (
	"go/token"
	gotypes "go/types"
)

// Marshaling describes a type's own JSON or text encoding.
type Marshaling struct {
	JSON, Text bool
	// Via is the embedded field that the type inherits its encoding from.
	Via *gotypes.Var
	// SchemaTypes holds the JSON types that the type declares for OpenAPI.
	SchemaTypes []string
}

func (p *Program) marshalingOf(t gotypes.Type) Marshaling {
	var m Marshaling
	method := func(name string) (*gotypes.Func, []int) {
		object, index, _ := gotypes.LookupFieldOrMethod(t, true, nil, name)
		function, _ := object.(*gotypes.Func)
		return function, index
	}
	marshals := func(name string) bool {
		function, index := method(name)
		if function == nil || !gotypes.Identical(function.Type(), marshalSignature()) {
			return false
		}
		if len(index) > 1 && !m.JSON {
			if outer, ok := t.Underlying().(*gotypes.Struct); ok {
				m.Via = outer.Field(index[0])
			}
		}
		return true
	}
	m.JSON = marshals("MarshalJSON")
	if m.Text = marshals("MarshalText"); !m.JSON && !m.Text {
		return m
	}
	for _, name := range []string{"OpenAPISchemaType", "OpenAPIV3OneOfTypes"} {
		if function, _ := method(name); function != nil {
			m.SchemaTypes = p.schemaTypes[function.Pos()]
		}
	}
	return m
}

// marshalSignature returns func() ([]byte, error).
func marshalSignature() *gotypes.Signature {
	result := func(t gotypes.Type) *gotypes.Var { return gotypes.NewParam(token.NoPos, nil, "", t) }
	results := gotypes.NewTuple(result(gotypes.NewSlice(gotypes.Typ[gotypes.Byte])), result(gotypes.Universe.Lookup("error").Type()))
	return gotypes.NewSignatureType(nil, nil, nil, nil, results, false)
}
