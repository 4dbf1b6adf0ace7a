package applier_test

import (
	"bytes"
	"encoding/json"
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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	gadgetac "github.com/applygen/applygen/apply/applier/internal/gadget/applyconfiguration/gadget/v1"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
	autoscalingv2ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/autoscaling/v2"
	batchv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/batch/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
	"github.com/applygen/applygen/internal/testserver"
)

const namespace = "default"

var (
	restConfig *rest.Config
	admin      dynamic.Interface
	mapper     meta.RESTMapper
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
	if err := server.InstallCRDs("testdata/gadgets.yaml"); err != nil {
		return 0, err
	}
	restConfig = server.Config
	restConfig.WarningHandler = rest.NoWarnings{}
	admin = dynamic.NewForConfigOrDie(restConfig)
	mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(discovery.NewDiscoveryClientForConfigOrDie(restConfig)))
	return m.Run(), nil
}

// kind is a kind with its builder, and the least that makes an object valid.
type kind struct {
	gvk        schema.GroupVersionKind
	newBuilder func() runtime.ApplyConfiguration
	base       string
}

func kindOf[B any, P interface {
	*B
	runtime.ApplyConfiguration
}](apiVersion, name, base string) kind {
	return kind{schema.FromAPIVersionAndKind(apiVersion, name), func() runtime.ApplyConfiguration { return P(new(B)) }, base}
}

const deploymentBase = `spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}}`

var (
	configMap  = kindOf[corev1ac.ConfigMapApplyConfiguration]("v1", "ConfigMap", `data: {base: b}`)
	secret     = kindOf[corev1ac.SecretApplyConfiguration]("v1", "Secret", `type: Opaque`)
	service    = kindOf[corev1ac.ServiceApplyConfiguration]("v1", "Service", `spec: {ports: [{name: base, port: 1}]}`)
	pod        = kindOf[corev1ac.PodApplyConfiguration]("v1", "Pod", `spec: {containers: [{name: app, image: app}]}`)
	node       = kindOf[corev1ac.NodeApplyConfiguration]("v1", "Node", `metadata: {labels: {base: b}}`)
	deployment = kindOf[appsv1ac.DeploymentApplyConfiguration]("apps/v1", "Deployment", deploymentBase)
	job        = kindOf[batchv1ac.JobApplyConfiguration]("batch/v1", "Job", `spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}`)
	autoscaler = kindOf[autoscalingv2ac.HorizontalPodAutoscalerApplyConfiguration]("autoscaling/v2", "HorizontalPodAutoscaler",
		`spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}`)
	gadget = kindOf[gadgetac.GadgetApplyConfiguration]("applier.example.com/v1", "Gadget", `spec: {count: 1}`)
)

// inApp puts fields into the container of deploymentBase.
func inApp(fields string) string {
	return `spec: {template: {spec: {containers: [{name: app, ` + fields + `}]}}}`
}

// subject is one object on the server. Its methods take the YAML of a manifest
// without the identity, in which UNSET stands for the marker.
type subject struct {
	testing.TB
	kind
	name, namespace string
	subresource     string
	resource        dynamic.ResourceInterface
	insists         bool
}

var subjects atomic.Int64

// absent returns a subject that does not exist yet.
func absent(t testing.TB, k kind) *subject {
	t.Helper()
	return (&subject{TB: t, name: fmt.Sprintf("subject-%d", subjects.Add(1))}).as(k)
}

// existing returns a subject whose base the manager "base" has applied.
func existing(t testing.TB, k kind) *subject {
	t.Helper()
	s := absent(t, k)
	s.mustApply("base", k.base)
	return s
}

func (s subject) as(k kind) *subject {
	s.Helper()
	mapping, err := mapper.RESTMapping(k.gvk.GroupKind(), k.gvk.Version)
	if meta.IsNoMatchError(err) {
		meta.MaybeResetRESTMapper(mapper)
		mapping, err = mapper.RESTMapping(k.gvk.GroupKind(), k.gvk.Version)
	}
	s.check(err)
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		s.namespace = namespace
	}
	s.kind, s.resource = k, admin.Resource(mapping.Resource).Namespace(s.namespace)
	return &s
}

// inVersion returns the same object in another API version, for plain requests.
func (s *subject) inVersion(version string) *subject {
	return s.as(kind{gvk: s.gvk.GroupKind().WithVersion(version)})
}

func (s subject) on(subresource string) *subject {
	s.subresource = subresource
	return &s
}

// insisting returns the subject with AlwaysHold as its default, for tests of holds
// in places where they are not safe.
func (s subject) insisting() *subject {
	s.insists = true
	return &s
}

func (s *subject) options(opts []applier.Option) []applier.Option {
	if !s.insists || slices.ContainsFunc(opts, func(opt applier.Option) bool { return opt == applier.NoHold }) {
		return opts
	}
	return append(slices.Clip(opts), applier.AlwaysHold)
}

func (s *subject) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *subject) parse(text string) (v any) {
	s.Helper()
	data, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(text, "UNSET", "k8s_io__value: unset")))
	s.check(err)
	s.check(utiljson.Unmarshal(data, &v))
	return v
}

func (s *subject) encode(v any) []byte {
	s.Helper()
	data, err := json.Marshal(v)
	s.check(err)
	return data
}

func (s *subject) manifest(text string) []byte {
	s.Helper()
	object, _ := s.parse(text).(map[string]any)
	u := &unstructured.Unstructured{Object: object}
	u.SetGroupVersionKind(s.gvk)
	u.SetName(s.name)
	u.SetNamespace(s.namespace)
	return s.encode(u.Object)
}

func (s *subject) config(text string) runtime.ApplyConfiguration {
	s.Helper()
	cfg := s.newBuilder()
	if variant, ok := cfg.(*gadgetac.GadgetApplyConfiguration); ok && s.gvk != gadget.gvk {
		original := *s
		original.gvk = gadget.gvk
		s.check(apply.Unmarshal(original.manifest(text), variant))
		return variant.WithAPIVersion(s.gvk.GroupVersion().String())
	}
	s.check(apply.Unmarshal(s.manifest(text), cfg))
	return cfg
}

func (s *subject) applyWith(a *applier.Applier, text string, opts ...applier.Option) (*unstructured.Unstructured, error) {
	s.Helper()
	if s.subresource != "" {
		return a.ApplyStatus(s.Context(), s.config(text), s.options(opts)...)
	}
	return a.Apply(s.Context(), s.config(text), s.options(opts)...)
}

func (s *subject) apply(manager, text string, opts ...applier.Option) (*unstructured.Unstructured, error) {
	s.Helper()
	return s.applyWith(newApplier(s, manager), text, opts...)
}

func (s *subject) mustApply(manager, text string, opts ...applier.Option) *unstructured.Unstructured {
	s.Helper()
	result, err := s.apply(manager, text, opts...)
	s.check(err)
	return result
}

// counted applies, and also returns the requests that it took.
func (s *subject) counted(manager, text string, opts ...applier.Option) (*unstructured.Unstructured, []string) {
	s.Helper()
	a, log := logging(s, manager)
	result, err := s.applyWith(a, text, opts...)
	s.check(err)
	return result, log.take()
}

func (s *subject) send(patchType types.PatchType, data []byte, opts metav1.PatchOptions) (*unstructured.Unstructured, error) {
	return s.resource.Patch(s.Context(), s.name, patchType, data, opts, strings.Fields(s.subresource)...)
}

// plainApply applies as a client that knows nothing of tombstones.
func (s *subject) plainApply(manager, text string) error {
	s.Helper()
	_, err := s.send(types.ApplyPatchType, s.manifest(text), metav1.PatchOptions{FieldManager: manager})
	return err
}

// update sends a merge patch, which makes the manager an Update owner.
func (s *subject) update(manager, text string) {
	s.Helper()
	_, err := s.send(types.MergePatchType, s.encode(s.parse(text)), metav1.PatchOptions{FieldManager: manager})
	s.check(err)
}

// disown deletes a manager's entries, which leaves its fields without an owner.
func (s *subject) disown(manager string) {
	s.Helper()
	live := s.get()
	entries := slices.DeleteFunc(live.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == manager })
	if len(entries) == 0 {
		entries = []metav1.ManagedFieldsEntry{{}}
	}
	live.SetManagedFields(entries)
	_, err := s.resource.Update(s.Context(), live, metav1.UpdateOptions{})
	s.check(err)
}

func (s *subject) get() *unstructured.Unstructured {
	s.Helper()
	live, err := s.resource.Get(s.Context(), s.name, metav1.GetOptions{})
	s.check(err)
	return live
}

func (s *subject) delete() {
	s.Helper()
	s.check(s.resource.Delete(s.Context(), s.name, metav1.DeleteOptions{}))
}

func (s *subject) wantAbsent() {
	s.Helper()
	if _, err := s.resource.Get(s.Context(), s.name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		s.Errorf("the object exists, or: %v", err)
	}
}

// want checks the value at a dotted path. The text "null" stands for none.
func (s *subject) want(path, text string) {
	s.Helper()
	got, _, _ := unstructured.NestedFieldNoCopy(s.get().Object, strings.Split(path, ".")...)
	s.wantEqual(path, s.parse(text), got)
}

func (s *subject) wantEqual(what string, want, got any) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantUnwritten checks that the object has not been written since it was read.
func (s *subject) wantUnwritten(before *unstructured.Unstructured) {
	s.Helper()
	s.wantEqual("the object was written", before.Object, s.get().Object)
}

func (s *subject) wantOwned(entry string, paths ...string) {
	s.Helper()
	s.wantEqual("what "+entry+" owns", paths, s.ownership(s.get())[entry])
}

func (s *subject) wantConflicts(err error, want ...string) {
	s.Helper()
	var conflict *applier.ConflictError
	if !errors.As(err, &conflict) || !apierrors.IsConflict(err) {
		s.Fatalf("got %v, want a ConflictError", err)
	}
	var got []string
	for _, c := range conflict.Conflicts {
		got = append(got, c.Path+" "+c.Owner.String())
	}
	s.wantEqual("conflicts", want, got)
}

func (s *subject) wantError(err error, text string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		s.Fatalf("got %v, want an error with %q", err, text)
	}
}

// ownership returns the sorted paths of each entry, named as in "m", "m:unset",
// "m/update" and "m/status".
func (s *subject) ownership(obj *unstructured.Unstructured) map[string][]string {
	s.Helper()
	result := map[string][]string{}
	for _, e := range obj.GetManagedFields() {
		name := e.Manager
		if e.Operation == metav1.ManagedFieldsOperationUpdate {
			name += "/update"
		}
		if e.Subresource != "" {
			name += "/" + e.Subresource
		}
		set := fieldpath.NewSet()
		s.check(set.FromJSON(bytes.NewReader(e.FieldsV1.Raw)))
		set.Iterate(func(path fieldpath.Path) { result[name] = append(result[name], path.String()) })
		slices.Sort(result[name])
	}
	return result
}

// values returns an object without what changes on every write.
func values(obj *unstructured.Unstructured) map[string]any {
	obj = obj.DeepCopy()
	obj.SetManagedFields(nil)
	obj.SetResourceVersion("")
	return obj.Object
}

// state is all that a write can change, times aside.
func (s *subject) state(obj *unstructured.Unstructured) map[string]any {
	s.Helper()
	return map[string]any{"values": values(obj), "ownership": s.ownership(obj)}
}

func newApplier(t testing.TB, manager string) *applier.Applier {
	t.Helper()
	a, err := applier.NewForDynamic(admin, mapper, manager)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

type interceptor func(r *http.Request, server http.RoundTripper) (*http.Response, error)

// intercepted returns an applier whose requests, discovery aside, go through intercept.
func intercepted(t testing.TB, manager string, intercept interceptor) *applier.Applier {
	t.Helper()
	config := rest.CopyConfig(restConfig)
	config.Wrap(func(server http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) { return intercept(r, server) })
	})
	a, err := applier.NewForDynamic(dynamic.NewForConfigOrDie(config), mapper, manager)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// racing returns an applier that calls race once, before its nth request.
func racing(t testing.TB, manager string, n int, race func()) *applier.Applier {
	t.Helper()
	var seen int
	t.Cleanup(func() {
		if seen < n {
			t.Errorf("there were only %d requests, so the race before number %d never ran", seen, n)
		}
	})
	return intercepted(t, manager, func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if seen++; seen == n {
			race()
		}
		return server.RoundTrip(r)
	})
}

type requestLog struct {
	mu       sync.Mutex
	requests []string
}

func (l *requestLog) take() (requests []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	requests, l.requests = l.requests, nil
	return requests
}

func logging(t testing.TB, manager string) (*applier.Applier, *requestLog) {
	t.Helper()
	log := new(requestLog)
	return intercepted(t, manager, func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		log.mu.Lock()
		log.requests = append(log.requests, describe(r))
		log.mu.Unlock()
		return server.RoundTrip(r)
	}), log
}

// describe names a request "get", "apply" or "patch", with "dry-" before a dry run.
func describe(r *http.Request) string {
	name := strings.ToLower(r.Method)
	if r.Header.Get("Content-Type") == string(types.ApplyPatchType) {
		name = "apply"
	}
	if r.URL.Query().Has("dryRun") {
		name = "dry-" + name
	}
	return name
}

func (s *subject) wantRequests(got []string, want ...string) {
	s.Helper()
	s.wantEqual("requests", want, got)
}
