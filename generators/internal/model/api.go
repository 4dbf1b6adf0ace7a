package model

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/applygen/applygen/generators/internal/load"
	"github.com/applygen/applygen/generators/internal/markers"
)

// PackageMarkers returns the markers that apply to a package as a whole.
func PackageMarkers(pkg *load.Package) markers.Set {
	var set markers.Set
	for i, marker := range markers.Parse(pkg.Comments) {
		// Above a type, only a marker that no type takes is the package's.
		if !pkg.Comments[i].OnType || slices.Contains([]markers.Name{markers.GroupName, markers.VersionName, markers.ACOutput}, marker.Name) {
			set = append(set, marker)
		}
	}
	return set
}

func (m *modeler) addInput(pkg *load.Package) {
	set := PackageMarkers(pkg)
	for _, name := range [...]markers.Name{markers.Generate, markers.ACGenerate} {
		if all := set.All(name); len(all) > 0 {
			m.requireAgreement(all)
			if !all.Has(name) {
				return
			}
		}
	}
	api := m.describeAPI(pkg, true)
	m.requireAgreement(api.Markers.All(markers.GroupName))
	m.Inputs = append(m.Inputs, api)
}

func (m *modeler) requireAgreement(set markers.Set) {
	for _, marker := range set {
		if first := set[0]; marker.Word() != first.Word() {
			m.problems.Error(marker.Place, fmt.Sprintf("+%s is %q here and %q elsewhere in the package", marker.Name, marker.Word(), first.Word()), "keep one")
		}
	}
}

func (m *modeler) api(importPath string) *API {
	if api := m.apis[importPath]; api != nil {
		return api
	}
	return m.describeAPI(m.program.Package(importPath), false)
}

func (m *modeler) describeAPI(pkg *load.Package, isInput bool) *API {
	api := &API{Package: pkg, Markers: PackageMarkers(pkg), IsInput: isInput}
	m.apis[pkg.Path] = api
	api.Group, api.GroupKnown = m.groupOf(api)
	for _, candidate := range []string{pkg.Name, path.Base(pkg.Path)} {
		if isVersion(candidate) {
			api.Version = candidate
		}
	}
	if version := api.Markers.Word(markers.VersionName); version != "" {
		api.Version = version
	}
	// Many projects with custom resources also run openapi-gen, but no
	// built-in kind is declared with kubebuilder's markers.
	declaresResources := slices.ContainsFunc(markers.Parse(pkg.Comments), func(marker markers.Marker) bool {
		return marker.Name == markers.ObjectRoot || marker.Name == markers.Resource || marker.Name == markers.ACGenerate
	})
	if (api.Markers.Has(markers.OpenAPIGen) || api.Markers.Has(markers.OpenAPIModel)) && !declaresResources {
		api.Dialect = BuiltIn
	}
	return api
}

func (m *modeler) groupOf(api *API) (group string, known bool) {
	if marker, ok := api.Markers.First(markers.GroupName); ok {
		return marker.Word(), true
	}
	if group, ok := m.options.Groups[api.Path]; ok {
		return group, true
	}
	if constant := m.program.Universe.Package(api.Path).Constants["GroupName"]; constant != nil {
		return *constant.ConstValue, true
	}
	group, known = m.options.Groups[""]
	return group, known && api.IsInput
}

var isVersion = regexp.MustCompile(`^v\d+([a-z]+\d*)*$`).MatchString

// APIVersion returns the group and version, or "" if one is unknown.
func (a *API) APIVersion() string {
	if !a.GroupKnown || a.Version == "" {
		return ""
	}
	return path.Join(a.Group, a.Version)
}
