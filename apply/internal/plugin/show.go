package plugin

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/jsontext"
)

// mask stands for a secret, as in a printed plan.
const mask = "(secret)"

var outcomeColours = map[applier.Outcome]colour{applier.Created: green, applier.Configured: yellow, applier.Recreated: yellow, applyset.Pruned: red}

func (c *console) showOutcome(o *object, w *writing) {
	name, suffix := legible(o.String()), ""
	if w.isDryRun() && o.predicted {
		suffix = " (dry run, without the server)"
	} else if w.isDryRun() {
		suffix = " (server dry run)"
	}
	if o.result.Outcome == applyset.Kept {
		suffix = ", because " + legible(o.reason) + suffix
	}
	if w.format.value == "" {
		c.print(name + " " + c.paint(outcomeColours[o.result.Outcome], string(o.result.Outcome)) + suffix + "\n")
	} else if o.result.Outcome == applyset.Pruned {
		c.remark(red, "pruned:", o.String()+suffix) // the output has only what the manifests list
	} else if w.format.value == "name" && o.isApplied() {
		c.print(name + "\n")
	}
	if o.isApplied() && o.live != nil && o.live.GetDeletionTimestamp() != nil {
		c.warn(fmt.Sprintf("%s is being deleted; apply it again when it has gone", o))
	}
	if !o.changes() {
		return
	}
	for _, path := range o.result.Unheld {
		c.warn(fmt.Sprintf("%s: %s is not held, since that could break another manager's apply, so it may come back.\n"+
			"Add --always-hold to hold it, or --no-hold to hold nothing.", o, path))
	}
}

// showObjects prints results for -o json and -o yaml.
func (c *console) showObjects(objects []*object, asList bool, w *writing) error {
	if w.format.value != "json" && w.format.value != "yaml" {
		return nil
	}
	items := []any{}
	for _, o := range objects {
		if o.live != nil && o.isApplied() {
			items = append(items, presentable(o.live, w.showSecrets))
		}
	}
	switch {
	case len(items) == 0:
		return nil
	case asList:
		return c.encode(map[string]any{"apiVersion": "v1", "kind": "List", "items": items}, w.format.value)
	}
	return c.encode(items[0], w.format.value)
}

// presentable returns an object without its managedFields, and with its secrets masked.
func presentable(live *unstructured.Unstructured, showSecrets bool) map[string]any {
	object := intent.WithMetadata(live.Object, func(metadata map[string]any) { delete(metadata, "managedFields") })
	known := builtin.Of(live.GroupVersionKind().GroupKind())
	if showSecrets || len(known.Confidential) == 0 {
		return object
	}
	var hide func(fieldpath.Path, any) any
	hide = func(path fieldpath.Path, value any) any {
		members, isObject := value.(map[string]any)
		if !isObject && known.IsConfidential(paths.Format(path)) {
			return mask
		} else if !isObject {
			return value
		}
		hidden := make(map[string]any, len(members))
		for name, member := range members {
			hidden[name] = hide(append(path.Copy(), fieldpath.FieldNameElement(name)), member)
		}
		return hidden
	}
	return hide(nil, object).(map[string]any)
}

func (c *console) encode(value any, format string) error {
	text, err := json.MarshalIndent(value, "", "    ")
	if text = append(jsontext.AppendEscaped(nil, text), '\n'); err == nil && format == "yaml" {
		text, err = document.JSONToYAML(text)
	}
	if err == nil {
		c.print(string(text))
	}
	return err
}

var signColours = map[byte]colour{'+': green, '-': red, '~': yellow, '!': yellow, '=': cyan, '@': cyan}

// showPlan colours a plan by the sign of each change, and of each line in a text's diff.
func (c *console) showPlan(o *object) {
	switch {
	case o.result.Outcome == applyset.Pruned:
		c.print(c.paint(red, legible("prune "+o.Target.String())) + "\n")
		return
	case o.result.Outcome == applyset.Kept:
		c.print(legible(fmt.Sprintf("keep %s, because %s\n", o.Target, o.reason)))
		return
	case !o.changes():
		return
	}
	head, changes, _ := strings.Cut(o.plan.String(), "\n")
	text := []string{c.paint(bold, head)}
	var sign byte
	for line := range strings.Lines(changes) {
		detail, isDetail := strings.CutPrefix(line, "    ")
		if !isDetail {
			sign = line[0]
		}
		with := signColours[sign]
		if strings.HasPrefix(detail, "displaces ") {
			with = bold
		} else if isDetail && sign == '~' {
			with = signColours[detail[0]]
		}
		if line != "  no changes\n" {
			text = append(text, c.paint(with, strings.TrimSuffix(line, "\n")))
		}
	}
	if o.onlySharesOwnership() {
		text = append(text, c.paint(cyan, "= only the record of who owns what changes"))
	}
	if len(o.plan.Unheld()) > 0 {
		text = append(text, c.paint(yellow, "! --always-hold would hold that too"))
	}
	c.print(strings.Join(text, "\n") + "\n")
}
