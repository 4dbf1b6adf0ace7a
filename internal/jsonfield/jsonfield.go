// Package jsonfield decides which fields of a struct encoding/json writes,
// and under which names. It is generic so that the generator, which sees
// source, and the runtime, which sees reflect types, share one set of rules.
package jsonfield

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// Tag is a parsed json struct tag.
type Tag struct {
	Name      string // empty if the tag gives no usable name
	Skip      bool
	OmitEmpty bool
	OmitZero  bool
	Quoted    bool
}

// ParseTag reads the json key of a struct tag.
func ParseTag(structTag reflect.StructTag) Tag {
	text := structTag.Get("json")
	name, options, _ := strings.Cut(text, ",")
	tag := Tag{Skip: text == "-"}
	for option := range strings.SplitSeq(options, ",") {
		switch option {
		case "omitempty":
			tag.OmitEmpty = true
		case "omitzero":
			tag.OmitZero = true
		case "string":
			tag.Quoted = true
		}
	}
	if !strings.ContainsFunc(name, forbiddenInName) {
		tag.Name = name
	}
	return tag
}

func forbiddenInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
}

// Member describes one field declared by a struct of type T.
type Member[T comparable] struct {
	Name     string
	Exported bool
	Tag      Tag
	// Embeds is the struct type that the member embeds, directly or through
	// a pointer, and otherwise the zero T.
	Embeds T
}

// Field is a member, perhaps of an embedded struct, that has a JSON name.
type Field struct {
	Name string
	// Index leads from the outer struct to the member.
	Index []int
	Tag   Tag
}

// Fields is what becomes of the members of a struct.
type Fields struct {
	// Written holds the fields that are encoded, in order.
	Written []Field
	// Conflicts holds pairs of fields with an equal claim to one name.
	// Neither is encoded.
	Conflicts [][2]Field
}

// Resolve applies the embedding and shadowing rules to the struct root.
func Resolve[T comparable](root T, members func(T) []Member[T]) Fields {
	var result Fields
	all := candidates(root, members)
	best := make(map[string]int, len(all))
	tied := map[string]int{}
	// Candidates come shallowest first, so only an equal depth can compete.
	for i, field := range all {
		j, seen := best[field.Name]
		switch {
		case !seen:
			best[field.Name] = i
		case len(field.Index) > len(all[j].Index):
		case (field.Tag.Name != "") == (all[j].Tag.Name != ""):
			tied[field.Name] = i
		case field.Tag.Name != "":
			best[field.Name] = i
			delete(tied, field.Name)
		}
	}
	result.Written = all[:0] // a rival comes later, so it is not yet overwritten
	for i, field := range all {
		if best[field.Name] != i {
			continue
		}
		if rival, ok := tied[field.Name]; ok {
			result.Conflicts = append(result.Conflicts, [2]Field{field, all[rival]})
		} else {
			result.Written = append(result.Written, field)
		}
	}
	slices.SortFunc(result.Written, func(a, b Field) int { return slices.Compare(a.Index, b.Index) })
	return result
}

// candidates lists the named fields breadth first.
func candidates[T comparable](root T, members func(T) []Member[T]) []Field {
	type embedding struct {
		typ   T
		index []int
	}
	var fields []Field
	var none T
	depthOf := map[T]int{}
	for queue := []embedding{{typ: root}}; len(queue) > 0; queue = queue[1:] {
		current := queue[0]
		depth, repeated := depthOf[current.typ]
		if repeated && depth < len(current.index) {
			continue
		}
		depthOf[current.typ] = len(current.index)
		declared := members(current.typ)
		fields = slices.Grow(fields, len(declared))
		for i, member := range declared {
			if member.Tag.Skip || !member.Exported && member.Embeds == none {
				continue
			}
			index := append(slices.Clip(current.index), i)
			switch {
			case member.Tag.Name != "":
				fields = append(fields, Field{member.Tag.Name, index, member.Tag})
			case member.Embeds == none:
				fields = append(fields, Field{member.Name, index, member.Tag})
			case !repeated:
				// encoding/json descends through a struct once, even when
				// it is embedded twice at one depth.
				queue = append(queue, embedding{member.Embeds, index})
			}
		}
	}
	return fields
}
