package peers

import (
	"testing"

	yaml "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/kubernetes/scheme"
	typedv4 "sigs.k8s.io/structured-merge-diff/v4/typed"

	"github.com/applygen/applygen/apply"
	ours "github.com/applygen/applygen/applyconfigurations"
)

// merged is the outcome of merging two manifests.
type merged struct {
	Value  any
	Fields string
}

func mergeV6(converter managedfields.TypeConverter, first, second *unstructured.Unstructured) merged {
	value := must(must(converter.ObjectToTyped(first)).Merge(must(converter.ObjectToTyped(second))))
	return merged{value.AsValue().Unstructured(), must(value.ToFieldSet()).String()}
}

func mergeV4(t typedv4.ParseableType, first, second *unstructured.Unstructured) merged {
	value := must(must(t.FromUnstructured(first.Object)).Merge(must(t.FromUnstructured(second.Object))))
	return merged{value.AsValue().Unstructured(), must(value.ToFieldSet()).String()}
}

func randomManifest(gvk schema.GroupVersionKind, seed uint64) *unstructured.Unstructured {
	b := ours.ForKind(gvk).(builder)
	u := must(apply.ToUnstructured(newFiller(seed, true).fillLike(b, b)))
	u.SetGroupVersionKind(gvk)
	return u
}

// Making a typed value validates the manifest, so mergeV6 and mergeV4 do both.
func TestManifestsMergeAlikeUnderV6AndV4(t *testing.T) {
	// NewParser also checks the schema against v4's schema of schemas.
	parserV4, err := typedv4.NewParser(typedv4.YAMLObject(mustMarshal(t, yaml.Marshal, ourSchema())))
	if err != nil {
		t.Fatal(err)
	}
	kinds := 0
	for gvk := range scheme.Scheme.AllKnownTypes() {
		if _, ok := ours.ForKind(gvk).(builder); !ok {
			continue
		}
		kinds++
		t.Run(testName(gvk), func(t *testing.T) {
			for seed := range uint64(5) {
				first, second := randomManifest(gvk, 2*seed), randomManifest(gvk, 2*seed+1)
				want := mergeV6(ourConverter(), first, second)
				typeName := *must(ourConverter().ObjectToTyped(first)).TypeRef().NamedType
				if d := diff(want, mergeV4(parserV4.Type(typeName), first, second)); d != "" {
					t.Fatalf("seed %d (-v6 +v4):\n%s", seed, d)
				}
				if _, known := theirSchema().FindNamedType(typeName); !known {
					continue
				}
				if d := diff(mergeV6(theirConverter(), first, second), want); d != "" {
					t.Fatalf("seed %d (-client-go's schema +ours):\n%s", seed, d)
				}
			}
		})
	}
	if t.Logf("%d kinds", kinds); kinds < len(builtInKinds) {
		t.Errorf("found %d kinds, but client-go alone has %d", kinds, len(builtInKinds))
	}
}
