package applyset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applymeta"
	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/apply/internal/govalue"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/apply/internal/members"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/marker"
)

// This file marks objects as a set's own, and recognizes those of others.

// stamped is a copy of a member's configuration, with all that the set adds.
type stamped struct {
	cfg runtime.ApplyConfiguration
	// annotations and controller are what the caller gave it.
	annotations map[string]string
	controller  types.UID
}

func stamp(m *member, set *members.Set, parent applier.Target) (s stamped, err error) {
	own, err := metadataOf(m.cfg)
	if err != nil {
		return s, err
	}
	controller := metav1.GetControllerOfNoCopy(own)
	if s.annotations = own.GetAnnotations(); controller != nil {
		s.controller = controller.UID
	}
	var owner *metav1ac.OwnerReferenceApplyConfiguration
	if set.Owns(m.Key, s.annotations) {
		if controller != nil && controller.UID != set.Parent.GetUID() {
			return s, fmt.Errorf("its configuration names another controller, %s %s", controller.Kind, controller.Name)
		}
		owner = metav1ac.OwnerReference().
			WithAPIVersion(parent.Kind.GroupVersion().String()).WithKind(parent.Kind.Kind).WithName(parent.Name).
			WithUID(set.Parent.GetUID()).WithController(true).WithBlockOwnerDeletion(true)
	}
	if m.hasMarkers {
		if err := checkRoom(m.cfg, owner != nil); err != nil {
			return s, err
		}
	}
	if written, ok := m.cfg.(*manifest.Manifest); ok {
		s.cfg, err = stampManifest(written, m.Namespace, set.ID, owner)
		return s, err
	}
	added := metav1ac.ObjectMeta().WithLabels(map[string]string{PartOfLabel: set.ID})
	if m.Namespace != "" {
		added.WithNamespace(m.Namespace)
	}
	if owner != nil {
		added.WithOwnerReferences(owner)
	}
	s.cfg = builder.DeepCopy(m.cfg).(runtime.ApplyConfiguration)
	return s, applymeta.Set(s.cfg, added)
}

// checkRoom refuses a tombstone that the set would overwrite.
func checkRoom(cfg runtime.ApplyConfiguration, isOwned bool) error {
	m, err := asManifest(cfg)
	if err != nil {
		return err
	}
	needed := [][]string{{"metadata", "labels"}, {"metadata", "labels", PartOfLabel}}
	if isOwned {
		needed = append(needed, []string{"metadata", "ownerReferences"})
	}
	for _, names := range needed {
		if m.Get(append(names, marker.Key)...) != nil {
			return fmt.Errorf("%s: the set writes here, so this cannot have a tombstone", paths.Format(paths.Of(names...)))
		}
	}
	return nil
}

// metadataOf has all that a set needs. It leaves a manifest's faults to the applier, which knows their lines.
func metadataOf(cfg runtime.ApplyConfiguration) (metav1.Object, error) {
	written, ok := cfg.(*manifest.Manifest)
	if !ok {
		return applymeta.Get(cfg)
	}
	own := &metav1.ObjectMeta{}
	_ = govalue.Convert(written.Get("metadata", "ownerReferences"), &own.OwnerReferences)
	if value, ok := written.Get("metadata", "annotations", KeepAnnotation).(string); ok {
		own.Annotations = map[string]string{KeepAnnotation: value}
	}
	return own, nil
}

// stampManifest keeps the manifest's lines and its type.
func stampManifest(m *manifest.Manifest, namespace, id string, owner *metav1ac.OwnerReferenceApplyConfiguration) (_ *manifest.Manifest, err error) {
	if _, isMap := m.Get("metadata", "labels").(map[string]any); !isMap && m.Get("metadata", "labels") != nil {
		return nil, errors.New(".metadata.labels: this must be a map")
	}
	if m, err = m.With(id, "metadata", "labels", PartOfLabel); err != nil {
		return nil, err
	}
	if namespace == "" {
		m, err = m.With(nil, "metadata", "namespace")
	} else {
		m, err = m.With(namespace, "metadata", "namespace")
	}
	if err != nil || owner == nil {
		return m, err
	}
	others, _ := m.Get("metadata", "ownerReferences").([]any)
	others = slices.DeleteFunc(others, func(item any) bool {
		other, _ := item.(map[string]any)
		return other["uid"] == string(*owner.UID)
	})
	return m.With(append(others, owner), "metadata", "ownerReferences")
}

// withoutOwner adds a tombstone for an owner. Not every builder can hold one.
func withoutOwner(cfg runtime.ApplyConfiguration, owner *metav1.OwnerReference) (runtime.ApplyConfiguration, error) {
	if owner == nil {
		return cfg, nil
	}
	m, err := asManifest(cfg)
	if err != nil {
		return nil, err
	}
	listed := textIn(m)("metadata", "annotations", marker.Annotation)
	path := append(paths.Of("metadata", "ownerReferences"), fieldpath.PathElement{Key: fieldpath.KeyByFields("uid", string(owner.UID))})
	return m.With(strings.TrimSpace(listed+"\n"+paths.Format(path)), "metadata", "annotations", marker.Annotation)
}

// ForeignError says that an object belongs to another set or controller. See TakeOver.
type ForeignError struct {
	// Set is the other set's ID, or empty.
	Set string
	// Controller is the other controller, or nil.
	Controller *metav1.OwnerReference
}

func (e *ForeignError) Error() string {
	if e.Controller != nil {
		return fmt.Sprintf("%s %s controls it; take it over if you mean to", e.Controller.Kind, e.Controller.Name)
	}
	return fmt.Sprintf("it belongs to another set, %s; take it over if you mean to", e.Set)
}

// admit refuses an object that has a rival, other than one that is being displaced
// and the controller that its configuration names.
func admit(set *members.Set, live metav1.Object, named types.UID, displaced *ForeignError) error {
	other, controller := set.Rival(live)
	var waived ForeignError
	if displaced != nil {
		waived = *displaced
	}
	if controller != nil && (controller.UID == named || waived.Controller != nil && controller.UID == waived.Controller.UID) {
		controller = nil
	}
	if controller == nil && (other == "" || other == waived.Set) {
		return nil
	}
	return &ForeignError{Set: other, Controller: controller}
}
