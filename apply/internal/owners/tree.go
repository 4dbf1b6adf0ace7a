package owners

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/schema"
)

// The prefixes of steps in a field set.
const (
	FieldStep = "f:"
	KeyStep   = "k:"
	ValueStep = "v:"
)

// maxDepth is the depth that a manifest may have.
const maxDepth = 1000

// ItemStep returns the prefix of the steps to the items of a list.
func ItemStep(list *schema.Type) string {
	if len(list.ListKeys()) == 0 {
		return ValueStep
	}
	return KeyStep
}

// Tree is an entry's field set for reading only. A fieldpath.Set parses every
// item's key, which costs several times more than an Extract or an IsNoOp.
// A nil *Tree is empty.
type Tree struct {
	// Step has its prefix. Item steps are spelt as identities.
	Step string
	// Member says that the node itself is owned, and not just part of it.
	Member bool
	// Below is sorted by Step. Nodes may share it.
	Below []Tree
	// index finds a step among many.
	index map[string]*Tree
}

// fewSteps is the number of children up to which a scan is faster than an index.
const fewSteps = 16

// IsLeaf reports whether nothing below the node is owned.
func (t *Tree) IsLeaf() bool { return t == nil || len(t.Below) == 0 }

// Child returns the node for a field's name or an item's identity, or nil.
func (t *Tree) Child(prefix, text string) *Tree {
	return t.find(append(append(make([]byte, 0, 128), prefix...), text...))
}

// Item is Child for an identity in a list.
func (t *Tree) Item(list *schema.Type, identity []byte) *Tree {
	return t.find(append(append(make([]byte, 0, 128), ItemStep(list)...), identity...))
}

func (t *Tree) find(step []byte) *Tree {
	child := t.exactly(step)
	if child == nil && !t.IsLeaf() && step[0] != FieldStep[0] {
		return t.exactly(append(step[:len(KeyStep)], schema.Rounded(string(step[len(KeyStep):]))...))
	}
	return child
}

func (t *Tree) exactly(step []byte) *Tree {
	if t == nil {
		return nil
	}
	if t.index != nil {
		return t.index[string(step)]
	}
	for i := range t.Below {
		if t.Below[i].Step == string(step) {
			return &t.Below[i]
		}
	}
	return nil
}

// Field returns the name of the field or entry that the node is for, if it is for one.
func (t *Tree) Field() (name string, ok bool) { return strings.CutPrefix(t.Step, FieldStep) }

// At returns the node at the end of a path, or nil.
func (t *Tree) At(path fieldpath.Path) *Tree {
	for _, element := range path {
		switch {
		case element.FieldName != nil:
			t = t.Child(FieldStep, *element.FieldName)
		case element.Key != nil:
			t = t.Child(KeyStep, schema.IdentityOf(element))
		default:
			t = t.Child(ValueStep, schema.IdentityOf(element))
		}
	}
	return t
}

var errFieldSet = errors.New("fieldsV1 is not a valid field set")

// treeParser reads JSON that consists of objects only.
type treeParser struct {
	rest string
	// pending stacks the children of the objects being read.
	pending []Tree
}

// TreeOf reads the field set of an entry. Other callers may get the same tree.
func TreeOf(e metav1.ManagedFieldsEntry) (*Tree, error) {
	raw := Raw(e)
	if tree := parsed.get(raw); tree != nil {
		return tree, nil
	}
	text := string(raw)
	tree, err := parseTree(text)
	if err == nil {
		parsed.put(text, tree)
	}
	return tree, err
}

func parseTree(text string) (*Tree, error) {
	p := treeParser{rest: text}
	root, err := p.object(0)
	if p.skipSpace(); err == nil && p.rest != "" {
		err = errFieldSet
	}
	return &root, err
}

func (p *treeParser) skipSpace() {
	for p.rest != "" && (p.rest[0] == ' ' || p.rest[0] == '\n' || p.rest[0] == '\t' || p.rest[0] == '\r') {
		p.rest = p.rest[1:]
	}
}

func (p *treeParser) take(c byte) bool {
	if p.skipSpace(); p.rest == "" || p.rest[0] != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *treeParser) object(depth int) (node Tree, err error) {
	if depth > maxDepth || !p.take('{') {
		return node, errFieldSet
	}
	if p.take('}') {
		return Tree{Member: true}, nil
	}
	first := len(p.pending)
	var child Tree
	var childText string
	for more := true; more; more = p.take(',') {
		key, err := p.key()
		if err != nil {
			return node, err
		}
		// Neighbours in a list mostly have the same fields, and then share their nodes.
		if rest := p.rest; childText != "" && strings.HasPrefix(rest, childText) {
			p.rest = rest[len(childText):]
		} else if child, err = p.object(depth + 1); err != nil {
			return node, err
		} else {
			childText = rest[:len(rest)-len(p.rest)]
		}
		if child.Step = key; key == "." {
			node.Member = true
		} else {
			if len(p.pending) == cap(p.pending) {
				// A long list would be copied many times at append's own rate of growth.
				p.pending = slices.Grow(p.pending, len(p.pending))
			}
			p.pending = append(p.pending, child)
		}
	}
	if !p.take('}') {
		return node, errFieldSet
	}
	node.Below, p.pending = slices.Clone(p.pending[first:]), p.pending[:first]
	node.sort()
	return node, nil
}

// sort also indexes the children, and joins those that have one step, as large keys may
// once they are rounded.
func (t *Tree) sort() {
	slices.SortFunc(t.Below, func(a, b Tree) int { return strings.Compare(a.Step, b.Step) })
	kept := 0
	for i := 0; i < len(t.Below); kept++ {
		first, joined := i, t.Below[i]
		joined.Below = slices.Clip(joined.Below) // it may be shared, so appending must copy
		for i++; i < len(t.Below) && t.Below[i].Step == joined.Step; i++ {
			joined.Member, joined.Below = joined.Member || t.Below[i].Member, append(joined.Below, t.Below[i].Below...)
		}
		if len(joined.Below) > len(t.Below[first].Below) {
			joined.sort()
		}
		t.Below[kept] = joined
	}
	if t.Below, t.index = t.Below[:kept], nil; kept > fewSteps {
		t.index = make(map[string]*Tree, kept)
		for i := range t.Below {
			t.index[t.Below[i].Step] = &t.Below[i]
		}
	}
}

func (p *treeParser) key() (key string, err error) {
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
	if p.rest = p.rest[end+1:]; plain && (quoted[1] == FieldStep[0] || isCanonical(quoted)) {
		key = strings.ReplaceAll(quoted[1:end], `\"`, `"`)
	} else if key, err = unusualKey(quoted); err != nil {
		return "", errFieldSet
	}
	if !p.take(':') || key != "." && (len(key) < len(FieldStep) || key[1] != ':') {
		return "", errFieldSet
	}
	return key, nil
}

// isCanonical reports whether an item's step has only numbers that have one
// spelling: integers that a float holds.
func isCanonical(step string) bool {
	inString := false
	for i := 1; i < len(step); i++ {
		if step[i] == '"' {
			inString = !inString
		} else if !inString && step[i-1]-'0' < 10 && (step[i] == '.' || step[i] == 'e' || step[i] == 'E') {
			return false
		}
	}
	return !schema.HasLongNumber(step)
}

// unusualKey reads a key that JSON encoders may spell in several ways.
func unusualKey(quoted string) (string, error) {
	var key string
	if err := json.Unmarshal([]byte(quoted), &key); err != nil {
		return "", err
	}
	if !strings.HasPrefix(key, KeyStep) && !strings.HasPrefix(key, ValueStep) {
		return key, nil
	}
	var item any
	if err := kjson.UnmarshalCaseSensitivePreserveInts([]byte(key[len(KeyStep):]), &item); err != nil {
		return "", err
	}
	id, err := jsontext.AppendValue(nil, item)
	return key[:len(KeyStep)] + schema.Rounded(string(id)), err
}
