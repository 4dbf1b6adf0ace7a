package applyset

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/apply/internal/members"
	"github.com/applygen/applygen/internal/marker"
)

// member is one of the caller's objects, and what has become of it.
type member struct {
	members.Member
	version string
	// cfg is the caller's builder, or the inside of a manifest.
	cfg    runtime.ApplyConfiguration
	digest [sha256.Size]byte
	opts   []applier.Option
	// contains and namespaced are set for what other members may be in.
	contains   members.Container
	namespaced bool
	// hasMarkers is false if the configuration is sure to have no inline tombstone.
	hasMarkers bool
	// controller is one that the configuration itself names.
	controller types.UID

	report Member
	// tookOver says that the object was taken from a rival. IsUnproven says that the
	// report's object is not known to agree with the configuration.
	tookOver, isUnproven bool
}

func (m *member) target() applier.Target {
	return applier.Target{Kind: m.Kind.WithVersion(m.version), Namespace: m.Namespace, Name: m.Name}
}

// identified is what generated builders have, and is cheaper than decoding.
type identified interface {
	GetAPIVersion() *string
	GetKind() *string
	GetNamespace() *string
	GetName() *string
}

func newMember(cfg runtime.ApplyConfiguration, each []applier.Option) (*member, error) {
	m := &member{cfg: cfg, opts: slices.Clip(each)}
	if with, ok := cfg.(withOptions); ok {
		if err := checkForMember(with.opts); err != nil {
			return nil, err
		}
		m.cfg, m.opts = with.cfg, append(m.opts, with.opts...)
	}
	text, err := m.identify()
	if err != nil {
		return nil, err
	}
	if m.Kind.Kind == "" || m.version == "" || m.Name == "" {
		return nil, fmt.Errorf("the %T lacks its apiVersion, kind or name; a member is found by its name, so generateName will not do", m.cfg)
	}
	m.hasMarkers = bytes.Contains(text, []byte(marker.Key))
	if m.digest = sha256.Sum256(text); builtin.Of(m.Kind).Contains {
		parsed, err := manifest.Parse(text)
		if err != nil {
			return nil, err
		}
		m.contains, m.namespaced = members.ContentsOf(m.Key, textIn(parsed)), textIn(parsed)("spec", "scope") == "Namespaced"
	}
	return m, nil
}

// identify finds out which object the configuration is for, and returns its text.
func (m *member) identify() (text []byte, err error) {
	name := func(kind schema.GroupVersionKind, namespace, name string) {
		m.Kind, m.version, m.Namespace, m.Name = kind.GroupKind(), kind.Version, namespace, name
	}
	written, err := manifest.Of(m.cfg)
	if err != nil {
		return nil, err
	} else if written != nil {
		m.cfg, text = written, written.JSON()
	} else if text, err = apply.Marshal(m.cfg); err != nil {
		return nil, err
	} else if id, ok := m.cfg.(identified); ok {
		name(schema.FromAPIVersionAndKind(ptr.Deref(id.GetAPIVersion(), ""), ptr.Deref(id.GetKind(), "")), ptr.Deref(id.GetNamespace(), ""), ptr.Deref(id.GetName(), ""))
		return text, nil
	} else if written, err = manifest.Parse(text); err != nil {
		return nil, err
	}
	name(written.Kind(), written.Namespace(), written.Name())
	return text, nil
}

func textIn(m *manifest.Manifest) func(...string) string {
	return func(path ...string) string {
		text, _ := m.Get(path...).(string)
		return text
	}
}

// asManifest keeps a builder's schema and its tombstones.
func asManifest(cfg runtime.ApplyConfiguration) (*manifest.Manifest, error) {
	if m, ok := cfg.(*manifest.Manifest); ok {
		return m, nil
	}
	text, err := apply.Marshal(cfg)
	if err != nil {
		return nil, err
	}
	m, err := manifest.Parse(text)
	if err != nil {
		return nil, err
	}
	return m.WithType(builder.Topology(cfg)), nil
}
