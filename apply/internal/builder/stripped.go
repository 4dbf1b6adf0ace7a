package builder

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/applygen/applygen/internal/schema"
)

// ErrNoManagedFields says that an object's managedFields were stripped.
var ErrNoManagedFields = errors.New("the object has no managedFields, so what a manager owns is unknown; read it from the API server, or keep managedFields in the cache")

// filledByServer returns what an API server puts into a built-in object that was
// sent with only a name. It does so in code, so no schema tells. An asterisk
// stands for any value.
func filledByServer(kind *schema.Type) json.RawMessage {
	switch kind.APIVersion + " " + kind.Kind {
	case "v1 Namespace":
		return []byte(`{"metadata":{"labels":{"kubernetes.io/metadata.name":"*"}},"spec":{"finalizers":["kubernetes"]},"status":{"phase":"*"}}`)
	case "v1 Secret":
		return []byte(`{"type":"Opaque"}`)
	default:
		return nil
	}
}

// hasContent reports whether an object has a field that somebody would own. A
// server keeps no managedFields for an object that has none.
func hasContent(root slot, obj any) bool {
	rest := reflect.New(root.shape.typ).Interface()
	From(rest, obj)
	for _, path := range [...]string{"apiVersion", "kind", "metadata,name", "metadata,namespace"} {
		locate(rest, path).value.SetZero()
	}
	text, err := Encode(rest, Strip)
	return err != nil || !isDefaulted(text, filledByServer(root.topology), root.topology)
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
