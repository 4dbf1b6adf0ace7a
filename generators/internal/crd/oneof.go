package crd

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// readOneOfs finds the properties of which a server accepts at most one.
func (s *schema) readOneOfs(node *yaml.Node) {
	// Whatever the other branches say, two that match are too many.
	var alternatives []string
	for _, branch := range items(child(node, "oneOf")) {
		alternatives = append(alternatives, onlyRequirement(branch))
	}
	s.addOneOf(alternatives)
	for _, validation := range items(child(node, "x-kubernetes-validations")) {
		s.addOneOf(countedFields(text(child(validation, "rule"))))
	}
	for _, part := range items(child(node, "allOf")) {
		s.readOneOfs(part)
	}
}

func (s *schema) addOneOf(names []string) {
	names = slices.DeleteFunc(names, func(name string) bool { return s.property(name) == nil })
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > 1 {
		s.oneOfs = append(s.oneOfs, names)
	}
}

// onlyRequirement returns the property that a schema requires, if it asks for nothing else.
func onlyRequirement(node *yaml.Node) string {
	for key, value := range members(node) {
		switch key.Value {
		case "required", "title", "description":
		case "properties":
			for _, restriction := range members(value) {
				if len(restriction.Content) > 0 {
					return ""
				}
			}
		default:
			return ""
		}
	}
	if required := items(child(node, "required")); len(required) == 1 {
		return text(required[0])
	}
	return ""
}

var (
	// countingRule matches both of the forms that controller-gen has written for
	// ExactlyOneOf and AtMostOneOf, without their white space.
	countingRule = regexp.MustCompile(`^(\[(has\(self\.\w+\),?)+\]\.filter\(x,x==true\)\.size\(\)|(\(has\(self\.\w+\)\?1:0\)\+?)+)(==|<=)1$`)
	countedField = regexp.MustCompile(`self\.(\w+)`)
	celEscape    = regexp.MustCompile(`__[a-z]+__`)
)

// countedFields returns the properties of which a CEL rule allows at most one.
func countedFields(rule string) (names []string) {
	if rule = strings.Join(strings.Fields(rule), ""); !countingRule.MatchString(rule) {
		return nil
	}
	for _, match := range countedField.FindAllStringSubmatch(rule, -1) {
		names = append(names, celEscape.ReplaceAllStringFunc(match[1], func(escape string) string {
			word := strings.Trim(escape, "_")
			if text, ok := map[string]string{"dash": "-", "dot": ".", "slash": "/", "underscores": "__"}[word]; ok {
				return text
			}
			return word // a keyword
		}))
	}
	return names
}
