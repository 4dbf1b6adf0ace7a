package applyset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kjson "sigs.k8s.io/json"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/members"
)

// planVersion changes when a key changes its meaning. A reader refuses a key that it
// does not know.
const planVersion = 1

// planFile is a saved plan.
type planFile struct {
	Version int       `json:"version"`
	Manager string    `json:"manager"`
	Parent  reference `json:"parent"`
	// Generation is that of a parent that is not standalone.
	Generation int64 `json:"generation,omitempty"`
	Standalone bool  `json:"standalone,omitempty"`
	// TakeOver is for a parent that another tool manages.
	TakeOver bool            `json:"takeOver,omitempty"`
	Members  []plannedMember `json:"members"`
	Prune    []reference     `json:"prune"`
	Keep     []reference     `json:"keep,omitempty"`
}

type reference struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Namespace  string    `json:"namespace,omitempty"`
	Name       string    `json:"name"`
	UID        types.UID `json:"uid,omitempty"`
	// Because says why an object is kept.
	Because string `json:"because,omitempty"`
}

func referTo(t applier.Target, uid types.UID) reference {
	return reference{APIVersion: t.Kind.GroupVersion().String(), Kind: t.Kind.Kind, Namespace: t.Namespace, Name: t.Name, UID: uid}
}

func (r reference) target() applier.Target {
	return applier.Target{Kind: schema.FromAPIVersionAndKind(r.APIVersion, r.Kind), Namespace: r.Namespace, Name: r.Name}
}

// plannedMember has what is otherwise read from a member's configuration.
type plannedMember struct {
	Outcome Outcome `json:"outcome"`
	// Defines and Namespaced are for a CustomResourceDefinition.
	Defines    string    `json:"defines,omitempty"`
	Namespaced bool      `json:"namespaced,omitempty"`
	Controller types.UID `json:"controller,omitempty"`
	TakesOver  bool      `json:"takesOver,omitempty"`
	// Plan is filled in only for saving.
	Plan json.RawMessage `json:"plan"`
}

func (p plannedMember) member(target applier.Target) *member {
	// No later call may take what this one wrote as proof about a configuration.
	m := &member{version: target.Kind.Version, namespaced: p.Namespaced, controller: p.Controller, isUnproven: true}
	m.Key = keyOf(target)
	if m.contains.Kind = schema.ParseGroupKind(p.Defines); p.Defines == "" {
		m.contains = members.ContentsOf(m.Key, func(...string) string { return "" })
	}
	return m
}

func fileOf(c *call, result *Result) planFile {
	f := planFile{
		Version: planVersion, Manager: c.objects.Manager(), Parent: referTo(c.parent, c.owner().uid),
		Standalone: c.options.Standalone, TakeOver: c.options.TakeOver, Members: []plannedMember{}, Prune: []reference{},
	}
	if !f.Standalone {
		f.Generation = result.generation
	}
	for _, m := range c.roster.members {
		f.Members = append(f.Members, plannedMember{
			Outcome: m.report.Outcome, Defines: m.contains.Kind.String(), Namespaced: m.namespaced, Controller: m.controller, TakesOver: m.tookOver,
		})
	}
	for _, m := range result.Members[len(f.Members):] {
		stray := referTo(m.Target, m.live.GetUID())
		if stray.Because = m.Message; m.Outcome == Pruned {
			f.Prune = append(f.Prune, stray)
		} else {
			f.Keep = append(f.Keep, stray)
		}
	}
	return f
}

// terms allow all that the plan prunes, and nothing else.
func (f planFile) terms() members.Terms {
	terms := members.Terms{Standalone: f.Standalone, TakeOver: f.TakeOver, AllowEmpty: true, Approved: map[types.UID]bool{}}
	for _, stray := range f.Prune {
		terms.Approved[stray.UID] = true
		if kind := stray.target().Kind.GroupKind(); !slices.Contains(terms.AlsoPrune, kind) {
			terms.AlsoPrune = append(terms.AlsoPrune, kind)
		}
	}
	return terms
}

// MarshalJSON saves the plan. The result holds every value in the clear, a Secret's included.
func (p *Plan) MarshalJSON() (text []byte, err error) {
	if p.isEmpty() {
		return nil, errors.New("the plan is empty")
	}
	file := p.file
	file.Members = slices.Clone(file.Members)
	for i := range file.Members {
		if file.Members[i].Plan, err = p.members[i].Plan.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	return json.Marshal(file)
}

// UnmarshalPlan reads a saved plan. ForKind is as for applier.UnmarshalPlan, and may be nil.
func UnmarshalPlan(data []byte, forKind func(schema.GroupVersionKind) any) (*Plan, error) {
	p := &Plan{}
	if err := p.file.decode(data); err != nil {
		return nil, fmt.Errorf("reading the set's plan: %w", err)
	}
	for i, planned := range p.file.Members {
		plan, err := applier.UnmarshalPlan(planned.Plan, forKind)
		if err != nil {
			return nil, fmt.Errorf("member %d of the set: %w", i+1, err)
		}
		p.members = append(p.members, Member{Target: plan.Target(), Outcome: planned.Outcome, Unheld: plan.Unheld(), Plan: plan})
	}
	for _, stray := range p.file.Prune {
		p.members = append(p.members, Member{Target: stray.target(), Outcome: Pruned})
	}
	for _, stray := range p.file.Keep {
		p.members = append(p.members, Member{Target: stray.target(), Outcome: Kept, Message: stray.Because})
	}
	return p, nil
}

func (f *planFile) decode(data []byte) error {
	faults, err := kjson.UnmarshalStrict(data, f)
	switch {
	case f.Version != planVersion && (err == nil || f.Version != 0):
		return fmt.Errorf("it has version %d, and this release reads version %d", f.Version, planVersion)
	case err != nil:
		return err
	case f.Parent.APIVersion == "" || f.Parent.Kind == "" || f.Parent.Name == "":
		faults = append(faults, errors.New("it names no parent"))
	}
	for i, m := range f.Members {
		if !slices.Contains([]Outcome{Created, Configured, Unchanged, Recreated}, m.Outcome) {
			faults = append(faults, fmt.Errorf("member %d has the outcome %q", i+1, m.Outcome))
		}
	}
	return errors.Join(faults...)
}
