package markers

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/gengo/v2/codetags"
)

// Words returns the items of a list in kubebuilder's notation, a;b or {a,b}.
func (m Marker) Words() (words []string) {
	rest, separator := m.Value, ";"
	if inner, braced := strings.CutPrefix(rest, "{"); braced {
		rest, separator = strings.TrimSuffix(inner, "}"), ","
	}
	for rest = strings.TrimSpace(rest); rest != ""; rest = strings.TrimSpace(rest) {
		quoted, _ := strconv.QuotedPrefix(rest) // it may have the separator in it
		var bare string
		bare, rest, _ = strings.Cut(rest[len(quoted):], separator)
		words = append(words, word(strings.TrimSpace(quoted+bare)))
	}
	return words
}

// UnionTag is what one of validation-gen's tags says of a field.
type UnionTag struct {
	Name Name `json:"-"`
	// Union tells the unions of one struct apart, and is often empty.
	Union string `json:"union"`
	// MemberName is what the discriminator says for the member, if not its Go name.
	MemberName string `json:"memberName"`
}

// UnionTags returns the +k8s: tags that make a field part of a union.
func (s Set) UnionTags() (tags []UnionTag) {
	for _, m := range s {
		if !strings.HasPrefix(string(m.Name), "k8s:") {
			continue
		}
		// Early versions took the arguments as JSON.
		found, text := UnionTag{Name: m.Name}, string(m.Name)
		if m.Value != "" && json.Unmarshal([]byte(m.Value), &found) != nil {
			text += "=" + m.Value
		}
		tag, err := codetags.Parse(text)
		for tag.ValueTag != nil && (tag.Name == "k8s:alpha" || tag.Name == "k8s:beta") {
			tag = *tag.ValueTag
		}
		if found.Name = Name(tag.Name); err != nil || !slices.Contains([]Name{K8sUnionMember, K8sZeroOrOneOfMember, K8sUnionDiscriminator}, found.Name) {
			continue
		}
		if union, ok := tag.NamedArg("union"); ok {
			found.Union = union.Value
		}
		if member, ok := tag.NamedArg("memberName"); ok {
			found.MemberName = member.Value
		}
		tags = append(tags, found)
	}
	return tags
}
