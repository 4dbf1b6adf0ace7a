package model

import (
	_ "embed"
	"fmt"
	"hash/fnv"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
	"k8s.io/gengo/v2/types"
)

const (
	builtInAPIs = "k8s.io/api/"
	// ShippedPackage is where applygen's builders for k8s.io/api are.
	ShippedPackage = "github.com/applygen/applygen/applyconfigurations"
	// shippedFor is the version of k8s.io/api that ShippedPackage's module requires.
	shippedFor = "v0.37.0"
)

// shippedIndex has a line for each struct that has a builder in
// ShippedPackage: its name below k8s.io/api and a fingerprint of its fields.
//
//go:embed shipped.txt
var shippedIndex string

// ShippedIndex returns the index for the Model that ShippedPackage is
// generated from.
func (m *Model) ShippedIndex() string {
	var lines []string
	for _, pkg := range m.Packages {
		for _, builder := range pkg.Builders {
			if s := builder.Struct; path.Join(builtInAPIs, pkg.Dir) == s.Source.Name.Package && builder.Constructor == s.Source.Name.Name {
				lines = append(lines, s.indexLine()+"\n")
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func (s *Struct) indexLine() string {
	hash := fnv.New32a()
	for _, member := range s.members {
		if member != nil {
			_, _ = fmt.Fprintln(hash, member.GoName, member.JSON, member.Tag.Quoted, member.Shape.Source.Name) // a hash cannot fail
		}
	}
	return fmt.Sprintf("%s %08x", strings.TrimPrefix(s.Source.Name.String(), builtInAPIs), hash.Sum32())
}

// canImportShipped reports whether the shipped builders suit a version of
// k8s.io/api. They would upgrade an older one, and not compile with a newer one.
func canImportShipped(version string) bool {
	return semver.MajorMinor(version) == semver.MajorMinor(shippedFor) && semver.Compare(version, shippedFor) >= 0
}

// findShipped decides which structs can use a shipped builder. Even at the
// right version, the user's k8s.io/api may be a fork. A struct that differs gets
// a builder in the output, and so does every struct that holds one.
func (m *modeler) findShipped() {
	m.shipped = map[*Struct]bool{}
	if m.options.Compat {
		return
	}
	lines := map[string]string{}
	for line := range strings.Lines(shippedIndex) {
		line = strings.TrimSpace(line)
		key, _, _ := strings.Cut(line, " ")
		name := types.ParseFullyQualifiedName(builtInAPIs + key)
		if pkg := m.program.Package(name.Package); pkg != nil && (!canImportShipped(pkg.ModuleVersion()) || !pkg.DeclaresType(name.Name)) {
			return
		}
		lines[name.String()] = line
	}
	var differing []*Struct
	holders := map[*Struct][]*Struct{}
	for _, s := range m.Structs {
		line, indexed := lines[s.Source.Name.String()]
		if !indexed {
			continue
		}
		if m.shipped[s] = true; line != s.indexLine() {
			differing = append(differing, s)
		}
		for _, child := range s.children() {
			holders[child] = append(holders[child], s)
		}
	}
	for ; len(differing) > 0; differing = differing[1:] {
		if s := differing[0]; m.shipped[s] {
			m.shipped[s] = false
			differing = append(differing, holders[s]...)
		}
	}
}
