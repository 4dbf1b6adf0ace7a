package plugin

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/batch"
)

// This file reads objects before they are applied, so that those that are right get no write.

// A list pays if it stands for this many reads, and may bring this many times as many objects.
const fewestToList, listSurplus = 4, 4

// list reads at once the objects that share a kind and a namespace. It leaves the
// rest, and those that the user may not list, to look.
func (inv *inventory) list(ctx context.Context) {
	groups := map[applier.Target][]*object{}
	for _, o := range inv.objects {
		collection := applier.Target{Kind: o.Kind, Namespace: o.Namespace}
		groups[collection] = append(groups[collection], o)
	}
	var large [][]*object
	for _, group := range groups {
		if len(group) >= fewestToList && !group[0].isNewKind {
			large = append(large, group)
		}
	}
	batch.Run(ctx, [][][]*object{large}, batch.Workers, func(ctx context.Context, group []*object) error {
		found, complete, err := inv.List(ctx, group[0].Kind, group[0].Namespace, listSurplus*len(group))
		for _, o := range group {
			o.live, o.listed = found[o.Name], complete || found[o.Name] != nil
		}
		return err
	}, func([]*object, error) {})
}

// look reads an object that no list has shown.
func (inv *inventory) look(ctx context.Context, o *object) (err error) {
	if o.listed || o.isNewKind {
		return nil
	}
	if o.live, err = inv.Get(ctx, o.Target); err != nil && !apierrors.IsNotFound(err) {
		return o.locate(fmt.Errorf("%s: %w", o.Target, err))
	}
	return nil
}
