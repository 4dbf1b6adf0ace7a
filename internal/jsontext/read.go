package jsontext

import (
	"encoding/json"
	"strconv"
	"unicode/utf8"
)

// ReadValue is the inverse of AppendValue, with int64 for whole numbers. It is for
// text that this module has written, and so known to be valid: checking it again, as
// a decoder does, would be the largest cost of judging a builder.
func ReadValue(text []byte) (any, error) {
	r := reader{text: string(text)}
	v := r.value()
	return v, r.err
}

type reader struct {
	text string
	at   int
	err  error
}

// peek passes over what only separates values, and returns 0 at the end.
func (r *reader) peek() byte {
	for ; r.at < len(r.text); r.at++ {
		if c := r.text[r.at]; c > ' ' && c != ',' && c != ':' {
			return c
		}
	}
	return 0
}

// closes reports whether a list or an object ends here, and if so passes its end.
func (r *reader) closes() bool {
	c := r.peek()
	if c == ']' || c == '}' {
		r.at++
		return true
	}
	return c == 0 || r.err != nil
}

func (r *reader) value() any {
	switch r.peek() {
	case '"':
		return r.string()
	case '{':
		return r.object()
	case '[':
		return r.list()
	}
	return r.word()
}

func (r *reader) object() map[string]any {
	object := map[string]any{}
	for r.at++; !r.closes(); {
		name := r.string()
		object[name] = r.value()
	}
	return object
}

func (r *reader) list() []any {
	items := make([]any, 0, 16) // on the stack, so that a short list is allocated once
	for r.at++; !r.closes(); {
		items = append(items, r.value())
	}
	return append([]any{}, items...)
}

func (r *reader) string() string {
	rest, end, escaped, ascii := r.text[r.at:], 1, false, true
	for ; end < len(rest) && rest[end] != '"'; end++ {
		if c := rest[end]; c == '\\' {
			end, escaped = end+1, true
		} else if c >= utf8.RuneSelf {
			ascii = false
		}
	}
	literal := rest[:min(end+1, len(rest))]
	if r.at += len(literal); !escaped && len(literal) > 1 && (ascii || utf8.ValidString(literal)) {
		return literal[1 : len(literal)-1]
	}
	var s string
	if err := json.Unmarshal([]byte(literal), &s); err != nil {
		r.err = err
	}
	return s
}

func (r *reader) word() any {
	start := r.at
	for ; r.at < len(r.text); r.at++ {
		if c := r.text[r.at]; c <= ' ' || c == ',' || c == ']' || c == '}' {
			break
		}
	}
	word := r.text[start:r.at]
	switch word {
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
