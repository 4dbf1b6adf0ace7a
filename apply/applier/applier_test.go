package applier_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	upstreamcorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/controllerruntime"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func TestEveryClient(t *testing.T) {
	t.Parallel()
	for name, construct := range map[string]func() (*applier.Applier, error){
		"config":  func() (*applier.Applier, error) { return applier.NewForConfig(restConfig, "m") },
		"dynamic": func() (*applier.Applier, error) { return applier.NewForDynamic(admin, mapper, "m") },
		"controller-runtime": func() (*applier.Applier, error) {
			c, err := client.New(restConfig, client.Options{})
			if err != nil {
				return nil, err
			}
			return controllerruntime.NewApplier(c, c, "m")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, err := construct()
			if err != nil {
				t.Fatal(err)
			}
			for _, k := range []kind{gadget, node} {
				s := absent(t, k)
				const labels = `metadata: {labels: {a: a, x: {UNSET}}}`
				_, err := s.applyWith(a, labels, applier.DryRun)
				s.check(err)
				s.wantAbsent()
				_, err = s.applyWith(a, labels)
				s.check(err)
				s.update("other", `metadata: {labels: {x: x}}`)
				_, err = s.applyWith(a, labels)
				s.wantConflicts(err, `.metadata.labels.x "other" (update)`)
				_, err = s.applyWith(a, labels, applier.Force)
				s.check(err)
				s.want("metadata.labels", `a: a`)
			}
			s := existing(t, gadget).on("status")
			s.setAs("apply", `status: {text: x}`)
			_, err = s.applyWith(a, `status: {count: 0, text: {UNSET}}`, applier.Force)
			s.check(err)
			s.want("status", `count: 0`)
			if _, err := a.Apply(t.Context(), corev1ac.ConfigMap("c", "")); err == nil {
				t.Error("a ConfigMap without a namespace was accepted")
			}
			if _, err := a.Apply(t.Context(), corev1ac.ConfigMap("c", namespace).WithKind("Unknown")); !meta.IsNoMatchError(err) {
				t.Errorf("got %v, want no match for the kind", err)
			}
		})
	}
}

func TestRequestCounts(t *testing.T) {
	t.Parallel()
	s := absent(t, configMap)
	for _, step := range []struct {
		config   string
		requests []string
	}{
		{`data: {a: a}`, []string{"apply"}},
		{`data: {a: b}`, []string{"apply"}},
		{`data: {a: b, x: {UNSET}}`, []string{"get", "apply", "patch"}},
		{`data: {a: c, x: {UNSET}}`, []string{"get", "apply"}},
		{`data: {a: {UNSET}, x: {UNSET}, b: b}`, []string{"get", "apply", "patch"}},
	} {
		_, requests := s.counted("m", step.config)
		s.wantRequests(requests, step.requests...)
	}
	s.want("data", `b: b`)
	_, requests := absent(t, configMap).counted("m", `data: {a: a, x: {UNSET}}`)
	s.wantRequests(requests, "get", "apply", "patch")
}

func TestOneErrorListsAllConflicts(t *testing.T) {
	t.Parallel()
	s := existing(t, configMap)
	s.check(s.plainApply("p", `data: {x: x, v: v}`))
	s.update("q", `data: {w: w}`)
	before := s.mustApply("n", `data: {h: {UNSET}}`)
	_, err := s.apply("m", `data: {x: {UNSET}, w: {UNSET}, v: changed, h: h, free: f}`)
	s.wantConflicts(err, `.data.h "n" (tombstone)`, `.data.v "p"`, `.data.w "q" (update)`, `.data.x "p"`)
	s.wantError(err, fmt.Sprintf(`ConfigMap default/%s: conflict: .data.h is owned by "n" (tombstone); `, s.name))
	s.wantUnwritten(before)
}

func TestErrorsKeepTheirStatus(t *testing.T) {
	t.Parallel()
	a := newApplier(t, "m")
	for _, unset := range [][]string{nil, {"x"}} {
		config := func(name, namespace string) *corev1ac.ConfigMapApplyConfiguration {
			return corev1ac.ConfigMap(name, namespace).WithData(map[string]string{"a": "a"}).UnsetDataKey(unset...)
		}
		if _, err := a.Apply(t.Context(), config("c", "missing")); !apierrors.IsNotFound(err) {
			t.Errorf("got %v, want NotFound", err)
		}
		if _, err := a.Apply(t.Context(), config("Not_A_Name", namespace)); !apierrors.IsInvalid(err) {
			t.Errorf("got %v, want Invalid", err)
		}
		ctx, cancel := context.WithDeadline(t.Context(), time.Time{})
		if _, err := a.Apply(ctx, config("late", namespace)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the context's error", err)
		}
		cancel()
	}
	if _, err := absent(t, gadget).on("status").apply("m", `status: {count: 1, text: {UNSET}}`); !apierrors.IsNotFound(err) {
		t.Errorf("got %v, want NotFound", err)
	}
}

func TestRefusedBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	a, log := logging(t, "m")
	s := absent(t, configMap)
	insideAtomic := corev1ac.Pod("p", namespace).WithSpec(corev1ac.PodSpec().WithTolerations(corev1ac.Toleration().UnsetValue()))
	for want, tc := range map[string]struct {
		cfg  runtime.ApplyConfiguration
		opts []applier.Option
	}{
		"atomic":                          {cfg: insideAtomic},
		"nil":                             {cfg: (*corev1ac.PodApplyConfiguration)(nil)},
		"lacks its apiVersion":            {cfg: &corev1ac.PodApplyConfiguration{}},
		"the server sets this":            {cfg: s.config(`metadata: {deletionTimestamp: {UNSET}}`)},
		"an option is nil":                {s.config(``), []applier.Option{nil}},
		"Into needs a pointer":            {s.config(``), []applier.Option{applier.Into((*corev1.ConfigMap)(nil))}},
		"cannot hold a ConfigMap":         {s.config(``), []applier.Option{applier.Into(&corev1.Secret{})}},
		"the live object is another one":  {s.config(``), []applier.Option{applier.Live(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "z", ResourceVersion: "2"}})}},
		"Secret, is not a ConfigMap of v": {s.config(``), []applier.Option{applier.Live(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: s.name, ResourceVersion: "2"}})}},
	} {
		_, err := a.Apply(t.Context(), tc.cfg, tc.opts...)
		s.wantError(err, want)
	}
	_, err := absent(t, gadget).on("status").applyWith(a, `spec: {text: {UNSET}}`)
	s.wantError(err, "use Apply")
	s.wantRequests(log.take())
}

func TestIntoAndTheBuilderIsUnchanged(t *testing.T) {
	t.Parallel()
	s := existing(t, deployment)
	cfg := s.config(`spec: {replicas: 0, paused: {UNSET}}`)
	before, err := apply.Marshal(cfg)
	s.check(err)
	typed := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"stale": "s"}}}
	result, err := newApplier(t, "m").Apply(t.Context(), cfg, applier.Into(typed))
	s.check(err)
	var want appsv1.Deployment
	s.check(runtime.DefaultUnstructuredConverter.FromUnstructured(s.get().Object, &want))
	s.wantEqual("the typed object", &want, typed)
	after, err := apply.Marshal(cfg)
	s.check(err)
	s.wantEqual("the builder", string(before), string(after))

	generic := &unstructured.Unstructured{}
	s.mustApply("m", `spec: {replicas: 0, paused: {UNSET}}`, applier.Into(generic))
	s.wantEqual("the unstructured object", result, generic)
	_, err = s.apply("m", `spec: {replicas: -1}`, applier.Into(typed))
	s.wantError(err, "must be greater")
	s.wantEqual("the typed object after a failure", &want, typed)
}

func TestUpstreamBuilders(t *testing.T) {
	t.Parallel()
	s := existing(t, configMap)
	a, log := logging(t, "m")
	config := upstreamcorev1.ConfigMap(s.name, namespace).WithData(map[string]string{"x": "x"})
	before := s.mustApply("m", `data: {x: {UNSET}}`)
	rehearsed, err := a.Apply(t.Context(), config, applier.DryRun)
	s.check(err)
	s.wantUnwritten(before)
	result, err := a.Apply(t.Context(), config)
	s.check(err)
	s.want("data", `{base: b, x: x}`)
	s.wantOwned("m:unset")
	s.wantEqual("dry run", s.state(result), s.state(rehearsed))

	log.take()
	_, err = a.Apply(t.Context(), config.WithData(map[string]string{"base": "mine"}))
	s.wantConflicts(err, `.data.base "base"`)
	s.wantRequests(log.take(), "apply")
}

func TestExtractEditApplyKeepsTombstones(t *testing.T) {
	t.Parallel()
	s := existing(t, configMap)
	var live corev1.ConfigMap
	s.mustApply("m", `{metadata: {finalizers: [{UNSET, value: a.io/x}]}, data: {a: a, x: {UNSET}}}`, applier.Into(&live))
	cfg, err := corev1ac.ExtractConfigMap(&live, "m")
	s.check(err)
	_, err = newApplier(t, "m").Apply(t.Context(), cfg.WithData(map[string]string{"b": "b"}))
	s.check(err)
	s.want("data", `{base: b, a: a, b: b}`)
	s.wantOwned("m:unset", ".data.x", `.metadata.finalizers[="a.io/x"]`)
}

func TestAdopt(t *testing.T) {
	t.Parallel()
	for _, root := range []string{"spec", "status"} {
		t.Run(root, func(t *testing.T) {
			t.Parallel()
			s := existing(t, gadget)
			suffix := ""
			if root == "status" {
				s, suffix = s.on(root), "/status"
				s.mustApply("base", `status: {count: 1}`)
			}
			s.update("old", root+`: {text: old, entries: {kept: k, dropped: d, x: x}}`)
			s.update("stranger", root+`: {tags: [t]}`)
			config := root + `: {text: new, entries: {kept: k, x: {UNSET}}}`
			before := s.get()
			_, err := s.apply("m", config)
			s.wantError(err, `is owned by "old"`)
			rehearsed := s.mustApply("m", config, applier.Adopt("old"), applier.DryRun)
			s.wantUnwritten(before)
			result, requests := s.counted("m", config, applier.Adopt("old"))
			s.wantRequests(requests, "get", "patch", "apply", "patch")
			s.want(root, `{count: 1, text: new, entries: {kept: k}, tags: [t]}`)
			s.wantOwned("old/update" + suffix)
			s.wantOwned("m"+suffix, "."+root+".entries.kept", "."+root+".text")
			s.wantEqual("dry run", s.state(result), s.state(rehearsed))
			_, requests = s.counted("m", config, applier.Adopt("old"))
			s.wantRequests(requests, "get", "apply")
			s.wantUnwritten(result)
		})
	}
	t.Run("client-side apply", func(t *testing.T) {
		t.Parallel()
		const csa = "kubectl-client-side-apply"
		s := absent(t, configMap)
		created := &unstructured.Unstructured{}
		s.check(created.UnmarshalJSON(s.manifest(`data: {a: a, dropped: d}`)))
		created.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: string(s.encode(created))})
		_, err := s.resource.Create(t.Context(), created, metav1.CreateOptions{FieldManager: csa})
		s.check(err)
		result := s.mustApply("m", `data: {a: changed}`, applier.Adopt(csa))
		s.want("data", `a: changed`)
		s.want("metadata.annotations", `null`)
		s.wantEqual("ownership", map[string][]string{"m": {".data.a"}}, s.ownership(result))
	})
}
