package applier

import (
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kjson "sigs.k8s.io/json"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/internal/decide"
	"github.com/applygen/applygen/apply/internal/manifest"
)

// planVersion changes when a key changes its meaning. A new key needs no new
// version, since a reader that does not know it refuses the plan.
const planVersion = 1

// planFile is a saved plan. docs/planning.md describes it.
type planFile struct {
	Version     int      `json:"version"`
	Manager     string   `json:"manager"`
	Subresource string   `json:"subresource,omitempty"`
	Force       bool     `json:"force,omitempty"`
	NoHold      bool     `json:"noHold,omitempty"`
	Adopt       []string `json:"adopt,omitempty"`
	Release     []string `json:"release,omitempty"`
	Recreate    bool     `json:"recreate,omitempty"`
	Predicted   bool     `json:"predicted,omitempty"`
	// Without Unheld every tombstone is held, unless NoHold is set.
	Unheld   []string        `json:"unheld,omitempty"`
	UID      types.UID       `json:"uid,omitempty"`
	Manifest json.RawMessage `json:"manifest"`
	Changes  []Change        `json:"changes"`
}

// MarshalJSON saves the plan. The result holds every value in the clear, a
// Secret's included.
func (p *Plan) MarshalJSON() ([]byte, error) {
	if p.isEmpty() {
		return nil, errors.New("the plan is empty")
	}
	g := p.options
	return json.Marshal(planFile{
		Version: planVersion, Manager: g.Manager, Subresource: g.Subresource, Force: g.Force, NoHold: g.Holding == decide.HoldNone,
		Adopt: g.Adopt, Release: g.Release, Recreate: p.Recreates(), Predicted: p.IsPredicted(), Unheld: p.unheld,
		UID: p.approval.UID, Manifest: p.manifest, Changes: append([]Change{}, p.Changes()...),
	})
}

// UnmarshalPlan reads a saved plan. ForKind returns an empty builder for a kind,
// or nil; the generated function of that name is one. If it is nil or returns nil,
// the plan is carried out with the server's schema, as for an apply.Manifest.
func UnmarshalPlan(data []byte, forKind func(schema.GroupVersionKind) any) (*Plan, error) {
	plan, err := unmarshalPlan(data, forKind)
	if err != nil {
		return nil, fmt.Errorf("reading the plan: %w", err)
	}
	return plan, nil
}

func unmarshalPlan(data []byte, forKind func(schema.GroupVersionKind) any) (*Plan, error) {
	file, err := decodePlanFile(data)
	if err != nil {
		return nil, err
	}
	var typeMeta metav1.TypeMeta
	if err := json.Unmarshal(file.Manifest, &typeMeta); err != nil {
		return nil, fmt.Errorf("its manifest: %w", err)
	}
	var cfg runtime.ApplyConfiguration
	if forKind != nil {
		cfg, _ = forKind(typeMeta.GroupVersionKind()).(runtime.ApplyConfiguration)
	}
	p := &Plan{options: file.options(), unheld: file.Unheld, manifest: file.Manifest, approval: file.approval()}
	// A builder cannot read tombstones from their annotation, where a manifest's are saved.
	if m, err := manifest.Parse(file.Manifest); cfg == nil && err != nil {
		return nil, fmt.Errorf("its manifest: %w", err)
	} else if err == nil && (cfg == nil || m.ListsTombstones()) {
		p.target = Target{Kind: m.Kind(), Namespace: m.Namespace(), Name: m.Name()}
		return p, nil
	}
	if err := apply.Unmarshal(file.Manifest, cfg); err != nil {
		return nil, fmt.Errorf("its manifest: %w", err)
	}
	if p.goal, err = goalOf(cfg, p.options); err != nil {
		return nil, err
	}
	p.target = targetOf(p.goal)
	return p, nil
}

func (f planFile) options() decide.Options {
	o := decide.Options{Manager: f.Manager, Subresource: f.Subresource, Force: f.Force, Recreate: f.Recreate, Adopt: f.Adopt, Release: f.Release}
	if f.NoHold {
		o.Holding = decide.HoldNone
	} else if len(f.Unheld) == 0 {
		o.Holding = decide.HoldAll
	}
	return o
}

func (f planFile) approval() decide.Approval {
	approval := decide.Approval{UID: f.UID, Recreates: f.Recreate, Predicted: f.Predicted}
	for _, c := range f.Changes {
		change := decide.Change{Path: c.Path, Action: decide.Action(c.Action), Old: c.Old, New: c.New}
		for _, owner := range c.Displaces {
			change.Displaces = append(change.Displaces, owner.id())
		}
		approval.Changes = append(approval.Changes, change)
	}
	return approval
}

func decodePlanFile(data []byte) (file planFile, err error) {
	var header struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return file, err
	}
	if header.Version != planVersion {
		return file, fmt.Errorf("it has version %d, and this release reads version %d", header.Version, planVersion)
	}
	faults, err := kjson.UnmarshalStrict(data, &file)
	faults = append(faults, err, checkManager(file.Manager))
	if file.Subresource != "" && file.Subresource != decide.Status {
		faults = append(faults, fmt.Errorf("unknown subresource %q", file.Subresource))
	}
	for _, c := range file.Changes {
		if actionSigns[c.Action] == "" {
			faults = append(faults, fmt.Errorf("%s: unknown action %q", c.Path, c.Action))
		}
	}
	return file, errors.Join(faults...)
}
