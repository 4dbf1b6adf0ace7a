package peers

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	theircore "k8s.io/client-go/applyconfigurations/core/v1"

	ourcore "github.com/applygen/applygen/applyconfigurations/core/v1"
)

// outcome says what json.Marshal makes of the builder that a function returns.
func outcome(build func() any) (result string) {
	defer func() {
		if problem := recover(); problem != nil {
			result = fmt.Sprint("panic: ", problem)
		}
	}()
	text, err := json.Marshal(build())
	if err != nil {
		return "error: " + err.Error()
	}
	return string(text)
}

func decodedInto[B any](b *B, text string) *B {
	if err := json.Unmarshal([]byte(text), b); err != nil {
		panic(err)
	}
	return b
}

// Each case backs a row of docs/migrating.md.
func TestDocumentedDifferences(t *testing.T) {
	for name, c := range map[string]struct {
		theirs, ours func() any
		// A wanted text that ends in "*" is a prefix.
		wantTheirs, wantOurs string
	}{
		"an empty list in a field": {
			func() any { return &theircore.ContainerApplyConfiguration{Args: []string{}} },
			func() any { return &ourcore.ContainerApplyConfiguration{Args: []string{}} },
			`{}`, `{"args":[]}`,
		},
		"an empty map in a field": {
			func() any { return &theircore.PodSpecApplyConfiguration{NodeSelector: map[string]string{}} },
			func() any { return &ourcore.PodSpecApplyConfiguration{NodeSelector: map[string]string{}} },
			`{}`, `{"nodeSelector":{}}`,
		},
		"an empty list from a setter": {
			func() any { return theircore.Container().WithArgs().WithCommand([]string{}...) },
			func() any { return ourcore.Container().ReplaceArgs().WithCommand([]string{}...) },
			`{}`, `{"args":[]}`,
		},
		"no labels": {
			func() any { return theircore.PodTemplateSpec().WithLabels(nil) },
			func() any { return ourcore.PodTemplateSpec().WithLabels(nil) },
			`{"metadata":{}}`, `{}`,
		},
		"a nil named map": {
			func() any {
				return new(theircore.PodApplyConfiguration).WithSpec(theircore.PodSpec().WithOverhead(corev1.ResourceList(nil)))
			},
			func() any {
				return new(ourcore.PodApplyConfiguration).WithSpec(ourcore.PodSpec().WithOverhead(corev1.ResourceList(nil)))
			},
			`{"spec":{"overhead":null}}`, `{"spec":{"overhead":{}}}`,
		},
		"a getter": {
			func() any { b := theircore.PodTemplateSpec(); b.GetName(); return b },
			func() any { b := ourcore.PodTemplateSpec(); b.GetName(); return b },
			`{"metadata":{}}`, `{}`,
		},
		"a nil item": {
			func() any { return theircore.Pod("a", "b").WithSpec(theircore.PodSpec().WithContainers(nil)) },
			func() any { return ourcore.Pod("a", "b").WithSpec(ourcore.PodSpec().WithContainers(nil)) },
			`panic: *`, `error: *`,
		},
		"a repeated key": {
			func() any { return theircore.Pod("a", "b").WithFinalizers("x", "x") },
			func() any { return ourcore.Pod("a", "b").WithFinalizers("x", "x") },
			`{"kind":"Pod",*`, `error: *`,
		},
		"a missing key": {
			func() any {
				return theircore.Pod("a", "b").WithSpec(theircore.PodSpec().WithContainers(theircore.Container()))
			},
			func() any {
				return ourcore.Pod("a", "b").WithSpec(ourcore.PodSpec().WithContainers(ourcore.Container()))
			},
			`{"kind":"Pod",*`, `error: *`,
		},
		"decoding into a kind that has values": {
			func() any {
				return decodedInto(new(theircore.ConfigMapApplyConfiguration).WithImmutable(true), `{"data":{"a":"b"}}`)
			},
			func() any {
				return decodedInto(new(ourcore.ConfigMapApplyConfiguration).WithImmutable(true), `{"data":{"a":"b"}}`)
			},
			`{"immutable":true,"data":{"a":"b"}}`, `{"data":{"a":"b"}}`,
		},
		"decoding a key in the wrong case": {
			func() any { return decodedInto(new(theircore.ConfigMapApplyConfiguration), `{"Immutable":true}`) },
			func() any { return decodedInto(new(ourcore.ConfigMapApplyConfiguration), `{"Immutable":true}`) },
			`{"immutable":true}`, `{}`,
		},
		"a hand-written struct that embeds a kind": {
			func() any {
				return struct {
					theircore.PodApplyConfiguration
					Note string
				}{Note: "a"}
			},
			func() any {
				return struct {
					ourcore.PodApplyConfiguration
					Note string
				}{Note: "a"}
			},
			`{"Note":"a"}`, `{}`,
		},
		"a tombstone outside a kind": {
			func() any { return theircore.Container() },
			func() any { return ourcore.Container().UnsetImage() },
			`{}`, `error: *`,
		},
		"the number of fields": {
			func() any { return reflect.TypeFor[theircore.CapabilitiesApplyConfiguration]().NumField() },
			func() any { return reflect.TypeFor[ourcore.CapabilitiesApplyConfiguration]().NumField() },
			`2`, `3`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			requireOutcome(t, "client-go", outcome(c.theirs), c.wantTheirs)
			requireOutcome(t, "ours", outcome(c.ours), c.wantOurs)
		})
	}
}

// Tests that compare client-go's builders must keep working with ours.
func TestBuildersCompareAsBefore(t *testing.T) {
	pod := func(image string) *ourcore.PodApplyConfiguration {
		return ourcore.Pod("a", "b").WithSpec(ourcore.PodSpec().WithContainers(ourcore.Container().WithName("app").WithImage(image)))
	}
	for name, equal := range map[string]func(a, b any) bool{
		"reflect":      reflect.DeepEqual,
		"apimachinery": equality.Semantic.DeepEqual,
		"go-cmp":       func(a, b any) bool { return cmp.Equal(a, b) },
	} {
		t.Run(name, func(t *testing.T) {
			if !equal(pod("x"), pod("x")) || equal(pod("x"), pod("y")) {
				t.Error("values are compared wrongly")
			}
			if !equal(pod("x").UnsetLabelsKey("k"), pod("x").UnsetLabelsKey("k")) || equal(pod("x").UnsetLabelsKey("k"), pod("x")) {
				t.Error("tombstones are compared wrongly")
			}
		})
	}
}

func requireOutcome(t *testing.T, side, got, want string) {
	t.Helper()
	if prefix, open := strings.CutSuffix(want, "*"); got != want && (!open || !strings.HasPrefix(got, prefix)) {
		t.Errorf("%s: got %s, want %s", side, got, want)
	}
}
