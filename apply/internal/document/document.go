// Package document parses a JSON or YAML manifest into a tree that keeps what
// decoding into Go maps loses: the order of keys and the text of numbers.
package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/applygen/applygen/internal/jsontext"
)

const (
	// MaxBytes is the size of the largest manifest, after aliases are expanded.
	MaxBytes = 32 << 20
	// MaxDepth is how deep objects and lists may nest.
	MaxDepth = 1000
)

var errTooDeep = errors.New("the manifest nests deeper than the limit of 1000 levels")

// Kind is a JSON type, spelt for use in messages.
type Kind string

// The kinds of Node.
const (
	Null   Kind = "null"
	Bool   Kind = "a boolean"
	Number Kind = "a number"
	String Kind = "a string"
	List   Kind = "a list"
	Object Kind = "an object"
)

// Node is one value.
type Node struct {
	Kind Kind
	// Key is the node's name in the object that holds it.
	Key string
	// Text is a string's content, or the JSON of any other scalar.
	Text string
	// Spelling is how a Bool or Number was typed, if that is not its Text.
	Spelling string
	Children []*Node
}

// Parse reads exactly one document.
func Parse(data []byte) (*Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the manifest has %d bytes, and the limit is %d MiB", len(data), MaxBytes>>20)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	// YAML is not quite a superset of JSON: it rejects surrogate pairs.
	if json.Valid(data) && utf8.Valid(data) {
		return parseJSON(data)
	}
	return parseYAML(data)
}

// ParseJSON is Parse for text that must be JSON.
func ParseJSON(data []byte) (*Node, error) {
	if !json.Valid(data) {
		return nil, errors.New("the text is not JSON")
	}
	return parseJSON(data)
}

// IsWord reports whether the node is a Bool only by the rules of YAML 1.1, such
// as a bare "on". Where a string belongs, its Spelling is what was meant.
func (n *Node) IsWord() bool {
	return n.Kind == Bool && n.Spelling != "" && !strings.EqualFold(n.Spelling, n.Text)
}

// Child returns an object's member, or nil.
func (n *Node) Child(key string) *Node {
	if n.Kind != Object {
		return nil
	}
	if i := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Key == key }); i >= 0 {
		return n.Children[i]
	}
	return nil
}

// AppendJSON appends the node as compact JSON.
func (n *Node) AppendJSON(out []byte) []byte {
	switch n.Kind {
	case String:
		return jsontext.AppendString(out, n.Text)
	case List, Object:
		brackets := "[]"
		if n.Kind == Object {
			brackets = "{}"
		}
		out = append(out, brackets[0])
		for i, child := range n.Children {
			if i > 0 {
				out = append(out, ',')
			}
			if n.Kind == Object {
				out = append(jsontext.AppendString(out, child.Key), ':')
			}
			out = child.AppendJSON(out)
		}
		return append(out, brackets[1])
	default:
		return append(out, n.Text...)
	}
}

// position tracks the objects and lists that a parser is inside.
type position []*Node

func (p *position) enter(container *Node) error {
	if len(*p) >= MaxDepth {
		return errTooDeep
	}
	*p = append(*p, container)
	return nil
}

// leave ends the innermost container, whose keys must be distinct.
func (p *position) leave() error {
	if container := (*p)[len(*p)-1]; container.Kind == Object {
		seen := make(map[string]bool, len(container.Children))
		for _, child := range container.Children {
			if seen[child.Key] {
				return fmt.Errorf("%s.%s: the key is repeated; keep one", p, child.Key)
			}
			seen[child.Key] = true
		}
	}
	*p = (*p)[:len(*p)-1]
	return nil
}

// String returns the path of the innermost container.
func (p *position) String() string {
	var path strings.Builder
	for i, container := range (*p)[1:] {
		if parent := (*p)[i]; parent.Kind == List {
			fmt.Fprintf(&path, "[%d]", len(parent.Children))
		} else {
			path.WriteString("." + container.Key)
		}
	}
	return path.String()
}
