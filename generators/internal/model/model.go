// Package model turns loaded types into a description of the builders to
// write: kinds, JSON fields, merge topology, and every Go name.
//
// It accepts faulty input and records what it finds. Package check reports it.
package model

import (
	gotypes "go/types"
	"reflect"

	"k8s.io/gengo/v2/types"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/applygen/applygen/generators/internal/diag"
	"github.com/applygen/applygen/generators/internal/load"
	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/internal/jsonfield"
	"github.com/applygen/applygen/internal/schema"
)

// Options are the choices that shape a Model.
type Options struct {
	// OutputPackage is the import path of the output folder.
	OutputPackage string
	// Externals maps an API type to the package of an existing builder.
	Externals map[types.Name]string
	// Groups maps an import path, or "" for any input, to the API group to
	// use where the package has no marker.
	Groups map[string]string
	// OpenAPI, if set, gives topology that wins over the markers.
	OpenAPI  spec.Definitions
	Compat   bool
	AllKinds bool
}

// Model describes one output folder.
type Model struct {
	OutputPackage string
	Inputs        []*API
	// Roots are the structs that generation starts from.
	Roots []*Struct
	// Structs holds every struct that a root reaches, in the order met.
	Structs []*Struct
	// Packages holds the packages to write, by folder.
	Packages []*Package
	Universe types.Universe
}

// Dialect is a set of rules for reading topology from markers.
type Dialect uint8

const (
	// Custom is controller-gen's, for custom resources.
	Custom Dialect = iota
	// BuiltIn is openapi-gen's, for built-in kinds and aggregated APIs.
	BuiltIn
)

// API is a source package.
type API struct {
	*load.Package
	Markers markers.Set
	IsInput bool
	Dialect Dialect
	// Group may be empty, for the core group, and still be known.
	Group      string
	GroupKnown bool
	Version    string
	// Roots lists the package's share of the Model's.
	Roots []*Struct
}

// ShapeKind says what encoding/json makes of a type.
type ShapeKind uint8

// The kinds of Shape.
const (
	Invalid ShapeKind = iota
	String
	Integer
	Number
	Boolean
	Bytes
	// Opaque values encode themselves, or are interfaces.
	Opaque
	Object
	List
	Map
	Pointer
)

// Shape is a Go type as encoding/json sees it.
type Shape struct {
	Kind   ShapeKind
	Source *types.Type
	// Markers holds the markers of the type, then of those it is defined as.
	Markers markers.Set
	// Declaration is that of the named type, or else empty.
	Declaration *load.Declaration
	Elem        *Shape
	Key         *types.Type
	// Length is an array's, and otherwise negative.
	Length int64
	Struct *Struct
	// Problem and Fix describe an Invalid shape.
	Problem, Fix string
}

// Deref returns the shape behind any pointers.
func (s *Shape) Deref() *Shape {
	for s.Kind == Pointer {
		s = s.Elem
	}
	return s
}

// IsScalar reports whether the shape is a plain string, number or boolean.
func (s *Shape) IsScalar() bool { return String <= s.Kind && s.Kind <= Boolean }

// Struct is a Go struct that is encoded field by field.
type Struct struct {
	Source *types.Type
	// API is the package that the builder is filed under. For a generic or
	// anonymous struct that is the package that uses it.
	API     *API
	Place   diag.Place
	Markers markers.Set
	// Name is the Go name, or one made up for a generic or anonymous struct.
	Name string
	// SchemaName is unique in the Model.
	SchemaName string
	// Fields holds what is encoded, fields of inlined structs included.
	Fields []*Field
	// Conflicts holds pairs of fields with an equal claim to a JSON name.
	Conflicts [][2]*Field
	// OneOfs holds the groups of Fields of which at most one may be set.
	OneOfs []schema.OneOf
	// Kind is set for a struct that is a Kubernetes kind.
	Kind *Kind
	// Dialect is the one that the builder's methods follow.
	Dialect Dialect
	// Reached says in which dialects a root reaches the struct.
	Reached [2]bool
	// Builder is nil if the struct stays a plain API type.
	Builder *Builder
	// Described is set for a struct that comes from a CRD.
	Described *load.Described

	// members runs parallel to the source's, with nil where nothing is encoded.
	members []*Field
	// via holds, for each of Fields, the members that lead to it.
	via [][]*Field
	// openAPI is the struct's definition in the user's OpenAPI document.
	openAPI *spec.Schema
}

// Field is a member of a struct.
type Field struct {
	Owner *Struct
	// JSON is empty for a struct that is inlined.
	JSON      string
	GoName    string
	Embedded  bool
	Tag       jsonfield.Tag
	StructTag reflect.StructTag
	Shape     *Shape
	Doc       []string
	Place     diag.Place
	Markers   markers.Set
	// Problem says why the field's type does not compile.
	Problem string

	// pkg is the import path of the package that declares the field.
	pkg     string
	openAPI *spec.Schema
}

// Field returns the field with a JSON name, or nil.
func (s *Struct) Field(name string) *Field {
	for _, field := range s.Fields {
		if field.JSON == name {
			return field
		}
	}
	return nil
}

// Scope says which arguments a kind's constructor takes.
type Scope uint8

// The scopes.
const (
	// Unscoped is for a type with TypeMeta that no marker makes a resource.
	Unscoped Scope = iota
	Namespaced
	Cluster
)

// Kind describes a struct that has an apiVersion and a kind.
type Kind struct {
	APIVersion, Name string
	Scope            Scope
	IsRoot           bool
	Subresources     []string
	// BuiltIn is set if the server is known to store the kind by way of this Go type.
	BuiltIn bool
	// HasStatus is set for a custom kind that is known to have the status subresource.
	HasStatus bool
}

// Origin says who writes a builder.
type Origin uint8

const (
	// Local builders are written by this run.
	Local Origin = iota
	// Shipped builders are in applygen's own applyconfigurations.
	Shipped
	// External builders are client-go's, are mapped by a flag, or are fields of an API type.
	External
)

// Builder is the builder type of a Struct. Only a Local one is described
// beyond its Type.
type Builder struct {
	Struct *Struct
	Origin Origin
	// Type is a stand-in for the generated type, for printing.
	Type *gotypes.Named

	File        string
	Constructor string
	// From is empty if there is no API type that other packages can name.
	From       string
	Extractors []Extractor
	Members    []Member
	// StateField names the field that holds tombstones.
	StateField string
	Setters    []*Setter
	// HasDeepCopyInto is false if a field has that name.
	HasDeepCopyInto bool
	// IsObject is set for a builder with apiVersion and kind.
	IsObject bool
	// HasMetadata is set for a builder with ObjectMeta's setters.
	HasMetadata bool
	// Marshals is set if the builder needs its own JSON methods.
	Marshals bool
}

// Extractor is one Extract function.
type Extractor struct {
	Name string
	// TakesSubresource is set if the subresource is a parameter.
	TakesSubresource bool
	Subresource      string
}

// Member is a field of a builder.
type Member struct {
	Field *Field
	// Name is the Go name, which an embedded builder takes from its type.
	Name   string
	Type   gotypes.Type
	Embeds *Builder
	Tag    string
}

// Style says what a With method does with its arguments.
type Style uint8

const (
	// SetsValue stores the address of its argument.
	SetsValue Style = iota
	// SetsBuilder stores the pointer that it is given.
	SetsBuilder
	// Appends takes any number of items.
	Appends
	// Merges takes a map.
	Merges
)

// Setter is the methods for one field. A method that does not exist has an
// empty name.
type Setter struct {
	Field *Field
	// Path holds the JSON names that lead from the builder to the field.
	Path []string
	// Access is nil if only the runtime can find the field.
	Access *Access
	route  []hop
	// Selector and Stored are set for a field of a builder that a flag maps,
	// so that the compiler can check what is assumed about it.
	Selector []string
	Stored   gotypes.Type

	Style Style
	// Argument is the type of With's parameter, or of one item if it Appends.
	Argument gotypes.Type
	// Item is the type of one item given to Replace. It is nil for a map.
	Item gotypes.Type
	// MapKey is the type of a map's keys.
	MapKey gotypes.Type
	// Keys are the parameters that name a list's item.
	Keys []Parameter
	// IsCollection is set for lists and maps, where tombstones may lie below.
	IsCollection bool
	// IsPointer describes the builder's field, and ItemIsBuilder a list's items.
	IsPointer, ItemIsBuilder bool
	// IsServerSet is set for metadata on which the applier refuses a tombstone.
	IsServerSet bool

	With, Replace, Only, Edit, EditItem, Null, Unset, UnsetKey, UnsetItem string
}

// Parameter is a method's parameter.
type Parameter struct {
	Name string
	Type gotypes.Type
}

// Package is a package to write.
type Package struct {
	API *API
	// Dir is relative to the output folder, with slashes.
	Dir        string
	Path, Name string
	// Builders is sorted by name.
	Builders []*Builder
	Enums    []Enum
}

// modeler holds the state of Build.
type modeler struct {
	*Model
	options  Options
	program  *load.Program
	problems *diag.List

	apis    map[string]*API
	shapes  map[typeKey]*Shape
	structs map[typeKey]*Struct
	// unfilled holds the structs whose members are yet to be read.
	unfilled []*Struct
	shipped  map[*Struct]bool
	// unwalked holds the roots whose fields applyconfiguration-gen does not
	// follow, and walked the structs that it reaches from the others.
	unwalked, walked map[*Struct]bool
	// local holds the Local builders in the order they were found necessary.
	local []*Builder
}

func newModeler(program *load.Program, options Options, problems *diag.List) *modeler {
	return &modeler{
		Model:   &Model{OutputPackage: options.OutputPackage, Universe: program.Universe},
		options: options, program: program, problems: problems,
		apis: map[string]*API{}, shapes: map[typeKey]*Shape{}, structs: map[typeKey]*Struct{},
	}
}

// Build describes the builders for some of a program's inputs.
func Build(program *load.Program, inputs []*load.Package, options Options, problems *diag.List) *Model {
	m := newModeler(program, options, problems)
	for _, input := range inputs {
		m.addInput(input)
	}
	m.findRoots()
	m.fillStructs()
	m.findOneOfs()
	m.describeKinds()
	m.settleDialects()
	m.applyOpenAPI()
	m.findShipped()
	m.assignBuilders()
	m.namePackages()
	for _, builder := range m.local {
		m.layOut(builder)
	}
	m.coverPromotedMethods()
	m.settleAccess()
	return m.Model
}
