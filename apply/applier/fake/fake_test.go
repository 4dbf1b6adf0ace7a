package fake_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	appsv1beta2ac "k8s.io/client-go/applyconfigurations/apps/v1beta2"
	clientgocorev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/fake"
	gadgetac "github.com/applygen/applygen/apply/applier/internal/gadget/applyconfiguration/gadget/v1"
	gadgetv1 "github.com/applygen/applygen/apply/applier/internal/gadget/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

var named = metav1.ObjectMeta{Name: "x", Namespace: "default"}

func target(gvk schema.GroupVersionKind) applier.Target {
	return applier.Target{Kind: gvk, Namespace: named.Namespace, Name: named.Name}
}

func settings() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: named, Data: map[string]string{"k": "seeded"}}
}

// Gadget is a runtime.Object, which the type that it embeds is not.
type Gadget struct{ gadgetv1.Gadget }

func (g *Gadget) DeepCopyObject() runtime.Object { panic("the fake has no need to copy this") }

func TestSeededObjectsKeepWhatAServerWouldSet(t *testing.T) {
	web := &appsv1.Deployment{ObjectMeta: named, Status: appsv1.DeploymentStatus{ReadyReplicas: 2}}
	web.UID, web.Finalizers, web.DeletionTimestamp = "chosen", []string{"example.com/f"}, ptr.To(metav1.Unix(1e9, 0))
	owned := settings()
	owned.ManagedFields = []metav1.ManagedFieldsEntry{{
		Manager: "helm", Operation: "Apply", APIVersion: "v1", FieldsType: "FieldsV1", FieldsV1: &metav1.FieldsV1{Raw: []byte(`{"f:data":{"f:k":{}}}`)},
	}}
	custom := &Gadget{gadgetv1.Gadget{ObjectMeta: named, Spec: &gadgetv1.Content{Text: "a"}, Status: &gadgetv1.Content{Count: 3}}}
	server := must(fake.New(fake.WithObjects(web, owned, custom), fake.WithKinds(gadgetac.Gadget("", ""))))
	wantEqual(t, "requests", []fake.Request(nil), server.TakeRequests())
	wantEqual(t, "the caller's resourceVersion", "", web.ResourceVersion)

	got := must(kubernetes.NewForConfigOrDie(server.Config()).AppsV1().Deployments("default").Get(t.Context(), "x", metav1.GetOptions{}))
	wantEqual(t, "Deployment", []any{web.Status, web.UID, web.DeletionTimestamp, int64(1)}, []any{got.Status, got.UID, got.DeletionTimestamp, got.Generation})
	wantEqual(t, "owners", owned.ManagedFields, must(server.Get(t.Context(), target(configMap.gvk))).GetManagedFields())
	stored := must(server.Get(t.Context(), target(gadget.gvk)))
	wantEqual(t, "status", map[string]any{"count": int64(3)}, stored.Object["status"])
	owner := stored.GetManagedFields()[0]
	wantEqual(t, "owner", `seed {"f:spec":{".":{},"f:text":{}}}`, owner.Manager+" "+string(owner.FieldsV1.Raw))
}

func TestManifestsAreReadAsUsersSaveThem(t *testing.T) {
	file := "# gadgets\n---\n\n---\n{apiVersion: applier.example.com/v2, kind: Gadget, metadata: {name: x, namespace: default}, spec: {count: 2}}\n---\n" +
		string(must(os.ReadFile(gadgetCRD)))
	for _, text := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n")} {
		stored := must(must(fake.New(fake.WithManifests([]byte(text)))).Get(t.Context(), target(gadget.gvk)))
		wantEqual(t, "spec", map[string]any{"count": int64(2)}, stored.Object["spec"])
	}
}

func TestNewSaysWhatIsWrong(t *testing.T) {
	manifest := func(text string) fake.Option { return fake.WithManifests([]byte(text)) }
	crdWith := func(old, replacement string) fake.Option {
		return fake.WithManifests(bytes.Replace(must(os.ReadFile(gadgetCRD)), []byte(old), []byte(replacement), 1))
	}
	for _, c := range []struct {
		option fake.Option
		want   string
	}{
		{fake.WithKinds(nil), "constructor"},
		{fake.WithKinds((*gadgetac.GadgetApplyConfiguration)(nil)), "constructor"},
		{fake.WithKinds(&gadgetac.GadgetApplyConfiguration{}), "constructor"},
		{fake.WithKinds(clientgocorev1ac.Pod("", "").WithAPIVersion("example.com/v1")), "has no schema"},
		{fake.WithObjects(nil), "is nil"},
		{fake.WithObjects((*corev1.Pod)(nil)), "is nil"},
		{fake.WithObjects(&Gadget{}), "use WithKinds"},
		{fake.WithObjects(settings(), settings()), "already exists"},
		{fake.WithObjects(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "x"}}), "metadata.namespace: Required"},
		{manifest("a: ["), "manifest file 1"},
		{manifest("a: b"), "manifest file 1"},
		{manifest("{apiVersion: example.com/v1, kind: Other}"), "Other of example.com/v1 is not served"},
		{manifest("{apiVersion: v1, kind: Node, metadata: {name: x}, sepc: {}}"), `unknown field "sepc"`},
		{crdWith("Namespaced", "Global"), "scope"},
		{crdWith("plural: gadgets", "plural: gizmos"), "the name must be"},
		{crdWith("schema: *schema", ""), "version v2 has no schema"},
		{crdWith("list-type: set", "list-type: bag"), "bag"},
	} {
		if _, err := fake.New(c.option); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

func TestBadPatchesAreErrors(t *testing.T) {
	server := must(fake.New(fake.WithKinds(gadgetac.Gadget("", "")), fake.WithObjects(settings(), &Gadget{gadgetv1.Gadget{ObjectMeta: named}})))
	for _, gvk := range []schema.GroupVersionKind{configMap.gvk, gadget.gvk} {
		identity := fmt.Sprintf(`"apiVersion": %q, "kind": %q`, gvk.GroupVersion(), gvk.Kind)
		for _, patchType := range []types.PatchType{types.ApplyPatchType, types.MergePatchType, types.StrategicMergePatchType, types.JSONPatchType, "other"} {
			for _, patch := range []string{
				``, `{`, `1`, `[1]`, `[{}]`, `[{"op": "add"}]`, `{"kind": []}`, `{"kind": "Other"}`,
				`{` + identity + `, "metadata": 1}`, `{` + identity + `, "metadata": {"labels": [], "name": "x"}}`, `{` + identity + `, "metadata": {"name": "y"}}`,
			} {
				if _, err := server.Patch(t.Context(), target(gvk), "", patchType, []byte(patch), metav1.PatchOptions{FieldManager: "m"}); err == nil {
					t.Errorf("a %s accepted the %s %s", gvk.Kind, patchType, patch)
				}
			}
		}
	}
}

func TestBuiltInVersionsAreNotConverted(t *testing.T) {
	server := must(fake.New(fake.WithObjects(&autoscalingv1.HorizontalPodAutoscaler{ObjectMeta: named})))
	_, err := server.Get(t.Context(), target(schema.FromAPIVersionAndKind("autoscaling/v2", "HorizontalPodAutoscaler")))
	if err == nil || !strings.Contains(err.Error(), "cannot convert") {
		t.Errorf("got %v", err)
	}
}

func TestBetaKindsAreServedOnRequest(t *testing.T) {
	beta := target(schema.FromAPIVersionAndKind("apps/v1beta2", "Deployment"))
	_, without := must(fake.New()).Get(t.Context(), beta)
	_, with := must(fake.New(fake.WithKinds(appsv1beta2ac.Deployment("", "")))).Get(t.Context(), beta)
	if !meta.IsNoMatchError(without) || !apierrors.IsNotFound(with) {
		t.Errorf("got %v, and then %v", without, with)
	}
}

func TestAKindComesAndGoesWithItsDefinition(t *testing.T) {
	ctx, server := t.Context(), must(fake.New())
	crd := applier.Target{Kind: schema.FromAPIVersionAndKind("apiextensions.k8s.io/v1", "CustomResourceDefinition"), Name: "gadgets.applier.example.com"}
	install := func(dryRun ...string) *unstructured.Unstructured {
		return must(server.Patch(ctx, crd, "", types.ApplyPatchType, must(os.ReadFile(gadgetCRD)), metav1.PatchOptions{FieldManager: "m", DryRun: dryRun}))
	}
	a := must(applier.NewForConfig(server.Config(), "m"))
	install(metav1.DryRunAll)
	if _, err := a.Apply(ctx, gadgetac.Gadget("x", "default")); !meta.IsNoMatchError(err) {
		t.Fatalf("got %v after a dry run", err)
	}
	installed := install()
	wantEqual(t, "Established", true, strings.Contains(fmt.Sprint(installed.Object["status"]), "status:True type:Established"))
	wantEqual(t, "a second apply", installed, install())
	must(a.Apply(ctx, gadgetac.Gadget("x", "default")))
	check(t, server.Delete(ctx, crd, metav1.DeleteOptions{}))
	_, removed := server.Get(ctx, target(gadget.gvk))
	install()
	if _, again := server.Get(ctx, target(gadget.gvk)); !meta.IsNoMatchError(removed) || !apierrors.IsNotFound(again) {
		t.Errorf("got %v, and then %v", removed, again)
	}
}

func TestCreateNeedsNoHTTP(t *testing.T) {
	ctx, server, x := t.Context(), must(fake.New()), target(configMap.gvk)
	obj := &unstructured.Unstructured{Object: must(runtime.DefaultUnstructuredConverter.ToUnstructured(settings()))}
	check(t, server.Create(ctx, x, obj, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}))
	check(t, server.Create(ctx, x, obj, metav1.CreateOptions{FieldManager: "m"}))
	wantEqual(t, "owner", "m", must(server.Get(ctx, x)).GetManagedFields()[0].Manager)
	wantEqual(t, "AlreadyExists", true, apierrors.IsAlreadyExists(server.Create(ctx, x, obj, metav1.CreateOptions{})))
}

func TestClonesAndResultsShareNothing(t *testing.T) {
	original := must(fake.New(fake.WithObjects(settings())))
	var group errgroup.Group
	for i := range 4 {
		group.Go(func() error {
			cfg := corev1ac.ConfigMap("x", "default").UnsetDataKey("k").WithData(map[string]string{"l": fmt.Sprint(i)})
			_, err := must(applier.New(original.Clone(), fmt.Sprint(i))).Apply(t.Context(), cfg, applier.Force)
			clear(must(original.Get(t.Context(), target(configMap.gvk))).Object["data"].(map[string]any))
			return err
		})
	}
	check(t, group.Wait())
	wantEqual(t, "data", map[string]any{"k": "seeded"}, must(original.Get(t.Context(), target(configMap.gvk))).Object["data"])
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	server, want := must(fake.New()), map[string]any{}
	var group errgroup.Group
	for i := range 8 {
		name := fmt.Sprint("m", i)
		want[name] = name
		group.Go(func() error {
			cfg := corev1ac.ConfigMap("x", "default").WithData(map[string]string{name: name})
			_, err := must(applier.NewForConfig(server.Config(), name)).Apply(t.Context(), cfg)
			return err
		})
	}
	check(t, group.Wait())
	wantEqual(t, "data", want, must(server.Get(t.Context(), target(configMap.gvk))).Object["data"])
}

func TestRequestsAreRecordedHoweverTheyCome(t *testing.T) {
	ctx, server := t.Context(), must(fake.New())
	configMaps := kubernetes.NewForConfigOrDie(server.Config()).CoreV1().ConfigMaps("default")
	created := must(configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "x-"}}, metav1.CreateOptions{}))
	must(must(applier.NewForConfig(server.Config(), "m")).Apply(ctx, corev1ac.ConfigMap("x", "default")))
	check(t, configMaps.Delete(ctx, created.Name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}))
	_, err := server.Patch(ctx, target(deployment.gvk), "status", types.MergePatchType, nil, metav1.PatchOptions{})
	wantEqual(t, "NotFound", true, apierrors.IsNotFound(err))
	wantEqual(t, "requests", "[create ConfigMap default/ apply ConfigMap default/x delete ConfigMap default/"+created.Name+
		" (dry run) patch Deployment default/x status]", fmt.Sprint(server.TakeRequests()))
	wantEqual(t, "requests since", 0, len(server.TakeRequests()))
}

func TestImportsNoControllerRuntime(t *testing.T) {
	imports := string(must(exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()))
	if !strings.Contains(imports, "k8s.io/client-go") || strings.Contains(imports, "controller-runtime") {
		t.Errorf("the package imports:\n%s", imports)
	}
}

func BenchmarkTombstone(b *testing.B) {
	server, err := realServer()
	check(b, err)
	inMemory := fakeFromCRD()
	for _, side := range []struct {
		name       string
		newApplier func(manager string) (*applier.Applier, error)
	}{
		{"direct", func(manager string) (*applier.Applier, error) { return applier.New(inMemory, manager) }},
		{"config", func(manager string) (*applier.Applier, error) {
			return applier.NewForConfig(inMemory.Config(), manager)
		}},
		{"kube-apiserver", func(manager string) (*applier.Applier, error) { return applier.NewForConfig(server.Config, manager) }},
	} {
		b.Run(side.name, func(b *testing.B) {
			setter, remover := must(side.newApplier("setter")), must(side.newApplier("remover"))
			for b.Loop() {
				must(setter.Apply(b.Context(), gadgetac.Gadget("x", "default").WithSpec(gadgetac.Content().WithCount(1).WithText("a")), applier.Force))
				must(remover.Apply(b.Context(), gadgetac.Gadget("x", "default").WithSpec(gadgetac.Content().UnsetText()), applier.Force))
			}
		})
	}
}
