package fake

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	// No object has the resourceVersion 1, so an apply with it can only create.
	firstRevision = 100
	// A watch can resume from at least this many changes ago.
	keptChanges = 4096
)

// address is what a request is about.
type address struct {
	kind                         *kind
	namespace, name, subresource string
}

type key struct {
	kind            schema.GroupKind
	namespace, name string
}

func (at address) key() key { return key{at.kind.GroupKind(), at.namespace, at.name} }

func (at address) invalid(faults ...*field.Error) error {
	return apierrors.NewInvalid(at.kind.GroupKind(), at.name, faults)
}

func (at address) conflict(cause error) error {
	return apierrors.NewConflict(at.kind.resource(), at.name, cause)
}

// change is one revision. An object that does not exist is nil.
type change struct {
	key
	before, after *object
}

// store is the state of a server. Its user holds the server's lock.
type store struct {
	kinds    catalog
	objects  map[key]*object
	revision int
	changes  []change      // the last one led to revision
	changed  chan struct{} // closed by the next change, if a watch waits
}

func newStore(kinds catalog) *store {
	return &store{kinds: kinds, objects: map[key]*object{}, revision: firstRevision}
}

func (st *store) get(at address) (*object, error) {
	stored := st.objects[at.key()]
	if stored == nil {
		return nil, apierrors.NewNotFound(at.kind.resource(), at.name)
	}
	return at.kind.view(stored)
}

func (st *store) sortedKeys(kind schema.GroupKind) []key {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(st.objects)), func(k key) bool { return k.kind != kind })
	slices.SortFunc(keys, func(a, b key) int { return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name)) })
	return keys
}

func (st *store) list(selected selection) (objects []*object, err error) {
	for _, k := range st.sortedKeys(selected.kind.GroupKind()) {
		if stored := st.objects[k]; selected.has(k, stored) {
			obj, err := selected.kind.view(stored)
			if err != nil {
				return nil, err
			}
			objects = append(objects, obj)
		}
	}
	return objects, nil
}

// put stores an object that is valid, and serves what it defines.
func (st *store) put(at address, obj *object, dryRun bool) (*object, error) {
	kinds := st.kinds
	if at.kind.GroupVersionKind == crdKind {
		crd, err := readCRD(obj)
		var versions []*kind
		if err == nil {
			versions, err = crd.kinds()
		}
		if err != nil {
			return nil, at.invalid(field.Invalid(field.NewPath(specField), field.OmitValueType{}, err.Error()))
		}
		kinds, obj.Object[statusField] = kinds.replace(crd.groupKind(), versions), established()
	}
	if !dryRun {
		st.kinds = kinds
		st.commit(at.key(), obj)
	}
	return obj, nil
}

// remove deletes an object, and what it defines.
func (st *store) remove(at address) error {
	if at.kind.GroupVersionKind == crdKind {
		crd, err := readCRD(st.objects[at.key()])
		if err != nil {
			return err
		}
		for _, k := range st.sortedKeys(crd.groupKind()) {
			st.commit(k, nil)
		}
		st.kinds = st.kinds.replace(crd.groupKind(), nil)
	}
	st.commit(at.key(), nil)
	return nil
}

func (st *store) commit(k key, obj *object) {
	st.revision++
	if len(st.changes) == 2*keptChanges {
		st.changes = slices.Delete(st.changes, 0, keptChanges)
	}
	st.changes = append(st.changes, change{k, st.objects[k], obj})
	if obj == nil {
		delete(st.objects, k)
	} else {
		obj.SetResourceVersion(strconv.Itoa(st.revision))
		st.objects[k] = obj
	}
	if st.changed != nil {
		close(st.changed)
		st.changed = nil
	}
}
