package apply_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply"
	widgetac "github.com/applygen/applygen/internal/testapi/applyconfiguration/testapi/v1"
	widgetv1 "github.com/applygen/applygen/internal/testapi/v1"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
	networkingv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/networking/v1"
)

// extractor is the signature of a generated Extract…From function.
type extractor[Object, Builder any] func(obj *Object, manager, subresource string) (Builder, error)

// wantExtracted checks what a manager's builder says besides its identity, and
// that applying it changes neither the object nor its ownership.
func wantExtracted[Object, Builder any](s *stored, extract extractor[Object, Builder], manager, subresource, want string) {
	s.t.Helper()
	cfg, err := extract(read[Object](s), manager, subresource)
	check(s.t, err)
	wantEqual(s.t, manager+"'s manifest", s.manifest(want), parse(s.t, marshal(s.t, cfg)))

	before := s.state()
	s.send(types.ApplyPatchType, manager, subresource, marshal(s.t, cfg))
	wantEqual(s.t, "object after "+manager+" applied again", before, s.state())
}

func TestExtractWidget(t *testing.T) {
	for _, tc := range []struct {
		name         string
		mine, theirs string
	}{
		{"every field", `spec: ` + fullSpec, `metadata: {labels: {a: b}}`},
		{"inlined three deep", `spec: {first: a, third: [x], shell: s}`, `spec: {second: b, third: [z], mantle: m}`},
		{"zeros under omitempty", `spec: {paused: false, weight: 0, title: "", serial: "0", target: 0, first: ""}`, `spec: {replicas: 0}`},
		{"required zeros", `spec: {quota: {count: 0, enforce: false, scope: ""}}`, `spec: {quota: {count: 0}}`},
		{"empty atomic values", `spec: {args: [], selector: {}, frozen: {}}`, `spec: {steps: [], owner: {}}`},
		{"empty granular values", `spec: {limits: {}, settings: {}, zones: {a: {}}, tree: {left: {}}}`, `spec: {title: t}`},
		{"empty values that others fill", `spec: {limits: {}, settings: {}, zones: {a: {}}, config: {}}`, `spec: {limits: {min: 1}, settings: {a: b}, zones: {a: {min: 1}}, config: {a: b}}`},
		{"nulls", `spec: {note: null, fallback: null, config: {a: null}}`, `spec: {title: t}`},
		{"an empty nullable value", `spec: {note: "", fallback: {}}`, `spec: {title: t}`},
		{"shared items", `spec: {parts: [{name: a, image: i, ports: [{port: 1}]}, {name: b}]}`, `spec: {parts: [{name: a, env: {k: v}, ports: [{port: 1, label: l}]}]}`},
		{"defaulted keys", `spec: {ports: [{port: 80}, {port: 81, protocol: TCP}]}`, `spec: {ports: [{port: 80, protocol: UDP}]}`},
		{"zero keys", `spec: {parts: [{name: ""}], ports: [{port: 0, protocol: ""}], tags: [""], codes: [0]}`, `spec: {codes: [1]}`},
		{"keys that JSON escapes", `spec: {parts: [{name: "<\"é\\ \u2028\t>"}], tags: ["a&b", "a b"], settings: {"a\"b": c, ".": d, "": e}}`, `spec: {tags: ["\U0001F600"]}`},
		{"shared maps", `spec: {settings: {a: "1", both: x}, zones: {z: {min: 1}}}`, `spec: {settings: {b: "2", both: x}, zones: {z: {max: 2}}}`},
		{"shared schemaless values", `spec: {config: {a: {b: 1}, list: [{x: 1}]}, tree: {left: {value: v}}}`, `spec: {config: {a: {c: 2}}, tree: {left: {left: {value: w}}}}`},
		{"an empty schemaless object that others fill", `spec: {config: {a: {}}}`, `spec: {config: {a: {b: 1}}}`},
		{"metadata", `metadata: {labels: {a: ""}, finalizers: [example.com/a], ownerReferences: [{apiVersion: v1, kind: K, name: o, uid: u, controller: false}]}`,
			`metadata: {labels: {b: c}, annotations: {d: e}, finalizers: [example.com/b]}`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := newWidget(t)
			s.apply("me", "", tc.mine)
			s.apply("them", "", tc.theirs)
			wantExtracted(s, widgetac.ExtractWidgetFrom, "me", "", tc.mine)
			wantExtracted(s, widgetac.ExtractWidgetFrom, "them", "", tc.theirs)
		})
	}
}

const deploymentSpec = `spec: {paused: false, minReadySeconds: 0, selector: {matchLabels: {a: b}}, strategy: {rollingUpdate: {maxSurge: 0}},
  template: {metadata: {labels: {a: b}}, spec: {hostNetwork: false, securityContext: {},
    volumes: [{name: v, emptyDir: {}}, {name: c, configMap: {name: c}}],
    containers: [{name: app, image: i, stdin: false, workingDir: "", ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}],
      env: [{name: E, value: ""}], resources: {limits: {cpu: 500m}}, readinessProbe: {httpGet: {port: http}}}]}}}`

func TestExtractBuiltInKinds(t *testing.T) {
	t.Run("Deployment", func(t *testing.T) {
		const theirs = `spec: {replicas: 0, template: {spec: {containers: [{name: app, env: [{name: F, value: f}]}, {name: sidecar, image: s}]}}}`
		s := newStored(t, "apps/v1", "Deployment", "deployments")
		s.apply("me", "", deploymentSpec)
		s.apply("them", "", theirs)
		wantExtracted(s, appsv1ac.ExtractDeploymentFrom, "me", "", deploymentSpec)
		wantExtracted(s, appsv1ac.ExtractDeploymentFrom, "them", "", theirs)
	})
	t.Run("Service", func(t *testing.T) {
		const mine = `spec: {selector: {}, ports: [{port: 80}], publishNotReadyAddresses: false, externalIPs: []}`
		s := newStored(t, "v1", "Service", "services")
		s.apply("me", "", mine)
		wantExtracted(s, corev1ac.ExtractServiceFrom, "me", "", mine)
	})
	t.Run("ConfigMap", func(t *testing.T) {
		const mine = `{immutable: false, data: {empty: "", a.b: c}, binaryData: {bytes: AAH/, none: ""}}`
		s := newStored(t, "v1", "ConfigMap", "configmaps")
		s.apply("me", "", mine)
		s.apply("them", "", `data: {x: z}`)
		wantExtracted(s, corev1ac.ExtractConfigMapFrom, "me", "", mine)
	})
	t.Run("NetworkPolicy", func(t *testing.T) {
		const mine = `spec: {podSelector: {}, ingress: [{}, {from: [{namespaceSelector: {}}]}], policyTypes: [Ingress, Egress]}`
		s := newStored(t, "networking.k8s.io/v1", "NetworkPolicy", "networkpolicies")
		s.apply("me", "", mine)
		wantExtracted(s, networkingv1ac.ExtractNetworkPolicyFrom, "me", "", mine)
	})
	t.Run("Namespace", func(t *testing.T) {
		s := newStored(t, "v1", "Namespace", "namespaces")
		s.apply("me", "", `metadata: {labels: {a: b}}`)
		wantExtracted(s, corev1ac.ExtractNamespaceFrom, "me", "", `metadata: {labels: {a: b}}`)
	})
}

// The server moves stringData into data, but records stringData as owned.
func TestExtractWhenEveryOwnedFieldIsAbsent(t *testing.T) {
	s := newStored(t, "v1", "Secret", "secrets")
	s.apply("me", "", `stringData: {a: b}`)
	cfg, err := corev1ac.ExtractSecret(read[corev1.Secret](s), "me")
	check(t, err)
	wantEqual(t, "manifest", s.manifest(`{}`), parse(t, marshal(t, cfg)))
}

func TestExtractSubresources(t *testing.T) {
	t.Run("Widget", func(t *testing.T) {
		const status = `status: {replicas: 0, conditions: [{type: Ready, status: "True", reason: R, message: "", lastTransitionTime: "2024-02-29T12:00:00Z"}]}`
		s := newWidget(t)
		s.apply("me", "", `spec: {title: t, replicas: 1}`)
		s.apply("me", "status", status)
		s.apply("them", "status", `status: {phase: Up}`)
		// The server fails an apply to a custom resource's scale, so turn an
		// update's entry into that of an apply.
		s.send(types.MergePatchType, "me", "scale", `{"spec": {"replicas": 3}}`)
		entries := read[widgetv1.Widget](s).ManagedFields
		for i := range entries {
			entries[i].Operation = metav1.ManagedFieldsOperationApply
		}
		s.send(types.MergePatchType, "me", "", s.json(object{"metadata": object{"managedFields": entries}}))
		wantExtracted(s, widgetac.ExtractWidgetFrom, "me", "", `spec: {title: t}`)
		wantExtracted(s, widgetac.ExtractWidgetFrom, "me", "status", status)

		cfg, err := widgetac.ExtractWidgetStatus(read[widgetv1.Widget](s), "me")
		check(t, err)
		wantEqual(t, "status", s.manifest(status), parse(t, marshal(t, cfg)))
		cfg, err = widgetac.ExtractWidgetScale(read[widgetv1.Widget](s), "me")
		check(t, err)
		wantEqual(t, "scale", s.manifest(`spec: {replicas: 3}`), parse(t, marshal(t, cfg)))
	})
	t.Run("Deployment", func(t *testing.T) {
		const status = `status: {replicas: 0, conditions: [{type: Custom, status: "True"}]}`
		s := newStored(t, "apps/v1", "Deployment", "deployments")
		s.apply("me", "", deploymentSpec)
		s.apply("me", "status", status)
		s.scale("me", 3)
		wantExtracted(s, appsv1ac.ExtractDeploymentFrom, "me", "status", status)

		cfg, err := appsv1ac.ExtractDeploymentScale(read[appsv1.Deployment](s), "me")
		check(t, err)
		wantEqual(t, "scale", s.manifest(`spec: {replicas: 3}`), parse(t, marshal(t, cfg)))
	})
}

func TestExtractWithNothingApplied(t *testing.T) {
	wantOnlyIdentity := func(s *stored, cfg any, err error) {
		s.t.Helper()
		check(s.t, err)
		wantEqual(s.t, "manifest", s.manifest(`{}`), parse(s.t, marshal(s.t, cfg)))
	}
	t.Run("a manager that only updated", func(t *testing.T) {
		s := newWidget(t)
		s.apply("them", "", `spec: {title: t}`)
		s.send(types.MergePatchType, "me", "", `{"spec": {"weight": 1}}`)
		cfg, err := widgetac.ExtractWidget(read[widgetv1.Widget](s), "me")
		wantOnlyIdentity(s, cfg, err)
	})
	t.Run("an object that is not stored yet", func(t *testing.T) {
		s := newWidget(t)
		cfg, err := widgetac.ExtractWidget(&widgetv1.Widget{ObjectMeta: metav1.ObjectMeta{Name: s.name, Namespace: s.namespace}, Spec: widgetv1.WidgetSpec{Title: "t"}}, "me")
		wantOnlyIdentity(s, cfg, err)
	})
	// The server keeps no managedFields for these, though it fills in some fields.
	t.Run("an empty ConfigMap", func(t *testing.T) {
		s := newStored(t, "v1", "ConfigMap", "configmaps")
		s.apply("me", "", `{}`)
		cfg, err := corev1ac.ExtractConfigMap(read[corev1.ConfigMap](s), "me")
		wantOnlyIdentity(s, cfg, err)
	})
	t.Run("an empty Secret", func(t *testing.T) {
		s := newStored(t, "v1", "Secret", "secrets")
		s.apply("me", "", `{}`)
		cfg, err := corev1ac.ExtractSecret(read[corev1.Secret](s), "me")
		wantOnlyIdentity(s, cfg, err)
	})
	t.Run("an empty Namespace", func(t *testing.T) {
		s := newStored(t, "v1", "Namespace", "namespaces")
		s.apply("me", "", `{}`)
		cfg, err := corev1ac.ExtractNamespace(read[corev1.Namespace](s), "me")
		wantOnlyIdentity(s, cfg, err)
	})
}

func TestExtractRefusesStrippedManagedFields(t *testing.T) {
	for _, manifest := range []string{`spec: {title: t}`, `spec: {replicas: 0}`, `metadata: {labels: {a: b}}`} {
		s := newWidget(t)
		s.apply("me", "", manifest)
		cached := read[widgetv1.Widget](s)
		cached.ManagedFields = nil
		if cfg, err := widgetac.ExtractWidget(cached, "me"); cfg != nil || !errors.Is(err, apply.ErrNoManagedFields) {
			t.Errorf("with %s, ExtractWidget = %v, %v; want ErrNoManagedFields", manifest, cfg, err)
		}
	}
}

func TestExtractRefusesBadInput(t *testing.T) {
	_, err := widgetac.ExtractWidget(nil, "me")
	wantError(t, err, "nil")

	for _, tc := range []struct{ manager, apiVersion, fields, want string }{
		{"me", "v1", `{"f:spec": []}`, "not a valid field set"},
		{"me", "v2", `{"f:spec": {"f:renamed": {}}}`, ".spec.renamed: the field was applied in test.applygen.example.com/v2"},
		{"me:unset", "v1", `{"f:spec": {"f:newer": {}}}`, ".spec.newer:"},
		{"me:unset", "v1", `{"f:spec": {"f:parts": {"k:{": {"f:image": {}}}}}`, ".spec.parts"},
	} {
		var w widgetv1.Widget
		check(t, json.Unmarshal([]byte(`{"metadata": {"managedFields": [{"operation": "Apply", "manager": "`+tc.manager+
			`", "apiVersion": "test.applygen.example.com/`+tc.apiVersion+`", "fieldsV1": `+tc.fields+`}]}}`), &w))
		_, err := widgetac.ExtractWidget(&w, "me")
		wantError(t, err, tc.want)
	}
}

func TestExtractSharesNothingWithTheObject(t *testing.T) {
	s := newWidget(t)
	s.apply("me", "", `spec: `+fullSpec)
	live := read[widgetv1.Widget](s)
	cfg, err := widgetac.ExtractWidget(live, "me")
	check(t, err)
	wantNothingShared(t, live, cfg)
	wantEqual(t, "object", read[widgetv1.Widget](s), live)
}

func TestExtractRestoresTombstones(t *testing.T) {
	s := newWidget(t)
	s.apply("me", "", `spec: {weight: 1, settings: {kept: v}, parts: [{name: app, image: i}]}`)
	// A held path may be present, as when a default came back.
	s.apply("them", "", `spec: {title: back, parts: [{name: theirs}]}`)
	mine, err := widgetac.ExtractWidget(read[widgetv1.Widget](s), "me")
	check(t, err)
	mine.UnsetAnnotationsKey("a<b").UnsetFinalizersItem("example.com/f").UnsetOwnerReferencesItem("u").Spec.
		UnsetTitle().UnsetLimits().UnsetFirst().UnsetSettingsKey("gone").UnsetTagsItem("<t>").UnsetCodesItem(0).UnsetPortsItem("TCP", 80).
		WithZones(map[string]limitsBuilder{"z": *limits().UnsetMin()}).UnsetZonesKey("y").
		EditPartsItem("app", func(p *partBuilder) { p.UnsetEnvKey("E").UnsetPortsItem("UDP", 53) }).
		EditPartsItem("theirs", func(p *partBuilder) { p.UnsetImage() }).
		UnsetPartsItem("sidecar")
	status := widgetac.Widget(s.name, s.namespace).WithStatus(widgetac.WidgetStatus().UnsetPhase().UnsetConditionsItem("Stale"))
	s.hold("me", "", mine)
	s.hold("me", "status", status)

	live := read[widgetv1.Widget](s)
	for subresource, want := range map[string]*widgetBuilder{"": mine, "status": status} {
		got, err := widgetac.ExtractWidgetFrom(live, "me", subresource)
		check(t, err)
		wantManifest(t, got, marshal(t, want))
	}
	theirs, err := widgetac.ExtractWidget(live, "them")
	check(t, err)
	wantEqual(t, "another manager's tombstones", "", strings.Join(tombstones(t, theirs), " "))
}
