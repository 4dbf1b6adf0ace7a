package model

import (
	"strings"
	"unicode"
)

// isMarker tells "+optional" from a line such as "+ an item" or "+1".
func isMarker(line string) bool {
	return len(line) > 1 && line[0] == '+' && unicode.IsLetter(rune(line[1]))
}

// Prose returns the lines of a doc comment that are meant for people.
func Prose(comment []string) []string {
	var lines []string
	for _, line := range comment {
		trimmed := strings.TrimSpace(line)
		if isMarker(trimmed) || trimmed == "" && (len(lines) == 0 || lines[len(lines)-1] == "") {
			continue
		}
		lines = append(lines, strings.TrimRight(line, " \t"))
	}
	if len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}
