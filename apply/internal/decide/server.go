package decide

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/internal/jsontext"
)

// server words the requests for one goal, and sorts out their errors. It is a
// value: each of its modes is a changed copy.
type server struct {
	goal            *Goal
	exchange        func(*Exchange)
	apiVersion      string
	dryRun, cleanup bool
	force           bool
}

func (s server) dry() server              { s.dryRun = true; return s }
func (s server) forcing() server          { s.force = true; return s }
func (s server) cleaning() server         { s.cleanup = true; return s }
func (s server) in(version string) server { s.apiVersion = version; return s }

func (s server) send(e Exchange) (*unstructured.Unstructured, error) {
	e.APIVersion, e.Cleanup, e.DryRun = s.apiVersion, s.cleanup, s.dryRun
	if s.exchange(&e); e.Err != nil {
		return nil, e.Err
	}
	if (e.Verb == Get || e.Verb == Patch) && e.Object == nil {
		return nil, errors.New("the client returned neither an object nor an error")
	}
	if e.Verb == Patch && e.DryRun && e.Object.GetUID() == "" {
		return nil, errNoDryRun
	}
	return e.Object, nil
}

const fakeHint = "in a unit test, use package applier/fake"

var errNoDryRun = errors.New("this client does not answer as an API server does, with a UID and the result of a dry run; " + fakeHint)

func (s server) get() (*unstructured.Unstructured, error) {
	live, err := s.send(Exchange{Verb: Get})
	if err != nil {
		return nil, fmt.Errorf("reading the object: %w", err)
	}
	return live, nil
}

// getAgain returns nil if the object with that UID is gone.
func (s server) getAgain(uid types.UID) (*unstructured.Unstructured, error) {
	live, err := s.get()
	if apierrors.IsNotFound(err) || err == nil && live.GetUID() != uid {
		return nil, nil
	}
	return live, err
}

func (s server) apply(value map[string]any) (*unstructured.Unstructured, error) {
	body, err := jsontext.AppendValue(nil, value)
	if err != nil {
		return nil, err
	}
	result, err := s.send(Exchange{Verb: Patch, Subresource: s.goal.Subresource, PatchType: types.ApplyPatchType, Body: body, Force: s.force})
	if isMisfit(err) {
		err = fmt.Errorf("the server's schema for this kind does not fit the configuration, as when its CRD is older: %w", err)
	}
	return result, err
}

// absent guards a write that must create the object. A server ignores the
// resourceVersion of an apply that creates, and no stored object has this one,
// because etcd's first write is its second revision.
var absent = precondition{resourceVersion: "1"}

// applyIf applies only to one state of the object. It takes the UID to keep a
// deleted object from being created again.
func (s server) applyIf(p precondition, value map[string]any) (*unstructured.Unstructured, error) {
	result, err := s.apply(intent.WithMetadata(value, func(metadata map[string]any) {
		if metadata["resourceVersion"], metadata["uid"] = p.resourceVersion, string(p.uid); p.uid == "" {
			delete(metadata, "uid")
		}
	}))
	return result, asRace(err, p != absent)
}

// applyOver applies the goal only if the object is still as in live.
func (s server) applyOver(live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return s.applyIf(precondition{live.GetUID(), live.GetResourceVersion()}, s.goal.Value)
}

type patchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// patchOver sends a JSON patch that holds only if the object is still as in live.
func (s server) patchOver(live *unstructured.Unstructured, subresource string, patch ...patchOperation) (*unstructured.Unstructured, error) {
	// Unlike a test operation, this fails with 409.
	body, err := jsontext.AppendValue(nil, append(patch, patchOperation{"add", "/metadata/resourceVersion", live.GetResourceVersion()}))
	if err != nil {
		return nil, err
	}
	result, err := s.send(Exchange{Verb: Patch, Subresource: subresource, PatchType: types.JSONPatchType, Body: body})
	return result, asRace(err, true)
}

var escapePointer = strings.NewReplacer("~", "~0", "/", "~1")

// replace replaces the object's content. It patches, because the caller may not
// be allowed to update.
func (s server) replace(live *unstructured.Unstructured, object map[string]any) (*unstructured.Unstructured, error) {
	var patch []patchOperation
	for _, name := range slices.Sorted(maps.Keys(live.Object)) {
		if _, kept := object[name]; !kept {
			patch = append(patch, patchOperation{Op: "remove", Path: "/" + escapePointer.Replace(name)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		patch = append(patch, patchOperation{"add", "/" + escapePointer.Replace(name), object[name]})
	}
	return s.patchOver(live, s.goal.Subresource, patch...)
}

// errRace marks an error after which it makes sense to read and try again.
var errRace = errors.New("the object changed meanwhile")

const maxAttempts = 12

// retry repeats an attempt that loses races.
func (s server) retry(attempt func() error) error {
	for n := 1; ; n++ {
		err := attempt()
		if !errors.Is(err, errRace) {
			return err
		}
		if n == maxAttempts {
			// A new error, so that an outer loop does not multiply the attempts.
			return apierrors.NewConflict(runtimeschema.GroupResource{}, "", fmt.Errorf("gave up after %d attempts: %s", n, err.Error()))
		}
		if _, err := s.send(Exchange{Verb: Wait, Attempt: n}); err != nil {
			return err
		}
	}
}

// asRace marks the failure of a precondition that the applier added.
func asRace(err error, mustExist bool) error {
	if apierrors.IsConflict(err) && len(causesOf(err, conflictCause)) == 0 || mustExist && isObjectGone(err) {
		return fmt.Errorf("%w: %w", errRace, err)
	}
	return err
}

// isRejection reports whether the server looked at a write and said no.
func isRejection(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) || isMisfit(err)
}

// isMisfit recognizes a configuration that the server's schema does not allow,
// which it reports as its own failure.
func isMisfit(err error) bool {
	return err != nil && strings.Contains(err.Error(), "failed to create typed patch object")
}

// isObjectGone tells a missing object from a missing namespace or subresource.
func isObjectGone(err error) bool {
	var status apierrors.APIStatus
	return apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) &&
		errors.As(err, &status) && status.Status().Details != nil && status.Status().Details.Name != ""
}

// isInternal reports whether the server itself failed.
func isInternal(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && status.Status().Code == http.StatusInternalServerError
}
