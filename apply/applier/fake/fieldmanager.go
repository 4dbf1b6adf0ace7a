package fake

import (
	"errors"
	"fmt"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
)

func lazyManagers(k *kind, load func() (managedfields.TypeConverter, error)) func() (map[string]*managedfields.FieldManager, error) {
	return sync.OnceValues(func() (map[string]*managedfields.FieldManager, error) {
		converter, err := load()
		if err != nil {
			return nil, err
		}
		// Nobody comes to own what a write to the subresource cannot change.
		ignored := map[string]map[string]any{"": {}}
		if k.hasStatus {
			ignored = map[string]map[string]any{"": {statusField: true}, statusField: {specField: true}}
		}
		managers := map[string]*managedfields.FieldManager{}
		for subresource, fields := range ignored {
			value, err := managedfields.NewDeducedTypeConverter().ObjectToTyped(&unstructured.Unstructured{Object: fields})
			if err != nil {
				return nil, err
			}
			set, err := value.ToFieldSet()
			if err != nil {
				return nil, err
			}
			if managers[subresource], err = newManager(managedfields.NewDefaultCRDFieldManager, k, converter, subresource, set); err != nil {
				return nil, err
			}
		}
		return managers, nil
	})
}

// newManager infers the types of structured-merge-diff, whose major version the
// user's apimachinery chooses.
func newManager[Version ~string, Filter any, Set fieldSet[Set]](
	construct func(managedfields.TypeConverter, runtime.ObjectConvertor, runtime.ObjectDefaulter, runtime.ObjectCreater,
		schema.GroupVersionKind, schema.GroupVersion, string, map[Version]Filter) (*managedfields.FieldManager, error),
	k *kind, converter managedfields.TypeConverter, subresource string, ignored Set,
) (*managedfields.FieldManager, error) {
	filter, ok := any(exclusion[Set]{ignored}).(Filter)
	if !ok {
		return nil, errors.New("the fake server does not support this version of apimachinery")
	}
	hub, filters := schema.GroupVersion{Group: k.Group, Version: runtime.APIVersionInternal}, map[Version]Filter{Version(k.GroupVersion().String()): filter}
	return construct(converter, relabeler{k}, relabeler{k}, relabeler{k}, k.GroupVersionKind, hub, subresource, filters)
}

type fieldSet[Set any] interface{ RecursiveDifference(Set) Set }

type exclusion[Set fieldSet[Set]] struct{ ignored Set }

func (e exclusion[Set]) Filter(set Set) Set { return set.RecursiveDifference(e.ignored) }

// relabeler stands in for a scheme. Its hub version is an object, and every
// other is an Unstructured with the same fields and no managedFields.
type relabeler struct{ kind *kind }

func (r relabeler) New(schema.GroupVersionKind) (runtime.Object, error) { return r.kind.empty(), nil }

func (relabeler) Default(runtime.Object) {}

func (r relabeler) ConvertToVersion(in runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	source, isUnstructured := in.(runtime.Unstructured)
	version, isVersion := target.(schema.GroupVersion)
	switch {
	case !isUnstructured || !isVersion:
		return nil, fmt.Errorf("cannot convert a %T to %v", in, target)
	case version.Version == runtime.APIVersionInternal:
		return newObject(source.UnstructuredContent(), nil), nil
	case r.kind.isBuiltIn() && version != r.kind.GroupVersion():
		return nil, runtime.NewNotRegisteredErrForKind("fake", version.WithKind(r.kind.Kind))
	}
	out := &unstructured.Unstructured{Object: maps.Clone(source.UnstructuredContent())}
	out.SetAPIVersion(version.String())
	return out, nil
}

func (relabeler) Convert(_, _, _ any) error { return errors.ErrUnsupported }

func (relabeler) ConvertFieldLabel(schema.GroupVersionKind, string, string) (string, string, error) {
	return "", "", errors.ErrUnsupported
}

// recordUpdate gives a manager what differs between live and obj.
func (at address) recordUpdate(live, obj *object, manager string) (*object, error) {
	managers, err := at.kind.managers()
	if err != nil {
		return nil, err
	}
	result, err := managers[at.subresource].Update(live, obj, manager)
	if err != nil {
		if faults := at.kind.validate(obj.Object); len(faults) > 0 {
			return nil, at.invalid(faults...)
		}
		return nil, err
	}
	return result.(*object), nil
}

// merge returns live with a configuration applied.
func (at address) merge(live *object, configuration map[string]any, manager string, force bool) (*object, error) {
	managers, err := at.kind.managers()
	if err != nil {
		return nil, err
	}
	result, err := managers[at.subresource].Apply(live.DeepCopyObject(), &unstructured.Unstructured{Object: configuration}, manager, force)
	if err != nil {
		return nil, err
	}
	merged := result.(*object)
	if !at.kind.isBuiltIn() {
		merged.hidden = merged.emptyInMetadata()
	}
	merged.Object, err = at.kind.complete(merged.Object)
	return merged, err
}
