package decide

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Finalizer is a finalizer that an object must have, or must lack.
type Finalizer struct {
	Name   string
	Wanted bool
}

// IsSettled reports whether an object with these finalizers needs no write.
func (f Finalizer) IsSettled(finalizers []string) bool {
	return slices.Contains(finalizers, f.Name) == f.Wanted
}

// reach patches, since an apply could create the object, and would give up all else
// that the manager has applied. The result is nil if there is nothing left to patch.
func (f Finalizer) reach(s server) (result *unstructured.Unstructured, err error) {
	err = s.retry(func() error {
		object, err := s.get()
		if err == nil {
			err = s.goal.precondition().check(s.goal.Kind, object)
		}
		switch {
		case !f.Wanted && (isObjectGone(err) || apierrors.IsConflict(err)):
			return nil
		case err != nil, f.IsSettled(object.GetFinalizers()):
			result = object
			return err
		case f.Wanted && object.GetDeletionTimestamp() != nil:
			return errors.New("the object is being deleted, so it cannot gain a finalizer")
		}
		live, err := s.read(object)
		if err == nil {
			object, err = s.write(live, live.owners)
		}
		if err != nil {
			return err
		}
		finalizers := slices.DeleteFunc(object.GetFinalizers(), func(name string) bool { return name == f.Name })
		if f.Wanted {
			finalizers = append(finalizers, f.Name)
		}
		result, err = s.patchOver(object, "", patchOperation{"add", "/metadata/finalizers", finalizers})
		return err
	})
	return result, err
}
