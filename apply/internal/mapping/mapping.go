// Package mapping asks a REST mapper about a kind, within a context.
package mapping

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Current also finds a kind that was installed since the last discovery.
func Current(ctx context.Context, mapper meta.RESTMapper, kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	mapping, err := Known(ctx, mapper, kind)
	if resettable, ok := mapper.(meta.ResettableRESTMapper); ok && meta.IsNoMatchError(err) {
		resettable.Reset()
		return Known(ctx, mapper, kind)
	}
	return mapping, err
}

// Known returns when the context ends, which a mapper that is busy with discovery does
// not. Without a version it finds the preferred one.
func Known(ctx context.Context, mapper meta.RESTMapper, kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	var versions []string
	if kind.Version != "" {
		versions = []string{kind.Version}
	}
	var mapping *meta.RESTMapping
	done := make(chan error, 1)
	go func() {
		var err error
		mapping, err = mapper.RESTMapping(kind.GroupKind(), versions...)
		done <- err
	}()
	select {
	case err := <-done:
		return mapping, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
