package fake

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const (
	generatedSuffixLength = 5
	longestGeneratedName  = 63
)

var (
	metadataPath = field.NewPath(metadataField)
	errModified  = errors.New("the object has been modified; please apply your changes to the latest version and try again")
)

func (st *store) create(at address, text []byte, opts metav1.CreateOptions) (*object, error) {
	if err := checkOptions("CreateOptions", metavalidation.ValidateCreateOptions(&opts)); err != nil {
		return nil, err
	}
	obj, err := at.kind.decode(text, opts.FieldValidation)
	if err != nil {
		return nil, badRequest("%v", err)
	}
	if obj.GetResourceVersion() != "" && len(opts.DryRun) == 0 {
		return nil, errors.New("resourceVersion should not be set on objects to be created")
	}
	if prefix := obj.GetGenerateName(); prefix != "" && obj.GetName() == "" {
		obj.SetName(prefix[:min(len(prefix), longestGeneratedName-generatedSuffixLength)] + rand.String(generatedSuffixLength))
	}
	at.name = obj.GetName()
	if obj, err = at.recordUpdate(at.kind.empty(), obj, opts.FieldManager); err != nil {
		return nil, err
	}
	return st.insert(at, asNew(at.kind, obj), len(opts.DryRun) > 0)
}

// asNew clears what a client cannot give to an object that it creates.
func asNew(k *kind, obj *object) *object {
	obj.SetUID("")
	obj.SetGeneration(0)
	obj.SetCreationTimestamp(metav1.Time{})
	obj.SetDeletionTimestamp(nil)
	obj.SetDeletionGracePeriodSeconds(nil)
	if k.hasStatus && !kindsCreatedWithStatus.Has(k.GroupKind()) {
		obj.takeField(statusField, k.empty())
	}
	return obj
}

func (st *store) insert(at address, obj *object, dryRun bool) (*object, error) {
	if err := at.place(obj); err != nil {
		return nil, err
	}
	if obj.GetUID() == "" {
		obj.SetUID(uuid.NewUUID())
	}
	if obj.GetCreationTimestamp().Time.IsZero() {
		obj.SetCreationTimestamp(metav1.Now())
	}
	if at.kind.hasGeneration() && obj.GetGeneration() == 0 {
		obj.SetGeneration(1)
	}
	if faults := at.faultsOf(obj); len(faults) > 0 {
		return nil, at.invalid(faults...)
	}
	if st.objects[at.key()] != nil {
		return nil, apierrors.NewAlreadyExists(at.kind.resource(), at.name)
	}
	return st.put(at, obj, dryRun)
}

// place makes sure that an object is the one that the request is about.
func (at address) place(obj *object) error {
	if obj.GetName() != at.name {
		return badRequest("the name of the object (%s) does not match the name on the URL (%s)", obj.GetName(), at.name)
	}
	if namespace := obj.GetNamespace(); at.kind.namespaced && namespace != "" && namespace != at.namespace {
		return badRequest("the namespace of the provided object does not match the namespace sent on the request")
	}
	obj.SetNamespace(at.namespace)
	return nil
}

func (at address) faultsOf(obj *object) field.ErrorList {
	return append(validation.ValidateObjectMetaAccessor(obj, at.kind.namespaced, at.kind.validateName, metadataPath), at.kind.validate(obj.Object)...)
}

func (st *store) update(at address, text []byte, opts metav1.UpdateOptions) (*object, error) {
	if err := checkOptions("UpdateOptions", metavalidation.ValidateUpdateOptions(&opts)); err != nil {
		return nil, err
	}
	obj, err := at.kind.decode(text, opts.FieldValidation)
	if err != nil {
		return nil, badRequest("%v", err)
	}
	live, err := st.get(at)
	if err != nil {
		return nil, err
	}
	if uid := obj.GetUID(); uid != "" && uid != live.GetUID() {
		return nil, at.conflict(errPrecondition("UID", uid, live.GetUID()))
	}
	if obj, err = at.recordUpdate(live, obj, opts.FieldManager); err != nil {
		return nil, err
	}
	return st.replace(at, live, obj, len(opts.DryRun) > 0)
}

func errPrecondition[T types.UID | string](name string, want, got T) error {
	return fmt.Errorf("precondition failed: %s in precondition: %s, %[1]s in object meta: %[3]s", name, want, got)
}

// replace is the end of every write to an object that exists.
func (st *store) replace(at address, live, obj *object, dryRun bool) (*object, error) {
	if err := at.place(obj); err != nil {
		return nil, err
	}
	switch version := obj.GetResourceVersion(); {
	case version == "" && !at.kind.isBuiltIn():
		return nil, at.invalid(field.Invalid(metadataPath.Child("resourceVersion"), 0, "must be specified for an update"))
	case version != "" && version != live.GetResourceVersion():
		return nil, at.conflict(errModified)
	}
	obj = at.confine(live, obj)
	keepSystemFields(live, obj)
	if at.isNewGeneration(live, obj) {
		obj.SetGeneration(live.GetGeneration() + 1)
	}
	faults := at.faultsOf(obj)
	if len(faults) == 0 {
		faults = validation.ValidateObjectMetaAccessorUpdate(obj, live, metadataPath)
	}
	switch {
	case len(faults) > 0:
		return nil, at.invalid(faults...)
	case obj.equal(live):
		return live, nil
	case live.GetDeletionTimestamp() != nil && len(obj.GetFinalizers()) == 0 && !dryRun:
		return obj, st.remove(at)
	}
	return st.put(at, obj, dryRun)
}

// confine undoes the changes that the subresource does not allow.
func (at address) confine(live, obj *object) *object {
	switch {
	case !at.kind.hasStatus:
	case at.subresource == "":
		obj.takeField(statusField, live)
	case at.kind.isBuiltIn():
		obj.takeField(specField, live)
	default:
		confined := live.shallowCopy()
		confined.takeField(statusField, obj)
		confined.owners = obj.owners
		return confined
	}
	return obj
}

func keepSystemFields(live, obj *object) {
	obj.SetResourceVersion(live.GetResourceVersion())
	obj.SetGeneration(live.GetGeneration())
	obj.SetCreationTimestamp(live.GetCreationTimestamp())
	if obj.GetUID() == "" {
		obj.SetUID(live.GetUID())
	}
	if deleted := live.GetDeletionTimestamp(); deleted != nil {
		obj.SetDeletionTimestamp(deleted)
		obj.SetDeletionGracePeriodSeconds(live.GetDeletionGracePeriodSeconds())
	}
}

func (at address) isNewGeneration(live, obj *object) bool {
	if !at.kind.hasGeneration() || at.subresource != "" {
		return false
	}
	return obj.differsBeyond(live, metadataField) ||
		kindsWithAnnotatedGeneration.Has(at.kind.GroupKind()) && !maps.Equal(obj.GetAnnotations(), live.GetAnnotations())
}

// delete returns the object's last state.
func (st *store) delete(at address, opts metav1.DeleteOptions) (*object, error) {
	if err := checkOptions("DeleteOptions", metavalidation.ValidateDeleteOptions(&opts)); err != nil {
		return nil, err
	}
	live, err := st.get(at)
	if err != nil {
		return nil, err
	}
	switch want := ptr.Deref(opts.Preconditions, metav1.Preconditions{}); {
	case want.UID != nil && *want.UID != live.GetUID():
		return nil, at.conflict(errPrecondition("UID", *want.UID, live.GetUID()))
	case want.ResourceVersion != nil && *want.ResourceVersion != live.GetResourceVersion():
		return nil, at.conflict(errPrecondition("ResourceVersion", *want.ResourceVersion, live.GetResourceVersion()))
	}
	obj, dryRun := live.shallowCopy(), len(opts.DryRun) > 0
	obj.SetFinalizers(finalizersFor(live.GetFinalizers(), opts.PropagationPolicy))
	if len(obj.GetFinalizers()) == 0 {
		if dryRun {
			return obj, nil
		}
		return obj, st.remove(at)
	}
	if live.GetDeletionTimestamp() == nil {
		obj.SetDeletionTimestamp(ptr.To(metav1.Now()))
		obj.SetDeletionGracePeriodSeconds(ptr.To[int64](0))
		if generation := live.GetGeneration(); generation > 0 {
			obj.SetGeneration(generation + 1)
		}
	}
	if obj.equal(live) {
		return live, nil
	}
	return st.put(at, obj, dryRun)
}

// finalizersFor leaves the garbage collector the finalizer of a policy, and no other.
func finalizersFor(finalizers []string, policy *metav1.DeletionPropagation) []string {
	if policy == nil {
		return finalizers
	}
	for p, finalizer := range map[metav1.DeletionPropagation]string{
		metav1.DeletePropagationForeground: metav1.FinalizerDeleteDependents,
		metav1.DeletePropagationOrphan:     metav1.FinalizerOrphanDependents,
	} {
		if p != *policy {
			finalizers = slices.DeleteFunc(finalizers, func(f string) bool { return f == finalizer })
		} else if !slices.Contains(finalizers, finalizer) {
			finalizers = append(finalizers, finalizer)
		}
	}
	return finalizers
}
