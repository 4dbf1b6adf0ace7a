package applier

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/applygen/applygen/internal/marker"
)

// Owner is a manager that owns a field or holds its absence.
type Owner struct {
	Manager     string                            `json:"manager"`
	Operation   metav1.ManagedFieldsOperationType `json:"operation"`
	Subresource string                            `json:"subresource,omitempty"`
	// Tombstone says that the manager holds the field's absence.
	Tombstone bool `json:"tombstone,omitempty"`
}

// String returns the manager's name, and how it came to own the field unless
// that was by applying a value to the main resource.
func (o Owner) String() string {
	var notes []string
	if o.Tombstone {
		notes = append(notes, "tombstone")
	}
	if o.Operation == metav1.ManagedFieldsOperationUpdate {
		notes = append(notes, "update")
	}
	if o.Subresource != "" {
		notes = append(notes, o.Subresource)
	}
	if len(notes) == 0 {
		return strconv.Quote(o.Manager)
	}
	return fmt.Sprintf("%q (%s)", o.Manager, strings.Join(notes, ", "))
}

func (id ownerID) owner() Owner {
	o := Owner{Manager: id.manager, Operation: id.operation, Subresource: id.subresource}
	if id.isHolder() {
		o.Manager, o.Tombstone = strings.TrimSuffix(id.manager, marker.HolderSuffix), true
	}
	return o
}

func compareOwners(a, b Owner) int { return strings.Compare(a.String(), b.String()) }

// Conflict is a field that another manager owns, or whose absence it holds.
type Conflict struct {
	// Path is spelt as the server spells it: .spec.containers[name="app"].image.
	Path  string
	Owner Owner
}

// ConflictError lists the conflicts that stopped an apply without Force. It
// satisfies apierrors.IsConflict.
type ConflictError struct {
	// Conflicts is sorted by path and owner.
	Conflicts []Conflict
}

func newConflictError(conflicts []Conflict) *ConflictError {
	slices.SortFunc(conflicts, func(a, b Conflict) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), compareOwners(a.Owner, b.Owner))
	})
	return &ConflictError{Conflicts: slices.Compact(conflicts)}
}

func (e *ConflictError) Error() string {
	parts := make([]string, len(e.Conflicts))
	for i, c := range e.Conflicts {
		parts[i] = fmt.Sprintf("%s is owned by %s", c.Path, c.Owner)
	}
	return "conflict: " + strings.Join(parts, "; ")
}

// Status returns the error as a server would report it.
func (e *ConflictError) Status() metav1.Status {
	causes := make([]metav1.StatusCause, len(e.Conflicts))
	for i, c := range e.Conflicts {
		causes[i] = metav1.StatusCause{Type: metav1.CauseTypeFieldManagerConflict, Field: c.Path, Message: "conflict with " + c.Owner.String()}
	}
	return apierrors.NewApplyConflict(causes, e.Error()).Status()
}

// A server names the owner only in prose. It gives a version for updates alone.
var conflictCause = regexp.MustCompile(`^conflict with ("(?:[^"\\]|\\.)*")(?: with subresource "([^"]*)")?( using )?`)

// conflictsIn returns the field conflicts that an error from a server reports.
func conflictsIn(err error) []Conflict {
	var status apierrors.APIStatus
	if !apierrors.IsConflict(err) || !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	var conflicts []Conflict
	for _, cause := range status.Status().Details.Causes {
		if cause.Type != metav1.CauseTypeFieldManagerConflict {
			continue
		}
		id := ownerID{manager: cause.Message}
		if match := conflictCause.FindStringSubmatch(cause.Message); match != nil {
			if manager, err := strconv.Unquote(match[1]); err == nil {
				id = applyOwner(manager, match[2])
			}
			if match[3] != "" {
				id.operation = metav1.ManagedFieldsOperationUpdate
			}
		}
		conflicts = append(conflicts, Conflict{Path: cause.Field, Owner: id.owner()})
	}
	return conflicts
}

// withOthers drops the conflicts with the manager's own bookkeeping, and with
// the managers that it adopts.
func (r *request) withOthers(conflicts []Conflict) []Conflict {
	return slices.DeleteFunc(slices.Clone(conflicts), func(c Conflict) bool {
		return c.Owner == r.holder().owner() || c.Owner == r.keeper().owner() ||
			r.adopts(ownerID{manager: c.Owner.Manager, operation: c.Owner.Operation, subresource: c.Owner.Subresource})
	})
}
