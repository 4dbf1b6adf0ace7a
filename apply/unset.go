package apply

import (
	"errors"
	"fmt"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/marker"
)

// Unset gives a builder or manifest a tombstone at each path, in place of any
// value there. The paths start at cfg and are spelt as in errors and plans, or
// more shortly, as in spec.containers[name=app].livenessProbe. So they can come
// from a custom resource, which cannot hold tombstones. If any is faulty, the
// error names each such path and cfg is unchanged.
func Unset(cfg any, fields ...string) error {
	if err := Validate(cfg); err != nil {
		return err
	}
	t, err := typeOf(cfg)
	if err != nil {
		return err
	}
	in, set := intent.Intent{Type: t}, fieldpath.NewSet()
	if t != nil && t.Kind != "" {
		in.Value = map[string]any{"kind": t.Kind}
	}
	var faults []error
	for _, text := range fields {
		if path, err := paths.Parse(text, t); err != nil {
			faults = append(faults, err)
		} else if err := in.CheckOwnable(path); err != nil {
			faults = append(faults, fmt.Errorf("%s cannot have a tombstone: %w", paths.Format(path), err))
		} else {
			set.Insert(path)
		}
	}
	if len(faults) > 0 || set.Empty() {
		return errors.Join(faults...)
	}
	manifest, err := jsontext.AppendValue(nil, markersFor(set))
	if err != nil {
		return err
	}
	return builder.OverlayManifest(cfg, manifest, t)
}

// markersFor returns the unstructured value that has just these tombstones.
func markersFor(set *fieldpath.Set) any {
	object, items := map[string]any{}, []any(nil)
	add := func(element fieldpath.PathElement, content any) {
		item, _ := content.(map[string]any)
		switch {
		case element.FieldName != nil:
			object[*element.FieldName] = content
			return
		case element.Key != nil:
			for _, key := range *element.Key {
				item[key.Name] = key.Value.Unstructured()
			}
		default:
			item[marker.SetValue] = (*element.Value).Unstructured()
		}
		items = append(items, item)
	}
	set.Members.Iterate(func(element fieldpath.PathElement) { add(element, map[string]any{marker.Key: marker.Unset}) })
	set.Children.Iterate(func(element fieldpath.PathElement) {
		if !set.Members.Has(element) {
			add(element, markersFor(set.WithPrefix(element)))
		}
	})
	if items != nil {
		return items
	}
	return object
}
