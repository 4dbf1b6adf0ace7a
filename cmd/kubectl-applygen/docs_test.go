package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// section returns the text after a heading, up to the given end.
func section(text, heading, end string) string {
	_, text, _ = strings.Cut(text, heading)
	text, _, _ = strings.Cut(text, end)
	return text
}

// matches returns the sorted words that a pattern's groups capture.
func matches(pattern, text string) (words []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		words = append(words, match[1:]...)
	}
	slices.Sort(words)
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains([]string{"", "help", "-h", "--help"}, word) })
}

func TestTheManualAgreesWithHelp(t *testing.T) {
	page, err := os.ReadFile("../../docs/kubectl.md")
	must(t, err)
	help := func(args ...string) string {
		output, err := exec.Command("kubectl-applygen", append(args, "--help")...).Output()
		must(t, err)
		return string(output)
	}
	flagsInHelp := func(args ...string) []string {
		return matches(`(?m)^ +(?:(-\w), )?(--[\w-]+)`, section(help(args...), "\nFlags:\n", "\n\n"))
	}
	documented := map[string][]string{}
	for row := range strings.Lines(section(string(page), "## Flags", "\n#")) {
		if cells := strings.Split(row, " | "); len(cells) == 3 {
			for command := range strings.SplitSeq(cells[1], ", ") {
				documented[command] = append(documented[command], matches("`(-[\\w-]+)`", cells[0])...)
			}
		}
	}
	commands := matches(`(?m)^  (\w+)`, section(help(), "Available Commands:", "\n\n"))
	if diff := cmp.Diff(commands, matches("(?m)^\\| `(\\w+)", section(string(page), "## Commands", "\n#"))); diff != "" || len(commands) == 0 {
		t.Errorf("commands (-help +manual):\n%s", diff)
	}
	for _, command := range commands {
		if diff := cmp.Diff(flagsInHelp(command), slices.Sorted(slices.Values(documented[command])), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("flags of %s (-help +manual):\n%s", command, diff)
		}
	}
	global := flagsInHelp()
	for _, flag := range documented["all"] {
		if !slices.Contains(global, flag) {
			t.Errorf("there is no global flag %s", flag)
		}
	}
}

func TestTheScriptsRunTheManualsExamples(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	var scripts string
	for _, name := range names {
		text, err := os.ReadFile(name)
		must(t, err)
		scripts += string(text)
	}
	page, err := os.ReadFile("../../docs/kubectl.md")
	must(t, err)
	readme, err := os.ReadFile("../../README.md")
	must(t, err)
	page = append(page, readme...)
	examples := matches("(?s)```yaml\n(.*?)```", string(page))
	for _, line := range matches(`(?m)^(kubectl .*)$`, strings.Join(matches("(?s)```sh\n(.*?)```", string(page)), "")) {
		examples = append(examples, "exec "+strings.ReplaceAll(line, " | ", "\nstdin stdout\nexec ")+"\n")
	}
	for _, example := range examples {
		if !strings.Contains(scripts, example) {
			t.Errorf("no script has\n%s", example)
		}
	}
}
