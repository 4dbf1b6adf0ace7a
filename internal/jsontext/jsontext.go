// Package jsontext writes JSON in one spelling, so that equal values give equal
// text. It is encoding/json's, with a few more escapes: a server reads the body
// of an apply as YAML, which refuses or changes some characters that JSON allows.
package jsontext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// AppendString appends s in quotes.
func AppendString(out []byte, s string) []byte {
	if IsPlain(s) {
		return append(append(append(out, '"'), s...), '"')
	}
	text, _ := json.Marshal(s) // a string always encodes
	return AppendEscaped(out, text)
}

// AppendValue appends any value, with the keys of maps sorted.
func AppendValue(out []byte, v any) ([]byte, error) {
	switch v := v.(type) {
	case string:
		return AppendString(out, v), nil
	case float64:
		if v == 0 {
			return append(out, '0'), nil // not -0
		}
	case int64:
		return strconv.AppendInt(out, v, 10), nil
	}
	text, err := json.Marshal(v)
	return AppendEscaped(out, text), err
}

// AppendEscaped appends JSON that another encoder wrote.
func AppendEscaped(out, text []byte) []byte {
	for {
		i := bytes.IndexFunc(text, troublesYAML)
		if i < 0 {
			return append(out, text...)
		}
		r, size := utf8.DecodeRune(text[i:])
		out, text = fmt.Appendf(append(out, text[:i]...), `\u%04x`, r), text[i+size:]
	}
}

// AppendRespelt appends valid JSON with each string as AppendString spells it,
// for YAML also refuses some of JSON's escapes. It reports whether all the
// strings are Unicode.
func AppendRespelt(out, text []byte) (_ []byte, ok bool) {
	for ok = utf8.Valid(text); ; {
		escape := bytes.IndexByte(text, '\\')
		if escape < 0 {
			return AppendEscaped(out, text), ok
		}
		start, end := bytes.LastIndexByte(text[:escape], '"'), escape
		for ; text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		var s string
		quoted := text[start : end+1]
		ok = json.Unmarshal(quoted, &s) == nil && ok
		// Half a surrogate pair is read as U+FFFD.
		if replaced := strings.Count(s, "\ufffd"); replaced > 0 {
			ok = ok && replaced <= bytes.Count(quoted, []byte("\ufffd"))+bytes.Count(bytes.ToLower(quoted), []byte(`\ufffd`))
		}
		out, text = AppendString(AppendEscaped(out, text[:start]), s), text[end+1:]
	}
}

func troublesYAML(r rune) bool {
	return r >= 0x7f && (r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff)
}

// IsPlain reports whether text is sure to need no escape in a string.
func IsPlain[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if plainBytes[text[i]] != '+' {
			return false
		}
	}
	return true
}

// plainBytes has a plus for each printable ASCII character but " & < > and \.
const plainBytes = "" +
	"................................" +
	"++.+++.+++++++++++++++++++++.+.+" +
	"++++++++++++++++++++++++++++.+++" +
	"+++++++++++++++++++++++++++++++." +
	"................................" +
	"................................" +
	"................................" +
	"................................"
