package applyset_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
	"github.com/applygen/applygen/internal/testserver"
)

const kindsAnnotation = "applyset.kubernetes.io/contains-group-kinds"

var (
	restConfig *rest.Config
	binaries   string
	admin      client.Client
	serial     atomic.Int64
)

func TestMain(m *testing.M) {
	code, err := runWithServer(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runWithServer(m *testing.M) (code int, err error) {
	server, err := testserver.Start()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	restConfig, binaries = server.Config, server.Binaries
	restConfig.WarningHandler = rest.NoWarnings{}
	if admin, err = client.New(restConfig, client.Options{}); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

type list = []runtime.ApplyConfiguration

// world is a namespace with a parent, and a connection that is watched over.
type world struct {
	*testing.T
	namespace string
	parent    *corev1.ConfigMap
	config    *rest.Config
	sets      *applyset.Applier

	mu       sync.Mutex
	requests []string
	// before sees each request for objects, and may fail it.
	before func(request string) error
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := &world{T: t, namespace: unique("world"), config: rest.CopyConfig(restConfig)}
	w.config.Wrap(func(next http.RoundTripper) http.RoundTripper { return tap{w, next} })
	w.check(admin.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.namespace}}))
	w.parent = w.newParent("parent")
	w.restart()
	return w
}

func unique(prefix string) string { return fmt.Sprint(prefix, serial.Add(1)) }

func (w *world) newParent(name string) *corev1.ConfigMap {
	w.Helper()
	parent := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: w.namespace}}
	w.check(admin.Create(w.Context(), parent))
	return parent
}

// restart loses all that the applier remembers.
func (w *world) restart() {
	w.Helper()
	a, err := applier.NewForConfig(w.config, "manager")
	w.check(err)
	w.sets, err = applyset.New(a)
	w.check(err)
}

type tap struct {
	world *world
	next  http.RoundTripper
}

// RoundTrip records a request as in "PATCH configmaps/a", and leaves out discovery.
func (t tap) RoundTrip(r *http.Request) (*http.Response, error) {
	parts, prefix := strings.Split(strings.Trim(r.URL.Path, "/"), "/"), 3
	if parts[0] == "api" {
		prefix = 2
	}
	if parts[0] == "openapi" || len(parts) <= prefix {
		return t.next.RoundTrip(r)
	}
	if parts = parts[prefix:]; parts[0] == "namespaces" && len(parts) > 2 {
		parts = parts[2:]
	}
	request := r.Method + " " + strings.Join(parts, "/")
	if r.URL.Query().Get("watch") == "true" {
		request = "WATCH " + parts[0]
	}
	t.world.mu.Lock()
	before := t.world.before
	t.world.requests = append(t.world.requests, request)
	t.world.mu.Unlock()
	if before != nil {
		if err := before(request); err != nil {
			return nil, err
		}
	}
	return t.next.RoundTrip(r)
}

func (w *world) intercept(before func(request string) error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.before = before
}

// once does something just before the first request of this text.
func (w *world) once(request string, do func()) {
	do = sync.OnceFunc(do)
	w.intercept(func(sent string) error {
		if sent == request {
			do()
		}
		return nil
	})
}

// take returns the requests since the last time, or those of them that have a prefix.
func (w *world) take(prefix string) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	requests := w.requests
	w.requests = nil
	return slices.DeleteFunc(requests, func(request string) bool { return !strings.HasPrefix(request, prefix) })
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("(-want +got):\n%s", diff)
	}
}

func (w *world) wantError(err error, text string) {
	w.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		w.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func (w *world) try(objects list, opts ...applyset.Option) (*applyset.Result, error) {
	return w.sets.Apply(w.Context(), w.parent, objects, opts...)
}

func (w *world) apply(objects list, opts ...applyset.Option) *applyset.Result {
	w.Helper()
	result, err := w.try(objects, opts...)
	w.check(err)
	return result
}

// want compares outcomes, written as in "a created, b pruned".
func (w *world) want(result *applyset.Result, outcomes string) {
	w.Helper()
	w.equal(summary(result.Members), outcomes)
}

func summary(members []applyset.Member) string {
	var lines []string
	for _, m := range members {
		lines = append(lines, m.Name+" "+string(m.Outcome))
	}
	return strings.Join(lines, ", ")
}

// object takes a kind as in "ConfigMap" or "Deployment.v1.apps".
func (w *world) object(kind, name string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: kind})
	if full, _ := schema.ParseKindArg(kind); full != nil {
		obj.SetGroupVersionKind(*full)
	}
	obj.SetNamespace(w.namespace)
	if obj.SetName(name); strings.Contains(name, "/") {
		namespace, name, _ := strings.Cut(name, "/")
		obj.SetNamespace(namespace)
		obj.SetName(name)
	}
	return obj
}

// get returns nil for an object that does not exist.
func (w *world) get(kind, name string) *unstructured.Unstructured {
	w.Helper()
	obj := w.object(kind, name)
	err := admin.Get(w.Context(), client.ObjectKeyFromObject(obj), obj)
	if apierrors.IsNotFound(err) {
		return nil
	}
	w.check(err)
	return obj
}

func (w *world) has(kind, name string) bool {
	w.Helper()
	obj := w.get(kind, name)
	return obj != nil && obj.GetDeletionTimestamp() == nil
}

// patch may run in a request's goroutine.
func (w *world) patch(kind, name, patch string) {
	w.Helper()
	obj, raw := w.object(kind, name), client.RawPatch(types.MergePatchType, []byte(patch))
	var err error
	if strings.HasPrefix(patch, `{"status"`) {
		err = admin.Status().Patch(context.Background(), obj, raw)
	} else {
		err = admin.Patch(context.Background(), obj, raw, client.FieldOwner("other"))
	}
	if err != nil {
		w.Error(err)
	}
}

func (w *world) reread() {
	w.Helper()
	w.check(admin.Get(w.Context(), client.ObjectKeyFromObject(w.parent), w.parent))
}

func (w *world) recorded() string {
	w.Helper()
	return w.get("ConfigMap", w.parent.Name).GetAnnotations()[kindsAnnotation]
}

func (w *world) manifests(format string, args ...any) (objects list) {
	w.Helper()
	read, err := apply.ReadManifests("set.yaml", fmt.Appendf(nil, format, args...))
	w.check(err)
	for _, m := range read {
		objects = append(objects, m)
	}
	return objects
}

func settings(name, value string) *corev1ac.ConfigMapApplyConfiguration {
	return corev1ac.ConfigMap(name, "").WithData(map[string]string{"key": value})
}

func secret(name string) *corev1ac.SecretApplyConfiguration {
	return corev1ac.Secret(name, "").WithStringData(map[string]string{"key": "hidden"})
}

func deployment(name, app string) *appsv1ac.DeploymentApplyConfiguration {
	cfg := appsv1ac.Deployment(name, "")
	if err := apply.Unmarshal(fmt.Appendf(nil, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: 1, selector: {matchLabels: {app: %[2]s}},
  template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: app, image: app}]}}}}`, name, app), cfg); err != nil {
		panic(err)
	}
	return cfg
}

const (
	claimManifest = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: claim}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	// widgetManifests takes a group and a namespace, and lists each object before what it needs.
	widgetManifests = `apiVersion: %[1]s/v1
kind: Widget
metadata: {name: widget, namespace: %[2]s}
spec: {size: 1}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: inside, namespace: %[2]s}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}, colour: {type: string, default: red}}}}}}
---
apiVersion: v1
kind: Namespace
metadata: {name: %[2]s}
`
)
