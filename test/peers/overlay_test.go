package peers

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	yaml "go.yaml.in/yaml/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	theircore "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	typedv4 "sigs.k8s.io/structured-merge-diff/v4/typed"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/applygen/applygen/apply"
	ours "github.com/applygen/applygen/applyconfigurations"
	ourcore "github.com/applygen/applygen/applyconfigurations/core/v1"
	"github.com/applygen/applygen/internal/oneof"
)

// eachKind runs a test on three random builders of every kind.
func eachKind(t *testing.T, test func(t *testing.T, seed uint64, a, b, c builder)) {
	for gvk := range scheme.Scheme.AllKnownTypes() {
		if _, ok := ours.ForKind(gvk).(builder); ok {
			t.Run(testName(gvk), func(t *testing.T) {
				for seed := range uint64(4) {
					test(t, seed, randomInput(gvk, 3*seed), randomInput(gvk, 3*seed+1), randomInput(gvk, 3*seed+2))
				}
			})
		}
	}
}

// randomInput uses only the first member of each one-of, and no discriminator.
// structured-merge-diff knows no one-ofs, and a switch is not associative.
func randomInput(gvk schema.GroupVersionKind, seed uint64) builder {
	u := randomManifest(gvk, seed)
	var settle func(value any, name string)
	settle = func(value any, name string) {
		definition, _ := ourSchema().FindNamedType(name)
		object, _ := value.(map[string]any)
		oneOfs, _ := oneof.BuiltIn(name)
		for _, o := range oneOfs {
			for _, rival := range append(slices.Clone(o.Members[1:]), o.Discriminator) {
				delete(object, rival)
			}
		}
		for key, member := range object {
			field, _ := cmp.Or(definition.Map, noFields).FindField(key)
			if list := field.Type.Inlined.List; list != nil && list.ElementType.NamedType != nil {
				for _, item := range member.([]any) {
					settle(item, *list.ElementType.NamedType)
				}
			} else if field.Type.NamedType != nil {
				settle(member, *field.Type.NamedType)
			}
		}
	}
	settle(u.Object, typeNameOf(u))
	b := ours.ForKind(gvk).(builder)
	must(0, apply.Unmarshal(must(json.Marshal(u.Object)), b))
	return b
}

var noFields = new(smd.Map)

func typeNameOf(u *unstructured.Unstructured) string {
	return *must(ourConverter().ObjectToTyped(u)).TypeRef().NamedType
}

// sameValues ignores the order of items, in which Merge differs on purpose.
func sameValues(t *testing.T, seed uint64, oracle string, want any, got *unstructured.Unstructured) {
	t.Helper()
	wanted := &unstructured.Unstructured{Object: want.(map[string]any)}
	if comparison := must(must(ourConverter().ObjectToTyped(wanted)).Compare(must(ourConverter().ObjectToTyped(got)))); !comparison.IsSame() {
		t.Errorf("seed %d: Merge differs from %s:\n%v", seed, oracle, comparison)
	}
}

func TestMergeAgreesWithStructuredMergeDiff(t *testing.T) {
	parserV4 := must(typedv4.NewParser(typedv4.YAMLObject(mustMarshal(t, yaml.Marshal, ourSchema()))))
	eachKind(t, func(t *testing.T, seed uint64, a, b, _ builder) {
		first, second := must(apply.ToUnstructured(a)), must(apply.ToUnstructured(b))
		got := must(apply.ToUnstructured(must(apply.Merge(a, b))))
		sameValues(t, seed, "v6", mergeV6(ourConverter(), first, second).Value, got)
		sameValues(t, seed, "v4", mergeV4(parserV4.Type(typeNameOf(first)), first, second).Value, got)
	})
}

// unsetSome turns some of what source sets into tombstones in b.
func unsetSome(b, source builder, seed uint64, isAllowed func(fieldpath.Path) bool) builder {
	b, random := must(apply.Merge(b)), rand.New(rand.NewPCG(seed, 1))
	must(must(ourConverter().ObjectToTyped(must(apply.ToUnstructured(source)))).ToFieldSet()).Iterate(func(path fieldpath.Path) {
		if random.IntN(40) == 0 && isAllowed(path) {
			_ = apply.Unset(b, path.String()) // it refuses keys, and a path that is spelt otherwise
		}
	})
	return b
}

func TestMergeLaws(t *testing.T) {
	tombstones := 0
	eachKind(t, func(t *testing.T, seed uint64, a, b, c builder) {
		equal := func(law string, want, got builder) {
			t.Helper()
			if want, got := must(apply.Marshal(want)), must(apply.Marshal(got)); string(want) != string(got) {
				t.Errorf("seed %d: %s (-want +got):\n%s", seed, law, diff(decode(t, want), decode(t, got)))
			}
		}
		// A merge of b and c cannot say that b removed what c sets again.
		inC := must(must(ourConverter().ObjectToTyped(must(apply.ToUnstructured(c)))).ToFieldSet()).String()
		staysRemoved := func(path fieldpath.Path) bool { return !strings.Contains(inC, path.String()) }
		anywhere := func(fieldpath.Path) bool { return true }
		a, b, c, free := unsetSome(a, b, seed, anywhere), unsetSome(b, a, seed, staysRemoved), unsetSome(c, b, seed, anywhere), unsetSome(b, a, seed, anywhere)
		tombstones += must(apply.Tombstones(b)).Size()

		equal("merging is associative", must(apply.Merge(a, b, c)), must(apply.Merge(a, must(apply.Merge(b, c)))))
		equal("a second overlay changes nothing", must(apply.Merge(a, free)), must(apply.Merge(a, free, free)))
		equal("a builder over itself changes nothing", free, must(apply.Merge(free, free)))
	})
	if tombstones < 100 {
		t.Errorf("only %d tombstones were tried", tombstones)
	}
}

// podTemplates returns the template of the benchmarks' Deployment, and what a user might lay over it.
func podTemplates() (base, overlay *ourcore.PodTemplateSpecApplyConfiguration) {
	return ourDeployment().Spec.Template, ourcore.PodTemplateSpec().
		WithLabels(map[string]string{"team": "payments"}).
		WithAnnotations(map[string]string{"prometheus.io/scrape": "true"}).
		WithSpec(ourcore.PodSpec().
			WithNodeSelector(map[string]string{"pool": "general"}).
			WithTolerations(ourcore.Toleration().WithKey("dedicated").WithOperator(corev1.TolerationOpExists)).
			WithVolumes(ourcore.Volume().WithName("certs").WithSecret(ourcore.SecretVolumeSource().WithSecretName("certs"))).
			WithContainers(
				ourcore.Container().WithName("app").WithImage("registry.example.com/web:1.3.0").
					WithEnv(ourcore.EnvVar().WithName("LOG_LEVEL").WithValue("debug"), ourcore.EnvVar().WithName("REGION").WithValue("eu")).
					WithResources(ourcore.ResourceRequirements().WithLimits(corev1.ResourceList{"memory": resource.MustParse("1Gi")})).
					WithVolumeMounts(ourcore.VolumeMount().WithName("certs").WithMountPath("/certs")).
					WithLivenessProbe(ourcore.Probe().WithPeriodSeconds(30)),
				ourcore.Container().WithName("logger").WithImage("registry.example.com/logger:2")))
}

// strategicMerge is what operators write by hand, with the overlay as a builder,
// since an API struct would add its zeros.
func strategicMerge[Object, Builder any](base *Object, overlay *Builder) (*Object, error) {
	text, err := strategicpatch.StrategicMergePatch(must(json.Marshal(base)), must(json.Marshal(overlay)), base)
	if err != nil {
		return nil, err
	}
	merged := new(Object)
	return merged, json.Unmarshal(text, merged)
}

func theirPodTemplates() (*corev1.PodTemplateSpec, *theircore.PodTemplateSpecApplyConfiguration) {
	base, overlay := podTemplates()
	theirs := theircore.PodTemplateSpec()
	must(0, apply.Unmarshal(must(apply.Marshal(overlay)), theirs))
	return toObject(base, &corev1.PodTemplateSpec{}), theirs
}

func TestMergeBenchmarksDoEqualWork(t *testing.T) {
	templates := []*corev1.PodTemplateSpec{must(strategicMerge(theirPodTemplates())), toObject(must(apply.Merge(podTemplates())), &corev1.PodTemplateSpec{})}
	for _, template := range templates {
		pod := &template.Spec
		slices.SortFunc(pod.Containers, func(a, b corev1.Container) int { return cmp.Compare(a.Name, b.Name) })
		slices.SortFunc(pod.Volumes, func(a, b corev1.Volume) int { return cmp.Compare(a.Name, b.Name) })
		slices.SortFunc(pod.Containers[0].Env, func(a, b corev1.EnvVar) int { return cmp.Compare(a.Name, b.Name) })
		slices.SortFunc(pod.Containers[0].VolumeMounts, func(a, b corev1.VolumeMount) int { return cmp.Compare(a.Name, b.Name) })
	}
	if !equality.Semantic.DeepEqual(templates[0], templates[1]) {
		t.Errorf("strategicpatch gives\n%v\nand Merge\n%v", templates[0], templates[1])
	}
}

func BenchmarkMerge(b *testing.B) {
	base, overlay := podTemplates()
	theirBase, theirOverlay := theirPodTemplates()
	measure(b, "ours", func() (any, error) { return apply.Merge(base, overlay) })
	measure(b, "theirs", func() (any, error) { return strategicMerge(theirBase, theirOverlay) })
}
