package applymeta_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/applygen/applygen/apply/applymeta"
)

func TestControllerReference(t *testing.T) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Pod{}, &corev1.Secret{})
	scheme.AddKnownTypes(schema.GroupVersion{Group: "example.com", Version: "v2"}, &corev1.Secret{})
	if err := metav1.AddMetaToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	stored := metav1.ObjectMeta{Name: "owner", UID: "u"}
	other := metav1.TypeMeta{APIVersion: "example.com/v2", Kind: "Secret"}
	for _, tc := range []struct {
		name  string
		owner runtime.Object
		want  metav1.TypeMeta
		fault string
	}{
		{name: "typed", owner: &corev1.Pod{ObjectMeta: stored}, want: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}},
		{name: "one of two kinds", owner: &corev1.Secret{TypeMeta: other, ObjectMeta: stored}, want: other},
		{name: "metadata only", owner: &metav1.PartialObjectMetadata{TypeMeta: other, ObjectMeta: stored}, want: other},
		{name: "unstructured", want: other, owner: &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": other.APIVersion, "kind": other.Kind, "metadata": map[string]any{"name": "owner", "uid": "u"},
		}}},
		{name: "either of two kinds", owner: &corev1.Secret{ObjectMeta: stored}, fault: "several kinds"},
		{name: "metadata of no kind", owner: &metav1.PartialObjectMetadata{ObjectMeta: stored}, fault: "several kinds"},
		{name: "not in the scheme", owner: &corev1.Service{ObjectMeta: stored}, fault: "no kind is registered"},
		{name: "not stored", owner: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "owner"}}, fault: "UID"},
		{name: "nil", fault: "needs an owner"},
		{name: "nil pointer", owner: (*unstructured.Unstructured)(nil), fault: "needs an owner"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := applymeta.ControllerReference(tc.owner, scheme)
			if tc.fault != "" {
				if err == nil || !strings.Contains(err.Error(), tc.fault) {
					t.Errorf("error = %v, want one with %q", err, tc.fault)
				}
				return
			}
			want := metav1ac.OwnerReference().WithAPIVersion(tc.want.APIVersion).WithKind(tc.want.Kind).
				WithName("owner").WithUID("u").WithController(true).WithBlockOwnerDeletion(true)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("error %v; reference (-want +got):\n%s", err, diff)
			}
		})
	}
	if _, err := applymeta.ControllerReference(&corev1.Pod{ObjectMeta: stored}, nil); err == nil {
		t.Error("a nil scheme gave no error")
	}
}

func TestCondition(t *testing.T) {
	earlier, later := metav1.Unix(1000, 0), metav1.Unix(2000, 0)
	existing := []metav1.Condition{
		{Type: "Untimed", Status: metav1.ConditionTrue},
		{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Old", Message: "old", LastTransitionTime: earlier},
	}
	for _, tc := range []struct {
		name, conditionType string
		status              metav1.ConditionStatus
		want                metav1.Time
	}{
		{"same status", "Ready", metav1.ConditionTrue, earlier},
		{"other status", "Ready", metav1.ConditionFalse, later},
		{"new type", "Synced", metav1.ConditionTrue, later},
		{"no earlier time", "Untimed", metav1.ConditionTrue, later},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := applymeta.Condition(existing, metav1.Condition{Type: tc.conditionType, Status: tc.status, Reason: "New", ObservedGeneration: 2, LastTransitionTime: later})
			want := metav1ac.Condition().WithType(tc.conditionType).WithStatus(tc.status).
				WithReason("New").WithMessage("").WithObservedGeneration(2).WithLastTransitionTime(tc.want)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("condition (-want +got):\n%s", diff)
			}
		})
	}
}

func TestConditionDefaultsToNow(t *testing.T) {
	before := time.Now()
	got := applymeta.Condition(nil, metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue})
	if at := got.LastTransitionTime.Time; at.Before(before) || at.After(time.Now()) {
		t.Errorf("lastTransitionTime = %v, want the time of the call, %v", at, before)
	}
	if got.ObservedGeneration != nil {
		t.Errorf("observedGeneration = %d, want none", *got.ObservedGeneration)
	}
}
