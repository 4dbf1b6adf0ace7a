package applyset_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/applygen/applygen/apply/applyset"
)

const (
	available = `{"status":{"observedGeneration":1,"replicas":1,"updatedReplicas":1,"readyReplicas":1,"availableReplicas":1,"conditions":[
		{"type":"Available","status":"True"},{"type":"Progressing","status":"True","reason":"NewReplicaSetAvailable"}]}}`
	stuck = `{"status":{"observedGeneration":1,"conditions":[{"type":"Progressing","status":"False","reason":"ProgressDeadlineExceeded"}]}}`
)

func TestReadyCondition(t *testing.T) {
	w := newWorld(t)
	objects := list{settings("a", "v"), deployment("web", "x")}
	w.apply(objects)
	w.parent.Generation = 7
	want := func(status metav1.ConditionStatus, reason, message string) {
		t.Helper()
		w.equal(w.apply(objects).Condition(), metav1.Condition{Type: "Ready", Status: status, Reason: reason, Message: message, ObservedGeneration: 7})
	}
	want(metav1.ConditionFalse, "Progressing", "Deployment "+w.namespace+"/web: Replicas: 0/1")
	w.patch("Deployment.v1.apps", "web", stuck)
	want(metav1.ConditionFalse, "Stalled", "Deployment "+w.namespace+"/web: Progress deadline exceeded")
	w.patch("Deployment.v1.apps", "web", available)
	want(metav1.ConditionTrue, "Ready", "All members are ready")
}

func TestWaitWatches(t *testing.T) {
	w := newWorld(t)
	result := w.apply(list{settings("a", "v"), deployment("one", "x"), deployment("two", "x")})
	w.take("")
	w.once("WATCH deployments", func() {
		time.AfterFunc(300*time.Millisecond, func() {
			w.patch("Deployment.v1.apps", "one", available)
			w.patch("Deployment.v1.apps", "two", available)
		})
	})
	w.check(w.sets.Wait(t.Context(), result))
	w.equal(w.take(""), []string{"GET deployments", "WATCH deployments"})
	w.equal(result.Ready(), true)
	w.equal(result.Members[1].Live(), w.get("Deployment.v1.apps", "one"))
}

func TestWaitOutlastsFailures(t *testing.T) {
	w := newWorld(t)
	live, err := w.sets.Objects().Apply(t.Context(), deployment("web", "x").WithNamespace(w.namespace))
	w.check(err)
	var sent atomic.Int64
	w.intercept(func(string) error {
		if n := sent.Add(1); n == 1 || n == 3 {
			return errors.New("away")
		} else if n == 5 {
			w.patch("Deployment.v1.apps", "web", available)
		}
		return nil
	})
	w.check(w.sets.WaitFor(t.Context(), live, live))
}

func TestWaitSaysWhatIsNotReady(t *testing.T) {
	w := newWorld(t)
	w.apply(list{secret("old").WithFinalizers("example.com/wait")})
	result := w.apply(list{settings("a", "v"), deployment("web", "x")})
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	var watches atomic.Int64
	w.intercept(func(request string) error {
		if slices.Contains([]string{"WATCH secrets", "WATCH deployments"}, request) && watches.Add(1) == 2 {
			cancel(context.DeadlineExceeded)
		}
		return nil
	})
	err := w.sets.Wait(ctx, result)
	var notReady *applyset.NotReadyError
	if !errors.As(err, &notReady) || !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want a timeout", err)
	}
	w.equal(err.Error(), "context deadline exceeded while waiting for Deployment "+w.namespace+"/web: Replicas: 0/1; "+
		"Secret "+w.namespace+`/old: it is being deleted, and has the finalizers ["example.com/wait"]`)

	w.once("WATCH secrets", func() { w.patch("Secret", "old", `{"metadata":{"finalizers":null}}`) })
	w.patch("Deployment.v1.apps", "web", available)
	w.check(w.sets.Wait(t.Context(), result))
}

func TestWaitEndsWhenAMemberGivesUp(t *testing.T) {
	w := newWorld(t)
	result := w.apply(append(w.manifests(claimManifest), deployment("web", "x")))
	w.once("WATCH deployments", func() { w.patch("Deployment.v1.apps", "web", stuck) })
	if err := w.sets.Wait(t.Context(), result); !errors.Is(err, applyset.ErrStalled) {
		t.Errorf("got %v, want ErrStalled", err)
	}
}
