// Package document parses a JSON or YAML manifest into a tree that keeps what
// decoding into Go maps loses: the order of keys and the text of numbers.
package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/jsontext"
)

const (
	// MaxBytes is the size of the largest manifest, after aliases are expanded.
	MaxBytes = 32 << 20
	// MaxDepth is how deep objects and lists may nest.
	MaxDepth = 1000
	// MaxValues bounds memory, since a value of two bytes takes hundreds to read.
	// An object within etcd's default limit of 1.5 MiB has fewer.
	MaxValues = 800_000
)

var (
	errTooDeep = errors.New("the manifest nests deeper than the limit of 1000 levels")
	errTooMany = errors.New("the manifest is too large: it may have 800,000 values in up to 1000 levels")
)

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
	// Line is where the node starts, or its key if it has one.
	Line int
}

// Parse reads exactly one document.
func Parse(data []byte) (*Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the manifest has %d bytes, and the limit is %d MiB", len(data), MaxBytes>>20)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	// YAML is not quite a superset of JSON: it rejects surrogate pairs.
	if json.Valid(data) && utf8.Valid(data) {
		if countJSON(data) > MaxValues {
			return nil, errTooMany
		}
		return parseJSON(data)
	}
	root, err := parseYAML(data)
	return root, paths.Legible(err)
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

// Integer returns Text, but spells a whole number such as 3.0 or 1e18 as an
// integer, which is how kubectl takes it.
func (n *Node) Integer() string {
	if n.Kind != Number || !strings.ContainsAny(n.Text, ".eE") {
		return n.Text
	}
	const longest = 100 // big.Rat is slow on long text
	switch number, err := strconv.ParseFloat(n.Text, 64); {
	case err != nil || number != math.Trunc(number) || math.Abs(number) > math.MaxUint64:
	case math.Abs(number) < 1<<53:
		return strconv.FormatInt(int64(number), 10)
	case len(n.Text) <= longest:
		if exact, ok := new(big.Rat).SetString(n.Text); ok && exact.IsInt() {
			return exact.RatString()
		}
	}
	return n.Text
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

// leave ends the innermost container. Its keys must be distinct, unless there is
// a place to note repeats, and then the last value counts.
func (p *position) leave(repeats *[]Repeat) error {
	if container := (*p)[len(*p)-1]; container.Kind == Object {
		seen, kept := make(map[string]int, len(container.Children)), container.Children[:0]
		for _, child := range container.Children {
			first, repeated := seen[child.Key]
			switch {
			case !repeated:
				seen[child.Key], kept = len(kept), append(kept, child)
			case repeats == nil:
				return fmt.Errorf("%s%s: the key is repeated; keep one", p, paths.FormatField(child.Key))
			default:
				*repeats = append(*repeats, Repeat{Line: child.Line, Earlier: kept[first].Line, Path: p.String() + paths.FormatField(child.Key)})
				kept[first] = child
			}
		}
		container.Children = kept
	}
	*p = (*p)[:len(*p)-1]
	return nil
}

// String returns the path of the innermost container.
func (p *position) String() string {
	var path strings.Builder
	for i, container := range (*p)[1:] {
		if parent := (*p)[i]; parent.Kind == List {
			path.WriteString(paths.FormatElement(fieldpath.IndexElement(len(parent.Children))))
		} else {
			path.WriteString(paths.FormatField(container.Key))
		}
	}
	return path.String()
}
