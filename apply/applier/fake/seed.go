package fake

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"
)

func readManifests(files [][]byte) (objects []runtime.Object, err error) {
	for i, file := range files {
		decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(file))
		for {
			var obj *unstructured.Unstructured
			if err := decoder.Decode(&obj); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, fmt.Errorf("manifest file %d: %w", i+1, err)
			}
			if obj != nil {
				objects = append(objects, obj)
			}
		}
	}
	return objects, nil
}

// seed stores definitions first, so that the order of objects does not matter.
func seed(st *store, objects []runtime.Object) error {
	var definitions, others []runtime.Object
	for _, obj := range objects {
		switch {
		case obj == nil || reflect.ValueOf(obj).IsZero():
			return errors.New("an object to store is nil")
		case kindOf(obj, st.kinds) == crdKind:
			definitions = append(definitions, obj)
		default:
			others = append(others, obj)
		}
	}
	for _, obj := range append(definitions, others...) {
		if err := seedOne(st, obj); err != nil {
			return fmt.Errorf("storing a %T: %w", obj, err)
		}
	}
	return nil
}

func seedOne(st *store, source runtime.Object) error {
	gvk := kindOf(source, st.kinds)
	k := st.kinds[gvk]
	if gvk.Empty() {
		return errors.New("its kind is unknown; use WithKinds, or set its apiVersion and kind")
	} else if k == nil {
		return fmt.Errorf("%s of %s is not served; use WithKinds, or add its CustomResourceDefinition", gvk.Kind, gvk.GroupVersion())
	}
	text, err := json.Marshal(source)
	if err != nil {
		return err
	}
	obj, err := k.decode(text, metav1.FieldValidationStrict)
	if err != nil {
		return err
	}
	at := address{kind: k, name: obj.GetName()}
	if k.namespaced {
		at.namespace = obj.GetNamespace()
	}
	if len(obj.owners) == 0 {
		if obj, err = at.recordUpdate(k.empty(), obj, "seed"); err != nil {
			return err
		}
	}
	_, err = st.insert(at, obj, false)
	return err
}

// kindOf knows a custom resource without TypeMeta by the name of its Go type.
// Any version will do, since they are not converted.
func kindOf(obj runtime.Object, kinds catalog) (found schema.GroupVersionKind) {
	if gvk := obj.GetObjectKind().GroupVersionKind(); !gvk.Empty() {
		return gvk
	}
	if gvks, _, err := scheme.Scheme.ObjectKinds(obj); err == nil {
		return gvks[0]
	}
	name := reflect.Indirect(reflect.ValueOf(obj)).Type().Name()
	for _, k := range kinds.sorted() {
		switch {
		case k.Kind != name || k.isBuiltIn():
		case found.Empty():
			found = k.GroupVersionKind
		case found.Group != k.Group:
			return schema.GroupVersionKind{}
		}
	}
	return found
}
