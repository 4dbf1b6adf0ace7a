package document

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/applygen/applygen/internal/lazy"
)

// JSONToYAML rewrites JSON as YAML in the style of kubectl. Unlike
// sigs.k8s.io/yaml it keeps the order of keys and the digits of numbers, and
// does not depend on a YAML parser accepting the JSON.
func JSONToYAML(text []byte) ([]byte, error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(root.yaml()); err != nil {
		return nil, err
	}
	err = encoder.Close()
	return out.Bytes(), err
}

func (n *Node) yaml() *yaml.Node {
	switch n.Kind {
	case String:
		return yamlString(n.Text)
	case List, Object:
		container := &yaml.Node{Kind: yaml.SequenceNode}
		if n.Kind == Object {
			container.Kind = yaml.MappingNode
		}
		for _, child := range n.Children {
			if n.Kind == Object {
				container.Content = append(container.Content, yamlString(child.Key))
			}
			container.Content = append(container.Content, child.yaml())
		}
		return container
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text}
	}
}

// oldSyntax matches what YAML 1.1 reads as a special key or a number in base 60.
var oldSyntax = lazy.Value[*regexp.Regexp]{Build: func() *regexp.Regexp {
	return regexp.MustCompile(`^(<<|=|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?)$`)
}}

func yamlString(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	// The library quotes what YAML 1.2 would misread, but not the words of
	// YAML 1.1, and it misplaces the indentation of blocks that start with
	// white space.
	if _, isWord := oldBool(node); isWord || oldSyntax.Get().MatchString(text) || strings.TrimSpace(text) != strings.TrimSuffix(text, "\n") || text == "\n" ||
		strings.ContainsAny(text, "\u0085\u2028\u2029") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
