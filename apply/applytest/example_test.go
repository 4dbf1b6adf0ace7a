package applytest_test

import (
	"fmt"

	"github.com/google/go-cmp/cmp"

	"github.com/applygen/applygen/apply/applytest"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func ExampleDiff() {
	app := corev1ac.Container().WithName("app").WithImage("app:1")
	proxy := corev1ac.Container().WithName("proxy").WithImage("proxy:1")
	want := corev1ac.PodSpec().WithContainers(app, proxy).UnsetHostname()
	got := corev1ac.PodSpec().WithContainers(proxy, app.WithImage("app:2"))
	fmt.Print(applytest.Diff(want, got))
	// Output:
	// - .containers[name="app"].image: "app:1"
	// + .containers[name="app"].image: "app:2"
	// - .hostname: <unset>
}

func ExampleTransform() {
	want := []*corev1ac.ConfigMapApplyConfiguration{corev1ac.ConfigMap("settings", "prod").WithFinalizers("a", "b")}
	got := []*corev1ac.ConfigMapApplyConfiguration{corev1ac.ConfigMap("settings", "test").WithFinalizers("b", "a")}
	fmt.Println(cmp.Equal(want, got, applytest.Transform()))
	fmt.Println(cmp.Equal(want, got, applytest.Transform(".metadata.namespace")))
	// Output:
	// false
	// true
}
