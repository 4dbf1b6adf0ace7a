package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/decide"
)

// advised is an error and what to do about it.
type advised struct {
	error
	advice string
}

func (e advised) Error() string { return e.error.Error() + "\n" + e.advice }
func (e advised) Unwrap() error { return e.error }

const takeOverAdvice = "To do that, add --take-over."

// advise names the flag that would get a manifest past an error.
func advise(err error, target applier.Target) error {
	var refusal *apierrors.StatusError
	switch kind := target.Kind.GroupKind(); {
	case apierrors.IsNotFound(err) && errors.As(err, &refusal) && refusal.ErrStatus.Details != nil && refusal.ErrStatus.Details.Name == target.Name &&
		refusal.ErrStatus.Details.Kind != "namespaces":
		return advised{err, "An apply creates no object from tombstones alone, or through a subresource."}
	case errors.As(err, new(*applyset.ForeignError)):
		return advised{err, takeOverAdvice}
	case decide.IsImmutable(err) && builtin.Of(kind).Precious:
		return advised{err, fmt.Sprintf("To delete the object with all that it holds and create it again, add --recreate and --allow-delete=%s.", kind)}
	case decide.IsImmutable(err):
		return advised{err, "--recreate deletes the object and creates it again, unless it has the annotation " + applyset.KeepAnnotation + "."}
	}
	return adviseOnConflicts(err, true)
}

// adviseOnConflicts gives each conflict a line, and names the flags that would settle them.
func adviseOnConflicts(err error, mayAdopt bool) error {
	var found *applier.ConflictError
	if !errors.As(err, &found) {
		return err
	}
	lines, managers := []string{"conflict:"}, []string(nil)
	for _, conflict := range found.Conflicts {
		owner, verb := conflict.Owner, "is owned"
		if owner.Tombstone {
			owner.Tombstone, verb = false, "is held absent"
		}
		lines, managers = append(lines, fmt.Sprintf("%s %s by %s", conflict.Path, verb, owner)), append(managers, owner.Manager)
	}
	advice := "To override that, add --force-conflicts."
	if slices.Sort(managers); mayAdopt {
		advice += " To take over all of an owner's fields, add --adopt=" + strings.Join(slices.Compact(managers), ",") + "."
	}
	return advised{errors.New(strings.Replace(err.Error(), found.Error(), strings.Join(lines, "\n"), 1)), advice}
}
