package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// change is objects on their way into a cluster, from manifests or from a plan, and
// each on its own or as a set.
type change interface {
	carryOut(ctx context.Context, dryRun bool, t *tally) error
	// await returns when what carryOut wrote is ready.
	await(ctx context.Context) error
}

// proposal is a change from manifests.
type proposal interface {
	change
	// preview gives a plan to each object that would change.
	preview(ctx context.Context, t *tally) error
	// save is preview, and also puts the plan for all objects into a bundle.
	save(ctx context.Context, t *tally, into *bundle) error
}

// request is the flags that apply, diff and plan share, and that a plan fixes.
type request struct {
	files
	policy
	membership
}

func (r *request) bind(command *cobra.Command) {
	r.files.bind(command)
	r.bindForFiles(command)
	r.membership.bind(command)
}

// propose reads and checks all manifests, and writes nothing.
func (s *session) propose(ctx context.Context, r *request) (proposal, error) {
	if err := r.check(&r.policy); err != nil {
		return nil, err
	}
	manifests, err := r.read(ctx, s.stdin)
	if err != nil {
		return nil, err
	}
	if err := fmt.Errorf("there is no object in %s", strings.Join(r.names, ", ")); len(manifests) == 0 && !r.prune {
		return nil, err
	} else if len(manifests) == 0 && !r.allowEmpty {
		return nil, advised{err, "To prune the whole set, add --allow-empty."}
	}
	inv, err := s.takeInventory(ctx, manifests, &r.policy)
	if err != nil {
		return nil, err
	}
	var faults []error
	for _, name := range r.allowDelete {
		kind, err := inv.KindFor(name)
		r.deletable, faults = append(r.deletable, kind.GroupKind()), append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	if r.parent.name != "" {
		return s.newSet(inv, r)
	}
	a, err := inv.Applier(r.manager)
	return &loose{inventory: inv, applier: a, policy: &r.policy}, err
}
