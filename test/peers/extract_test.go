package peers

import (
	"errors"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	theircore "k8s.io/client-go/applyconfigurations/core/v1"

	"github.com/applygen/applygen/apply"
	ourcore "github.com/applygen/applygen/applyconfigurations/core/v1"
)

// extract calls an Extract…From function and returns the builder's manifest.
func extract(t *testing.T, function any, s stored, by owner) map[string]any {
	t.Helper()
	results := reflect.ValueOf(function).Call([]reflect.Value{reflect.ValueOf(s.object), reflect.ValueOf(by.Manager), reflect.ValueOf(by.Subresource)})
	if err, _ := results[1].Interface().(error); err != nil {
		t.Fatalf("%T: %v", function, err)
	}
	return manifest(t, results[0].Interface())
}

// An Extract is right if applying its result changes neither the object nor
// its ownership. Ours must always be right, and equal to theirs if that is.
func TestExtractAgreesWithClientGoWhereThatIsRight(t *testing.T) {
	// The three take fields from each other, because their list keys overlap.
	owners := []owner{{"first", ""}, {"first", "status"}, {"last", ""}}
	agreed, theirsWrong := 0, 0
	forEachKind(t, func(t *testing.T, k kind) {
		if k.theirExtract == nil {
			return
		}
		agreedBefore := agreed
		for seed := range uint64(4) {
			s := newStored(k.gvk())
			for i, by := range owners {
				s = s.applied(t, manifest(t, newFiller(10*seed+uint64(i), seed%2 == 1).fillTheirs(k)), by)
			}
			before := s.state(t)
			for _, by := range owners {
				ours, theirs := extract(t, k.ourExtract, s, by), extract(t, k.theirExtract, s, by)
				if d := diff(before, s.applied(t, ours, by).state(t)); d != "" {
					t.Errorf("seed %d, %v: applying our result changes the object (-before +after):\n%s", seed, by, d)
				}
				if reflect.DeepEqual(theirs, ours) {
					agreed++
				} else if reflect.DeepEqual(before, s.applied(t, theirs, by).state(t)) {
					t.Errorf("seed %d, %v (-client-go +ours):\n%s", seed, by, diff(theirs, ours))
				} else {
					theirsWrong++
				}
			}
		}
		if agreed == agreedBefore {
			t.Error("client-go was never right, so nothing was compared")
		}
	})
	t.Logf("%d results agree; in %d more, applying client-go's changes the object or its ownership", agreed, theirsWrong)
}

// The tests below show each way in which client-go's Extract is wrong. The two
// that need a custom type are in testdata/shop/checks.

var soleOwner = owner{Manager: "owner"}

func storedPod(t *testing.T, spec *ourcore.PodSpecApplyConfiguration) stored {
	t.Helper()
	b := ourcore.Pod("web", "prod").WithSpec(spec)
	return newStored(corev1.SchemeGroupVersion.WithKind("Pod")).applied(t, manifest(t, b), soleOwner)
}

func TestExtractKeepsWhatClientGoDrops(t *testing.T) {
	for name, spec := range map[string]*ourcore.PodSpecApplyConfiguration{
		"false":        ourcore.PodSpec().WithHostNetwork(false),
		"zero":         ourcore.PodSpec().WithContainers(ourcore.Container().WithName("app").WithLivenessProbe(ourcore.Probe().WithPeriodSeconds(5).WithInitialDelaySeconds(0))),
		"empty string": ourcore.PodSpec().WithHostname(""),
	} {
		t.Run(name, func(t *testing.T) {
			want := manifest(t, spec.WithNodeName("node"))
			s := storedPod(t, spec)
			if d := diff(want, extract(t, ourcore.ExtractPodFrom, s, soleOwner)["spec"]); d != "" {
				t.Errorf("(-applied +ours):\n%s", d)
			}
			if diff(want, extract(t, theircore.ExtractPodFrom, s, soleOwner)["spec"]) == "" {
				t.Error("client-go now keeps it; update docs/migrating.md")
			}
		})
	}
}

func TestExtractOfAbsentFieldsIsNoError(t *testing.T) {
	pod := storedPod(t, ourcore.PodSpec().WithPriority(1)).object.(*corev1.Pod)
	pod.Spec.Priority = nil
	ours, err := ourcore.ExtractPod(pod, soleOwner.Manager)
	if err != nil {
		t.Fatal(err)
	}
	if d := diff(manifest(t, ourcore.Pod("web", "prod")), manifest(t, ours)); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}

	settings := newStored(corev1.SchemeGroupVersion.WithKind("ConfigMap")).
		applied(t, manifest(t, ourcore.ConfigMap("web", "prod").WithImmutable(true)), soleOwner).object.(*corev1.ConfigMap)
	settings.Immutable = nil
	if _, err := ourcore.ExtractConfigMap(settings, soleOwner.Manager); err != nil {
		t.Error(err)
	}
	if _, err := theircore.ExtractConfigMap(settings, soleOwner.Manager); err == nil {
		t.Error("client-go no longer fails; update docs/migrating.md")
	}
}

func TestExtractRefusesStrippedManagedFields(t *testing.T) {
	pod := storedPod(t, ourcore.PodSpec().WithNodeName("node")).object.(*corev1.Pod)
	pod.ResourceVersion = "1"
	nameOnly := manifest(t, ourcore.Pod("web", "prod"))
	if d := diff(nameOnly, manifest(t, must(ourcore.ExtractPod(pod, "stranger")))); d != "" {
		t.Errorf("a manager that owns nothing (-want +got):\n%s", d)
	}

	pod.ManagedFields = nil
	if _, err := ourcore.ExtractPod(pod, soleOwner.Manager); !errors.Is(err, apply.ErrNoManagedFields) {
		t.Errorf("got %v, want ErrNoManagedFields", err)
	}
	if d := diff(nameOnly, manifest(t, must(theircore.ExtractPod(pod, soleOwner.Manager)))); d != "" {
		t.Errorf("client-go no longer returns only the name; update docs/migrating.md:\n%s", d)
	}
}
