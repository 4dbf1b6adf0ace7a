package applier

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/applygen/applygen/apply/internal/builtin"
)

var actionSigns = map[Action]string{
	ActionAdd: "+", ActionChange: "~", ActionRemove: "-", ActionReorder: "~", ActionTake: "=", ActionHold: "=", ActionRelease: "=", ActionDisown: "=",
}

// String returns the plan as a diff, with a Secret's values masked and with
// characters that cannot be printed escaped.
func (p *Plan) String() string {
	if p.isEmpty() {
		return "empty plan\n"
	}
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(printable(fmt.Sprintf(format, args...)) + "\n") }
	line("%s %s as %q", p.verb(), p.Target(), p.options.Manager)
	changes := p.Changes()
	if len(changes) == 0 {
		line("  no changes")
	}
	for _, c := range changes {
		head, rest, _ := strings.Cut(p.describe(c), "\n")
		line("%s %s%s", actionSigns[c.Action], c.Path, head)
		for text := range strings.Lines(rest) {
			line("    %s", strings.TrimSuffix(text, "\n"))
		}
		for _, owner := range c.Displaces {
			line("    displaces %s", owner)
		}
	}
	if p.IsPredicted() {
		line("! predicted: the server has not checked this, and may add to it")
	}
	for _, path := range p.Unheld() {
		line("! %s: not held, since that could break another manager's apply", path)
	}
	return out.String()
}

func (p *Plan) verb() string {
	switch {
	case p.Creates():
		return "create"
	case p.Recreates():
		return "delete and create"
	case p.options.Subresource != "":
		return "update the " + p.options.Subresource + " of"
	default:
		return "update"
	}
}

func (p *Plan) describe(c Change) string {
	old, next := showValue(c.Old), showValue(c.New)
	if builtin.Of(p.target.Kind.GroupKind()).IsConfidential(c.Path) {
		old, next = "(secret)", "(secret)"
	} else if lines := lineDiff(c.Old, c.New); lines != "" {
		return ":\n" + lines
	}
	switch c.Action {
	case ActionAdd:
		return ": " + next
	case ActionRemove:
		return ": " + old
	case ActionChange:
		return ": " + old + " -> " + next
	case ActionReorder:
		return ": order " + old + " -> " + next
	case ActionHold:
		return ": hold the tombstone"
	case ActionRelease:
		return ": release the tombstone"
	case ActionDisown:
		return ": give up, and keep the value"
	}
	return ""
}

// lineDiff compares texts of which one has several lines. For other values it is empty.
func lineDiff(oldValue, newValue json.RawMessage) string {
	var old, next string
	if len(oldValue) > 0 && json.Unmarshal(oldValue, &old) != nil || len(newValue) > 0 && json.Unmarshal(newValue, &next) != nil ||
		!strings.Contains(strings.TrimSuffix(old, "\n"), "\n") && !strings.Contains(strings.TrimSuffix(next, "\n"), "\n") {
		return ""
	}
	// The end of the last line is worth a remark only if it changes.
	if (old == "" || next == "" || strings.HasSuffix(old, "\n") == strings.HasSuffix(next, "\n")) && !strings.HasSuffix(old+next, "\n") {
		old, next = endLine(old), endLine(next)
	}
	_, hunks, _ := strings.Cut(string(diff.Diff("", []byte(old), "", []byte(next))), "\n@@")
	if _, lines, _ := strings.Cut(hunks, "\n"); old == "" || next == "" || hunks == "" {
		return lines
	}
	return "@@" + hunks
}

func endLine(text string) string {
	if text == "" {
		return ""
	}
	return text + "\n"
}

// showValue writes JSON on one line if that is short, and otherwise indented.
func showValue(text json.RawMessage) string {
	const longestLine = 72
	var v any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&v) != nil {
		return ""
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err == nil && out.Len() > longestLine {
		out.Reset()
		encoder.SetIndent("", "  ")
		_ = encoder.Encode(v) // it has just been encoded
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// printable keeps a key or a value from forging lines, or from driving a terminal.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) || r == '\t' {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
