package fake_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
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
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/fake"
	gadgetac "github.com/applygen/applygen/apply/applier/internal/gadget/applyconfiguration/gadget/v1"
	"github.com/applygen/applygen/internal/testserver"
)

const gadgetCRD = "../testdata/gadgets.yaml"

var started *testserver.Server

// realServer starts on first use, so that the other tests run without it.
var realServer = sync.OnceValues(func() (_ *testserver.Server, err error) {
	if started, err = testserver.Start(); err != nil {
		return nil, err
	}
	return started, started.InstallCRDs(gadgetCRD)
})

func TestMain(m *testing.M) {
	code := m.Run()
	if started != nil {
		if err := started.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual(t testing.TB, what string, want, got any) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func fakeFromCRD() *fake.Server {
	return must(fake.New(fake.WithManifests(must(os.ReadFile(gadgetCRD)))))
}

func fakeFromBuilders() *fake.Server {
	return must(fake.New(fake.WithKinds(gadgetac.Gadget("", ""), gadgetac.Gadget("", "").WithAPIVersion("applier.example.com/v2"))))
}

// cluster is a server, real or fake, that scenarios run on.
type cluster struct {
	name   string
	config *rest.Config
	client dynamic.Interface
	mapper meta.RESTMapper
	direct *fake.Server // if set, appliers and deletions skip HTTP
}

func connect(name string, config *rest.Config, direct *fake.Server) *cluster {
	config = rest.CopyConfig(config)
	config.WarningHandler, config.UserAgent = rest.NoWarnings{}, "scenario/1"
	mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(discovery.NewDiscoveryClientForConfigOrDie(config)))
	return &cluster{name, config, dynamic.NewForConfigOrDie(config), mapper, direct}
}

// clusters returns kube-apiserver, and a fake for each way to set up and reach one.
func clusters(t *testing.T) (apiserver *cluster, fakes []*cluster) {
	server, err := realServer()
	check(t, err)
	fromCRD, fromBuilders := fakeFromCRD(), fakeFromBuilders()
	return connect("kube-apiserver", server.Config, nil),
		[]*cluster{connect("the fake from a CRD", fromCRD.Config(), nil), connect("the fake from builders", fromBuilders.Config(), fromBuilders)}
}

type kind struct {
	gvk        schema.GroupVersionKind
	newBuilder func() runtime.ApplyConfiguration
}

func kindOf[B any, P interface {
	*B
	runtime.ApplyConfiguration
}](apiVersion, name string) kind {
	return kind{schema.FromAPIVersionAndKind(apiVersion, name), func() runtime.ApplyConfiguration { return P(new(B)) }}
}

// step is a request, and the code that kube-apiserver answers it with.
//
// The request is a verb, a manager, and any of force, dry, strict, status,
// adopt=MANAGER and a version. The body is YAML in which UNSET stands for the
// marker, and $UID and $RV for what the object has.
type step struct {
	request, body string
	code          int32
}

// observation is all that a client can tell of a step, without the values that
// differ from one server to the next.
type observation struct {
	Code          int32
	Reason        metav1.StatusReason
	Conflicts     []string
	Plan          string
	Reply, Stored map[string]any
	Moved         bool
}

// subject is one object in a cluster.
type subject struct {
	*testing.T
	*cluster
	kind
	name string
	live *unstructured.Unstructured
	plan *applier.Plan
}

var names atomic.Int64

// compare runs steps everywhere, and returns the codes of kube-apiserver.
func compare(t *testing.T, apiserver *cluster, fakes []*cluster, k kind, steps []step) (codes []int32) {
	t.Helper()
	name := fmt.Sprintf("subject-%d", names.Add(1))
	var subjects []*subject
	for _, c := range append([]*cluster{apiserver}, fakes...) {
		subjects = append(subjects, &subject{T: t, cluster: c, kind: k, name: name, live: &unstructured.Unstructured{}})
	}
	for i, step := range steps {
		want, wantErr := subjects[0].observe(step)
		if step.code != 0 && want.Code != step.code {
			t.Errorf("step %v: kube-apiserver answers %d: %v", step, want.Code, wantErr)
		}
		for _, s := range subjects[1:] {
			got, err := s.observe(step)
			wantEqual(t, fmt.Sprintf("%s after %v\nwant error %v\ngot error %v\n", s.cluster.name, steps[:i+1], wantErr, err), want, got)
		}
		codes = append(codes, want.Code)
	}
	return codes
}

func (s *subject) observe(step step) (observation, error) {
	o, before := observation{Code: 200}, s.live.GetResourceVersion()
	reply, err := s.send(step)
	var status apierrors.APIStatus
	var conflict *applier.ConflictError
	switch {
	case errors.As(err, new(*applier.StalePlanError)):
		o.Code = stale
	case errors.As(err, &conflict):
		o.Code = 409
		for _, c := range conflict.Conflicts {
			o.Conflicts = append(o.Conflicts, c.Path+" "+c.Owner.String())
		}
	case errors.As(err, &status):
		o.Code, o.Reason = status.Status().Code, status.Status().Reason
		if details := status.Status().Details; details != nil && apierrors.IsConflict(err) {
			for _, cause := range details.Causes {
				o.Conflicts = append(o.Conflicts, cause.Field+" "+cause.Message)
			}
		}
	case err != nil:
		o.Code = refused
	default:
		o.Reply = portable(reply)
	}
	slices.Sort(o.Conflicts)
	if s.plan != nil {
		o.Plan = s.plan.String()
	}
	live, getErr := s.resource(s.gvk).Get(s.Context(), s.name, metav1.GetOptions{})
	if o.Stored = portable(live); apierrors.IsNotFound(getErr) {
		live = &unstructured.Unstructured{}
	} else {
		check(s, getErr)
	}
	s.live, o.Moved = live, live.GetResourceVersion() != before
	return o, err
}

// The codes of errors that are the applier's own.
const (
	refused = -1
	stale   = -2
)

func portable(obj *unstructured.Unstructured) map[string]any {
	if obj == nil {
		return nil
	}
	obj = obj.DeepCopy()
	owners := obj.GetManagedFields()
	for i := range owners {
		owners[i].Time = nil
	}
	slices.SortFunc(owners, func(a, b metav1.ManagedFieldsEntry) int {
		return cmp.Compare(a.Manager+string(a.Operation)+a.Subresource+a.APIVersion, b.Manager+string(b.Operation)+b.Subresource+b.APIVersion)
	})
	obj.SetManagedFields(owners)
	// Servers before 1.34 write a null here.
	unstructured.RemoveNestedField(obj.Object, "spec", "template", "metadata", "creationTimestamp")
	metadata := obj.Object["metadata"].(map[string]any)
	// The fake, like 1.34, records an owner for the metadata that a custom resource's status ignores. 1.37 does not.
	entries, _ := metadata["managedFields"].([]any)
	for i, entry := range entries {
		if owners[i].Subresource == "status" && obj.GetKind() == "Gadget" {
			unstructured.RemoveNestedField(entry.(map[string]any), "fieldsV1", "f:metadata")
		}
	}
	for _, name := range []string{"uid", "resourceVersion", "creationTimestamp", "deletionTimestamp"} {
		if metadata[name] != nil {
			metadata[name] = "set"
		}
	}
	return obj.Object
}

func (s *subject) namespace() string {
	if must(s.mapper.RESTMapping(s.gvk.GroupKind(), s.gvk.Version)).Scope.Name() == meta.RESTScopeNameRoot {
		return ""
	}
	return "default"
}

func (s *subject) resource(gvk schema.GroupVersionKind) dynamic.ResourceInterface {
	return s.client.Resource(must(s.mapper.RESTMapping(gvk.GroupKind(), gvk.Version)).Resource).Namespace(s.namespace())
}

func (s *subject) send(step step) (*unstructured.Unstructured, error) {
	words := strings.Fields(step.request)
	has := func(word string) bool { return slices.Contains(words[2:], word) }
	verb, gvk, opts := words[0], s.gvk, metav1.PatchOptions{FieldManager: strings.Trim(words[1], "-")}
	var subresources []string
	if has("status") {
		subresources = []string{"status"}
	}
	if has("v2") {
		gvk.Version = "v2"
	}
	if has("dry") {
		opts.DryRun = []string{metav1.DryRunAll}
	}
	if has("strict") {
		opts.FieldValidation = metav1.FieldValidationStrict
	}
	if force := has("force"); force {
		opts.Force = &force
	}
	expand := strings.NewReplacer("UNSET", "k8s_io__value: unset", "$UID", string(s.live.GetUID()), "$RV", `"`+s.live.GetResourceVersion()+`"`)
	body, ctx, resource := must(yaml.YAMLToJSON([]byte(expand.Replace(step.body)))), s.Context(), s.resource(gvk)
	switch verb {
	case "get":
		return resource.Get(ctx, s.name, metav1.GetOptions{}, subresources...)
	case "merge", "strategic", "json":
		patchType := map[string]types.PatchType{"merge": types.MergePatchType, "strategic": types.StrategicMergePatchType, "json": types.JSONPatchType}[verb]
		return resource.Patch(ctx, s.name, patchType, body, opts, subresources...)
	case "delete":
		deleteOpts := metav1.DeleteOptions{DryRun: opts.DryRun}
		check(s, json.Unmarshal(body, &deleteOpts))
		if s.direct != nil {
			return nil, s.direct.Delete(ctx, applier.Target{Kind: gvk, Namespace: s.namespace(), Name: s.name}, deleteOpts)
		}
		return nil, resource.Delete(ctx, s.name, deleteOpts)
	}
	obj := &unstructured.Unstructured{}
	check(s, utiljson.Unmarshal(body, &obj.Object))
	obj.SetGroupVersionKind(gvk)
	obj.SetName(cmp.Or(obj.GetName(), s.name))
	obj.SetNamespace(cmp.Or(obj.GetNamespace(), s.namespace()))
	switch verb {
	case "create":
		return resource.Create(ctx, obj, metav1.CreateOptions{FieldManager: opts.FieldManager, DryRun: opts.DryRun, FieldValidation: opts.FieldValidation})
	case "update":
		return resource.Update(ctx, obj, metav1.UpdateOptions{FieldManager: opts.FieldManager, DryRun: opts.DryRun}, subresources...)
	case "apply":
		return resource.Patch(ctx, s.name, types.ApplyPatchType, must(obj.MarshalJSON()), opts, subresources...)
	}
	cfg := s.newBuilder()
	check(s, apply.Unmarshal(must(obj.MarshalJSON()), cfg))
	return s.useApplier(verb, words[1], words[2:], cfg)
}

func (s *subject) useApplier(verb, manager string, words []string, cfg runtime.ApplyConfiguration) (_ *unstructured.Unstructured, err error) {
	a := must(applier.NewForDynamic(s.client, s.mapper, manager))
	if s.direct != nil {
		a = must(applier.New(s.direct, manager))
	}
	var opts []applier.Option
	for _, word := range words {
		if adopted, ok := strings.CutPrefix(word, "adopt="); ok {
			opts = append(opts, applier.Adopt(adopted))
		} else if word != "status" {
			opts = append(opts, map[string]applier.Option{"force": applier.Force, "dry": applier.DryRun, "nohold": applier.NoHold}[word])
		}
	}
	send, plan := a.Apply, a.Plan
	if slices.Contains(words, "status") {
		send, plan = a.ApplyStatus, a.PlanStatus
	}
	switch verb {
	case "plan":
		s.plan, err = plan(s.Context(), cfg, opts...)
		return nil, err
	case "approve":
		return a.ApplyPlan(s.Context(), s.plan)
	case "applier":
		return send(s.Context(), cfg, opts...)
	}
	panic("unknown verb " + verb)
}
