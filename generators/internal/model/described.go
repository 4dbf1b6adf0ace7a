package model

import (
	gotypes "go/types"

	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/generators/internal/load"
	"github.com/applygen/applygen/internal/marker"
)

// Enum is a type with constants that the output declares, because it comes
// from a CRD and no API package has it.
type Enum struct {
	*load.Described
	Underlying gotypes.Type
}

// Survey describes some struct types, and all that they hold, as fields of a
// custom resource. They are the Roots of the result, which has no builders.
func Survey(program *load.Program, structs []*types.Type) *Model {
	m := newModeler(program, Options{}, nil)
	for _, t := range structs {
		m.Roots = append(m.Roots, m.structOf(t, origin{}))
	}
	m.fillStructs()
	return m.Model
}

// Folder returns the folder, below the output, for a CRD's group and version.
func Folder(group, version string) string { return folder(group+"/"+version, 2) }

// IsUndeclared reports whether the field stands for the properties that its
// struct keeps without declaring them.
func (f *Field) IsUndeclared() bool { return f.JSON == marker.Undeclared && f.Owner.Described != nil }

// KindName returns the name by which ForKind knows a struct.
func (s *Struct) KindName() string {
	if s.Kind != nil {
		return s.Kind.Name
	}
	return s.Name
}

func (m *modeler) enumsOf(api *API) (enums []Enum) {
	for _, t := range api.Types {
		if described := m.program.Declaration(t).Described; described != nil && len(described.Enum) > 0 {
			enums = append(enums, Enum{described, t.GoType.Underlying()})
		}
	}
	return enums
}

// reserveDescribedNames takes the names of aliases, enums and constants.
func (m *modeler) reserveDescribedNames(api *API, names nameSet) {
	for _, t := range api.Types {
		described := m.program.Declaration(t).Described
		if described == nil {
			continue
		}
		for _, name := range described.Names {
			names[name.Go], names[name.Go+BuilderSuffix] = true, true
			for _, constant := range name.Constants {
				names[constant] = true
			}
		}
	}
}
