package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/apply/internal/paths"
)

// serverMetadata is what only a server writes, less what can be a precondition.
var serverMetadata = [...]string{"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation", "managedFields", "selfLink"}

// lastApplied is where client-side apply keeps its records.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// Parse reads one object, with no repeated key. Its uid and resourceVersion stay,
// as preconditions.
func Parse(data []byte) (*Manifest, error) {
	root, err := document.Parse(data)
	if err != nil {
		return nil, err
	}
	return newManifest("", root)
}

// Read returns every object of a file, and with faults all of them. The uid and
// resourceVersion in a file tell where it was copied from, so they are dropped.
func Read(name string, data []byte) ([]*Manifest, error) {
	name = cmp.Or(name, "manifest")
	roots, repeats, err := document.ParseFile(data)
	if err != nil {
		return nil, locate(name, err)
	}
	var manifests []*Manifest
	var faults []error
	for _, root := range objectsIn(roots) {
		m, err := newManifest(name, with(with(root, nil, "metadata", "uid"), nil, "metadata", "resourceVersion"))
		if manifests = append(manifests, m); err != nil {
			if faults = append(faults, err); len(faults) == maxFaults {
				break
			}
		}
	}
	if len(faults) > 0 || len(manifests) == 0 {
		return nil, errors.Join(faults...)
	}
	for _, r := range repeats {
		after, _ := slices.BinarySearchFunc(manifests, r.Line+1, func(m *Manifest, line int) int { return cmp.Compare(m.root.Line, line) })
		m := manifests[max(after-1, 0)]
		m.warnings = append(m.warnings, fmt.Sprintf("%s:%d: %s: the key is repeated, so its value on line %d is ignored", name, r.Line, r.Path, r.Earlier))
	}
	return manifests, nil
}

// locate moves the line of a syntax error to the front, where editors look for it.
func locate(name string, err error) error {
	message := err.Error()
	match := regexp.MustCompile(`(?:yaml: )?line (\d+): `).FindStringSubmatch(message)
	if match == nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return fmt.Errorf("%s:%s: %s", name, match[1], strings.Replace(message, match[0], "", 1))
}

// objectsIn replaces each list by its items.
func objectsIn(nodes []*document.Node) (objects []*document.Node) {
	for _, node := range nodes {
		itemKind, isList := strings.CutSuffix(textAt(node, "kind"), "List")
		items := node.Child("items")
		switch {
		case node.Kind == document.Null:
		case !isList || itemKind != "" && textAt(node, "metadata", "name") != "",
			items == nil || items.Kind != document.List && items.Kind != document.Null:
			objects = append(objects, node)
		default:
			for _, item := range objectsIn(items.Children) {
				// A server leaves the kind out of the items of a typed list.
				if item.Kind == document.Object && item.Child("kind") == nil && itemKind != "" {
					item = with(item, &document.Node{Kind: document.String, Text: textAt(node, "apiVersion"), Line: item.Line}, "apiVersion")
					item = with(item, &document.Node{Kind: document.String, Text: itemKind, Line: item.Line}, "kind")
				}
				objects = append(objects, item)
			}
		}
	}
	return objects
}

func newManifest(file string, root *document.Node) (*Manifest, error) {
	for _, name := range serverMetadata {
		root = with(root, nil, "metadata", name)
	}
	m := &Manifest{root: root, file: file}
	known := builtin.Of(m.Kind().GroupKind())
	for _, name := range [...]string{lastApplied, known.Counter, known.Stamp} {
		if name != "" {
			m.root = with(m.root, nil, "metadata", "annotations", name)
		}
	}
	if err := m.check(); err != nil {
		return nil, err
	}
	return m, nil
}

// check finds the faults that need no schema.
func (m *Manifest) check() error {
	r := &reader{Manifest: m, lenient: true}
	if m.root.Kind != document.Object {
		r.failf(m.root, "expected an object with an apiVersion and a kind, got %s", m.root.Kind)
		return r.err()
	}
	for _, names := range [...][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		r.path = paths.Of(names...)
		switch node, name := nodeAt(m.root, names...), names[len(names)-1]; {
		case textAt(m.root, names...) != "":
		case node != nil && node.Kind != document.Null && node.Kind != document.String:
			r.mismatch(node, string(document.String))
		case name == "name" && textAt(m.root, "metadata", "generateName") != "":
			r.failf(m.root, "there is only a generateName, but an apply needs a name to find its object by; give it one")
		case name == "kind" && textAt(m.root, "apiVersion") == "":
			r.failf(m.root, "this is missing too; is the document a Kubernetes object?")
			return r.err()
		case name != "namespace":
			r.failf(m.root, "this is missing")
		}
	}
	if version, err := runtimeschema.ParseGroupVersion(textAt(m.root, "apiVersion")); len(r.faults) == 0 && (err != nil || version.Version == "") {
		r.path = paths.Of("apiVersion")
		r.failf(m.root.Child("apiVersion"), "expected VERSION or GROUP/VERSION")
	}
	if len(r.faults) > 0 {
		return r.err()
	}
	_, err := m.read(nil, Whole, true)
	return err
}
