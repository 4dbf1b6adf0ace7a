package model

import "strings"

// Prose returns the lines of a doc comment that are meant for people.
func Prose(comment []string) []string {
	var lines []string
	for _, line := range comment {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "+") || trimmed == "" && (len(lines) == 0 || lines[len(lines)-1] == "") {
			continue
		}
		lines = append(lines, strings.TrimRight(line, " \t"))
	}
	if len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}
