package released

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/apply"
	corev1ac "github.com/applygen/applygen/applyconfigurations/core/v1"
	"github.com/applygen/applygen/test/released/testdata/v1/generated"
	cachev1ac "github.com/applygen/applygen/test/released/testdata/v1/generated/cache/v1"
	widgetv1ac "github.com/applygen/applygen/test/released/testdata/v1/generated/widget/v1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(name string) []byte { return must(os.ReadFile("testdata/v1/" + name)) }

func object(text []byte) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	must(0, yaml.Unmarshal(text, u))
	return u
}

func TestManifestsOpenWhole(t *testing.T) {
	for _, name := range []string{
		"api/generic/sample.json", "api/recursive/sample.json", "api/embedforms/sample.json",
		"stored/deployment.yaml", "stored/widget.json", "stored/widget-status.json",
	} {
		want := object(read(name))
		cfg := forKind(want.GroupVersionKind())
		if err := apply.Unmarshal(read(name), cfg); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(want, object(must(apply.Marshal(cfg)))); diff != "" {
			t.Errorf("%s changed (-want +got):\n%s", name, diff)
		}
	}
}

func TestGeneratedMethodsGiveTheStoredManifest(t *testing.T) {
	cfg := widgetv1ac.Widget("w", "default").EditSpec(func(spec *widgetv1ac.WidgetSpecApplyConfiguration) {
		spec.UnsetPaused().WithPaused(false).WithTitle("t").UnsetTitle().WithTags("b").UnsetTagsItem("b").
			UnsetCodesItem(404).UnsetSettingsKey("a.b/c").UnsetPortsItem("UDP", 53)
	})
	if got, want := string(must(apply.Marshal(cfg.DeepCopy())))+"\n", string(read("stored/widget.json")); got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestGeneratedCodeTakesShippedBuilders(t *testing.T) {
	cfg := cachev1ac.Cache("c", "ns").WithSpec(cachev1ac.CacheSpec().
		WithEnv(corev1ac.EnvVar().WithName("A").UnsetValue()).UnsetEnvItem("B"))
	const want = ".spec.env[name=\"B\"]\n.spec.env[name=\"A\"].value"
	if got := must(apply.Tombstones(cfg)).String(); got != want {
		t.Errorf("got tombstones\n%s\nwant\n%s", got, want)
	}
}

func TestGeneratedTypeConverterKnowsTheTopology(t *testing.T) {
	fields := must(must(generated.NewTypeConverter(nil).ObjectToTyped(object(read("stored/widget-held.json")))).ToFieldSet())
	if path := fieldpath.MakePathOrDie("spec", "tags", value.NewValueInterface("a")); !fields.Has(path) {
		t.Errorf("%v is not among\n%v", path, fields)
	}
}

func TestMergeAcceptsGeneratedCode(t *testing.T) {
	base := cachev1ac.Cache("c", "ns").WithSpec(cachev1ac.CacheSpec().
		WithEnv(corev1ac.EnvVar().WithName("A").WithValue("a"), corev1ac.EnvVar().WithName("B")))
	overlay := cachev1ac.Cache("c", "ns").WithSpec(cachev1ac.CacheSpec().
		WithEnv(corev1ac.EnvVar().WithName("A").WithValueFrom(corev1ac.EnvVarSource())).UnsetEnvItem("B"))
	// The old schema has no one-ofs, yet valueFrom replaces value.
	if diff := cmp.Diff(string(must(apply.Marshal(overlay))), string(must(apply.Marshal(must(apply.Merge(base, overlay)))))); diff != "" {
		t.Errorf("the merge (-want +got):\n%s", diff)
	}
}
