package oneof

import (
	"regexp"
	"slices"
	"strings"

	"github.com/applygen/applygen/internal/lazy"
)

// InCRD returns the sets of properties of which an object's schema accepts at most
// one, given the branches of its oneOf and its CEL rules.
func InCRD(branches []map[string]any, rules []string, isProperty func(name string) bool) (oneOfs [][]string) {
	add := func(names []string) {
		names = slices.DeleteFunc(names, func(name string) bool { return !isProperty(name) })
		slices.Sort(names)
		if names = slices.Compact(names); len(names) > 1 {
			oneOfs = append(oneOfs, names)
		}
	}
	// Whatever the other branches say, two that match are too many.
	var alternatives []string
	for _, branch := range branches {
		alternatives = append(alternatives, onlyRequirement(branch))
	}
	add(alternatives)
	for _, rule := range rules {
		add(countedFields(rule))
	}
	return oneOfs
}

// onlyRequirement returns the property that a schema requires, if it asks for nothing else.
func onlyRequirement(branch map[string]any) (name string) {
	for key, value := range branch {
		switch key {
		case "required", "title", "description":
		case "properties":
			properties, _ := value.(map[string]any)
			for _, property := range properties {
				if restrictions, _ := property.(map[string]any); len(restrictions) > 0 {
					return ""
				}
			}
		default:
			return ""
		}
	}
	if required, _ := branch["required"].([]any); len(required) == 1 {
		name, _ = required[0].(string)
	}
	return name
}

var (
	// countingRule matches both of the forms that controller-gen has written for
	// ExactlyOneOf and AtMostOneOf, without their white space.
	countingRule = lazy.Value[*regexp.Regexp]{Build: func() *regexp.Regexp {
		return regexp.MustCompile(`^(\[(has\(self\.\w+\),?)+\]\.filter\(x,x==true\)\.size\(\)|(\(has\(self\.\w+\)\?1:0\)\+?)+)(==|<=)1$`)
	}}
	celEscape = lazy.Value[*regexp.Regexp]{Build: func() *regexp.Regexp { return regexp.MustCompile(`__[a-z]+__`) }}
)

// countedFields returns the properties of which a CEL rule allows at most one.
func countedFields(rule string) (names []string) {
	if rule = strings.Join(strings.Fields(rule), ""); !countingRule.Get().MatchString(rule) {
		return nil
	}
	for _, rest := range strings.Split(rule, "has(self.")[1:] {
		name, _, _ := strings.Cut(rest, ")")
		names = append(names, celEscape.Get().ReplaceAllStringFunc(name, func(escape string) string {
			word := strings.Trim(escape, "_")
			if text, ok := map[string]string{"dash": "-", "dot": ".", "slash": "/", "underscores": "__"}[word]; ok {
				return text
			}
			return word // a keyword
		}))
	}
	return names
}
