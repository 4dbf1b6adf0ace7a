package decide

import (
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/internal/jsontext"
)

// IsImmutable reports whether validation refused to change a field.
func IsImmutable(err error) bool {
	return apierrors.IsInvalid(err) && slices.ContainsFunc(causesOf(err, ""), func(cause metav1.StatusCause) bool {
		return builtin.SaysImmutable(cause.Message)
	})
}

// checkReplacement has the server judge the goal as a new object. It does that
// before it finds the name taken, and so does not show what it would store.
func checkReplacement(s server) (*unstructured.Unstructured, error) {
	fresh := intent.WithMetadata(s.goal.initial, func(metadata map[string]any) {
		delete(metadata, "uid")
		delete(metadata, "resourceVersion")
	})
	body, err := jsontext.AppendValue(nil, fresh)
	if err == nil {
		_, err = s.dry().send(Exchange{Verb: Create, Body: body})
	}
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, fmt.Errorf("an immutable field differs, but the object is kept, because its replacement would be refused: %w", err)
	}
	return (&unstructured.Unstructured{Object: fresh}).DeepCopy(), nil
}

func deleteAndWait(s server, p precondition) error {
	if _, err := s.send(Exchange{Verb: Delete, UID: p.uid, ResourceVersion: p.resourceVersion}); err != nil {
		return asRace(err, true)
	}
	for attempt := 1; ; attempt++ {
		live, err := s.getAgain(p.uid)
		if live == nil {
			return err
		}
		if attempt == maxAttempts {
			return errors.New("the object is being deleted, to be created anew, but waits for its finalizers or its grace period; apply again when it has gone")
		}
		if _, err := s.send(Exchange{Verb: Wait, Attempt: attempt}); err != nil {
			return err
		}
	}
}
