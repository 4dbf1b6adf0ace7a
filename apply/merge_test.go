package apply_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	clientgoac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

type (
	containerBuilder = corev1ac.ContainerApplyConfiguration
	podSpecBuilder   = corev1ac.PodSpecApplyConfiguration
)

func decoded[B any](t failer, manifest string) *B {
	t.Helper()
	b := new(B)
	check(t, apply.Unmarshal([]byte(expand(manifest)), b))
	return b
}

// mergeCase is a base, an overlay and their merge.
type mergeCase [3]string

func testMerges[B any](t *testing.T, cases map[string]mergeCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			base, overlay := decoded[B](t, c[0]), decoded[B](t, c[1])
			merged, err := apply.Merge(base, overlay)
			check(t, err)
			wantManifest(t, merged, c[2])
			wantManifest(t, base, c[0])
			wantManifest(t, overlay, c[1])
		})
	}
}

func TestMerge(t *testing.T) {
	testMerges[specBuilder](t, map[string]mergeCase{
		"zeros win":        {`{replicas: 2, paused: true, title: t}`, `{replicas: 0, paused: false}`, `{replicas: 0, paused: false, title: t}`},
		"all keys count":   {`ports: [{port: 53, label: a}]`, `ports: [{port: 53, protocol: UDP}]`, `ports: [{port: 53, label: a}, {port: 53, protocol: UDP}]`},
		"defaulted key":    {`ports: [{port: 53, label: a}]`, `ports: [{port: 53, protocol: TCP}]`, `ports: [{port: 53, protocol: TCP, label: a}]`},
		"order":            {`parts: [{name: b}, {name: a}]`, `parts: [{name: d}, {name: a, image: i}, {name: c}, {name: b}]`, `parts: [{name: b}, {name: a, image: i}, {name: d}, {name: c}]`},
		"set":              {`tags: [b, a]`, `tags: [c, b]`, `tags: [b, a, c]`},
		"maps":             {`{settings: {a: x, b: x}, zones: {z: {min: 1}}}`, `{settings: {b: z}, zones: {z: {max: 2}}}`, `{settings: {a: x, b: z}, zones: {z: {min: 1, max: 2}}}`},
		"atomic values":    {`{args: [a], selector: {a: x}, frozen: {min: 1}, owner: {kind: K}}`, `{args: [b], selector: {b: x}, frozen: {max: 2}, owner: {}}`, `{args: [b], selector: {b: x}, frozen: {max: 2}, owner: {}}`},
		"leaves":           {`{target: 1, sizes: {a: 1Gi}, blob: AAEC, corner: [1, 2]}`, `{target: http, sizes: {a: "2"}, blob: "", corner: [3, 4]}`, `{target: http, sizes: {a: "2"}, blob: "", corner: [3, 4]}`},
		"raw JSON":         {`config: {a: {b: 1, l: [1], s: 1}, big: 9007199254740993}`, `config: {a: {c: 2, l: [2], s: null}}`, `config: {a: {b: 1, c: 2, l: [2], s: null}, big: 9007199254740993}`},
		"inlined":          {`{first: a, third: [a], mantle: {UNSET}}`, `{first: {UNSET}, third: [b], mantle: m}`, `{first: {UNSET}, third: [a, b], mantle: m}`},
		"empty granular":   {`{tags: [a], settings: {a: x}, limits: {min: 1}}`, `{tags: [], settings: {}, limits: {}, parts: []}`, `{tags: [a], settings: {a: x}, limits: {min: 1}, parts: []}`},
		"empty atomic":     {`{args: [a], selector: {a: x}}`, `{args: [], selector: {}}`, `{args: [], selector: {}}`},
		"null replaces":    {`{note: a, args: [a], fallback: {}}`, `{note: null, args: null, fallback: null}`, `{note: null, args: null, fallback: null}`},
		"null adds none":   {`{fallback: {min: 1}, tags: [a], config: {a: 1}}`, `{fallback: null, tags: null}`, `{fallback: {min: 1}, tags: [a], config: {a: 1}}`},
		"value over null":  {`{note: null, fallback: null}`, `{note: a, fallback: {min: 1}}`, `{note: a, fallback: {min: 1}}`},
		"tombstones stay":  {`{title: t, limits: {min: 1}, settings: {a: x}, tags: [a, b]}`, `{title: {UNSET}, limits: {UNSET}, settings: {a: {UNSET}}, tags: [{UNSET, value: a}]}`, `{title: {UNSET}, limits: {UNSET}, settings: {a: {UNSET}}, tags: [b, {UNSET, value: a}]}`},
		"item removed":     {`ports: [{port: 53}, {port: 53, protocol: UDP}]`, `ports: [{port: 53, protocol: TCP, UNSET}]`, `ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP, UNSET}]`},
		"values lift":      {`{title: {UNSET}, settings: {a: {UNSET}, b: {UNSET}}, parts: [{name: a, UNSET}], tags: {UNSET}}`, `{title: t, settings: {a: x}, parts: [{name: a}], tags: []}`, `{title: t, settings: {a: x, b: {UNSET}}, parts: [{name: a}], tags: []}`},
		"inner tombstones": {`{limits: {UNSET}, parts: [{name: a, UNSET}]}`, `{limits: {min: {UNSET}}, parts: [{name: a, image: {UNSET}}]}`, `{limits: {UNSET}, parts: [{name: a, UNSET}]}`},
	})
}

func TestMergeKnowsOneOfs(t *testing.T) {
	testMerges[containerBuilder](t, map[string]mergeCase{
		"switch":          {`livenessProbe: {httpGet: {port: 1}, periodSeconds: 5}`, `livenessProbe: {exec: {command: [a]}}`, `livenessProbe: {exec: {command: [a]}, periodSeconds: 5}`},
		"same member":     {`livenessProbe: {httpGet: {port: 1}}`, `livenessProbe: {httpGet: {path: /}}`, `livenessProbe: {httpGet: {port: 1, path: /}}`},
		"still exclusive": {`livenessProbe: {httpGet: {port: 1}, exec: {UNSET}}`, `livenessProbe: {exec: {}}`, `livenessProbe: {exec: {}, httpGet: {UNSET}}`},
		"no value":        {`livenessProbe: {exec: {}}`, `livenessProbe: {httpGet: {host: {UNSET}}, grpc: null}`, `livenessProbe: {exec: {}, httpGet: {host: {UNSET}}, grpc: null}`},
		"variables":       {`env: [{name: A, value: a}, {name: B, valueFrom: {}}]`, `env: [{name: B, value: ""}, {name: A, valueFrom: {}}]`, `env: [{name: A, valueFrom: {}}, {name: B, value: ""}]`},
	})
	testMerges[appsv1ac.DeploymentStrategyApplyConfiguration](t, map[string]mergeCase{
		"by discriminator":   {`{type: RollingUpdate, rollingUpdate: {maxSurge: 1}}`, `type: Recreate`, `type: Recreate`},
		"same discriminator": {`rollingUpdate: {maxSurge: 1}`, `type: RollingUpdate`, `{type: RollingUpdate, rollingUpdate: {maxSurge: 1}}`},
		"by member":          {`type: Recreate`, `rollingUpdate: {maxSurge: 1}`, `{type: RollingUpdate, rollingUpdate: {maxSurge: 1}}`},
	})
}

func TestMergeMetadata(t *testing.T) {
	testMerges[corev1ac.PodTemplateSpecApplyConfiguration](t, map[string]mergeCase{
		"tombstones alone": {`metadata: {labels: {a: x, b: x}}`, `metadata: {labels: {a: {UNSET}}, finalizers: {UNSET}}`, `metadata: {labels: {a: {UNSET}, b: x}, finalizers: {UNSET}}`},
		"lifted":           {`metadata: {labels: {a: {UNSET}}}`, `metadata: {labels: {a: x}}`, `metadata: {labels: {a: x}}`},
	})
}

// addresses returns every pointer, slice and map in a builder, tombstones aside.
func addresses(v reflect.Value, found map[uintptr]bool) map[uintptr]bool {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			found[v.Pointer()] = true
			addresses(v.Elem(), found)
		}
	case reflect.Slice, reflect.Map:
		if v.Len() > 0 {
			found[v.Pointer()] = true
		}
		for _, element := range v.Seq2() {
			addresses(element, found)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Name != "Tombstones" {
				addresses(v.Field(i), found)
			}
		}
	}
	return found
}

func TestMergeSharesNothing(t *testing.T) {
	for _, inputs := range [][]*widgetBuilder{{everyForm(t)}, {widget(), everyForm(t)}, {everyForm(t), nil, everyForm(t)}} {
		merged, err := apply.Merge(inputs[0], inputs[1:]...)
		check(t, err)
		wantEqual(t, "tombstones", tombstones(t, everyForm(t)), tombstones(t, merged))
		theirs := addresses(reflect.ValueOf(inputs), map[uintptr]bool{})
		for address := range addresses(reflect.ValueOf(merged), map[uintptr]bool{}) {
			if theirs[address] {
				t.Fatalf("the merge of %d inputs shares memory with them", len(inputs))
			}
		}
	}
}

func TestMergeOtherForms(t *testing.T) {
	const want = `{name: a, livenessProbe: {exec: {}}, ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]}`
	theirs := clientgoac.Container().WithName("a").WithPorts(clientgoac.ContainerPort().WithContainerPort(53)).
		WithLivenessProbe(clientgoac.Probe().WithGRPC(clientgoac.GRPCAction()))
	overlay := clientgoac.Container().WithPorts(clientgoac.ContainerPort().WithContainerPort(53).WithProtocol(corev1.ProtocolUDP)).
		WithLivenessProbe(clientgoac.Probe().WithExec(clientgoac.ExecAction()))

	byValue, err := apply.Merge(*theirs, *overlay)
	check(t, err)
	wantManifest(t, byValue, want)

	mixed, err := apply.Merge[any](decoded[containerBuilder](t, marshal(t, theirs)), overlay)
	check(t, err)
	wantManifest(t, mixed.(*containerBuilder), want)
}

// foreignApplyConfiguration stands for another generator's builder of a custom type.
type foreignApplyConfiguration struct {
	Size  *int     `json:"size,omitempty"`
	Items []string `json:"items,omitempty"`
}

func TestMergeFaults(t *testing.T) {
	fail := func(base any, overlays ...any) error {
		_, err := apply.Merge(base, overlays...)
		return err
	}
	twice := clientgoac.Container().WithEnv(clientgoac.EnvVar().WithName("A"), clientgoac.EnvVar().WithName("A"))
	once := clientgoac.Container().WithEnv(clientgoac.EnvVar().WithName("A"))
	cycle := &nodeBuilder{}
	cycle.Left = cycle
	wantError(t, fail(nil), "the base", "nil")
	wantError(t, fail(&corev1.Pod{}), "is not a builder")
	wantError(t, fail(spec(), spec(), spec().WithTags("a", "a")), "overlay 2", `.tags[="a"]`, "repeated")
	wantError(t, fail(cycle, cycle), "contains itself")
	wantError(t, fail(corev1ac.Secret("a", "b"), corev1ac.ConfigMap("a", "b")), "a ConfigMap of v1 cannot be merged into a Secret")
	wantError(t, fail(spec(), corev1ac.Container().WithImage("i")), "unknown field")
	wantError(t, fail(once, twice), `.env[name="A"]`, "repeated")
	wantError(t, fail(twice, once), `.env[name="A"]`, "repeated")
	wantError(t, fail(once, clientgoac.Container().WithEnv(clientgoac.EnvVar())), ".env[0]", "lacks its key")
	wantError(t, fail(once, corev1ac.Container().UnsetImage()), "cannot hold a tombstone")
	wantError(t, fail(&foreignApplyConfiguration{Items: []string{"a"}}, &foreignApplyConfiguration{Items: []string{"b"}}), "no schema")
}

func TestMergeReportsAMissingKeyOnce(t *testing.T) {
	_, err := apply.Merge(clientgoac.Container().WithEnv(clientgoac.EnvVar().WithName("A")), clientgoac.Container().WithEnv(clientgoac.EnvVar(), clientgoac.EnvVar()))
	wantError(t, err, ".env[1]")
	wantEqual(t, "faults of the second item", 1, strings.Count(err.Error(), ".env[1]"))
}

func TestMergeReportsFaultsInOneOrder(t *testing.T) {
	read := func(value string) *apply.Manifest {
		return readAll(t, strings.ReplaceAll(`{apiVersion: x/v1, kind: X, metadata: {name: x}, a: V, b: V, c: V, d: V, e: V, f: V}`, ": V", ": "+value))[0]
	}
	for range 10 {
		_, err := apply.Merge(read("[1]"), read("[2]"))
		wantError(t, err, "no schema")
		wantEqual(t, "paths", []string{".a:", ".b:", ".c:", ".d:", ".e:", ".f:"}, regexp.MustCompile(`\.\w:`).FindAllString(err.Error(), -1))
	}
}

func TestOnly(t *testing.T) {
	probe := corev1ac.Probe().WithPeriodSeconds(1).WithExec(corev1ac.ExecAction()).OnlyGRPC(corev1ac.GRPCAction()).OnlyHTTPGet(corev1ac.HTTPGetAction())
	wantManifest(t, probe, `{periodSeconds: 1, httpGet: {}, exec: {UNSET}, grpc: {UNSET}, tcpSocket: {UNSET}}`)
	wantManifest(t, corev1ac.EnvVar().WithName("A").OnlyValue(""), `{name: A, value: "", valueFrom: {UNSET}}`)

	recreate := appsv1ac.DeploymentStrategy().WithType("Recreate")
	copied := *recreate
	wantManifest(t, copied.OnlyRollingUpdate(appsv1ac.RollingUpdateDeployment()), `{type: RollingUpdate, rollingUpdate: {}}`)
	wantManifest(t, recreate, `type: Recreate`)

	volume := corev1ac.Volume().WithName("v").OnlyEmptyDir(corev1ac.EmptyDirVolumeSource())
	wantEqual(t, "tombstones of a volume", reflect.TypeFor[corev1.VolumeSource]().NumField()-1, len(tombstones(t, volume)))

	wantError(t, apply.Validate(corev1ac.Probe().OnlyExec(nil)), ".exec", "is nil")
}

func TestOnlyInsideAnAtomicValue(t *testing.T) {
	source := corev1ac.EnvFromSource().OnlySecretRef(corev1ac.SecretEnvSource().WithName("s"))
	wantManifest(t, corev1ac.Container().WithEnvFrom(source), `envFrom: [{secretRef: {name: s}}]`)
	wantError(t, apply.Validate(corev1ac.Container().WithEnvFrom(corev1ac.EnvFromSource().UnsetSecretRef())), "atomic")
	_, err := json.Marshal(source)
	wantError(t, err, "holds a tombstone")
}

func TestUnset(t *testing.T) {
	const before = `{hostname: h, nodeSelector: {a: b}, containers: [{name: a, image: i, ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]}, {name: b}]}`
	pod := decoded[podSpecBuilder](t, before)
	err := apply.Unset(pod, "hostname", "nodeSelector.a", "hostnam", "containers[name=a].name", "containers[0]", "")
	wantError(t, err, ".nodeSelector.a", "atomic", `no field "hostnam"`, "a key of its list", "named as in [name=VALUE]", "name is missing")
	check(t, apply.Unset(pod))
	wantManifest(t, pod, before)

	check(t, apply.Unset(pod, " hostname\r", "containers[name=a].ports[containerPort=53]", `.containers[name="b"]`, "containers[name=b].image", "containers[name=c].image"))
	wantManifest(t, pod, `{hostname: {UNSET}, nodeSelector: {a: b}, containers: [
		{name: a, image: i, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53, protocol: TCP, UNSET}]}, {name: c, image: {UNSET}}, {name: b, UNSET}]}`)

	w := widget().WithFinalizers("a/b")
	check(t, apply.Unset(w, "metadata.finalizers[=a/b]", "metadata.labels.example.com/tier"))
	wantEqual(t, "tombstones", []string{`.metadata.finalizers[="a/b"]`, ".metadata.labels.example.com/tier"}, tombstones(t, w))
	wantError(t, apply.Unset(w, "metadata.name"), "identifies the object")
	wantError(t, apply.Unset(nil, "a"), "nil")
	wantError(t, apply.Unset(clientgoac.Container(), "image"), "cannot hold a tombstone")
}

func ExampleMerge() {
	defaults := corev1ac.Container().WithName("dns").
		WithPorts(corev1ac.ContainerPort().WithContainerPort(53)).
		WithReadinessProbe(corev1ac.Probe().WithGRPC(corev1ac.GRPCAction().WithPort(9000))).
		WithLivenessProbe(corev1ac.Probe().WithGRPC(corev1ac.GRPCAction().WithPort(9000)))
	overrides := corev1ac.Container().
		WithPorts(corev1ac.ContainerPort().WithContainerPort(53).WithProtocol(corev1.ProtocolUDP)).
		WithReadinessProbe(corev1ac.Probe().WithExec(corev1ac.ExecAction().WithCommand("dig"))).
		UnsetLivenessProbe()
	merged, err := apply.Merge(defaults, overrides)
	if err != nil {
		panic(err)
	}
	manifest, _ := apply.MarshalYAML(merged)
	fmt.Print(string(manifest))
	// Output:
	// name: dns
	// ports:
	// - containerPort: 53
	// - containerPort: 53
	//   protocol: UDP
	// livenessProbe:
	//   k8s_io__value: unset
	// readinessProbe:
	//   exec:
	//     command:
	//     - dig
}

func ExampleUnset() {
	type WebsiteSpec struct {
		PodTemplate *corev1ac.PodTemplateSpecApplyConfiguration `json:"podTemplate,omitempty"`
		// Unset has paths such as spec.containers[name=web].readinessProbe.
		Unset []string `json:"unset,omitempty"`
	}
	var site WebsiteSpec
	if err := json.Unmarshal([]byte(`{"podTemplate": {"spec": {"priority": 0}}, "unset": ["spec.hostname"]}`), &site); err != nil {
		panic(err)
	}
	defaults := corev1ac.PodTemplateSpec().WithSpec(corev1ac.PodSpec().WithHostname("web").WithPriority(10))
	template, err := apply.Merge(defaults, site.PodTemplate)
	if err == nil {
		err = apply.Unset(template, site.Unset...)
	}
	if err != nil {
		panic(err)
	}
	manifest, _ := apply.MarshalYAML(template)
	fmt.Print(string(manifest))
	// Output:
	// spec:
	//   hostname:
	//     k8s_io__value: unset
	//   priority: 0
}

func TestMergeManifests(t *testing.T) {
	const pod = `apiVersion: v1, kind: Pod, metadata: {name: p`
	read := func(text string) *apply.Manifest { return readAll(t, expand("{"+text+"}"))[0] }
	base := read(pod + `, annotations: {applygen/unset: "spec.hostname\nspec.subdomain"}}, spec: {priority: 1, nodeName: null, containers: [
		{name: a, env: [{name: A, value: on}], ports: [{containerPort: 53}], livenessProbe: {grpc: {port: 1}}}, {name: b}]}`)
	overlay := read(pod + `, annotations: {applygen/unset: "spec.containers[name=b]"}}, spec: {hostname: yes, priority: {UNSET}, containers: [
		{name: a, ports: [{containerPort: 53, protocol: UDP}], livenessProbe: {exec: {}}}]}`)
	const want = `{` + pod + `}, spec: {hostname: "yes", subdomain: {UNSET}, priority: {UNSET}, containers: [{name: a, env: [{name: A, value: "on"}],
		ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}], livenessProbe: {exec: {}}}, {name: b, UNSET}]}}`
	before := marshal(t, base)

	merged, err := apply.Merge(base, nil, overlay)
	check(t, err)
	wantManifest(t, merged, want)
	wantEqual(t, "the base", before, marshal(t, base))
	wantEqual(t, "the source", "f.yaml:1", merged.Source())

	generic, err := apply.ToUnstructured(read(pod + `, annotations: {applygen/unset: spec.hostname}}, spec: {subdomain: s}`))
	check(t, err)
	for _, first := range []any{corev1ac.Pod("p", ""), client.ApplyConfigurationFromUnstructured(generic)} {
		mixed, err := apply.Merge[any](first, base, overlay)
		check(t, err)
		wantEqual(t, "the type", fmt.Sprintf("%T", first), fmt.Sprintf("%T", mixed))
		wantEqual(t, "tombstones", tombstones(t, merged), tombstones(t, mixed))
	}

	check(t, apply.Unset(merged, "spec.hostname", "spec.containers[name=a]"))
	wantManifest(t, merged, `{`+pod+`}, spec: {hostname: {UNSET}, subdomain: {UNSET}, priority: {UNSET}, containers: [{name: a, UNSET}, {name: b, UNSET}]}}`)
}

func TestMergeManifestsOfACustomKind(t *testing.T) {
	identity := fmt.Sprintf("apiVersion: %s, kind: Widget, metadata: {name: w, namespace: ns", *widget().GetAPIVersion())
	read := func(text string) *apply.Manifest { return readAll(t, expand("{"+identity+text+"}"))[0] }
	base, overlay := read(`}, spec: {tags: [a]}`), read(`}, spec: {tags: [b, {UNSET, value: c}]}`)

	merged, err := apply.Merge[any](base, overlay, widget())
	check(t, err)
	wantManifest(t, merged, "{"+identity+`}, spec: {tags: [a, b, {UNSET, value: c}]}}`)
	labelled, err := apply.Merge(overlay, read(`, labels: {a: b}}`))
	check(t, err)
	wantManifest(t, labelled, "{"+identity+`, labels: {a: b}}, spec: {tags: [b, {UNSET, value: c}]}}`)

	_, err = apply.Merge(base, overlay)
	wantError(t, err, ".spec", "no schema", "Resolve")
	_, err = apply.Merge(base, read(`, annotations: {applygen/unset: spec.tags}}`))
	wantError(t, err, `"spec.tags"`, "Resolve")
	wantError(t, apply.Unset(base, "spec.tags"), "only the metadata of a Widget", "Resolve")
	wantError(t, apply.Unset(*base, "metadata.labels"), "pass a pointer")
	wantError(t, apply.Unset(new(apply.Manifest), "metadata.labels"), "empty")
}
