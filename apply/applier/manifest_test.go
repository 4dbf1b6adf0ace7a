package applier_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/controllerruntime"
	"github.com/applygen/applygen/apply/applier/fake"
	"github.com/applygen/applygen/apply/applier/fake/fakeclient"
	gadgetac "github.com/applygen/applygen/apply/applier/internal/gadget/applyconfiguration/gadget/v1"
)

func (s *subject) read(text []byte) *apply.Manifest {
	s.Helper()
	manifests, err := apply.ReadManifests("f.yaml", text)
	s.check(err)
	return manifests[0]
}

// watched returns an applier that finds schemas by itself, and counts its requests
// for the documents of group versions and for objects.
func watched(s *subject, manager string) (a *applier.Applier, documents, objects *atomic.Int64) {
	documents, objects = new(atomic.Int64), new(atomic.Int64)
	config := rest.CopyConfig(restConfig)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if strings.HasPrefix(r.URL.Path, "/openapi/v3/") {
				documents.Add(1)
			} else if strings.Contains(r.URL.Path, s.name) {
				objects.Add(1)
			}
			return next.RoundTrip(r)
		})
	})
	a, err := applier.NewForConfig(config, manager)
	s.check(err)
	return a, documents, objects
}

func TestManifestsGetTombstonesThroughEveryClient(t *testing.T) {
	must := func(a *applier.Applier, err error) *applier.Applier {
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	c, err := client.New(restConfig, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	adapted := must(controllerruntime.NewApplier(c, c, "me"))
	for name, a := range map[string]*applier.Applier{
		"config": must(applier.NewForConfig(restConfig, "me")), "dynamic": must(applier.NewForDynamic(admin, mapper, "me")),
		"controller-runtime": adapted, "WithOpenAPI": must(adapted.WithOpenAPI(restConfig)),
	} {
		t.Run(name, func(t *testing.T) {
			s := existing(t, deployment)
			s.mustApply("helm", `spec: {template: {spec: {containers: [{name: app, ports: [{containerPort: 80}]}, {name: sidecar, image: s}]}}}`)
			m := s.read(s.manifest(`spec: {template: {spec: {containers: [{name: sidecar, UNSET}, {name: app, ports: [{containerPort: 80, UNSET}]}]}}}`))
			_, err := a.Apply(t.Context(), m)
			s.wantError(err, `f.yaml:1: Deployment default/`+s.name+`: conflict: .spec.template.spec.containers[name="app"].ports[containerPort=80,protocol="TCP"] is owned by "helm"`)
			live, err := a.Apply(t.Context(), m, applier.Force)
			s.check(err)
			if text := string(s.encode(live.Object["spec"])); strings.Contains(text, "sidecar") || strings.Contains(text, "ports") {
				t.Errorf("the spec is %s", text)
			}
			if noOp, err := applier.IsNoOp(m, live, "me"); !noOp || err != nil {
				t.Errorf("IsNoOp is %v, %v", noOp, err)
			}

			s = existing(t, gadget)
			s.mustApply("other", `metadata: {labels: {a: b, c: d}}`)
			u := &unstructured.Unstructured{}
			s.check(u.UnmarshalJSON(s.manifest(`metadata: {annotations: {applygen/unset: metadata.labels.a}}`)))
			live, err = a.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(u), applier.Force)
			s.check(err)
			s.wantEqual("labels", map[string]string{"c": "d"}, live.GetLabels())
			s.wantEqual("annotations", 0, len(live.GetAnnotations()))
			s.wantOwned("me:unset", ".metadata.labels.a")
		})
	}
}

func TestManifestsWorkOnTheFake(t *testing.T) {
	s := absent(t, gadget)
	c, err := fakeclient.New(nil, fake.WithKinds(gadgetac.Gadget("", "")))
	s.check(err)
	direct, err := applier.New(c.Server, "me")
	s.check(err)
	adapted, err := controllerruntime.NewApplier(c, c, "other")
	s.check(err)
	_, err = adapted.Apply(t.Context(), s.read(s.manifest(`{metadata: {labels: {a: b, c: d}}, spec: {count: 1}}`)))
	s.check(err)
	m := s.read(s.manifest(`metadata: {labels: {a: {UNSET}}}`))
	live, err := direct.Apply(t.Context(), m, applier.Force)
	s.check(err)
	s.wantEqual("labels", map[string]string{"c": "d"}, live.GetLabels())
	c.Server.TakeRequests()
	_, err = direct.Apply(t.Context(), m, applier.Live(live))
	s.check(err)
	s.wantEqual("requests", 0, len(c.Server.TakeRequests()))

	blind, err := applier.New(struct{ applier.Client }{c.Server}, "me")
	s.check(err)
	_, err = blind.Apply(t.Context(), m)
	s.wantError(err, "call WithOpenAPI")
}

func TestWhatToolsPrintIsOrdinaryInput(t *testing.T) {
	for _, k := range []kind{configMap, secret, service, pod, deployment, autoscaler, gadget} {
		t.Run(k.gvk.Kind, func(t *testing.T) {
			s := existing(t, k)
			dump, err := yaml.Marshal(s.get().Object)
			s.check(err)
			s.delete() // so that the uid and resourceVersion are stale
			a, _, requests := watched(s, "me")
			live, err := a.Apply(t.Context(), s.read(dump))
			s.check(err)
			requests.Store(0)
			_, err = a.Apply(t.Context(), s.read(dump), applier.Live(live))
			s.check(err)
			s.wantEqual("requests", int64(0), requests.Load())
		})
	}
	s := absent(t, deployment)
	m := s.read([]byte(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: ` + s.name + `, namespace: default, creationTimestamp: null, annotations: {}, labels: {empty: null, word: on}}
spec:
  replicas: 2.0
  strategy: {}
  selector: {matchLabels: {app: a}, matchExpressions: null}
  template:
    metadata: {creationTimestamp: null, annotations: null, labels: {app: a}}
    spec:
      containers:
      - {name: app, image: app, env: null, ports: [], resources: {limits: {cpu: 0.5, memory: null}}}
      -
status: {fromTheFuture: 1}
`))
	a, _, requests := watched(s, "me")
	live, err := a.Apply(t.Context(), m)
	s.check(err)
	s.wantEqual("labels", map[string]string{"empty": "", "word": "on"}, live.GetLabels())
	if text := string(s.encode(live.Object["spec"])); !strings.Contains(text, `"limits":{"cpu":"500m"}`) {
		t.Errorf("the spec is %s", text)
	}
	requests.Store(0)
	_, err = a.Apply(t.Context(), m, applier.Live(live))
	s.check(err)
	s.wantEqual("requests", int64(0), requests.Load())
}

func TestPlansOfManifestsReopenWithoutGoTypes(t *testing.T) {
	s := existing(t, configMap)
	a, _, _ := watched(s, "me")
	plan, err := a.Plan(t.Context(), s.read([]byte(
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: "+s.name+", namespace: default}, data: {word: on, base: {k8s_io__value: unset}}}")), applier.Force)
	s.check(err)
	saved, err := json.Marshal(plan)
	s.check(err)
	reopened, err := applier.UnmarshalPlan(saved, nil)
	s.check(err)
	s.wantEqual("the plan", plan.String(), reopened.String())
	_, err = newApplier(t, "me").ApplyPlan(t.Context(), reopened)
	s.check(err)
	s.want("data", `{word: "on"}`)
	_, err = a.ApplyPlan(t.Context(), reopened)
	s.wantError(err, "the plan is stale")
}

func TestSchemasAreFetchedOnceAndWhenACRDChanges(t *testing.T) {
	s := absent(t, configMap)
	a, documents, _ := watched(s, "me")
	var group errgroup.Group
	for range 8 {
		m := s.read(s.manifest(`data: {a: b}`))
		group.Go(func() error { _, err := a.Apply(t.Context(), m); return err })
	}
	s.check(group.Wait())
	s.wantEqual("documents", int64(1), documents.Load())

	define := func(list string) {
		_, err := a.Apply(t.Context(), s.read(fmt.Appendf(nil, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.%s.example.com},
			spec: {group: %[1]s.example.com, scope: Cluster, names: {kind: Thing, plural: things}, versions: [{name: v1, served: true, storage: true,
			schema: {openAPIV3Schema: {type: object, properties: {tags: {type: array, items: {type: string}, x-kubernetes-list-type: %s}}}}}]}}`, s.name, list)))
		s.check(err)
	}
	thing := func(tags string) runtime.ApplyConfiguration {
		return s.read(fmt.Appendf(nil, "{apiVersion: %s.example.com/v1, kind: Thing, metadata: {name: a},\n tags: %s}", s.name, tags))
	}
	if _, err := a.Apply(t.Context(), thing("[a]")); !meta.IsNoMatchError(err) {
		t.Errorf("before the kind exists: %v", err)
	}
	define("atomic")
	_, err := a.Apply(t.Context(), thing("[a, b]"))
	s.check(err)
	withoutB := thing("[a, {k8s_io__value: unset, value: b}]")
	_, err = a.Apply(t.Context(), withoutB)
	s.wantError(err, "f.yaml:2: .tags[1]: only the items of a set")
	define("set")
	live, err := a.Apply(t.Context(), withoutB)
	s.check(err)
	s.wantEqual("tags", []any{"a"}, live.Object["tags"])
}
