package builder

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/internal/schema"
)

// ErrNoManagedFields says that an object's managedFields were stripped.
var ErrNoManagedFields = errors.New("the object has no managedFields, so what a manager owns is unknown; read it from the API server, or keep managedFields in the cache")

// hasContent reports whether an object has a field that somebody would own. A
// server keeps no managedFields for an object that has none.
func hasContent(root slot, obj any) bool {
	rest := reflect.New(root.shape.typ).Interface()
	From(rest, obj)
	for _, path := range [...]string{"apiVersion", "kind", "metadata,name", "metadata,namespace"} {
		locate(rest, path).value.SetZero()
	}
	text, err := Encode(rest, Strip)
	known := builtin.Of(runtimeschema.FromAPIVersionAndKind(root.topology.APIVersion, root.topology.Kind).GroupKind())
	return err != nil || !isDefaulted(text, []byte(known.FilledIn), root.topology)
}

// isDefaulted reports whether a value holds only what a server would fill in.
func isDefaulted(value, filled json.RawMessage, t *schema.Type) bool {
	if string(filled) == `"*"` || bytes.Equal(value, filled) || t != nil && bytes.Equal(value, t.Default) {
		return true
	}
	var members, filledMembers map[string]json.RawMessage
	if json.Unmarshal(value, &members) != nil {
		return false
	}
	_ = json.Unmarshal(filled, &filledMembers) // if it is no object, it has no members
	for name, member := range members {
		if !isDefaulted(member, filledMembers[name], t.Child(name)) {
			return false
		}
	}
	return true
}
