package crd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"
)

type versionKey struct{ group, version, kind string }

// version is one served version of a CRD.
type version struct {
	versionKey
	// scope is Namespaced or Cluster.
	scope        string
	subresources []string
	root         *schema
}

func (r *Reader) definition(node *yaml.Node) {
	spec := child(node, "spec")
	group, kind := text(child(spec, "group")), text(child(child(spec, "names"), "kind"))
	if !r.wants(group, kind) || !r.isV1(node) {
		return
	}
	spec = r.require(node, "spec", yaml.MappingNode)
	versions := r.require(spec, "versions", yaml.SequenceNode)
	if versions == nil {
		return
	}
	r.checkNames(node, spec)
	scope := r.require(spec, "scope", yaml.ScalarNode)
	if scope != nil && scope.Value != "Namespaced" && scope.Value != "Cluster" {
		r.fail(scope, fmt.Sprintf("unknown scope %q", scope.Value), "use Namespaced or Cluster")
	}
	if r.flag(spec, "preserveUnknownFields") {
		r.fail(child(spec, "preserveUnknownFields"), "spec.preserveUnknownFields makes the schema not structural",
			"remove it, and put x-kubernetes-preserve-unknown-fields where the schema needs it")
	}
	stored, seen := 0, map[string]bool{}
	for _, entry := range versions.Content {
		if !r.expect(entry, yaml.MappingNode, "a version") {
			continue
		}
		if r.flag(entry, "storage") {
			stored++
		}
		name := r.require(entry, "name", yaml.ScalarNode)
		if r.checkLabel(name, text(name), "version"); name != nil && seen[name.Value] {
			r.fail(name, fmt.Sprintf("the version %s is repeated", name.Value), "keep one")
		} else if r.require(entry, "served", yaml.ScalarNode) != nil && r.flag(entry, "served") {
			r.version(entry, &version{versionKey: versionKey{group, text(name), kind}, scope: text(scope)})
		}
		seen[text(name)] = true
	}
	if stored != 1 {
		r.fail(versions, fmt.Sprintf("%d versions have storage: true", stored), "give it to exactly one")
	}
}

func (r *Reader) isV1(node *yaml.Node) bool {
	const v1 = "apiextensions.k8s.io/v1"
	switch apiVersion := r.require(node, "apiVersion", yaml.ScalarNode); {
	case apiVersion == nil:
	case apiVersion.Value == v1:
		return true
	case apiVersion.Value == v1+"beta1":
		r.fail(apiVersion, "this CRD is "+apiVersion.Value+", which Kubernetes 1.22 removed", "use the project's "+v1+" CRD")
	default:
		r.fail(apiVersion, fmt.Sprintf("a CRD cannot have the apiVersion %q", apiVersion.Value), "use "+v1)
	}
	return false
}

func (r *Reader) checkNames(node, spec *yaml.Node) {
	group, names := r.require(spec, "group", yaml.ScalarNode), r.require(spec, "names", yaml.MappingNode)
	kind, plural := r.require(names, "kind", yaml.ScalarNode), r.require(names, "plural", yaml.ScalarNode)
	r.checkLabel(kind, strings.ToLower(text(kind)), "kind")
	r.checkLabel(plural, text(plural), "plural")
	name := r.require(r.require(node, "metadata", yaml.MappingNode), "name", yaml.ScalarNode)
	switch want := text(plural) + "." + text(group); {
	case group == nil:
	case len(validation.IsDNS1123Subdomain(group.Value)) > 0 || !strings.Contains(group.Value, "."):
		r.fail(group, fmt.Sprintf("%q is not a valid API group", group.Value), "use a lower-case DNS name with a dot in it")
	case name != nil && plural != nil && name.Value != want:
		r.fail(name, fmt.Sprintf("the name %q is not the CRD's plural and group", name.Value), "name it "+want)
	}
}

func (r *Reader) checkLabel(node *yaml.Node, value, what string) {
	if node != nil && len(validation.IsDNS1035Label(value)) > 0 {
		r.fail(node, fmt.Sprintf("%q is not a valid %s", node.Value, what), "use a DNS label that starts with a letter")
	}
}

func (r *Reader) version(entry *yaml.Node, v *version) {
	node := r.require(r.require(entry, "schema", yaml.MappingNode), "openAPIV3Schema", yaml.MappingNode)
	if node == nil {
		return
	}
	for _, name := range [...]string{"scale", "status"} {
		if child(child(entry, "subresources"), name) != nil {
			v.subresources = append(v.subresources, name)
		}
	}
	v.root = r.schema(node, location{path: v.kind})
	// Bundles often repeat a CRD, which is harmless while the copies agree.
	other := cmp.Or(r.versions[v.versionKey], v)
	if other.root.id != v.root.id || other.scope != v.scope || !slices.Equal(other.subresources, v.subresources) {
		r.fail(entry, fmt.Sprintf("%s of %s/%s differs from its definition at %s", v.kind, v.group, v.version, other.root.place.Position),
			"name only the files or the folder with the one that your cluster has")
	}
	r.versions[v.versionKey] = other
}
