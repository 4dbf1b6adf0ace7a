package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

var errSeveralDocuments = errors.New("the manifest holds several documents; split it and read one at a time")

type yamlParser struct {
	at position
	// bytes and values are how much more aliases and merges may expand to.
	bytes, values int
	aliased       bool
	repeats       *[]Repeat
}

func newYAMLParser(data []byte, repeats *[]Repeat) *yamlParser {
	return &yamlParser{bytes: MaxBytes - len(data), values: MaxValues - countYAML(data), repeats: repeats}
}

// countYAML counts what may start a value. The library builds its whole tree
// before it returns, so only the text can tell in time.
func countYAML(data []byte) int {
	values := 1
	for i, c := range data {
		switch c {
		case ',', '[', '{':
			values++
		case '-', ':', '?':
			// Line breaks beyond ASCII, and UTF-16, count as white space.
			if next := i + 1; next == len(data) || data[next] <= ' ' || data[next] >= utf8.RuneSelf {
				values++
			}
		}
	}
	return values
}

func parseYAML(data []byte) (*Node, error) {
	roots, err := yamlDocuments(data)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return nil, errors.New("the manifest is empty")
	case len(roots) > 1:
		return nil, fmt.Errorf("line %d: %w", roots[1].Line, errSeveralDocuments)
	}
	return newYAMLParser(data, nil).value("", roots[0])
}

// yamlDocuments leaves out documents that are empty, such as after a stray "---".
func yamlDocuments(data []byte) (roots []*yaml.Node, err error) {
	if countYAML(data) > MaxValues {
		return nil, errTooMany
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var next yaml.Node
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, explain(data, err)
		}
		if content := next.Content[0]; content.ShortTag() != "!!null" {
			roots = append(roots, content)
		}
	}
}

// explain names the cause of a syntax error where the library's words hide it.
func explain(data []byte, err error) error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep
	}
	var first, second struct{}
	if stream := json.NewDecoder(bytes.NewReader(data)); stream.Decode(&first) == nil && stream.Decode(&second) == nil {
		return errSeveralDocuments
	}
	hint := ""
	if strings.Contains(err.Error(), "UTF-8") {
		hint = "; save it as UTF-8"
	} else if strings.Contains(err.Error(), "cannot start any token") && bytes.Contains(data, []byte("\n\t")) {
		hint = "; indent with spaces, not tabs"
	}
	return fmt.Errorf("the manifest is neither JSON nor YAML: %w%s", err, hint)
}

// spend accounts for a node that the manifest's text does not pay for.
func (p *yamlParser) spend(size int) error {
	if p.bytes, p.values = p.bytes-size, p.values-1; p.bytes < 0 || p.values < 0 {
		return errors.New("the manifest's aliases and merges expand past the limit of 32 MiB or 800,000 values")
	}
	return nil
}

func (p *yamlParser) value(key string, source *yaml.Node) (*Node, error) {
	if p.aliased {
		if err := p.spend(len(key) + len(source.Value)); err != nil {
			return nil, err
		}
	}
	if tag := source.ShortTag(); source.Kind == yaml.SequenceNode && tag != "!!seq" || source.Kind == yaml.MappingNode && tag != "!!map" {
		return nil, fmt.Errorf("line %d: the YAML tag %s has no meaning in a manifest", source.Line, tag)
	}
	switch source.Kind {
	case yaml.AliasNode:
		defer func(was bool) { p.aliased = was }(p.aliased)
		p.aliased = true
		return p.value(key, source.Alias)
	case yaml.SequenceNode:
		return p.list(&Node{Kind: List, Key: key, Line: source.Line}, source)
	case yaml.MappingNode:
		return p.object(&Node{Kind: Object, Key: key, Line: source.Line}, source)
	default:
		node, err := yamlScalar(source)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", source.Line, err)
		}
		node.Key, node.Line = key, source.Line
		return node, nil
	}
}

func (p *yamlParser) list(node *Node, source *yaml.Node) (*Node, error) {
	if err := p.at.enter(node); err != nil {
		return nil, err
	}
	for _, item := range source.Content {
		child, err := p.value("", item)
		if err != nil {
			return nil, err
		}
		node.Children = append(node.Children, child)
	}
	return node, p.at.leave(p.repeats)
}

func (p *yamlParser) object(node *Node, source *yaml.Node) (*Node, error) {
	if err := p.at.enter(node); err != nil {
		return nil, err
	}
	var merged []*Node
	for i := 0; i < len(source.Content); i += 2 {
		key := source.Content[i]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
			if err := p.spend(len(key.Value)); err != nil {
				return nil, err
			}
		}
		if key.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("line %d: a key must be a string; quote it, and fill in any template first", key.Line)
		}
		if tag := key.ShortTag(); key.Style&yaml.TaggedStyle != 0 && tag != "!!str" && tag != "!!merge" {
			return nil, fmt.Errorf("line %d: a key must be a string, not %s", key.Line, tag)
		}
		child, err := p.value(key.Value, source.Content[i+1])
		switch {
		case err != nil:
			return nil, err
		case key.ShortTag() != "!!merge":
			child.Line = source.Content[i].Line
			node.Children = append(node.Children, child)
		case child.Kind == List:
			merged = append(merged, child.Children...)
		default:
			merged = append(merged, child)
		}
	}
	if err := p.mergeInto(node, merged); err != nil {
		return nil, fmt.Errorf("line %d: %w", source.Line, err)
	}
	return node, p.at.leave(p.repeats)
}

// mergeInto carries out "<<": an object's own keys win, then earlier sources.
func (p *yamlParser) mergeInto(node *Node, sources []*Node) error {
	if len(sources) == 0 {
		return nil
	}
	taken := map[string]bool{}
	for _, child := range node.Children {
		taken[child.Key] = true
	}
	for _, source := range sources {
		if source.Kind != Object {
			return fmt.Errorf(`"<<" merges objects, not %s`, source.Kind)
		}
		for _, child := range source.Children {
			// Nested merges hand the same keys up level by level.
			if err := p.spend(len(child.Key)); err != nil {
				return err
			}
			if !taken[child.Key] {
				taken[child.Key] = true
				node.Children = append(node.Children, child)
			}
		}
	}
	return nil
}

func yamlScalar(source *yaml.Node) (*Node, error) {
	switch tag := source.ShortTag(); tag {
	case "!!null":
		return &Node{Kind: Null, Text: "null"}, source.Decode(new(any))
	case "!!bool":
		var value bool
		err := source.Decode(&value)
		return &Node{Kind: Bool, Text: strconv.FormatBool(value), Spelling: source.Value}, err
	case "!!int", "!!float":
		return yamlNumber(source)
	case "!!binary":
		var value string
		err := source.Decode(&value)
		if err == nil && !utf8.ValidString(value) {
			err = errors.New("JSON cannot hold this !!binary value; remove the tag to give it as base64")
		}
		return &Node{Kind: String, Text: value}, err
	case "!!str", "!!timestamp", "!!merge":
		if value, ok := oldBool(source); ok {
			return &Node{Kind: Bool, Text: strconv.FormatBool(value), Spelling: source.Value}, nil
		}
		return &Node{Kind: String, Text: source.Value}, nil
	default:
		return nil, fmt.Errorf("the YAML tag %s has no meaning in a manifest; quote the value if it is text", tag)
	}
}

// oldBool reads a bare yes, no, on or off, which kubectl takes for a boolean
// because it follows YAML 1.1.
func oldBool(source *yaml.Node) (value, ok bool) {
	switch source.Value {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return true, source.Style == 0
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return false, source.Style == 0
	default:
		return false, false
	}
}

func yamlNumber(source *yaml.Node) (*Node, error) {
	var value any
	if err := source.Decode(&value); err != nil {
		return nil, err
	}
	// Keep the digits as typed unless they are YAML's own, like 0644 or 1_000.
	if json.Valid([]byte(source.Value)) {
		return &Node{Kind: Number, Text: source.Value}, nil
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("%s is not a number that JSON can hold", source.Value)
	}
	return &Node{Kind: Number, Text: string(text), Spelling: source.Value}, nil
}
