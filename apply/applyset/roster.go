package applyset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/internal/members"
)

// roster is the members that a caller lists, and which of them need which.
type roster struct {
	members []*member
	// kinds has those of the members, and containers the members that others may be in.
	kinds      map[schema.GroupKind]served
	containers map[members.Container]*member
}

// newRoster settles each member's namespace. Home is the parent's.
func newRoster(ctx context.Context, listed []*member, home string, kinds *catalog) (roster, error) {
	r := roster{members: listed, kinds: map[schema.GroupKind]served{}, containers: map[members.Container]*member{}}
	for i, m := range listed {
		if m.Index = i; m.contains != (members.Container{}) {
			r.containers[m.contains] = m
		}
	}
	answers := map[schema.GroupVersionKind]served{}
	for _, m := range listed {
		kind, ok := answers[m.target().Kind]
		if definition := r.definitionOf(m); definition != nil {
			kind = served{version: m.version, namespaced: definition.namespaced}
		} else if !ok {
			kind = kinds.lookUp(ctx, m.target().Kind)
			answers[m.target().Kind] = kind
		}
		if err := r.place(m, kind, home); err != nil {
			return r, fmt.Errorf("%s: %w", m.Key, err)
		}
	}
	return r, nil
}

// place lets a member whose kind is not served fail in its turn, because what comes
// before it may install the kind.
func (r roster) place(m *member, kind served, home string) error {
	switch {
	case meta.IsNoMatchError(kind.err):
		m.Err = fmt.Errorf("%s: %w", m.Key, kind.err)
		return nil
	case kind.err != nil:
		return kind.err
	case !kind.namespaced:
		m.Namespace = ""
	case m.Namespace == "" && home == "":
		return errors.New("it needs a namespace, and the parent has none")
	case m.Namespace == "":
		m.Namespace = home
	}
	r.kinds[m.Kind] = kind
	return nil
}

// definitionOf returns the member that defines another's kind, or nil.
func (r roster) definitionOf(m *member) *member { return r.containers[members.Container{Kind: m.Kind}] }

// namespace returns the member that is a namespace, or nil.
func (r roster) namespace(name string) *member {
	return r.containers[members.Container{Namespace: name}]
}

func hasOutcome(m *member, outcomes ...Outcome) bool {
	return m != nil && slices.Contains(outcomes, m.report.Outcome)
}
