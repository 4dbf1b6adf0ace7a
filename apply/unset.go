package apply

import (
	"errors"
	"fmt"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/apply/internal/overlay"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/jsontext"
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
	if len(faults) > 0 && t != nil && t.Name == "" {
		faults = append(faults, fmt.Errorf("only the metadata of a %s is known; %s", t.Kind, builder.SchemaAdvice))
	}
	if len(faults) > 0 || set.Empty() {
		return errors.Join(faults...)
	}
	markers, err := jsontext.AppendValue(nil, manifest.Markers(set))
	if err != nil {
		return err
	}
	return overlay.Lay(cfg, markers, t)
}
