package peers

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	theirapps "k8s.io/client-go/applyconfigurations/apps/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply"
	ourapps "github.com/applygen/applygen/applyconfigurations/apps/v1"
	ourcore "github.com/applygen/applygen/applyconfigurations/core/v1"
)

// The command in ./bench runs these benchmarks by name.

const benchManager = "op"

func readFixture(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile("../../testdata/bench/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func liveDeployment(t testing.TB) *appsv1.Deployment {
	t.Helper()
	live := &appsv1.Deployment{}
	if err := json.Unmarshal(readFixture(t, "deployment-live.json"), live); err != nil {
		t.Fatal(err)
	}
	return live
}

func toObject[Object any](b any, obj *Object) *Object {
	if err := apply.ToObject(b, obj); err != nil {
		panic(err)
	}
	return obj
}

// must fails by panicking, so that it can wrap a call.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestBenchmarksDoEqualWork(t *testing.T) {
	applied, live := decode(t, readFixture(t, "deployment-applied.json")), liveDeployment(t)
	pod := podWithVariables(10)
	for name, pair := range map[string][2]any{
		"our build":     {applied, ourDeployment()},
		"their build":   {applied, theirDeployment()},
		"our copy":      {applied, ourDeployment().DeepCopy()},
		"Extract":       {must(theirapps.ExtractDeployment(live, benchManager)), must(ourapps.ExtractDeployment(live, benchManager))},
		"large Extract": {pod, must(ourcore.ExtractPod(appliedPod(pod), benchManager))},
	} {
		if diff := cmp.Diff(manifest(t, pair[0]), manifest(t, pair[1])); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// measure leaves out the first call, which may read a whole schema, unless
// -benchtime=1x asks for that alone.
func measure[T any](b *testing.B, name string, work func() (T, error)) {
	b.Run(name, func(b *testing.B) {
		if flag.Lookup("test.benchtime").Value.String() != "1x" {
			must(work())
		}
		b.ReportAllocs()
		for b.Loop() {
			if _, err := work(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkJSONMarshal(b *testing.B) {
	measure(b, "ours", func() ([]byte, error) { return json.Marshal(ourDeployment()) })
	measure(b, "theirs", func() ([]byte, error) { return json.Marshal(theirDeployment()) })
}

func BenchmarkApplyMarshal(b *testing.B) {
	measure(b, "ours", func() ([]byte, error) { return apply.Marshal(ourDeployment()) })
	measure(b, "theirs", func() ([]byte, error) { return json.Marshal(theirDeployment()) })
}

func BenchmarkBuild(b *testing.B) {
	measure(b, "ours", func() (any, error) { return ourDeployment(), nil })
	measure(b, "theirs", func() (any, error) { return theirDeployment(), nil })
}

// BenchmarkExtract also measures a process's first Extract, when one side is
// run alone with -benchtime=1x. So nothing here may touch a builder beforehand.
func BenchmarkExtract(b *testing.B) {
	live := liveDeployment(b)
	measure(b, "ours", func() (any, error) { return ourapps.ExtractDeployment(live, benchManager) })
	measure(b, "theirs", func() (any, error) { return theirapps.ExtractDeployment(live, benchManager) })
}

func BenchmarkDeepCopy(b *testing.B) {
	ours, theirs := ourDeployment(), toObject(ourDeployment(), &appsv1.Deployment{})
	measure(b, "ours", func() (any, error) { return ours.DeepCopy(), nil })
	measure(b, "theirs", func() (any, error) { return theirs.DeepCopy(), nil })
}

// podWithVariables returns a Pod with a keyed list of n items.
func podWithVariables(n int) *ourcore.PodApplyConfiguration {
	container := ourcore.Container().WithName("app")
	for i := range n {
		container.WithEnv(ourcore.EnvVar().WithName(fmt.Sprintf("VARIABLE_%05d", i*7919%n)).WithValue("value"))
	}
	return ourcore.Pod("web", "default").WithSpec(ourcore.PodSpec().WithContainers(container))
}

// appliedPod returns the Pod that a server would keep for a builder.
func appliedPod(b *ourcore.PodApplyConfiguration) *corev1.Pod {
	pod := toObject(b, &corev1.Pod{})
	pod.ManagedFields = appliedFields(b, theirConverter())
	return pod
}

func appliedFields(b any, converter managedfields.TypeConverter) []metav1.ManagedFieldsEntry {
	object := must(apply.ToUnstructured(b))
	// A server records no owner for the object's identity.
	identity := fieldpath.NewSet(fieldpath.MakePathOrDie("apiVersion"), fieldpath.MakePathOrDie("kind"),
		fieldpath.MakePathOrDie("metadata", "name"), fieldpath.MakePathOrDie("metadata", "namespace"))
	fields := must(must(converter.ObjectToTyped(object)).ToFieldSet()).Difference(identity)
	return []metav1.ManagedFieldsEntry{{
		Manager: benchManager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: object.GetAPIVersion(), FieldsType: "FieldsV1",
		FieldsV1: metav1.NewFieldsV1(string(must(fields.ToJSON()))),
	}}
}

// measureGrowth prepares each size inside its own benchmark, so that the small
// input is not measured with the large one on the heap.
func measureGrowth(b *testing.B, prepare func(*ourcore.PodApplyConfiguration) func() error) {
	for _, n := range []int{1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			work := prepare(podWithVariables(n))
			b.ReportAllocs()
			for b.Loop() {
				if err := work(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkMarshalItems(b *testing.B) {
	measureGrowth(b, func(pod *ourcore.PodApplyConfiguration) func() error {
		return func() error { _, err := apply.Marshal(pod); return err }
	})
}

func BenchmarkValidateItems(b *testing.B) {
	measureGrowth(b, func(pod *ourcore.PodApplyConfiguration) func() error {
		return func() error { return apply.Validate(pod) }
	})
}

func BenchmarkExtractItems(b *testing.B) {
	measureGrowth(b, func(pod *ourcore.PodApplyConfiguration) func() error {
		live := appliedPod(pod)
		return func() error { _, err := ourcore.ExtractPod(live, benchManager); return err }
	})
}

func BenchmarkUnmarshalItems(b *testing.B) {
	measureGrowth(b, func(pod *ourcore.PodApplyConfiguration) func() error {
		text := must(apply.Marshal(pod))
		return func() error { return apply.Unmarshal(text, &ourcore.PodApplyConfiguration{}) }
	})
}

func shuffledNames(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("VARIABLE_%05d", i*7919%n)
	}
	return names
}

// measureCalls calls a method of a new builder once for each of many names.
func measureCalls[Builder any](b *testing.B, create func() Builder, call func(Builder, string)) {
	for _, n := range []int{500, 5000} {
		names := shuffledNames(n)
		measure(b, fmt.Sprint(n), func() (Builder, error) {
			builder := create()
			for _, name := range names {
				call(builder, name)
			}
			return builder, nil
		})
	}
}

type containerBuilder = *ourcore.ContainerApplyConfiguration

func BenchmarkEditItemCalls(b *testing.B) {
	measureCalls(b, ourcore.Container, func(c containerBuilder, name string) {
		c.EditEnvItem(name, func(v *ourcore.EnvVarApplyConfiguration) { v.WithValue("value") })
	})
}

func BenchmarkUnsetItemCalls(b *testing.B) {
	measureCalls(b, ourcore.Container, func(c containerBuilder, name string) { c.UnsetEnvItem(name) })
}

func BenchmarkUnsetKeyCalls(b *testing.B) {
	measureCalls(b, ourcore.PodTemplateSpec, func(p *ourcore.PodTemplateSpecApplyConfiguration, name string) { p.UnsetLabelsKey(name) })
}

// measureLifts adds items to a list that has a tombstone for each.
func measureLifts[Builder any](b *testing.B, unset, add func(*Builder, string)) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			names, marked := shuffledNames(n), new(Builder)
			for _, name := range names {
				unset(marked, name)
			}
			b.ReportAllocs()
			for b.Loop() {
				builder := *marked
				for _, name := range names {
					add(&builder, name)
				}
			}
		})
	}
}

func BenchmarkWithCalls(b *testing.B) {
	measureLifts(b, func(c containerBuilder, name string) { c.UnsetEnvItem(name) },
		func(c containerBuilder, name string) { c.WithEnv(ourcore.EnvVar().WithName(name).WithValue("value")) })
}
