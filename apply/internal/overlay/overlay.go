// Package overlay lays values and tombstones over a configuration of any form: a
// builder, a manifest, or a wrapper of an unstructured object.
package overlay

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// Lay merges JSON with markers into base, whose type is t.
func Lay(base any, text []byte, t *schema.Type) error {
	m, err := manifest.Of(base)
	switch base := base.(type) {
	case manifest.Receiver:
		if m != nil {
			m, err = layOverManifest(m, text, t)
		}
		if err != nil {
			return err
		} else if m != nil {
			manifest.Store(base, m)
			return nil
		}
	case runtime.Unstructured:
		// It may still lack its name, and then is no manifest.
		if m != nil && m.ListsTombstones() {
			if m, err = layOverManifest(m, text, t); err == nil {
				base.SetUnstructuredContent(m.Get().(map[string]any))
			}
			return err
		} else if m != nil || err != nil {
			object := base.UnstructuredContent()
			err = layOverObject(&object, text, t)
			base.SetUnstructuredContent(object)
			return err
		}
	}
	return builder.OverlayManifest(base, text, t)
}

func layOverObject(object *map[string]any, text []byte, t *schema.Type) error {
	var overlay map[string]any
	if err := utiljson.Unmarshal(text, &overlay); err != nil {
		return err
	}
	return builder.Overlay(object, &overlay, t)
}

func layOverManifest(m *manifest.Manifest, text []byte, t *schema.Type) (*manifest.Manifest, error) {
	draft, err := draftOf(m, t)
	if err == nil {
		err = layOverObject(&draft.Object, text, t)
	}
	if err != nil {
		return nil, err
	}
	return m.Revised(draft)
}

// draftOf returns a manifest's draft, with markers for what its annotation lists.
func draftOf(m *manifest.Manifest, t *schema.Type) (manifest.Draft, error) {
	draft, listed, err := m.Draft(t)
	if err == nil && !listed.Empty() {
		markers, _ := manifest.Markers(listed).(map[string]any)
		err = builder.Overlay(&draft.Object, &markers, t)
	}
	return draft, err
}

// Text returns what Lay needs of a configuration whose type is t.
func Text(cfg any, t *schema.Type) ([]byte, error) {
	m, err := manifest.Of(cfg)
	if err != nil {
		return nil, err
	} else if m == nil {
		return builder.Encode(cfg, builder.Inline)
	}
	draft, err := draftOf(m, t)
	if err != nil {
		return nil, err
	}
	if len(draft.Unplaced) > 0 {
		return nil, fmt.Errorf("the annotation %s has %q, which is in no known schema; check its spelling, or %s", marker.Annotation, draft.Unplaced[0], builder.SchemaAdvice)
	}
	return jsontext.AppendValue(nil, draft.Object)
}
