package batch

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestStages(t *testing.T) {
	const definition, webhook = "CustomResourceDefinition.apiextensions.k8s.io", "MutatingWebhookConfiguration.admissionregistration.k8s.io"
	got := Stages([]string{webhook, "Deployment.apps", "Secret.example.com", "Service", definition, "Secret", "Namespace"}, schema.ParseGroupKind)
	want := [][]string{{definition, "Namespace"}, {"Secret"}, {"Service"}, {"Deployment.apps", "Secret.example.com"}, {webhook}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRunIsConcurrentWithinAStage(t *testing.T) {
	var together sync.WaitGroup
	var finished atomic.Int32
	var order []int
	together.Add(3)
	failure := errors.New("refused")
	Run(t.Context(), [][]int{{0, 1, 2}, {3}}, 3, func(_ context.Context, i int) error {
		defer finished.Add(1)
		if i < 3 {
			together.Done()
			together.Wait()
		} else if finished.Load() != 3 {
			t.Error("the second stage began before the first had ended")
		}
		return map[int]error{1: failure}[i]
	}, func(i int, err error) {
		if order = append(order, i); errors.Is(err, failure) != (i == 1) {
			t.Errorf("item %d: %v", i, err)
		}
	})
	if !slices.Equal(order, []int{0, 1, 2, 3}) {
		t.Errorf("reported in the order %v", order)
	}
}

func TestRunStartsNothingAfterTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var got []error
	Run(ctx, [][]int{{0, 1}, {2}}, 1, func(context.Context, int) error { cancel(); return nil }, func(_ int, err error) { got = append(got, err) })
	if want := []error{nil, context.Canceled, context.Canceled}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
