package peers

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"github.com/applygen/applygen/apply"
)

// Each benchmark here leaves out part of our work, and so bounds what tuning that part could gain.

// built keeps a builder from being optimized away.
var built any

// measureRescan gives json.Marshal a finished manifest, which it scans as it does that of any MarshalJSON.
func measureRescan[Ours, Theirs any](b *testing.B, ours func() Ours, theirs func() Theirs) {
	text := must(apply.Marshal(ours()))
	measure(b, "ours", func() ([]byte, error) {
		built = ours()
		return json.Marshal(json.RawMessage(bytes.Clone(text)))
	})
	measure(b, "theirs", func() ([]byte, error) { return json.Marshal(theirs()) })
}

func BenchmarkRescan(b *testing.B)      { measureRescan(b, ourDeployment, theirDeployment) }
func BenchmarkRouteRescan(b *testing.B) { measureRescan(b, ourRoute, theirRoute) }

func BenchmarkMergeInputs(b *testing.B) {
	base, overlay := podTemplates()
	theirBase, theirOverlay := theirPodTemplates()
	measure(b, "ours", func() (any, error) {
		built = overlay.DeepCopy()
		return base.DeepCopy(), errors.Join(apply.Validate(base), apply.Validate(overlay))
	})
	measure(b, "theirs", func() (any, error) { return strategicMerge(theirBase, theirOverlay) })
}
