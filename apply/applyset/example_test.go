package applyset_test

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/applygen/applygen/apply/applier/fake/fakeclient"
	"github.com/applygen/applygen/apply/applyset"
	"github.com/applygen/applygen/apply/applyset/ctrlset"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	ctx := context.Background()
	c, err := fakeclient.New(scheme.Scheme)
	must(err)
	parent := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "shop", Namespace: "prod"}}
	must(c.Create(ctx, parent))
	sets, err := ctrlset.ForClient(c, "my-controller") // in a controller, ctrlset.ForManager
	must(err)

	account, token := corev1ac.ServiceAccount("web", ""), corev1ac.Secret("token", "")
	result, err := sets.Apply(ctx, parent, []runtime.ApplyConfiguration{account, token})
	must(err)
	fmt.Print(result)

	result, err = sets.Apply(ctx, parent, []runtime.ApplyConfiguration{account})
	must(err)
	fmt.Print(result)
	fmt.Println(result.Condition().Reason)
	// Output:
	// ServiceAccount prod/web created
	// Secret prod/token created
	// ServiceAccount prod/web unchanged
	// Secret prod/token pruned
	// Ready
}

func ExampleApplier_Plan() {
	ctx := context.Background()
	c, err := fakeclient.New(scheme.Scheme)
	must(err)
	sets, err := ctrlset.ForClient(c, "my-tool")
	must(err)
	record := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "shop", Namespace: "prod"}}
	objects := []runtime.ApplyConfiguration{corev1ac.ServiceAccount("web", "")}
	_, err = sets.Apply(ctx, record, append(objects, corev1ac.ServiceAccount("old", "")), applyset.Standalone)
	must(err)

	plan, err := sets.Plan(ctx, record, objects, applyset.Standalone)
	must(err)
	fmt.Print(plan)

	result, err := sets.ApplyPlan(ctx, plan)
	must(err)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	must(sets.Wait(ctx, result))
	// Output:
	// prune ServiceAccount prod/old
}
