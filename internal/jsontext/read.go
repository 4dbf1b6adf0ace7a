package jsontext

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// ReadValue is the inverse of AppendValue, with int64 for whole numbers. It is for
// text that this module has written, and so known to be valid: checking it again, as
// a decoder does, would be the largest cost of judging a builder.
func ReadValue(text []byte) (any, error) {
	r := reader{rest: string(text)}
	v := r.value()
	return v, r.err
}

type reader struct {
	rest string
	err  error
}

// peek passes over what only separates values, and returns 0 at the end.
func (r *reader) peek() byte {
	for ; r.rest != ""; r.rest = r.rest[1:] {
		if c := r.rest[0]; c > ' ' && c != ',' && c != ':' {
			return c
		}
	}
	return 0
}

// closes reports whether a list or an object ends here, and if so passes its end.
func (r *reader) closes() bool {
	c := r.peek()
	if c == ']' || c == '}' {
		r.rest = r.rest[1:]
		return true
	}
	return c == 0 || r.err != nil
}

func (r *reader) value() any {
	switch r.peek() {
	case '"':
		return r.string()
	case '{':
		object := map[string]any{}
		for r.rest = r.rest[1:]; !r.closes(); {
			name := r.string()
			object[name] = r.value()
		}
		return object
	case '[':
		items := []any{}
		for r.rest = r.rest[1:]; !r.closes(); {
			items = append(items, r.value())
		}
		return items
	}
	return r.word()
}

func (r *reader) string() string {
	end, escaped := 1, false
	for ; end < len(r.rest) && r.rest[end] != '"'; end++ {
		if r.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	literal := r.rest[:min(end+1, len(r.rest))]
	if r.rest = r.rest[len(literal):]; !escaped && len(literal) > 1 && utf8.ValidString(literal) {
		return literal[1 : len(literal)-1]
	}
	var s string
	if err := json.Unmarshal([]byte(literal), &s); err != nil {
		r.err = err
	}
	return s
}

func (r *reader) word() any {
	word := r.rest
	if end := strings.IndexAny(word, ",]} \t\r\n"); end >= 0 {
		word = word[:end]
	}
	switch r.rest = r.rest[len(word):]; word {
	case "null":
		return nil
	case "true", "false":
		return word == "true"
	}
	if n, err := strconv.ParseInt(word, 10, 64); err == nil {
		return n
	}
	n, err := strconv.ParseFloat(word, 64)
	if err != nil {
		r.err = err
	}
	return n
}
