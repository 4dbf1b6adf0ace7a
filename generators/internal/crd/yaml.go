package crd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// surrogatePair also matches an escaped backslash, which starts no pair.
var surrogatePair = regexp.MustCompile(`(?i)\\\\|\\ud[89ab]..\\ud[c-f]..`)

// asYAML spells out the one escape of JSON that YAML lacks. Lines stay as they are.
func asYAML(data []byte) []byte {
	if !json.Valid(data) || !bytes.Contains(data, []byte(`\ud`)) && !bytes.Contains(data, []byte(`\uD`)) {
		return data
	}
	return surrogatePair.ReplaceAllFunc(data, func(escape []byte) []byte {
		var character string
		if json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &character) != nil || character == `\` {
			return escape
		}
		return []byte(character)
	})
}

// The functions below accept a nil node, which stands for one that is
// absent. A server takes null for absent too.

func members(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i < len(node.Content) && yield(node.Content[i], node.Content[i+1]); i += 2 {
		}
	}
}

func child(node *yaml.Node, name string) *yaml.Node {
	for key, value := range members(node) {
		if key.Value == name && !isNull(value) {
			return value
		}
	}
	return nil
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func items(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

func text(node *yaml.Node) string {
	if node == nil {
		return ""
	}
	return node.Value
}

// expect reports whether a node is present and of a kind. Another is a fault.
func (r *Reader) expect(node *yaml.Node, kind yaml.Kind, name string) bool {
	if node != nil && node.Kind != kind {
		want := map[yaml.Kind]string{yaml.MappingNode: "an object", yaml.SequenceNode: "a list", yaml.ScalarNode: "a single value"}[kind]
		r.fail(node, name+" must be "+want, "correct it, and check its indentation")
	}
	return node != nil && node.Kind == kind
}

// require returns a member that must be there, or nil after a fault.
func (r *Reader) require(parent *yaml.Node, name string, kind yaml.Kind) *yaml.Node {
	node := child(parent, name)
	if node == nil && parent != nil {
		r.fail(parent, "the CRD lacks "+name+" here", "add it, or leave the file out if it is only a patch")
	}
	if !r.expect(node, kind, name) {
		return nil
	}
	return node
}

func (r *Reader) flag(parent *yaml.Node, name string) (value bool) {
	if node := child(parent, name); node != nil && node.Decode(&value) != nil {
		r.fail(node, name+" must be true or false", "correct it")
	}
	return value
}

func (r *Reader) texts(parent *yaml.Node, name string) (values []string) {
	if node := child(parent, name); r.expect(node, yaml.SequenceNode, name) {
		for _, item := range node.Content {
			if r.expect(item, yaml.ScalarNode, "an item of "+name) {
				values = append(values, item.Value)
			}
		}
	}
	return values
}

// json returns a value as compact JSON with sorted keys.
func (r *Reader) json(node *yaml.Node) string {
	var value any
	err := node.Decode(&value)
	var encoded []byte
	if err == nil {
		encoded, err = json.Marshal(value)
	}
	if err != nil {
		r.fail(node, "JSON cannot hold this value", "correct it")
	}
	return string(encoded)
}

var tooDeep = fmt.Sprintf("the CRD nests deeper than the limit of %d levels", maxDepth)

const tooDeepFix = "end the schema higher up, with x-kubernetes-preserve-unknown-fields"

// normalize makes a document as plain as JSON: it resolves aliases and merges,
// and refuses repeated keys. It reports whether the document can be read.
func (r *Reader) normalize(node *yaml.Node, depth int) bool {
	// A level of schema takes two of YAML, and the CRD around it a few more.
	if depth > 2*maxDepth+20 {
		r.fail(node, tooDeep, tooDeepFix)
		return false
	}
	if node.Kind == yaml.AliasNode {
		if r.aliased += size(node.Alias, maxAliased-r.aliased, 2*maxDepth); r.aliased > maxAliased {
			r.fail(node, fmt.Sprintf("YAML aliases expand past the limit of %d values", maxAliased), "write the CRD without them")
			return false
		}
		*node = *node.Alias
	}
	if node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, inner := range node.Content {
		if !r.normalize(inner, depth+1) {
			return false
		}
	}
	return node.Kind != yaml.MappingNode || r.normalizeKeys(node)
}

// size counts the nodes below one. It stops above limit, and goes there at once
// if it runs out of levels, as it does on an anchor that contains itself.
func size(node *yaml.Node, limit, levels int) int {
	if levels < 0 {
		return limit + 1
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	total := 1 + len(node.Value)/64
	for _, inner := range node.Content {
		if total += size(inner, limit-total, levels-1); total > limit {
			break
		}
	}
	return total
}

func (r *Reader) normalizeKeys(node *yaml.Node) bool {
	seen := make(map[string]bool, len(node.Content)/2)
	for key := range members(node) {
		if key.Kind != yaml.ScalarNode {
			r.fail(node, templateProblem, templateFix) // YAML reads {{ .X }} as a map whose key is a map
			return false
		}
		if seen[key.Value] {
			r.fail(key, fmt.Sprintf("the key %q is repeated", key.Value), "keep one")
			return false
		}
		seen[key.Value] = true
	}
	for i := 0; seen["<<"] && i < len(node.Content); i += 2 {
		if node.Content[i].Tag != "!!merge" {
			continue
		}
		merged := node.Content[i+1]
		// The original stays whole, since an alias may share it.
		node.Content = slices.Delete(slices.Clone(node.Content), i, i+2)
		for _, source := range append([]*yaml.Node{merged}, items(merged)...) {
			for key, value := range members(source) {
				if !seen[key.Value] {
					seen[key.Value], node.Content = true, append(node.Content, key, value)
				}
			}
		}
		break
	}
	return true
}
