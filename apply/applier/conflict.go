package applier

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/applygen/applygen/apply/internal/decide"
	"github.com/applygen/applygen/apply/internal/owners"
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

func ownerOf(id owners.ID) Owner {
	o := Owner{Manager: id.Manager, Operation: id.Operation, Subresource: id.Subresource}
	if id.IsHolder() {
		o.Manager, o.Tombstone = id.Principal(), true
	}
	return o
}

func (o Owner) id() owners.ID {
	id := owners.ID{Manager: o.Manager, Operation: o.Operation, Subresource: o.Subresource}
	if o.Tombstone {
		return id.Holder()
	}
	return id
}

func compareOwners(a, b Owner) int { return strings.Compare(a.String(), b.String()) }

// Conflict is a field that another manager owns, or whose absence it holds.
type Conflict struct {
	// Path is spelt as in .spec.containers[name="app"].image, or with a name that
	// has dots as in .metadata.labels["example.com/tier"].
	Path  string
	Owner Owner
}

// ConflictError lists the conflicts that stopped an apply without Force. It
// satisfies apierrors.IsConflict.
type ConflictError struct {
	// Conflicts is sorted by path and owner.
	Conflicts []Conflict
}

func newConflictError(found decide.Conflicts) *ConflictError {
	conflicts := make([]Conflict, len(found))
	for i, c := range found {
		conflicts[i] = Conflict{Path: c.Path, Owner: ownerOf(c.Owner)}
	}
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
