package decide

import (
	"errors"
	"regexp"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
)

// Conflict is a path that another entry has. The entry's version is left out.
type Conflict struct {
	Path  string
	Owner owners.ID
}

// Conflicts is the error for all that stand in the way of an apply without force.
type Conflicts []Conflict

func (c Conflicts) Error() string { return "the apply has conflicts" }

const conflictCause = metav1.CauseTypeFieldManagerConflict

// causesOf returns the causes in a server's error, of one type or else of all.
func causesOf(err error, only metav1.CauseType) []metav1.StatusCause {
	var status apierrors.APIStatus
	if !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(status.Status().Details.Causes), func(cause metav1.StatusCause) bool {
		return only != "" && cause.Type != only
	})
}

// A server names the owner only in prose. It gives a version for updates alone.
var conflictOwner = regexp.MustCompile(`^conflict with ("(?:[^"\\]|\\.)*")(?: with subresource "([^"]*)")?( using )?`)

// conflictsIn returns the field conflicts that an error from a server reports.
func conflictsIn(g *Goal, err error) (conflicts Conflicts) {
	causes := causesOf(err, conflictCause)
	if len(causes) == 0 {
		return nil
	}
	// A server's spelling of a path is ambiguous, so look it up among the goal's.
	respelt := map[string]string{}
	g.Tree(g.Value).Find(func(path fieldpath.Path, _ *intent.Tree) bool {
		respelt[path.String()] = paths.Format(path)
		return false
	})
	for _, cause := range causes {
		c := Conflict{Path: respelt[cause.Field], Owner: owners.ID{Manager: cause.Message}}
		if c.Path == "" {
			c.Path = respell(g, cause.Field)
		}
		if match := conflictOwner.FindStringSubmatch(cause.Message); match != nil {
			if manager, err := strconv.Unquote(match[1]); err == nil {
				c.Owner = owners.Applier(manager, match[2])
			}
			if match[3] != "" {
				c.Owner.Operation = metav1.ManagedFieldsOperationUpdate
			}
		}
		conflicts = append(conflicts, c)
	}
	return conflicts
}

// respell leaves as it is a path that the schema does not have.
func respell(g *Goal, text string) string {
	if path, err := paths.Parse(text, g.Type); err == nil && g.Type != nil {
		return paths.Format(path)
	}
	return text
}

// withOthers drops the conflicts with the manager's own bookkeeping, and with the
// managers that it adopts.
func (c Conflicts) withOthers(g *Goal) Conflicts {
	return slices.DeleteFunc(slices.Clone(c), func(c Conflict) bool { return g.isBookkeeping(c.Owner) || g.adopts(c.Owner) })
}
