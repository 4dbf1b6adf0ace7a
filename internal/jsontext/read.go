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
	r := reader{rest: string(text), items: make([]any, 0, 16)}
	v := r.value()
	return v, r.err
}

type reader struct {
	rest string
	// items stacks those of the lists being read, so that each is allocated once.
	items []any
	err   error
}

// peek passes over what only separates values, and returns 0 at the end.
func (r *reader) peek() byte {
	for i := range len(r.rest) {
		if c := r.rest[i]; c > ' ' && c != ',' && c != ':' {
			r.rest = r.rest[i:]
			return c
		}
	}
	r.rest = ""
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
		first := len(r.items)
		for r.rest = r.rest[1:]; !r.closes(); {
			item := r.value()
			r.items = append(r.items, item)
		}
		items := append([]any{}, r.items[first:]...)
		r.items = r.items[:first]
		return items
	}
	return r.word()
}

func (r *reader) string() string {
	rest, end, escaped, ascii := r.rest, 1, false, true
	for ; end < len(rest) && rest[end] != '"'; end++ {
		if c := rest[end]; c == '\\' {
			end, escaped = end+1, true
		} else if c >= utf8.RuneSelf {
			ascii = false
		}
	}
	literal := rest[:min(end+1, len(rest))]
	if r.rest = rest[len(literal):]; !escaped && len(literal) > 1 && (ascii || utf8.ValidString(literal)) {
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
	if end := strings.IndexFunc(word, func(c rune) bool { return c <= ' ' || c == ',' || c == ']' || c == '}' }); end >= 0 {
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
