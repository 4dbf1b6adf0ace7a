package document

import (
	"bytes"
	"encoding/json"
	"strconv"
)

type jsonParser struct {
	*json.Decoder
	at      position
	repeats *[]Repeat
	// newlines is the number of line ends in data before the offset counted.
	data              []byte
	counted, newlines int
}

func newJSONParser(data []byte, repeats *[]Repeat) *jsonParser {
	p := &jsonParser{Decoder: json.NewDecoder(bytes.NewReader(data)), data: data, repeats: repeats}
	p.UseNumber()
	return p
}

// line returns the line of the last token.
func (p *jsonParser) line() int {
	offset := int(p.InputOffset())
	p.newlines += bytes.Count(p.data[p.counted:offset], []byte("\n"))
	p.counted = offset
	return p.newlines + 1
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

func parseJSON(data []byte) (*Node, error) { return newJSONParser(data, nil).value("") }

func (p *jsonParser) value(key string) (*Node, error) {
	token, err := p.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		if token == '[' {
			return p.container(&Node{Kind: List, Key: key, Line: p.line()})
		}
		return p.container(&Node{Kind: Object, Key: key, Line: p.line()})
	case string:
		return &Node{Kind: String, Key: key, Line: p.line(), Text: token}, nil
	case json.Number:
		return &Node{Kind: Number, Key: key, Line: p.line(), Text: token.String()}, nil
	case bool:
		return &Node{Kind: Bool, Key: key, Line: p.line(), Text: strconv.FormatBool(token)}, nil
	default:
		return &Node{Kind: Null, Key: key, Line: p.line(), Text: "null"}, nil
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
	return node, p.at.leave(p.repeats)
}
