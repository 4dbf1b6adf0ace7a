package applier

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
)

var actionSigns = map[Action]string{
	ActionAdd: "+", ActionChange: "~", ActionRemove: "-", ActionReorder: "~", ActionTake: "=", ActionHold: "=", ActionRelease: "=",
}

// String returns the plan as a diff, with a Secret's values masked.
func (p *Plan) String() string {
	if p == nil || p.request == nil {
		return "empty plan\n"
	}
	var out strings.Builder
	verb := "update"
	if p.Creates() {
		verb = "create"
	} else if p.request.subresource != "" {
		verb = "update the " + p.request.subresource + " of"
	}
	fmt.Fprintf(&out, "%s %s as %q\n", verb, printable(p.request.target.String()), p.request.manager)
	if len(p.changes) == 0 {
		out.WriteString("  no changes\n")
	}
	for _, c := range p.changes {
		fmt.Fprintf(&out, "%s %s%s\n", actionSigns[c.Action], printable(c.Path), p.describe(c))
		for _, owner := range c.Displaces {
			fmt.Fprintf(&out, "    displaces %s\n", owner)
		}
	}
	return out.String()
}

func (p *Plan) describe(c Change) string {
	old, next := showValue(c.Old), showValue(c.New)
	if p.isSecret(c.Path) {
		old, next = "(secret)", "(secret)"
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
	}
	return ""
}

// isSecret reports whether path leads to a Secret's data, or to an annotation,
// where kubectl and other tools keep a copy of it.
func (p *Plan) isSecret(path string) bool {
	return p.request.target.Kind.GroupKind() == corev1.SchemeGroupVersion.WithKind("Secret").GroupKind() &&
		(strings.HasPrefix(path, ".data") || strings.HasPrefix(path, ".stringData") || strings.HasPrefix(path, ".metadata.annotations"))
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
		encoder.SetIndent("    ", "  ")
		_ = encoder.Encode(v) // it has just been encoded
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// printable keeps a map key from forging lines of the diff.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
