// Package fake is an API server in memory, for the unit tests of a reconciler.
//
// It merges with apimachinery's field manager, as a real server does, so
// conflicts, tombstones, adoption and plans work. A Server is an applier.Client,
// and its Config connects any other client without a socket. Package fakeclient
// sets one up for controller-runtime.
//
// It runs no admission and no controllers, and little defaulting and
// validation. docs/testing.md has the list.
package fake

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/applygen/applygen/apply/applier"
)

// Server is an API server in memory. It is safe for concurrent use, and there
// is nothing to stop.
type Server struct {
	mu       sync.Mutex
	store    *store
	requests []Request
}

var _ applier.Client = (*Server)(nil)

// Request is a request for objects that a Server has received.
type Request struct {
	// Verb is get, list, watch, create, update, apply, patch, delete or
	// deletecollection.
	Verb string
	// Target has no name if the request is for a collection.
	Target      applier.Target
	Subresource string
	DryRun      bool
}

// String returns a text such as "apply Deployment prod/web status (dry run)".
func (r Request) String() string {
	text := r.Verb + " " + r.Target.String()
	if r.Subresource != "" {
		text += " " + r.Subresource
	}
	if r.DryRun {
		text += " (dry run)"
	}
	return text
}

// Option is an option of New.
type Option func(*setup)

type setup struct {
	builders  []runtime.ApplyConfiguration
	manifests [][]byte
	objects   []runtime.Object
}

// WithKinds serves the kinds of generated builders. Pass what a constructor
// returns, as in WithKinds(websitev1ac.Website("", "")): the kind is namespaced
// if the constructor takes a namespace. It has the status subresource if it has
// a status. Several builders may give several versions of one kind.
//
// Stable built-in kinds are always served, and others if they are named here.
func WithKinds(builders ...runtime.ApplyConfiguration) Option {
	return func(s *setup) { s.builders = append(s.builders, builders...) }
}

// WithObjects stores copies of objects, with any status, UID, deletionTimestamp
// and managedFields. If an object has no managedFields, the manager "seed" owns
// all but its status, as if it had created the object.
func WithObjects(objects ...runtime.Object) Option {
	return func(s *setup) { s.objects = append(s.objects, objects...) }
}

// WithManifests is WithObjects for the content of YAML or JSON files. The kind
// of a CustomResourceDefinition is served, and needs no WithKinds.
func WithManifests(files ...[]byte) Option {
	return func(s *setup) { s.manifests = append(s.manifests, files...) }
}

// New returns a server.
func New(opts ...Option) (*Server, error) {
	var setup setup
	for _, opt := range opts {
		opt(&setup)
	}
	kinds, err := newCatalog(setup.builders)
	if err != nil {
		return nil, err
	}
	objects, err := readManifests(setup.manifests)
	if err != nil {
		return nil, err
	}
	store := newStore(kinds)
	if err := seed(store, append(objects, setup.objects...)); err != nil {
		return nil, err
	}
	return &Server{store: store}, nil
}

// Clone returns an independent server with the same kinds and objects. It is
// much quicker than New, which reads schemas.
func (s *Server) Clone() *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Server{store: &store{kinds: s.store.kinds, objects: maps.Clone(s.store.objects), revision: s.store.revision}}
}

// Config returns a configuration that connects client-go, controller-runtime
// or an applier to the server, within the process.
func (s *Server) Config() *rest.Config {
	return &rest.Config{
		Host:          "http://fake.invalid",
		Transport:     transport{s},
		ContentConfig: rest.ContentConfig{ContentType: runtime.ContentTypeJSON},
		QPS:           -1,
	}
}

// RESTMapper returns a mapper of the kinds that are served now.
func (s *Server) RESTMapper() meta.RESTMapper { return mapperOf(s.catalog().sorted()) }

// OpenAPI returns the document at /openapi/v3 or at a path below it.
func (s *Server) OpenAPI(_ context.Context, path string) ([]byte, error) {
	document, err := discover(s.catalog(), path)
	if err != nil {
		return nil, err
	}
	return json.Marshal(document)
}

// TakeRequests returns the requests since it was last called, failed ones too.
// Discovery and OpenAPI do not count.
func (s *Server) TakeRequests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// Get returns an object.
func (s *Server) Get(ctx context.Context, target applier.Target) (*unstructured.Unstructured, error) {
	return s.call(ctx, Request{Verb: "get", Target: target}, (*store).get)
}

// Patch patches an object, or its status if that is the subresource.
func (s *Server) Patch(ctx context.Context, target applier.Target, subresource string, patchType types.PatchType, patch []byte, opts metav1.PatchOptions) (*unstructured.Unstructured, error) {
	request := Request{Verb: patchVerb(patchType), Target: target, Subresource: subresource, DryRun: len(opts.DryRun) > 0}
	return s.call(ctx, request, func(st *store, at address) (*object, error) { return st.patch(at, patchType, patch, opts) })
}

func patchVerb(patchType types.PatchType) string {
	if patchType == types.ApplyPatchType {
		return "apply"
	}
	return "patch"
}

// Create creates an object.
func (s *Server) Create(ctx context.Context, target applier.Target, obj *unstructured.Unstructured, opts metav1.CreateOptions) error {
	text, err := json.Marshal(obj)
	if err != nil {
		return err
	}
	request := Request{Verb: "create", Target: target, DryRun: len(opts.DryRun) > 0}
	request.Target.Name = ""
	_, err = s.call(ctx, request, func(st *store, at address) (*object, error) { return st.create(at, text, opts) })
	return err
}

// Delete deletes an object, or marks it if it has finalizers.
func (s *Server) Delete(ctx context.Context, target applier.Target, opts metav1.DeleteOptions) error {
	_, err := s.delete(ctx, target, opts)
	return err
}

func (s *Server) delete(ctx context.Context, target applier.Target, opts metav1.DeleteOptions) (*unstructured.Unstructured, error) {
	request := Request{Verb: "delete", Target: target, DryRun: len(opts.DryRun) > 0}
	return s.call(ctx, request, func(st *store, at address) (*object, error) { return st.delete(at, opts) })
}

// List returns the objects of a kind, in the target's namespace if it has one.
func (s *Server) List(ctx context.Context, target applier.Target, opts metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	list := &unstructured.UnstructuredList{}
	err := s.serveSelection(ctx, Request{Verb: "list", Target: target}, opts, func(st *store, selected selection) error {
		objects, err := st.list(selected)
		for _, obj := range objects {
			list.Items = append(list.Items, *obj.export())
		}
		list.SetResourceVersion(strconv.Itoa(st.revision))
		return err
	})
	if err != nil {
		return nil, err
	}
	list.SetGroupVersionKind(target.Kind.GroupVersion().WithKind(target.Kind.Kind + "List"))
	return list, nil
}

// Watch follows the objects that List returns.
func (s *Server) Watch(ctx context.Context, target applier.Target, opts metav1.ListOptions) (watch.Interface, error) {
	mapping, err := s.RESTMapper().RESTMapping(target.Kind.GroupKind(), target.Kind.Version)
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(s.Config())
	if err != nil {
		return nil, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		target.Namespace = ""
	}
	return client.Resource(mapping.Resource).Namespace(target.Namespace).Watch(ctx, opts)
}

func (s *Server) serveSelection(ctx context.Context, request Request, opts metav1.ListOptions, do func(*store, selection) error) error {
	return s.serve(ctx, request, func(st *store, at address) error {
		selected, err := newSelection(at, opts)
		if err != nil {
			return err
		}
		return do(st, selected)
	})
}

// call is serve for a request about one object.
func (s *Server) call(ctx context.Context, request Request, do func(*store, address) (*object, error)) (*unstructured.Unstructured, error) {
	var result *object
	err := s.serve(ctx, request, func(st *store, at address) (err error) {
		if at.kind.namespaced && at.namespace == "" {
			return fmt.Errorf("a %s needs a namespace", at.kind.Kind)
		}
		result, err = do(st, at)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result.export(), nil
}

// serve records a request, and carries it out while no other runs.
func (s *Server) serve(ctx context.Context, request Request, do func(*store, address) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	target := request.Target
	k := s.store.kinds[target.Kind]
	if k == nil {
		return &meta.NoKindMatchError{GroupKind: target.Kind.GroupKind(), SearchedVersions: []string{target.Kind.Version}}
	}
	s.requests = append(s.requests, request)
	if request.Subresource != "" && (request.Subresource != statusField || !k.hasStatus) {
		return errNoRoute()
	}
	if !k.namespaced {
		target.Namespace = ""
	}
	if err := do(s.store, address{k, target.Namespace, target.Name, request.Subresource}); err != nil {
		return asStatusError(err)
	}
	return nil
}

func (s *Server) catalog() catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.kinds
}
