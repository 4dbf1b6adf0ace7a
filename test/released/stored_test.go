package released

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/applyconfigurations"
	appsv1ac "github.com/applygen/applygen/applyconfigurations/apps/v1"
	"github.com/applygen/applygen/internal/testserver"
	"github.com/applygen/applygen/test/released/testdata/v1/generated"
	widgetv1ac "github.com/applygen/applygen/test/released/testdata/v1/generated/widget/v1"
)

var server *testserver.Server

func TestMain(m *testing.M) {
	server = must(testserver.Start())
	defer func() {
		if err := server.Stop(); err != nil {
			log.Print(err)
		}
	}()
	must(0, server.InstallCRDs("testdata/v1/widgets.yaml"))
	m.Run()
}

func forKind(kind schema.GroupVersionKind) any {
	if cfg := generated.ForKind(kind); cfg != nil {
		return cfg
	}
	return applyconfigurations.ForKind(kind)
}

func manifest(name string) runtime.ApplyConfiguration {
	cfg := forKind(object(read(name)).GroupVersionKind())
	must(0, apply.Unmarshal(read(name), cfg))
	return cfg.(runtime.ApplyConfiguration)
}

func as(manager string) *applier.Applier { return must(applier.NewForConfig(server.Config, manager)) }

// restore puts a stored object on the server, with its status and its owners.
func restore(t *testing.T, name string) *unstructured.Unstructured {
	stored := object(read(name))
	resource, _ := meta.UnsafeGuessKindToResource(stored.GroupVersionKind())
	client := must(dynamic.NewForConfig(server.Config)).Resource(resource).Namespace(stored.GetNamespace())
	live := stored.DeepCopy()
	live.SetResourceVersion("")
	live = must(client.Create(t.Context(), live, metav1.CreateOptions{}))
	t.Cleanup(func() { must(0, client.Delete(context.Background(), live.GetName(), metav1.DeleteOptions{})) })
	live.Object["status"] = stored.Object["status"]
	live = must(client.UpdateStatus(t.Context(), live, metav1.UpdateOptions{}))
	live.SetManagedFields(stored.GetManagedFields())
	return must(client.Update(t.Context(), live, metav1.UpdateOptions{}))
}

func holds(obj *unstructured.Unstructured) int {
	return len(slices.DeleteFunc(obj.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager != "us:unset" }))
}

func TestHoldsAreExtracted(t *testing.T) {
	var deployment appsv1.Deployment
	must(0, json.Unmarshal(read("stored/deployment-held.json"), &deployment))
	got := must(apply.Tombstones(must(appsv1ac.ExtractDeployment(&deployment, "us"))))
	if want := must(apply.Tombstones(manifest("stored/deployment.yaml"))); !got.Equals(want) {
		t.Errorf("got tombstones\n%v\nwant\n%v", got, want)
	}
}

func TestHoldsGuardAndAreLifted(t *testing.T) {
	restore(t, "stored/widget-held.json")
	widget := func() *widgetv1ac.WidgetApplyConfiguration { return widgetv1ac.Widget("w", "default") }
	var conflict *applier.ConflictError
	if _, err := as("third").Apply(t.Context(), widget().WithSpec(widgetv1ac.WidgetSpec().WithTitle("back"))); !errors.As(err, &conflict) {
		t.Fatalf("setting a held field: got %v, want a conflict", err)
	}
	if live := must(as("us").Apply(t.Context(), widget().WithSpec(widgetv1ac.WidgetSpec().WithPaused(false)))); holds(live) != 1 {
		t.Errorf("only the status should be held: %v", live.GetManagedFields())
	}
	if live := must(as("us").ApplyStatus(t.Context(), widget().WithStatus(widgetv1ac.WidgetStatus().WithPhase("New")))); holds(live) != 0 {
		t.Errorf("nothing should be held: %v", live.GetManagedFields())
	}
}

func TestHoldsOfABuiltInKindAreLifted(t *testing.T) {
	restore(t, "stored/deployment-held.json")
	live := must(as("us").Apply(t.Context(), appsv1ac.Deployment("web", "default").WithSpec(appsv1ac.DeploymentSpec().WithReplicas(3))))
	if holds(live) != 0 {
		t.Errorf("nothing should be held: %v", live.GetManagedFields())
	}
}

func TestPlansOpenAndApply(t *testing.T) {
	for _, kind := range []string{"deployment", "widget"} {
		t.Run(kind, func(t *testing.T) {
			before := restore(t, "stored/"+kind+"-before.json")
			saved := bytes.ReplaceAll(read("stored/"+kind+"-plan.json"), []byte(object(read("stored/"+kind+"-before.json")).GetUID()), []byte(before.GetUID()))
			live := must(as("us").ApplyPlan(t.Context(), must(applier.UnmarshalPlan(saved, forKind))))
			if diff := cmp.Diff(object(read("stored/" + kind + "-held.json")).Object["spec"], live.Object["spec"]); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
	plan := must(applier.UnmarshalPlan(read("stored/configmap-plan.json"), forKind))
	if live := must(as("us").ApplyPlan(t.Context(), plan)); len(plan.Changes()) != 3 || holds(live) != 1 {
		t.Errorf("the plan\n%v\ngave %v", plan, live)
	}
}
