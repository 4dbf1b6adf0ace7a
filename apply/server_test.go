package apply_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/testserver"
)

var server *testserver.Server

// connect starts the server on first use, so that fuzzing needs none.
var connect = sync.OnceValues(func() (_ dynamic.Interface, err error) {
	if server, err = testserver.Start(); err != nil {
		return nil, err
	}
	if err := server.InstallCRDs(path.Join("..", "internal", "testapi", "widgets.yaml")); err != nil {
		return nil, err
	}
	return dynamic.NewForConfig(server.Config)
})

func TestMain(m *testing.M) {
	code := m.Run()
	if server != nil {
		if err := server.Stop(); err != nil {
			log.Printf("stopping the API server: %v", err)
			code = 1
		}
	}
	os.Exit(code)
}

// stored is one object on the server, reached without the code under test.
type stored struct {
	t                                 *testing.T
	client                            dynamic.ResourceInterface
	apiVersion, kind, name, namespace string
}

var storedCount atomic.Int64

func newStored(t *testing.T, apiVersion, kind, resource string) *stored {
	t.Helper()
	client, err := connect()
	check(t, err)
	s := &stored{t: t, apiVersion: apiVersion, kind: kind, name: fmt.Sprint("object-", storedCount.Add(1))}
	if kind != "Namespace" {
		s.namespace = metav1.NamespaceDefault
	}
	s.client = client.Resource(schema.FromAPIVersionAndKind(apiVersion, kind).GroupVersion().WithResource(resource)).Namespace(s.namespace)
	return s
}

func newWidget(t *testing.T) *stored {
	t.Helper()
	return newStored(t, "test.applygen.example.com/v1", "Widget", "widgets")
}

// manifest adds the object's identity to some YAML.
func (s *stored) manifest(content string) object {
	s.t.Helper()
	u := unstructured.Unstructured{Object: parse(s.t, content)}
	u.SetAPIVersion(s.apiVersion)
	u.SetKind(s.kind)
	u.SetName(s.name)
	u.SetNamespace(s.namespace)
	return u.Object
}

func (s *stored) json(value any) string {
	s.t.Helper()
	text, err := json.Marshal(value)
	check(s.t, err)
	return string(text)
}

func (s *stored) send(patchType types.PatchType, manager, subresource, body string) {
	s.t.Helper()
	_, err := s.client.Patch(s.t.Context(), s.name, patchType, []byte(body), metav1.PatchOptions{FieldManager: manager}, subresource)
	check(s.t, err)
}

func (s *stored) apply(manager, subresource, content string) {
	s.t.Helper()
	s.send(types.ApplyPatchType, manager, subresource, s.json(s.manifest(content)))
}

func (s *stored) scale(manager string, replicas int) {
	s.t.Helper()
	scale := unstructured.Unstructured{Object: s.manifest(fmt.Sprintf(`spec: {replicas: %d}`, replicas))}
	scale.SetAPIVersion("autoscaling/v1")
	scale.SetKind("Scale")
	_, err := s.client.Apply(s.t.Context(), s.name, &scale, metav1.ApplyOptions{FieldManager: manager, Force: true}, "scale")
	check(s.t, err)
}

// hold adds the entry in which the applier keeps a builder's tombstones.
func (s *stored) hold(manager, subresource string, cfg any) {
	s.t.Helper()
	set, err := apply.Tombstones(cfg)
	check(s.t, err)
	fields, err := set.ToJSON()
	check(s.t, err)
	s.send(types.JSONPatchType, manager, "", s.json([]object{{"op": "add", "path": "/metadata/managedFields/-", "value": object{
		"manager": manager + marker.HolderSuffix, "operation": "Apply", "subresource": subresource,
		"apiVersion": s.apiVersion, "fieldsType": "FieldsV1", "fieldsV1": json.RawMessage(fields),
	}}}))
}

func read[Object any](s *stored) *Object {
	s.t.Helper()
	u, err := s.client.Get(s.t.Context(), s.name, metav1.GetOptions{})
	check(s.t, err)
	obj := new(Object)
	check(s.t, json.Unmarshal([]byte(s.json(u)), obj))
	return obj
}

// state is the object and its ownership. It leaves out what the server changes
// for any apply that holds an empty value: version, times and order of entries.
func (s *stored) state() object {
	s.t.Helper()
	content := *read[object](s)
	metadata, owners := content["metadata"].(object), object{}
	entries, _ := metadata["managedFields"].([]any)
	for _, entry := range entries {
		entry := entry.(object)
		owners[fmt.Sprint(entry["manager"], " ", entry["operation"], " ", entry["subresource"])] = entry["fieldsV1"]
	}
	metadata["managedFields"] = owners
	delete(metadata, "resourceVersion")
	return content
}
