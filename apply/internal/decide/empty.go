package decide

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// answerAsIfEmpty stands in for a server that has no objects, and would store a new one as it is.
func answerAsIfEmpty(e *Exchange) {
	if e.Verb != Patch || e.PatchType != types.ApplyPatchType {
		e.Err = apierrors.NewNotFound(runtimeschema.GroupResource{Resource: "object"}, "")
		return
	}
	e.Object = &unstructured.Unstructured{}
	e.Err = e.Object.UnmarshalJSON(e.Body)
	e.Object.SetResourceVersion("")
	e.Object.SetUID("00000000-0000-0000-0000-000000000000")
}
