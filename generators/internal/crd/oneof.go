package crd

import (
	"go.yaml.in/yaml/v3"

	"github.com/applygen/applygen/internal/oneof"
)

// readOneOfs finds the properties of which a server accepts at most one.
func (s *schema) readOneOfs(node *yaml.Node) {
	var branches []map[string]any
	for _, item := range items(child(node, "oneOf")) {
		var branch map[string]any
		if item.Decode(&branch) == nil {
			branches = append(branches, branch)
		}
	}
	var rules []string
	for _, validation := range items(child(node, "x-kubernetes-validations")) {
		rules = append(rules, text(child(validation, "rule")))
	}
	s.oneOfs = append(s.oneOfs, oneof.InCRD(branches, rules, func(name string) bool { return s.property(name) != nil })...)
	for _, part := range items(child(node, "allOf")) {
		s.readOneOfs(part)
	}
}
