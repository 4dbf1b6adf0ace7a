package applymeta

import (
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/apply/internal/overlay"
	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/marker"
)

// Get returns a copy of the apiVersion, kind and metadata that a configuration
// sets. What has a tombstone is left out.
func Get(cfg runtime.ApplyConfiguration) (*metav1.PartialObjectMetadata, error) {
	text, err := withoutTombstones(cfg)
	if err != nil {
		return nil, err
	}
	metadata := &metav1.PartialObjectMetadata{}
	if err := utiljson.Unmarshal(text, metadata); err != nil {
		return nil, err
	}
	return metadata, nil
}

func withoutTombstones(cfg runtime.ApplyConfiguration) ([]byte, error) {
	m, _ := manifest.Of(cfg) // an unstructured object may still lack its name
	if m == nil {
		return builder.Encode(cfg, builder.Strip)
	}
	in, err := m.LikelyIntent(manifest.Whole)
	if err != nil {
		return nil, err
	}
	return json.Marshal(in.Value)
}

// Set merges metadata into a configuration, as apply.Merge would. So an owner
// replaces the one with its UID, and no finalizer is repeated.
func Set(cfg runtime.ApplyConfiguration, metadata *metav1ac.ObjectMetaApplyConfiguration) error {
	text, err := builder.Encode(metadata, builder.Inline)
	if err != nil {
		return fmt.Errorf("the metadata to set: %w", err)
	}
	return merge(cfg, text)
}

// AddLabels merges entries into a configuration's labels.
func AddLabels(cfg runtime.ApplyConfiguration, entries map[string]string) error {
	return Set(cfg, metav1ac.ObjectMeta().WithLabels(entries))
}

// AddAnnotations merges entries into a configuration's annotations.
func AddAnnotations(cfg runtime.ApplyConfiguration, entries map[string]string) error {
	return Set(cfg, metav1ac.ObjectMeta().WithAnnotations(entries))
}

// SetController adds the ControllerReference for owner to a configuration. It
// refuses a second controller, and an owner in another namespace.
func SetController(cfg runtime.ApplyConfiguration, owner runtime.Object, scheme *runtime.Scheme) error {
	reference, err := ControllerReference(owner, scheme)
	if err != nil {
		return err
	}
	owned, err := Get(cfg)
	if err != nil {
		return err
	}
	if other := metav1.GetControllerOfNoCopy(owned); other != nil && other.UID != *reference.UID {
		return fmt.Errorf("%s %q already has a controller, %s %q", owned.Kind, owned.Name, other.Kind, other.Name)
	}
	if o, ok := owner.(metav1.Object); ok && o.GetNamespace() != "" && o.GetNamespace() != owned.Namespace {
		return fmt.Errorf("%s %q has the namespace %q, so its owner cannot be in %q", owned.Kind, owned.Name, owned.Namespace, o.GetNamespace())
	}
	return Set(cfg, metav1ac.ObjectMeta().WithOwnerReferences(reference))
}

// UnsetLabels says that these labels must not exist.
func UnsetLabels(cfg runtime.ApplyConfiguration, keys ...string) error {
	return unsetEntries(cfg, "labels", keys)
}

// UnsetAnnotations says that these annotations must not exist.
func UnsetAnnotations(cfg runtime.ApplyConfiguration, keys ...string) error {
	return unsetEntries(cfg, "annotations", keys)
}

func unsetEntries(cfg runtime.ApplyConfiguration, field string, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	entries := make(map[string]any, len(keys))
	for _, key := range keys {
		entries[key] = map[string]any{marker.Key: marker.Unset}
	}
	if entries[marker.Key] != nil {
		return errors.New("the key " + marker.Key + " is reserved for tombstones")
	}
	text, err := jsontext.AppendValue(nil, map[string]any{field: entries})
	if err != nil {
		return err
	}
	return merge(cfg, text)
}

func merge(cfg runtime.ApplyConfiguration, metadata []byte) error {
	return overlay.Lay(cfg, fmt.Appendf(nil, `{"metadata":%s}`, metadata), builtin.AnyKind())
}
