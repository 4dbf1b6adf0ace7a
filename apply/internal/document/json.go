package document

import (
	"bytes"
	"encoding/json"
	"strconv"
)

type jsonParser struct {
	*json.Decoder
	at position
}

// countJSON returns the number of values in valid JSON. An empty container counts twice.
func countJSON(data []byte) int {
	values, inString := 1, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '[' || c == '{'):
			values++
		}
	}
	return values
}

func parseJSON(data []byte) (*Node, error) {
	p := jsonParser{Decoder: json.NewDecoder(bytes.NewReader(data))}
	p.UseNumber()
	return p.value("")
}

func (p *jsonParser) value(key string) (*Node, error) {
	token, err := p.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		if token == '[' {
			return p.container(&Node{Kind: List, Key: key})
		}
		return p.container(&Node{Kind: Object, Key: key})
	case string:
		return &Node{Kind: String, Key: key, Text: token}, nil
	case json.Number:
		return &Node{Kind: Number, Key: key, Text: token.String()}, nil
	case bool:
		return &Node{Kind: Bool, Key: key, Text: strconv.FormatBool(token)}, nil
	default:
		return &Node{Kind: Null, Key: key, Text: "null"}, nil
	}
}

func (p *jsonParser) container(node *Node) (*Node, error) {
	if err := p.at.enter(node); err != nil {
		return nil, err
	}
	for p.More() {
		var key string
		if node.Kind == Object {
			token, err := p.Token()
			if err != nil {
				return nil, err
			}
			key, _ = token.(string)
		}
		child, err := p.value(key)
		if err != nil {
			return nil, err
		}
		node.Children = append(node.Children, child)
	}
	if _, err := p.Token(); err != nil {
		return nil, err
	}
	return node, p.at.leave()
}
