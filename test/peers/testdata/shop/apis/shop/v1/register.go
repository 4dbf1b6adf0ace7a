package v1

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var SchemeGroupVersion = schema.GroupVersion{Group: "shop.example.com", Version: "v1"}

func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion, &Store{}, &StoreList{}, &Brand{}, &BrandList{})
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}

func (s *Store) DeepCopyObject() runtime.Object     { return clone(s) }
func (l *StoreList) DeepCopyObject() runtime.Object { return clone(l) }
func (b *Brand) DeepCopyObject() runtime.Object     { return clone(b) }
func (l *BrandList) DeepCopyObject() runtime.Object { return clone(l) }

// clone saves the tests a run of deepcopy-gen.
func clone[T any](original *T) *T {
	copied := new(T)
	text, err := json.Marshal(original)
	if err == nil {
		err = json.Unmarshal(text, copied)
	}
	if err != nil {
		panic(err)
	}
	return copied
}
