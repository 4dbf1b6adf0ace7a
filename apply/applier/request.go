package applier

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/internal/marker"
	mergeschema "github.com/applygen/applygen/internal/schema"
)

// request is a configuration and its options, checked and taken apart.
type request struct {
	options
	target      Target
	manager     string
	subresource string

	// text and body are the manifest without tombstones.
	text       []byte
	body       map[string]any
	tombstones *fieldpath.Set
	// topology is nil for another generator's builder, which has no tombstones.
	topology *mergeschema.Type

	// The caller's preconditions, if any.
	uid             types.UID
	resourceVersion string
}

// serverMetadata is the metadata that only a server writes.
var serverMetadata = []string{
	"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp",
	"generation", "managedFields", "resourceVersion", "selfLink", "uid",
}

// unownable is what never appears in an applier's managedFields entry.
var unownable = func() *fieldpath.Set {
	set := fieldpath.NewSet(fieldpath.MakePathOrDie("apiVersion"), fieldpath.MakePathOrDie("kind"), fieldpath.MakePathOrDie("metadata"))
	for _, name := range []string{"name", "namespace", "creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"} {
		set.Insert(fieldpath.MakePathOrDie("metadata", name))
	}
	return set
}()

var statusRoot = fieldpath.NewSet(fieldpath.MakePathOrDie("status"))

func newRequest(cfg runtime.ApplyConfiguration, manager, subresource string, opts []Option) (*request, error) {
	parts, err := builder.Split(cfg)
	if err != nil {
		return nil, err
	}
	r := &request{manager: manager, subresource: subresource, text: parts.Body, tombstones: parts.Tombstones, topology: parts.Topology}
	if err := utiljson.Unmarshal(r.text, &r.body); err != nil {
		return nil, err
	}
	body := &unstructured.Unstructured{Object: r.body}
	r.target = Target{Kind: body.GroupVersionKind(), Namespace: body.GetNamespace(), Name: body.GetName()}
	r.uid, r.resourceVersion = body.GetUID(), body.GetResourceVersion()
	if r.target.Kind.Kind == "" || r.target.Kind.Version == "" || r.target.Name == "" {
		return nil, fmt.Errorf("the %T lacks its apiVersion, kind or name; make it with its constructor", cfg)
	}
	r.tombstones = r.withAliases(r.tombstones)
	if r.options, err = collect(opts); err != nil {
		return nil, err
	}
	if err := errors.Join(r.checkTombstones(), r.checkCached(), r.checkInto()); err != nil {
		return nil, fmt.Errorf("%s: %w", r.target, err)
	}
	return r, nil
}

func (r *request) checkTombstones() error {
	var faults []error
	for _, path := range pathsOf(r.tombstones) {
		switch {
		case r.subresource == statusSubresource && !isBelow(path, "status"):
			faults = append(faults, fmt.Errorf("%s: the status subresource cannot remove what is outside the status; use Apply", path))
		case isBelow(path, "metadata") && len(path) > 1 && slices.Contains(serverMetadata, *path[1].FieldName):
			faults = append(faults, fmt.Errorf("%s: the server sets this, so it cannot have a tombstone", path))
		case slices.Contains(r.fieldsAlong(path), "core.v1.Secret.stringData"):
			faults = append(faults, fmt.Errorf("%s: the server moves stringData into data, so put the tombstone there", path))
		}
	}
	return errors.Join(faults...)
}

func (r *request) checkCached() error {
	obj := r.cached
	switch {
	case obj == nil:
		return nil
	case !r.mayBeOfKind(obj):
		return fmt.Errorf("the live object, a %T, is not a %s of %s", obj, r.target.Kind.Kind, r.apiVersion())
	case obj.GetName() != r.target.Name, obj.GetNamespace() != "" && obj.GetNamespace() != r.target.Namespace:
		return fmt.Errorf("the live object is another one, %s/%s", obj.GetNamespace(), obj.GetName())
	}
	return nil
}

func (r *request) checkInto() error {
	if _, generic := r.into.(*unstructured.Unstructured); r.into != nil && !generic && !r.mayBeOfKind(r.into) {
		return fmt.Errorf("a %T cannot hold a %s of %s", r.into, r.target.Kind.Kind, r.apiVersion())
	}
	return nil
}

func (r *request) checkPreconditions(live metav1.Object) error {
	var failure error
	switch {
	case r.uid != "" && r.uid != live.GetUID():
		failure = fmt.Errorf("its uid is %s, not %s", live.GetUID(), r.uid)
	case r.resourceVersion != "" && r.resourceVersion != live.GetResourceVersion():
		failure = fmt.Errorf("its resourceVersion is %s, not %s", live.GetResourceVersion(), r.resourceVersion)
	default:
		return nil
	}
	return apierrors.NewConflict(schema.GroupResource{Group: r.target.Kind.Group, Resource: r.target.Kind.Kind}, r.target.Name, failure)
}

// mayBeOfKind is false if obj is known to be of another kind or version. Typed
// objects often leave their kind empty.
func (r *request) mayBeOfKind(obj metav1.Object) bool {
	object, ok := obj.(runtime.Object)
	if !ok {
		return true
	}
	if kind := object.GetObjectKind().GroupVersionKind(); !kind.Empty() {
		return kind == r.target.Kind
	}
	kinds, _, err := scheme.Scheme.ObjectKinds(object)
	return err != nil || slices.Contains(kinds, r.target.Kind)
}

func (r *request) apiVersion() string { return r.target.Kind.GroupVersion().String() }

// self, holder and keeper are the manager's entries in managedFields.
func (r *request) self() ownerID   { return applyOwner(r.manager, r.subresource) }
func (r *request) holder() ownerID { return applyOwner(r.manager+marker.HolderSuffix, r.subresource) }
func (r *request) keeper() ownerID { return applyOwner(r.manager+keeperSuffix, r.subresource) }

// holds returns what the holder must own in the end.
func (r *request) holds() *fieldpath.Set {
	if r.noHold {
		return fieldpath.NewSet()
	}
	return r.tombstones
}

// onlyRemoves reports whether the configuration has tombstones and sets nothing.
func (r *request) onlyRemoves() bool {
	for name := range r.body {
		if !unownable.Has(fieldpath.MakePathOrDie(name)) {
			return false
		}
	}
	for name := range metadataOf(r.body) {
		if !unownable.Has(fieldpath.MakePathOrDie("metadata", name)) {
			return false
		}
	}
	return !r.tombstones.Empty()
}

// impossibleVersion guards a write that must create the object. A server
// ignores the resourceVersion of an apply that creates, and no stored object has
// this one, because etcd's first write is its second revision.
const impossibleVersion = "1"

// guardedText returns the manifest with preconditions, so that it applies only
// to the given state of the object, or only if there is none. It takes the UID
// to keep a deleted object from being created again.
func (r *request) guardedText(live *unstructured.Unstructured) ([]byte, error) {
	body, metadata := maps.Clone(r.body), maps.Clone(metadataOf(r.body))
	body["metadata"], metadata["resourceVersion"] = metadata, impossibleVersion
	if live != nil {
		metadata["uid"], metadata["resourceVersion"] = live.GetUID(), live.GetResourceVersion()
	}
	return json.Marshal(body)
}

// deliver stores the result where the option Into says.
func (r *request) deliver(result *unstructured.Unstructured) error {
	if r.into == nil {
		return nil
	}
	text, err := result.MarshalJSON()
	if err != nil {
		return err
	}
	target := reflect.ValueOf(r.into).Elem()
	fresh := reflect.New(target.Type())
	if err := utiljson.Unmarshal(text, fresh.Interface()); err != nil {
		return fmt.Errorf("the apply succeeded, but its result does not fit a %T: %w", r.into, err)
	}
	target.Set(fresh.Elem())
	return nil
}

func metadataOf(object map[string]any) map[string]any {
	metadata, _ := object["metadata"].(map[string]any)
	return metadata
}
