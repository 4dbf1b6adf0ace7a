// Package decide works out what to send to an API server. Given a goal and what
// the server has answered so far, it yields the next request or the result. It
// does no I/O and reads no clock. docs/protocol.md describes the requests.
package decide

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
)

// Status is the one subresource on which tombstones work.
const Status = "status"

// Holding says which absences to hold.
type Holding uint8

const (
	// HoldWhereSafe holds those that cannot get in another manager's way.
	HoldWhereSafe Holding = iota
	HoldNone
	HoldAll
)

// Options are what a plan fixes besides the intent.
type Options struct {
	Manager, Subresource string
	Force, Recreate      bool
	Holding              Holding
	// Adopt names managers, and Release spells paths.
	Adopt, Release []string
}

// Goal is an intent for one object, with its options, checked. It never changes.
type Goal struct {
	// Intent lacks what is released.
	intent.Intent
	Options
	Kind            runtimeschema.GroupVersionKind
	Namespace, Name string

	apiVersion string
	self       owners.ID
	// initial is the value for an object that is new, released fields included.
	initial         map[string]any
	released, holds *fieldpath.Set
}

// serverMetadata is the metadata that only a server writes.
var serverMetadata = [...]string{
	"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp",
	"generation", "managedFields", "resourceVersion", "selfLink", "uid",
}

// isUnownable reports whether a field of metadata never appears in an entry.
func isUnownable(name string) bool {
	return name == "name" || name == "namespace" || slices.Contains(serverMetadata[:], name)
}

// NewGoal checks an intent against its options.
func NewGoal(in intent.Intent, options Options) (*Goal, error) {
	body := &unstructured.Unstructured{Object: in.Value}
	g := &Goal{
		Options: options, Kind: body.GroupVersionKind(), Namespace: body.GetNamespace(), Name: body.GetName(),
		apiVersion: body.GetAPIVersion(), self: owners.Applier(options.Manager, options.Subresource), released: fieldpath.NewSet(),
	}
	var err error
	if g.Intent, err = builtin.AsStored(in); err != nil {
		return nil, err
	}
	g.initial = g.Value
	var faults []error
	for _, path := range paths.List(g.Tombstones) {
		faults = append(faults, g.checkRemovable(path))
	}
	for _, text := range options.Release {
		faults = append(faults, g.release(text))
	}
	if options.Recreate && (options.Subresource != "" || g.onlyRemoves()) {
		faults = append(faults, errors.New("the option Recreate needs a configuration from which the whole object can be made"))
	}
	if !g.released.Empty() {
		g.Value = g.Tree(g.Value).Without(g.released)
	}
	g.holds = holdsOf(g.Intent, options.Holding)
	return g, errors.Join(faults...)
}

func (g *Goal) checkRemovable(path fieldpath.Path) error {
	switch {
	case g.Subresource != "" && (g.Subresource != Status || !paths.StartsWith(path, Status)):
		return fmt.Errorf("%s: the %s subresource cannot remove what is outside the status; use Apply", paths.Format(path), g.Subresource)
	case paths.StartsWith(path, "metadata") && len(path) > 1 && slices.Contains(serverMetadata[:], *path[1].FieldName):
		return fmt.Errorf("%s: the server sets this, so it cannot have a tombstone", paths.Format(path))
	}
	return nil
}

func (g *Goal) release(text string) error {
	path, err := paths.Parse(text, g.Type)
	if err != nil {
		return err
	}
	if err := g.CheckOwnable(path); err != nil {
		return fmt.Errorf("cannot release %s: %w", paths.Format(path), err)
	}
	if paths.Reaches(g.Tombstones, path) || !paths.Within(fieldpath.NewSet(path), g.Tombstones).Empty() {
		return fmt.Errorf("%s is released and has a tombstone; keep one", paths.Format(path))
	}
	g.released.Insert(path)
	return nil
}

// ownable returns the values without the object's identity.
func ownable(object map[string]any) map[string]any {
	object = intent.WithMetadata(object, func(metadata map[string]any) {
		maps.DeleteFunc(metadata, func(name string, _ any) bool { return isUnownable(name) })
	})
	delete(object, "apiVersion")
	delete(object, "kind")
	if len(intent.Metadata(object)) == 0 {
		delete(object, "metadata")
	}
	return object
}

// onlyRemoves reports whether the goal takes things away and sets nothing.
func (g *Goal) onlyRemoves() bool {
	return (!g.Tombstones.Empty() || !g.released.Empty()) && len(ownable(g.initial)) == 0
}

// adopts reports whether the option Adopt covers an entry.
func (g *Goal) adopts(id owners.ID) bool {
	return id.Subresource == g.Subresource && slices.Contains(g.Adopt, id.Principal()) && (id.Principal() != g.Manager || !id.Applies())
}

// isBookkeeping reports whether id is the manager's holder or keeper.
func (g *Goal) isBookkeeping(id owners.ID) bool {
	return id == g.self.Holder() || id == g.self.Keeper()
}

// entry returns fields as an entry in the goal's version.
func (g *Goal) entry(fields *fieldpath.Set) owners.Entry {
	return owners.Entry{APIVersion: g.apiVersion, Fields: fields}
}

// precondition is the state that an object must be in. Either part may be empty.
type precondition struct {
	uid             types.UID
	resourceVersion string
}

func (g *Goal) precondition() precondition {
	body := &unstructured.Unstructured{Object: g.Value}
	return precondition{body.GetUID(), body.GetResourceVersion()}
}

func (p precondition) check(kind runtimeschema.GroupVersionKind, live metav1.Object) error {
	var failure error
	switch {
	case p.uid != "" && p.uid != live.GetUID():
		failure = fmt.Errorf("its uid is %s, not %s", live.GetUID(), p.uid)
	case p.resourceVersion != "" && p.resourceVersion != live.GetResourceVersion():
		failure = fmt.Errorf("its resourceVersion is %s, not %s", live.GetResourceVersion(), p.resourceVersion)
	default:
		return nil
	}
	return apierrors.NewConflict(runtimeschema.GroupResource{Group: kind.Group, Resource: kind.Kind}, live.GetName(), failure)
}
