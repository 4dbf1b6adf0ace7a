package members

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply/internal/builtin"
)

// KeepAnnotation exempts an object from pruning.
const KeepAnnotation = "applygen/keep"

// IsExempt reads annotations so that a misspelt value loses no data.
func IsExempt(annotations map[string]string) bool {
	value, ok := annotations[KeepAnnotation]
	return ok && value != "false"
}

// Set is a parent, as the caller saw it, and the terms on which it has members.
type Set struct {
	Key
	ID string
	// Parent has no UID if it is yet to be created.
	Parent metav1.Object
	Terms
}

// Terms are the caller's options.
type Terms struct {
	TakeOver, AllowEmpty, NoPrune, DryRun bool
	// Standalone says that the parent only keeps the record, and owns nothing.
	Standalone bool
	// AlsoPrune lists the precious kinds that may be pruned.
	AlsoPrune []schema.GroupKind
	// Approved, if it is not nil, is all that may be pruned.
	Approved map[types.UID]bool
}

// Owns reports whether a member is to name the parent as its controller. The garbage
// collector deletes an object whose owner is in another namespace.
func (s *Set) Owns(member Key, annotations map[string]string) bool {
	return !s.Standalone && (s.Namespace == "" || s.Namespace == member.Namespace) && !IsExempt(annotations)
}

// IsParent also holds for an earlier object of the parent's name, which had the same set.
func (s *Set) IsParent(owner *metav1.OwnerReference) bool {
	return owner.Name == s.Name && schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == s.Kind
}

// Rival returns the other set and the other controller that an object has, if any.
func (s *Set) Rival(live metav1.Object) (set string, controller *metav1.OwnerReference) {
	if set = live.GetLabels()[PartOfLabel]; set == s.ID {
		set = ""
	}
	if controller = metav1.GetControllerOfNoCopy(live); controller != nil && s.IsParent(controller) {
		controller = nil
	}
	return set, controller
}

// IsDisposable reports whether an object may be deleted without being singled out.
func (s *Set) IsDisposable(kind schema.GroupKind, annotations map[string]string) bool {
	return !IsExempt(annotations) && (!builtin.Of(kind).Precious || slices.Contains(s.AlsoPrune, kind))
}

// reasonToKeep is empty for a stray that is to be pruned, as far as it alone says.
func (s *Set) reasonToKeep(stray *Object) string {
	live := stray.Live
	switch _, controller := s.Rival(live); {
	case IsExempt(live.GetAnnotations()):
		return "it has the annotation " + KeepAnnotation
	case controller != nil:
		// Many controllers copy an object's labels to what they make from it.
		return fmt.Sprintf("%s %s controls it", controller.Kind, controller.Name)
	case s.NoPrune:
		return "pruning is off"
	case !s.IsDisposable(stray.Kind, nil):
		return fmt.Sprintf("a %s is pruned only on request", stray.Kind.Kind)
	case s.Approved != nil && !s.Approved[live.GetUID()]:
		return "the plan does not prune it"
	case s.Parent.GetDeletionTimestamp() != nil && (slices.Contains(s.Parent.GetFinalizers(), metav1.FinalizerOrphanDependents) ||
		s.Owns(stray.Key, nil) && metav1.GetControllerOfNoCopy(live) == nil):
		return "the parent's deletion orphans it"
	}
	return ""
}

// Container is what goes when an object is deleted: all in a namespace, or all of a kind.
type Container struct {
	Namespace string
	Kind      schema.GroupKind
}

func (c Container) holds(k Key) bool {
	return c.Namespace != "" && c.Namespace == k.Namespace || c.Kind == k.Kind
}
