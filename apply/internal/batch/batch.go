// Package batch works on many objects in the order of their dependencies, and on
// those that are independent at the same time.
package batch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/applygen/applygen/apply/internal/builtin"
)

// Workers is a bound on concurrency that keeps a server busy and does not crowd it.
const Workers = 16

// Stages groups items so that each may need only those of earlier groups. Within a
// group they keep their order. To delete, reverse the groups.
func Stages[T any](items []T, kindOf func(T) schema.GroupKind) (stages [][]T) {
	numbers, byNumber := map[schema.GroupKind]int{}, map[int][]T{}
	for _, item := range items {
		kind := kindOf(item)
		if _, known := numbers[kind]; !known {
			numbers[kind] = builtin.Stage(kind)
		}
		byNumber[numbers[kind]] = append(byNumber[numbers[kind]], item)
	}
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		stages = append(stages, byNumber[number])
	}
	return stages
}

// Run calls work for every item, on up to workers at a time, and starts a stage when
// the one before has ended. A failure stops nothing. Once the context has ended,
// its error stands for the work that is left.
//
// It calls done for each item in order, in the caller's goroutine.
func Run[T any](ctx context.Context, stages [][]T, workers int, work func(context.Context, T) error, done func(T, error)) {
	for _, items := range stages {
		results := make([]chan error, len(items))
		for i := range results {
			results[i] = make(chan error, 1)
		}
		var taken atomic.Int64
		for range min(max(workers, 1), len(items)) {
			go func() {
				for i := int(taken.Add(1)) - 1; i < len(items); i = int(taken.Add(1)) - 1 {
					err := ctx.Err()
					if err == nil {
						err = work(ctx, items[i])
					}
					results[i] <- err
				}
			}()
		}
		for i, item := range items {
			done(item, <-results[i])
		}
	}
}

// Patience is how long a server may take to serve what a CRD defines.
const Patience = 30 * time.Second

// AwaitEstablished returns when the kind of a CustomResourceDefinition is served.
func AwaitEstablished(ctx context.Context, get func(context.Context) (*unstructured.Unstructured, error)) error {
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, Patience, true, func(ctx context.Context) (bool, error) {
		definition, err := get(ctx)
		if err != nil {
			return false, err
		}
		conditions, _, _ := unstructured.NestedSlice(definition.Object, "status", "conditions")
		for _, item := range conditions {
			switch condition, _ := item.(map[string]any); {
			case condition["type"] == "NamesAccepted" && condition["status"] == "False":
				return false, fmt.Errorf("the server does not accept its names: %v", condition["message"])
			case condition["type"] == "Established" && condition["status"] == "True":
				return true, nil
			}
		}
		return false, nil
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return errors.New("the server has not established it in " + Patience.String())
	}
	return err
}
