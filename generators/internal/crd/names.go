package crd

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/applygen/applygen/generators/internal/load"
	"github.com/applygen/applygen/generators/internal/model"
)

// A name depends on its own path alone, unless two paths spell it alike. So every
// place keeps a name even where places share a type, and all but one are aliases.
// Naming the shared type alone would rename it whenever a new field joined in.

// taken hands out names.
type taken map[string]bool

// claim takes the first spelling that is free, or else adds underscores to the
// last. It takes the name of a builder of that name too.
func (t taken) claim(spellings ...string) string {
	isFree := func(name string) bool { return !t[name] && !t[name+model.BuilderSuffix] }
	name := spellings[len(spellings)-1]
	if i := slices.IndexFunc(spellings, isFree); i >= 0 {
		name = spellings[i]
	}
	for !isFree(name) {
		name += "_"
	}
	t[name], t[name+model.BuilderSuffix] = true, true
	return name
}

// field is a property with its Go name.
type field struct{ name, goName string }

const undeclaredField = "AdditionalProperties"

// fieldsOf names a struct's properties. Of two that Go spells alike, the one in
// Kubernetes' own style has the better claim.
func fieldsOf(s *schema) []field {
	names := taken{undeclaredField: s.open, "TypeMeta": s.resource, "ObjectMeta": s.resource, "Kind": s.resource, "APIVersion": s.resource}
	fields := make([]field, len(s.properties))
	for _, conventional := range [...]bool{true, false} {
		for i, p := range s.properties {
			if isLowerCamel(p.name) == conventional {
				fields[i] = field{p.name, names.claim(fieldName(p.name))}
			}
		}
	}
	return fields
}

func isLowerCamel(name string) bool {
	return strings.IndexFunc(name, unicode.IsLower) == 0 && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// site is a place whose schema needs a type of its own.
type site struct {
	load.Name
	*schema
	// prefix starts the names of the sites below.
	prefix string
}

// nameSites names the roots of a package's kinds, and all sites below them. It
// returns the latter by the id of their schema, with the shortest name first.
func (d *describer) nameSites(versions []*version) (roots []*site, sites map[int][]*site) {
	names := taken{}
	for _, v := range versions {
		name := v.kind
		if !isLowerCamel("x"+name) || !unicode.IsUpper(rune(name[0])) {
			name = fieldName(name)
		}
		name = names.claim(name)
		roots = append(roots, &site{load.Name{Go: name, Path: v.kind}, v.root, name})
	}
	// Going breadth first gives a contested name to the shorter path.
	all := slices.Clone(roots)
	for i := 0; i < len(all); i++ {
		if all[i].form == formStruct {
			all = append(all, d.sitesIn(all[i], names)...)
		}
	}
	sites = map[int][]*site{}
	for _, s := range all[len(roots):] {
		for _, value := range s.enum {
			s.Constants = append(s.Constants, names.claim(s.Go+constantSuffix(value)))
		}
		sites[s.id] = append(sites[s.id], s)
	}
	for _, shared := range sites {
		slices.SortFunc(shared, func(a, b *site) int { return cmp.Or(cmp.Compare(len(a.Go), len(b.Go)), cmp.Compare(a.Go, b.Go)) })
	}
	return roots, sites
}

func (d *describer) sitesIn(parent *site, names taken) (sites []*site) {
	for _, f := range d.fields(parent.schema) {
		s, path, word := parent.property(f.name), parent.Path+"."+f.name, f.goName
		for ; s.element != nil; s = s.element {
			path, word = path+map[form]string{formList: "[]", formMap: "[*]"}[s.form], singular(f.goName)
		}
		if len(s.enum) == 0 && (s.form != formStruct || d.recognizer.typeOf(s, "") != nil) {
			continue
		}
		name := names.claim(parent.prefix+word, parent.Go+word, parent.Go+f.goName)
		inner := &site{load.Name{Go: name, Path: path}, s, name}
		if f.name == "spec" {
			inner.prefix = parent.Go
		}
		sites = append(sites, inner)
	}
	return sites
}
