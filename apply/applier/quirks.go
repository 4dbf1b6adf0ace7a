package applier

import (
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// The server's code refills a few built-in fields with their old value. To the
// applier that looks like a default, so they are listed here.

// builtInPrefix starts the names of k8s.io/api's types in a schema.
const builtInPrefix = "io.k8s.api."

// fieldsAlong names the fields on a path, as in "core.v1.PodSpec.hostname".
func (r *request) fieldsAlong(path fieldpath.Path) (names []string) {
	t := r.topology
	if t == nil || !t.BuiltIn {
		return nil
	}
	for _, element := range path {
		if t = t.Resolve(); t == nil {
			break
		}
		if element.FieldName == nil {
			t = t.Item()
			continue
		}
		names = append(names, strings.TrimPrefix(t.Name, builtInPrefix)+"."+*element.FieldName)
		t = t.Child(*element.FieldName)
	}
	return names
}

// mayBePreserved reports whether the server may keep a field that a write drops.
func (r *request) mayBePreserved(path fieldpath.Path) bool {
	return slices.ContainsFunc(r.fieldsAlong(path), func(field string) bool {
		switch field {
		case "core.v1.Namespace.spec", "core.v1.ServicePort.nodePort",
			"core.v1.ServiceSpec.clusterIP", "core.v1.ServiceSpec.clusterIPs", "core.v1.ServiceSpec.healthCheckNodePort":
			return true
		}
		return false
	})
}

// withAliases adds a tombstone for the deprecated serviceAccount to each for
// serviceAccountName, which the server would refill from it.
func (r *request) withAliases(tombstones *fieldpath.Set) *fieldpath.Set {
	aliases, body := fieldpath.NewSet(), r.tree(r.body)
	tombstones.Iterate(func(path fieldpath.Path) {
		if !slices.Contains(r.fieldsAlong(path), "core.v1.PodSpec.serviceAccountName") {
			return
		}
		if alias := append(path[:len(path)-1].Copy(), fieldpath.FieldNameElement("serviceAccount")); !body.has(alias) {
			aliases.Insert(alias)
		}
	})
	return tombstones.Union(aliases)
}
