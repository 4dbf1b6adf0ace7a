package crd

import (
	"encoding/json"
	gotypes "go/types"
	"slices"
	"strings"

	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/generators/internal/load"
	"github.com/applygen/applygen/generators/internal/model"
)

const metaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"

var (
	typeMeta   = types.Name{Package: metaPackage, Name: "TypeMeta"}
	objectMeta = types.Name{Package: metaPackage, Name: "ObjectMeta"}

	// scalarTypes holds the forms that are a type from another package.
	scalarTypes = map[form]types.Name{
		// Unlike metav1.Time, this keeps fractions of a second and the offset.
		formTime:        {Package: "time", Name: "Time"},
		formIntOrString: {Package: "k8s.io/apimachinery/pkg/util/intstr", Name: "IntOrString"},
		formQuantity:    {Package: "k8s.io/apimachinery/pkg/api/resource", Name: "Quantity"},
	}
)

// recognizable lists the Kubernetes types that a schema is compared with. A type
// that any CRD might resemble by chance, such as a name with a value, is met only
// inside one of these.
var recognizable = slices.Concat(
	inPackage(metaPackage, "Condition", "LabelSelector", "LabelSelectorRequirement", "OwnerReference"),
	inPackage("k8s.io/api/core/v1",
		"PodTemplateSpec", "PodSpec", "Container", "EphemeralContainer", "ContainerPort", "EnvVar", "EnvVarSource", "EnvFromSource",
		"ResourceRequirements", "Probe", "Lifecycle", "SecurityContext", "PodSecurityContext", "PodDNSConfig", "HostAlias",
		"Volume", "VolumeMount", "EmptyDirVolumeSource", "PersistentVolumeClaimTemplate", "PersistentVolumeClaimSpec",
		"Affinity", "NodeAffinity", "NodeSelector", "NodeSelectorTerm", "PodAffinityTerm", "Toleration", "Taint", "TopologySpreadConstraint",
		"ServiceSpec", "ServicePort", "ObjectReference", "LocalObjectReference", "TypedLocalObjectReference", "SecretReference",
		"SecretKeySelector", "ConfigMapKeySelector"),
	inPackage("k8s.io/api/apps/v1", "DeploymentSpec", "DeploymentStrategy", "StatefulSetSpec"),
	inPackage("k8s.io/api/batch/v1", "JobTemplateSpec", "JobSpec"),
)

func inPackage(pkg string, names ...string) []types.Name {
	qualified := make([]types.Name, len(names))
	for i, name := range names {
		qualified[i] = types.Name{Package: pkg, Name: name}
	}
	return qualified
}

// Library returns the Go types that Describe needs in its Program.
func Library() []types.Name {
	uid := types.Name{Package: "k8s.io/apimachinery/pkg/types", Name: "UID"} // metadata mentions it
	return append(slices.Clone(recognizable), typeMeta, objectMeta, uid, scalarTypes[formTime], scalarTypes[formIntOrString], scalarTypes[formQuantity])
}

// recognizer finds the Kubernetes type that a schema was generated from.
type recognizer struct {
	known *model.Model
	byID  map[int][]*model.Struct
}

func newRecognizer(program *load.Program) *recognizer {
	var structs []*types.Type
	for _, name := range recognizable {
		if t := program.Lookup(name); t != nil {
			structs = append(structs, t)
		}
	}
	return &recognizer{known: model.Survey(program, structs), byID: map[int][]*model.Struct{}}
}

// typeOf returns nil for a schema that is no known type. Of several, it prefers
// one that starts as the property's name does.
func (r *recognizer) typeOf(s *schema, property string) gotypes.Type {
	matches, ok := r.byID[s.id]
	if !ok && s.form == formStruct {
		for _, known := range r.known.Roots {
			if s.atomic == known.IsAtomic(model.Custom) && r.sameFields(s, known) {
				matches = append(matches, known)
			}
		}
		r.byID[s.id] = matches
	}
	if len(matches) == 0 {
		return nil
	}
	namesake := slices.IndexFunc(matches, func(known *model.Struct) bool { return strings.HasPrefix(fieldName(property), words(known.Name)[0]) })
	return matches[max(0, namesake)].Source.GoType
}

func (r *recognizer) sameFields(s *schema, known *model.Struct) bool {
	if s.form != formStruct || s.open || s.resource || len(s.oneOfs) > 0 || len(s.properties) > len(known.Fields) {
		return false
	}
	met := 0
	for _, field := range known.Fields {
		if s.property(field.JSON) != nil {
			met++
		} else if !field.Markers.Has("featureGate") {
			return false // only a recent field may be missing from an older CRD
		}
	}
	return met == len(s.properties) && !slices.ContainsFunc(s.properties, func(p property) bool {
		field := known.Field(p.name)
		return p.nullable != field.IsNullable() || !r.sameValue(p.schema, field.Shape, field.Topology(model.Custom)) || p.fallback != r.defaultOf(field)
	})
}

func (r *recognizer) defaultOf(field *model.Field) string {
	value, _ := r.known.Default(field, model.Custom) // the model treats an invalid one as none
	if value == nil {
		return ""
	}
	encoded, _ := json.Marshal(value) // it was read as JSON
	return string(encoded)
}

func (r *recognizer) sameValue(s *schema, shape *model.Shape, topology model.Topology) bool {
	sameElement := func() bool {
		return !s.element.nullable && r.sameValue(s.element, shape.Elem, shape.Elem.Topology(model.Custom))
	}
	switch shape = shape.Deref(); {
	case shape.Struct.IsObjectMeta():
		return isBareMetadata(s, shape.Struct)
	case shape.Kind == model.Object:
		return s.atomic == topology.IsAtomicObject(shape, model.Custom) && r.sameFields(s, shape.Struct)
	case shape.Kind == model.Map:
		return s.form == formMap && s.atomic == (topology.MapType == model.Atomic) && sameElement()
	case shape.Kind == model.List:
		return s.listType == topology.ListType && slices.Equal(slices.Sorted(slices.Values(s.keys)), slices.Sorted(slices.Values(topology.Keys))) && sameElement()
	case shape.Source.Name == types.Name{Package: metaPackage, Name: "Time"}:
		return s.form == formTime
	case shape.Kind == model.Opaque:
		return shape.Source.Name == scalarTypes[s.form]
	default:
		return basicTypes[s.form] != nil && gotypes.Identical(shape.Source.GoType.Underlying(), basicTypes[s.form])
	}
}

// isBareMetadata reports whether a schema is what controller-gen writes for the
// metadata of a template: some or none of its fields, with no topology.
func isBareMetadata(s *schema, metadata *model.Struct) bool {
	return !s.atomic && (s.form == formMap && s.element.form == formAnything || s.form == formStruct && !slices.ContainsFunc(s.properties, func(p property) bool {
		field := metadata.Field(p.name)
		return field == nil || p.atomic || p.fallback != "" || p.form == formList && p.listType != model.Atomic
	}))
}
