package main

import (
	"context"
	"errors"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
	websitev1 "github.com/applygen/applygen/examples/operator/api/v1"
)

// finalizer is for the listing, which is in another namespace and so can have no owner.
const finalizer = "operator.example.com/listing"

type reconciler struct {
	cache client.Reader
	sets  *applyset.Applier
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	site := &websitev1.Website{}
	if err := r.cache.Get(ctx, request.NamespacedName, site); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if site.DeletionTimestamp != nil {
		if _, err := r.sets.Apply(ctx, site, nil, applyset.AllowEmpty); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		return ctrl.Result{}, r.sets.Objects().RemoveFinalizer(ctx, site, finalizer)
	}
	children, err := childrenFor(site)
	if err != nil {
		return ctrl.Result{}, reconcile.TerminalError(err) // only a change to the Website can help
	}
	if err := r.sets.Objects().AddFinalizer(ctx, site, finalizer); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	result, err := r.sets.Apply(ctx, site, children, applyset.Force)
	_, statusErr := r.sets.Objects().ApplyStatus(ctx, statusFor(site, result.Condition()), applier.Force, applier.Live(site))
	return ctrl.Result{}, errors.Join(err, client.IgnoreNotFound(statusErr))
}
