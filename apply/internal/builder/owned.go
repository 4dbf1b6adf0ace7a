package builder

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/internal/schema"
)

// owned is a node of the field set in a managedFields entry. Extract reads
// sets into this form because fieldpath.Set, which parses every item's key,
// costs several times more than the rest of Extract.
type owned struct {
	// key is a step with its prefix. Item steps are spelt as identities.
	key string
	// member says that the node itself is owned, and not just part of it.
	member bool
	// below is sorted by key.
	below []owned
}

func (o *owned) isLeaf() bool { return len(o.below) == 0 }

func (o *owned) child(prefix, text string) *owned {
	i, found := slices.BinarySearchFunc(o.below, text, func(child owned, text string) int {
		if order := strings.Compare(child.key[:len(prefix)], prefix); order != 0 {
			return order
		}
		return strings.Compare(child.key[len(prefix):], text)
	})
	if !found {
		return nil
	}
	return &o.below[i]
}

var errFieldSet = errors.New("fieldsV1 is not a valid field set")

// ownedParser reads JSON that consists of objects only.
type ownedParser struct {
	rest string
	// pending stacks the children of the objects being read.
	pending []owned
}

func parseOwned(text string) (*owned, error) {
	p := ownedParser{rest: text}
	root, err := p.object(0)
	if p.skipSpace(); err == nil && p.rest != "" {
		err = errFieldSet
	}
	return &root, err
}

func (p *ownedParser) skipSpace() {
	for p.rest != "" && (p.rest[0] == ' ' || p.rest[0] == '\n' || p.rest[0] == '\t' || p.rest[0] == '\r') {
		p.rest = p.rest[1:]
	}
}

func (p *ownedParser) take(c byte) bool {
	if p.skipSpace(); p.rest == "" || p.rest[0] != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *ownedParser) object(depth int) (node owned, err error) {
	if depth > document.MaxDepth || !p.take('{') {
		return node, errFieldSet
	}
	if p.take('}') {
		return owned{member: true}, nil
	}
	first := len(p.pending)
	for more := true; more; more = p.take(',') {
		key, err := p.key()
		if err != nil {
			return node, err
		}
		child, err := p.object(depth + 1)
		if err != nil {
			return node, err
		}
		if child.key = key; key == "." {
			node.member = true
		} else {
			p.pending = append(p.pending, child)
		}
	}
	if !p.take('}') {
		return node, errFieldSet
	}
	node.below, p.pending = slices.Clone(p.pending[first:]), p.pending[:first]
	slices.SortFunc(node.below, func(a, b owned) int { return strings.Compare(a.key, b.key) })
	return node, nil
}

func (p *ownedParser) key() (key string, err error) {
	if p.skipSpace(); !strings.HasPrefix(p.rest, `"`) {
		return "", errFieldSet
	}
	end, plain := 1, true
	for ; end < len(p.rest) && p.rest[end] != '"'; end++ {
		switch c := p.rest[end]; {
		case c == '\\':
			end++
			plain = plain && end < len(p.rest) && p.rest[end] == '"'
		case c <= ' ' || c > '~' || c == '<' || c == '>' || c == '&':
			plain = false
		}
	}
	if end >= len(p.rest) {
		return "", errFieldSet
	}
	quoted := p.rest[:end+1]
	if p.rest = p.rest[end+1:]; plain {
		key = strings.ReplaceAll(quoted[1:end], `\"`, `"`)
	} else if key, err = unusualKey(quoted); err != nil {
		return "", errFieldSet
	}
	if !p.take(':') || key != "." && (len(key) < len(stepField) || key[1] != ':') {
		return "", errFieldSet
	}
	return key, nil
}

// unusualKey reads a key that JSON encoders may spell in several ways.
func unusualKey(quoted string) (string, error) {
	var key string
	if err := json.Unmarshal([]byte(quoted), &key); err != nil {
		return "", err
	}
	if !strings.HasPrefix(key, stepKey) && !strings.HasPrefix(key, stepValue) {
		return key, nil
	}
	var item any
	if err := kjson.UnmarshalCaseSensitivePreserveInts([]byte(key[len(stepKey):]), &item); err != nil {
		return "", err
	}
	id, err := json.Marshal(item)
	return key[:len(stepKey)] + string(id), err
}

// partOf returns the owned part of an unstructured value. It serves where the
// builder keeps a value whole that the server takes apart.
func (o *owned) partOf(value any, t *schema.Type) any {
	// Only the schema tells an atomic value from one of which nothing but the
	// presence is owned.
	switch value := value.(type) {
	case map[string]any:
		if o.isLeaf() && !t.IsGranular() {
			return value
		}
		kept := map[string]any{}
		for name, entry := range value {
			if child := o.child(stepField, name); child != nil {
				kept[name] = child.partOf(entry, t.Child(name))
			}
		}
		return kept
	case []any:
		if o.isLeaf() && !t.IsAssociative() {
			return value
		}
		return o.itemsOf(value, t)
	default:
		return value
	}
}

func (o *owned) itemsOf(items []any, list *schema.Type) []any {
	// The steps themselves say which fields are keys.
	var keys map[string]any
	for _, child := range o.below {
		if id, ok := strings.CutPrefix(child.key, stepKey); ok {
			_ = json.Unmarshal([]byte(id), &keys) // a malformed step matches no item
		}
	}
	kept := []any{}
	for _, item := range items {
		name, prefix := item, stepValue
		if object, ok := item.(map[string]any); ok && keys != nil {
			present := map[string]any{}
			for key := range keys {
				if value, ok := object[key]; ok {
					present[key] = value
				}
			}
			name, prefix = present, stepKey
		}
		id, _ := json.Marshal(name) // it was decoded from JSON
		if child := o.child(prefix, string(id)); child != nil {
			kept = append(kept, child.partOf(item, list.Item()))
		}
	}
	return kept
}
