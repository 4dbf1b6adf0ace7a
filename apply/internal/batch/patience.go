package batch

import (
	"context"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
)

// AfterDefinition repeats a write that may have failed only because its CRD has just
// changed. Nothing tells when a server has taken that up, and there may be several servers.
func AfterDefinition(ctx context.Context, write func() error) error {
	err := write()
	if MayBeEarly(err) {
		_ = wait.ExponentialBackoffWithContext(ctx, wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: 7}, func(context.Context) (bool, error) {
			err = write()
			return !MayBeEarly(err), nil
		})
	}
	return err
}

// MayBeEarly reports whether an error could come from a server that has an older CRD, or none.
func MayBeEarly(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsInvalid(err) || meta.IsNoMatchError(err) ||
		err != nil && strings.Contains(err.Error(), "failed to create typed patch object")
}
