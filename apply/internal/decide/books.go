package decide

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
)

// A server that cannot process or store the managedFields of a patch drops all of
// them, or if it is newer may keep the old ones, and reports success. This file
// writes them in ways that lose nobody's.

// snapshot is one state of the object, with its managedFields read.
type snapshot struct {
	*unstructured.Unstructured
	// tree lacks managedFields.
	tree *intent.Tree
	// stored is what the server has. In owners, whatever the manager left unfinished
	// is undone, and the entries of versions that are gone are relabelled.
	stored, owners owners.Table
}

func withoutManagedFields(object map[string]any) map[string]any {
	return intent.WithMetadata(object, func(metadata map[string]any) { delete(metadata, "managedFields") })
}

func withOwners(object map[string]any, table owners.Table) (*unstructured.Unstructured, error) {
	entries, err := table.Encode()
	result := &unstructured.Unstructured{Object: withoutManagedFields(object)}
	result.SetManagedFields(entries)
	return result, err
}

func (g *Goal) snapshot(live *unstructured.Unstructured) (snapshot, error) {
	stored, err := owners.Decode(live.GetManagedFields())
	if err != nil {
		return snapshot{}, err
	}
	tree := g.Tree(withoutManagedFields(live.Object))
	return snapshot{Unstructured: live, tree: tree, stored: stored, owners: stored.Undo(g.self, tree.Has)}, nil
}

// read returns a snapshot that can be written back. Discovery says which versions
// to suspect, and a dry run whether the server can still convert to them.
func (s server) read(live *unstructured.Unstructured) (snapshot, error) {
	state, err := s.goal.snapshot(live)
	if err != nil {
		return state, err
	}
	gone := s.unserved(state.owners, Discover)
	if len(gone) == 0 {
		return state, nil
	}
	probe, keeper := maps.Clone(state.stored), s.goal.self.Keeper()
	probe[keeper] = s.goal.entry(fieldpath.NewSet(paths.Of(probeField)))
	result, err := s.dry().sendOwners(live, probe)
	if err != nil {
		return state, err
	}
	recorded, err := owners.Decode(result.GetManagedFields())
	if err == nil && !recorded.Fields(keeper).Has(paths.Of(probeField)) {
		state.owners = state.owners.Relabelled(gone, s.apiVersion)
	}
	return state, err
}

// probeField is no object's. A dry run owns it, to show that the server took the patch.
const probeField = "k8s_io__probe"

// unserved returns the versions of entries for which a Discover or a Get fails.
func (s server) unserved(table owners.Table, verb Verb) (versions []string) {
	for _, version := range table.OtherVersions(s.apiVersion) {
		if _, err := s.in(version).send(Exchange{Verb: verb}); meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
			versions = append(versions, version)
		}
	}
	return versions
}

// storageLimit is etcd's default for a request, less the room that its keys take.
const storageLimit = 1536<<10 - 1<<10

// write replaces managedFields, which only the main resource allows.
func (s server) write(live snapshot, wanted owners.Table) (*unstructured.Unstructured, error) {
	if wanted.Equal(live.stored) {
		return live.Unstructured, nil
	}
	next, err := withOwners(live.Object, wanted)
	if err != nil || s.dryRun {
		return next, err
	}
	// A built-in kind is stored as protobuf, whose size is not known here. An object
	// that is past the limit already shows that this cluster has a higher one.
	if size := sizeOf(next); size > storageLimit && !builtin.Is(s.goal.Type) && sizeOf(live.Unstructured) <= storageLimit {
		return nil, fmt.Errorf("with the managedFields that this takes the object would have a size of %d bytes, and a server stores at most 1.5 MiB; make it smaller", size)
	}
	result, err := s.sendOwners(live.Unstructured, wanted)
	switch {
	case err != nil, len(wanted) == 0:
		return result, err
	case len(result.GetManagedFields()) == 0:
		return nil, s.rescue(live, result, sizeOf(next))
	default:
		return result, s.relabelIfIgnored(live, result)
	}
}

// relabelIfIgnored mends the cause if a server has kept the old managedFields because
// a version is gone, and then returns a race, so that the write is tried again.
func (s server) relabelIfIgnored(before snapshot, result *unstructured.Unstructured) error {
	if len(before.stored.OtherVersions(s.apiVersion)) == 0 {
		return nil
	}
	if recorded, err := owners.Decode(result.GetManagedFields()); err != nil || !recorded.Equal(before.stored) {
		return err
	}
	gone := s.unserved(before.stored, Get)
	if len(gone) == 0 {
		return nil
	}
	_, err := s.sendOwners(result, before.stored.Relabelled(gone, s.apiVersion))
	return cmp.Or(err, fmt.Errorf("%w: it had owners in %s", errRace, gone))
}

func sizeOf(obj *unstructured.Unstructured) int {
	text, _ := json.Marshal(obj.Object) // it was read from JSON
	return len(text)
}

func (s server) sendOwners(live *unstructured.Unstructured, wanted owners.Table) (*unstructured.Unstructured, error) {
	entries, err := wanted.Encode()
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		entries = []metav1.ManagedFieldsEntry{{}} // how a server is told to clear the list
	}
	result, err := s.patchOver(live, "", patchOperation{"add", "/metadata/managedFields", entries})
	if err != nil {
		return nil, fmt.Errorf("patching managedFields on the main resource: %w", err)
	}
	return result, nil
}

var errHiddenOwners = errors.New("the client's answers have no managedFields, which tombstones, Adopt and plans need; controller-runtime's fake client hides them by default, so " + fakeHint)

// rescue puts back the owners that a server dropped unforeseen, and returns why it
// did. That is a race if the write can now be tried again.
func (s server) rescue(before snapshot, wiped *unstructured.Unstructured, size int) error {
	if before.GetUID() == "" {
		return errHiddenOwners
	}
	s = s.cleaning()
	gone := s.unserved(before.owners, Get)
	err := s.retry(func() error {
		live, err := s.getAgain(wiped.GetUID())
		if live == nil {
			return err
		}
		since, err := owners.Decode(live.GetManagedFields())
		if err != nil {
			return err
		}
		wanted := before.owners.Relabelled(gone, s.apiVersion)
		maps.Copy(wanted, since.Where(func(id owners.ID) bool { return id.Manager != firstOwner }))
		if live, err = s.sendOwners(live, wanted); err == nil && len(wanted) > 0 && len(live.GetManagedFields()) == 0 {
			err = errors.New("it dropped them again")
		}
		return err
	})
	switch {
	case err != nil:
		return fmt.Errorf("the server dropped the object's managedFields, and restoring them failed: %s", err.Error())
	case len(gone) > 0:
		return fmt.Errorf("%w: it had owners in %s", errRace, gone)
	default:
		return fmt.Errorf("the server did not keep the managedFields that this takes, so the old ones were restored; at a size of %d bytes the object may be past its storage limit, or a webhook may remove them", size)
	}
}
