package fake

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/utils/ptr"
)

func (st *store) patch(at address, patchType types.PatchType, patch []byte, opts metav1.PatchOptions) (*object, error) {
	if err := checkOptions("PatchOptions", metavalidation.ValidatePatchOptions(&opts, patchType)); err != nil {
		return nil, err
	}
	if patchType == types.ApplyPatchType {
		return st.apply(at, patch, opts)
	}
	live, err := st.get(at)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(live.export().Object)
	if err != nil {
		return nil, err
	}
	if text, err = patchText(at.kind, text, patchType, patch); err != nil {
		return nil, err
	}
	obj, err := at.kind.decode(text, opts.FieldValidation)
	if err != nil {
		return nil, at.invalid(field.Invalid(field.NewPath("patch"), field.OmitValueType{}, err.Error()))
	}
	if obj, err = at.recordUpdate(live, obj, opts.FieldManager); err != nil {
		return nil, err
	}
	return st.replace(at, live, obj, len(opts.DryRun) > 0)
}

func patchText(k *kind, text []byte, patchType types.PatchType, patch []byte) (_ []byte, err error) {
	switch builtIn, isBuiltIn := k.form.(goType); {
	case patchType == types.JSONPatchType:
		var operations jsonpatch.Patch
		if operations, err = jsonpatch.DecodePatch(patch); err != nil {
			break
		}
		if text, err = operations.Apply(text); err != nil {
			return nil, failure(http.StatusUnprocessableEntity, metav1.StatusReasonInvalid, "%v", err)
		}
	case patchType == types.MergePatchType:
		text, err = jsonpatch.MergePatch(text, patch)
	case patchType == types.StrategicMergePatchType && isBuiltIn:
		text, err = strategicpatch.StrategicMergePatch(text, patch, reflect.New(builtIn.t).Interface())
	default:
		return nil, errMediaType(string(patchType))
	}
	if err != nil {
		return nil, badRequest("%v", err)
	}
	return text, nil
}

func (st *store) apply(at address, text []byte, opts metav1.PatchOptions) (*object, error) {
	live, err := st.get(at)
	creates := apierrors.IsNotFound(err) && at.subresource == ""
	if creates {
		live = at.kind.empty()
	} else if err != nil {
		return nil, err
	}
	configuration := map[string]any{}
	if json.Valid(text) {
		err = utiljson.Unmarshal(text, &configuration) // several times quicker than as YAML
	} else {
		err = yaml.Unmarshal(text, &configuration)
	}
	if err != nil {
		return nil, badRequest("error decoding YAML: %v", err)
	}
	obj, err := at.merge(live, configuration, opts.FieldManager, ptr.Deref(opts.Force, false))
	switch dryRun := len(opts.DryRun) > 0; {
	case err != nil:
		return nil, err
	case !creates:
		return st.replace(at, live, obj, dryRun)
	case obj.GetUID() != "":
		return nil, at.conflict(fmt.Errorf("uid mismatch: the provided object specified UID %s, and no existing object was found", obj.GetUID()))
	default:
		return st.insert(at, asNew(at.kind, obj), dryRun)
	}
}
