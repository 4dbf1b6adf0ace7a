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
)

// planVersion changes with any change to planFile, since readers are strict.
const planVersion = 1

// planFile is a saved plan. docs/planning.md describes it.
type planFile struct {
	Version     int             `json:"version"`
	Manager     string          `json:"manager"`
	Subresource string          `json:"subresource,omitempty"`
	Force       bool            `json:"force,omitempty"`
	NoHold      bool            `json:"noHold,omitempty"`
	Adopt       []string        `json:"adopt,omitempty"`
	UID         types.UID       `json:"uid,omitempty"`
	Manifest    json.RawMessage `json:"manifest"`
	Changes     []Change        `json:"changes"`
}

// MarshalJSON saves the plan. The result holds every value in the clear, a
// Secret's included.
func (p *Plan) MarshalJSON() ([]byte, error) {
	if p == nil || p.request == nil {
		return nil, errors.New("the plan is empty")
	}
	r := p.request
	return json.Marshal(planFile{
		Version: planVersion, Manager: r.manager, Subresource: r.subresource, Force: r.force, NoHold: r.noHold, Adopt: r.adopt,
		UID: p.uid, Manifest: p.manifest, Changes: append([]Change{}, p.changes...),
	})
}

// UnmarshalPlan reads a saved plan. ForKind returns an empty builder for a kind,
// or nil; the generated function of that name is one.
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
	if cfg == nil {
		return nil, fmt.Errorf("there is no builder for the kind %q of %q", typeMeta.Kind, typeMeta.APIVersion)
	}
	if err := apply.Unmarshal(file.Manifest, cfg); err != nil {
		return nil, fmt.Errorf("its manifest: %w", err)
	}
	r, err := newRequest(cfg, file.Manager, file.Subresource, nil)
	if err != nil {
		return nil, err
	}
	r.options = options{force: file.Force, noHold: file.NoHold, adopt: file.Adopt}
	return &Plan{request: r, manifest: file.Manifest, uid: file.UID, changes: file.Changes}, nil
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
	if file.Subresource != "" && file.Subresource != statusSubresource {
		faults = append(faults, fmt.Errorf("unknown subresource %q", file.Subresource))
	}
	for _, c := range file.Changes {
		if actionSigns[c.Action] == "" {
			faults = append(faults, fmt.Errorf("%s: unknown action %q", c.Path, c.Action))
		}
	}
	return file, errors.Join(faults...)
}
