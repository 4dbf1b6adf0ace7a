package applier

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// errRace marks an error after which it makes sense to read and try again.
var errRace = errors.New("the object changed meanwhile")

// asRace marks the failure of a precondition that the applier added.
func asRace(err error, mustExist bool) error {
	if apierrors.IsConflict(err) && conflictsIn(err) == nil || mustExist && isObjectGone(err) {
		return fmt.Errorf("%w: %w", errRace, err)
	}
	return err
}

// isRejection reports whether validation, admission or authorization said no.
func isRejection(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err)
}

// isObjectGone tells a missing object from a missing namespace or subresource.
func isObjectGone(err error) bool {
	var status apierrors.APIStatus
	return apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) &&
		errors.As(err, &status) && status.Status().Details != nil && status.Status().Details.Name != ""
}

func (o *operation) get(ctx context.Context) (*unstructured.Unstructured, error) {
	live, err := o.client.Get(ctx, o.target)
	if err != nil {
		return nil, fmt.Errorf("reading the object: %w", err)
	}
	return live, nil
}

// getAgain returns nil if the object with that UID is gone.
func (o *operation) getAgain(ctx context.Context, uid types.UID) (*unstructured.Unstructured, error) {
	live, err := o.get(ctx)
	if apierrors.IsNotFound(err) || err == nil && live.GetUID() != uid {
		return nil, nil
	}
	return live, err
}

func (o *operation) patchOptions(dryRun bool) metav1.PatchOptions {
	opts := metav1.PatchOptions{FieldManager: o.manager}
	if dryRun {
		opts.DryRun = []string{metav1.DryRunAll}
	}
	return opts
}

func (o *operation) sendApply(ctx context.Context, manifest []byte, dryRun bool) (*unstructured.Unstructured, error) {
	opts := o.patchOptions(dryRun)
	opts.Force = &o.force
	return o.client.Patch(ctx, o.target, o.subresource, types.ApplyPatchType, manifest, opts)
}

// applyOver applies the configuration only if the object is still as in live,
// or, if that is nil, still does not exist.
func (o *operation) applyOver(ctx context.Context, live *unstructured.Unstructured, dryRun bool) (*unstructured.Unstructured, error) {
	manifest, err := o.guardedText(live)
	if err != nil {
		return nil, err
	}
	result, err := o.sendApply(ctx, manifest, dryRun)
	return result, asRace(err, live != nil)
}

type patchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// patchOver sends a JSON patch that holds only if the object is still as in live.
func (o *operation) patchOver(ctx context.Context, live *unstructured.Unstructured, subresource string, dryRun bool, patch ...patchOperation) (*unstructured.Unstructured, error) {
	// Unlike a test operation, this fails with 409.
	text, err := json.Marshal(append(patch, patchOperation{"add", "/metadata/resourceVersion", live.GetResourceVersion()}))
	if err != nil {
		return nil, err
	}
	result, err := o.client.Patch(ctx, o.target, subresource, types.JSONPatchType, text, o.patchOptions(dryRun))
	return result, asRace(err, true)
}

// sendOwners replaces managedFields, which only the main resource allows.
func (o *operation) sendOwners(ctx context.Context, live *unstructured.Unstructured, wanted owners) (*unstructured.Unstructured, error) {
	encoded, err := wanted.encode()
	if err != nil {
		return nil, err
	}
	if len(encoded) == 0 {
		encoded = []metav1.ManagedFieldsEntry{{}} // how a server is told to clear the list
	}
	result, err := o.patchOver(ctx, live, "", false, patchOperation{"add", "/metadata/managedFields", encoded})
	if err != nil {
		return nil, fmt.Errorf("patching managedFields on the main resource: %w", err)
	}
	return result, nil
}

var escapePointer = strings.NewReplacer("~", "~0", "/", "~1")

// sendObject replaces the object's content. It patches, because the caller may
// not be allowed to update.
func (o *operation) sendObject(ctx context.Context, live *unstructured.Unstructured, object map[string]any, dryRun bool) (*unstructured.Unstructured, error) {
	var patch []patchOperation
	for _, name := range slices.Sorted(maps.Keys(live.Object)) {
		if _, kept := object[name]; !kept {
			patch = append(patch, patchOperation{Op: "remove", Path: "/" + escapePointer.Replace(name)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		patch = append(patch, patchOperation{"add", "/" + escapePointer.Replace(name), object[name]})
	}
	return o.patchOver(ctx, live, o.subresource, dryRun, patch...)
}
