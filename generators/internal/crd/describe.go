package crd

import (
	"cmp"
	"go/token"
	gotypes "go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/applygen/applygen/generators/internal/load"
	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/generators/internal/model"
	"github.com/applygen/applygen/internal/marker"
)

var basicTypes = map[form]gotypes.Type{
	formString:   gotypes.Typ[gotypes.String],
	formInt32:    gotypes.Typ[gotypes.Int32],
	formInt64:    gotypes.Typ[gotypes.Int64],
	formNumber:   gotypes.Typ[gotypes.Float64],
	formBoolean:  gotypes.Typ[gotypes.Bool],
	formBytes:    gotypes.NewSlice(gotypes.Universe.Lookup("byte").Type()),
	formAnything: gotypes.Universe.Lookup("any").Type(),
}

// describer turns schemas into Go types with markers.
type describer struct {
	program    *load.Program
	recognizer *recognizer
	fieldsByID map[int][]field

	// These are for the package at hand, by the id of a schema.
	pkg   *load.Package
	sites map[int][]*site
	types map[int]gotypes.Type
}

// Describe gives a program, which has the Library, an input for each group and
// version that was read. Their import paths are those of their builders.
func (r *Reader) Describe(program *load.Program, outputPackage string) {
	d := &describer{program: program, recognizer: newRecognizer(program), fieldsByID: map[int][]field{}}
	// The loader cannot see what a time's MarshalJSON writes.
	program.Declaration(program.Lookup(scalarTypes[formTime])).Marshaling.SchemaTypes = []string{"string"}
	folders, packages := r.groupFolders(), map[string][]*version{}
	for _, v := range r.versions {
		folder := model.Folder(folders[v.group], v.version)
		packages[folder] = append(packages[folder], v)
	}
	for _, folder := range slices.Sorted(maps.Keys(packages)) {
		slices.SortFunc(packages[folder], func(a, b *version) int { return cmp.Compare(a.kind, b.kind) })
		d.describePackage(path.Join(outputPackage, folder), packages[folder])
	}
}

// groupFolders gives each group its first label, or all of them if it must.
func (r *Reader) groupFolders() map[string]string {
	folders, rivals := map[string]string{}, map[string][]string{}
	for group := range r.met {
		label, _, _ := strings.Cut(group, ".")
		label = model.PackageName(label)
		folders[group], rivals[label] = label, append(rivals[label], group)
	}
	for group, label := range folders {
		if len(rivals[label]) > 1 {
			folders[group] = group
		}
	}
	return folders
}

func mark(name markers.Name, value string) string { return string(name) + "=" + value }

func (d *describer) describePackage(importPath string, versions []*version) {
	first := versions[0]
	// Definitions get the names that a server's OpenAPI gives them.
	labels := strings.Split(first.group, ".")
	slices.Reverse(labels)
	d.pkg = d.program.DescribePackage(importPath, load.Annotation{Place: first.root.place, Markers: []string{
		mark(markers.GroupName, first.group), mark(markers.VersionName, first.version), mark(markers.ACGenerate, "true"),
		mark(markers.OpenAPIModel, strings.Join(append(labels, first.version), ".")),
	}})
	var roots []*site
	roots, d.sites = d.nameSites(versions)
	d.types = map[int]gotypes.Type{}
	for i, v := range versions {
		t := d.structType(v.root, true)
		t.Name, t.Names, t.Kind, t.Subresources = roots[i].Go, []load.Name{roots[i].Name}, v.kind, v.subresources
		t.Markers = append(t.Markers, string(markers.Resource)+":scope="+v.scope)
		d.program.DescribeType(d.pkg, t)
	}
}

func (d *describer) fields(s *schema) []field {
	if d.fieldsByID[s.id] == nil {
		d.fieldsByID[s.id] = fieldsOf(s)
	}
	return d.fieldsByID[s.id]
}

func (d *describer) goType(s *schema) gotypes.Type {
	t := d.types[s.id]
	if t == nil {
		t = d.newType(s)
		d.types[s.id] = t
	}
	return t
}

func (d *describer) newType(s *schema) gotypes.Type {
	if name, ok := scalarTypes[s.form]; ok {
		return d.program.Lookup(name).GoType
	}
	if s.element != nil {
		return d.collectionType(s)
	}
	sites := d.sites[s.id]
	if len(sites) == 0 {
		return cmp.Or(d.recognizer.typeOf(s, ""), basicTypes[s.form])
	}
	// The descriptions are those of the place that names the type.
	t := load.DescribedType{Underlying: basicTypes[s.form], Annotation: load.Annotation{Place: sites[0].place}}
	if s.form == formStruct {
		t = d.structType(sites[0].schema, false)
	}
	t.Name, t.Enum = sites[0].Go, s.enum
	for _, site := range sites {
		t.Names = append(t.Names, site.Name)
	}
	return d.program.DescribeType(d.pkg, t)
}

func (d *describer) collectionType(s *schema) gotypes.Type {
	element := d.goType(s.element)
	if s.element.nullable && s.element.form.isScalar() {
		element = basicTypes[formAnything] // the only Go type that holds both
	}
	t := load.DescribedType{Annotation: load.Annotation{Place: s.place}}
	if s.form == formList {
		t.Underlying, t.Markers = gotypes.NewSlice(element), []string{mark(markers.ListType, s.listType)}
	} else if t.Underlying = gotypes.NewMap(basicTypes[formString], element); s.atomic {
		t.Markers = []string{mark(markers.MapType, model.Atomic)}
	}
	for _, key := range s.keys {
		t.Markers = append(t.Markers, mark(markers.ListMapKey, strconv.Quote(key)))
	}
	// The name only carries the markers. The model spells out a type that is not exported.
	t.Name = "collection" + strconv.Itoa(s.id)
	return d.program.DescribeType(d.pkg, t)
}

func (d *describer) structType(s *schema, isRoot bool) load.DescribedType {
	t := load.DescribedType{Annotation: load.Annotation{Place: s.place, Doc: commentLines(s.description)}}
	var fields []*gotypes.Var
	var tags []string
	add := func(goName, name string, typ gotypes.Type, a load.Annotation) {
		embedded := s.resource && (goName == typeMeta.Name || goName == objectMeta.Name)
		fields, tags = append(fields, gotypes.NewField(token.NoPos, nil, goName, typ, embedded)), append(tags, string(structTag(name)))
		t.Members = append(t.Members, a)
	}
	implied := load.Annotation{Place: s.place}
	if isRoot {
		add(typeMeta.Name, "", d.program.Lookup(typeMeta).GoType, implied)
	} else if s.resource {
		// With TypeMeta it would pass for a kind of this package.
		add("APIVersion", "apiVersion", basicTypes[formString], implied)
		add("Kind", "kind", basicTypes[formString], implied)
		t.Markers = append(t.Markers, string(markers.EmbeddedResource))
	}
	if s.resource {
		add(objectMeta.Name, "metadata", d.program.Lookup(objectMeta).GoType, implied)
	}
	for i, f := range d.fields(s) {
		p := s.properties[i]
		a := load.Annotation{Place: p.place, Doc: commentLines(p.description)}
		if p.nullable {
			a.Markers = append(a.Markers, string(markers.Nullable))
		}
		if p.fallback != "" {
			a.Markers = append(a.Markers, mark(markers.Default, p.fallback))
		}
		add(f.goName, f.name, cmp.Or(d.recognizer.typeOf(p.schema, f.name), d.goType(p.schema)), a)
	}
	if s.open {
		implied.Doc = []string{undeclaredField + " holds the properties that the schema keeps but does not declare."}
		add(undeclaredField, marker.Undeclared, gotypes.NewMap(basicTypes[formString], basicTypes[formAnything]), implied)
		t.Markers = append(t.Markers, string(markers.PreserveUnknown))
	}
	if s.atomic {
		t.Markers = append(t.Markers, mark(markers.StructType, model.Atomic))
	}
	for _, members := range s.oneOfs {
		quoted := make([]string, len(members))
		for i, name := range members {
			quoted[i] = strconv.Quote(name)
		}
		t.Markers = append(t.Markers, mark(markers.AtMostOneOf, strings.Join(quoted, ";")))
	}
	t.Underlying = gotypes.NewStruct(fields, tags)
	return t
}

// commentLines makes a description fit for a Go comment, which cannot hold
// every character.
func commentLines(description string) []string {
	return strings.Split(strings.Map(func(r rune) rune {
		switch {
		case ' ' <= r && r <= '~', r == '\n', r == '\t':
			return r
		case r == '\r':
			return '\n'
		case unicode.IsControl(r), r == '\ufeff', unicode.IsSpace(r):
			return ' '
		default:
			return r
		}
	}, strings.ReplaceAll(description, "\r\n", "\n")), "\n")
}
