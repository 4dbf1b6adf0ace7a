package applyset

import (
	"crypto/sha256"
	"reflect"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/members"
)

// memory is what the last call for a set left behind. It spares the work of judging
// the same pair of configuration and object again, and shows when a cache is behind.
// Losing it loses no member. It never changes.
type memory struct {
	owner owner
	notes map[members.Key]note
}

// owner is all that a member's configuration gains from its parent, besides the ID.
type owner struct {
	uid     types.UID
	version string
}

// note is about a state of an object that agreed with a configuration. It is zero for
// a stray, and after a write whose effect is not known.
type note struct {
	uid             types.UID
	resourceVersion string
	digest          [sha256.Size]byte
	opts            []applier.Option
	unheld          []string
	readiness       readiness
}

func (n note) isAbout(live metav1.Object) bool {
	return n.uid == live.GetUID() && n.resourceVersion == live.GetResourceVersion()
}

func (n note) vouchesFor(m *member) bool {
	return n.isAbout(m.Seen.Live) && n.digest == m.digest && reflect.DeepEqual(n.opts, m.opts)
}

// mayBeAheadOf is true in doubt, as when a server's versions are not numbers.
func (n note) mayBeAheadOf(live metav1.Object) bool {
	noted, err := strconv.ParseUint(n.resourceVersion, 10, 64)
	seen, otherErr := strconv.ParseUint(live.GetResourceVersion(), 10, 64)
	return !n.isAbout(live) && (err != nil || otherErr != nil || seen <= noted)
}

// after returns what a call leaves for the next.
func (last memory) after(o owner, listed []*member, outcome members.Result) memory {
	notes := make(map[members.Key]note, len(listed))
	if outcome.Err != nil {
		for key, n := range last.notes {
			if notes[key] = n; last.owner != o {
				notes[key] = note{}
			}
		}
	}
	for _, m := range listed {
		if r := m.report; r.live != nil {
			n := note{r.live.GetUID(), r.live.GetResourceVersion(), m.digest, m.opts, r.Unheld, r.readiness}
			if m.isUnproven || m.tookOver { // a take-over leaves a hold for the next call to end
				n.digest = [sha256.Size]byte{}
			}
			notes[m.Key] = n
		} else if m.Sent {
			notes[m.Key] = note{}
		}
	}
	for _, stray := range outcome.Strays {
		if notes[stray.Key] = (note{}); stray.Pruned {
			delete(notes, stray.Key)
		}
	}
	return memory{o, notes}
}
