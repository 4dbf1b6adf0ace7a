package applier_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	upstreamcorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/applygen/applygen/apply/applier"
	gadgetv1 "github.com/applygen/applygen/apply/applier/internal/gadget/v1"
	admissionv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/admissionregistration/v1"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
	discoveryv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/discovery/v1"
	networkingv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/networking/v1"
	rbacv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/rbac/v1"
)

const claimTemplates = `volumeClaimTemplates: [{metadata: {name: c}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],`

var (
	statefulSet   = kindOf[appsv1ac.StatefulSetApplyConfiguration]("apps/v1", "StatefulSet", strings.Replace(deploymentBase, "spec: {", "spec: {"+claimTemplates, 1))
	networkPolicy = kindOf[networkingv1ac.NetworkPolicyApplyConfiguration]("networking.k8s.io/v1", "NetworkPolicy", `spec: {policyTypes: [Ingress]}`)
	roleBinding   = kindOf[rbacv1ac.RoleBindingApplyConfiguration]("rbac.authorization.k8s.io/v1", "RoleBinding", `roleRef: {kind: Role, name: r}`)
)

// typedCopy returns the object as a typed cache holds it: without its kind.
func (s *subject) typedCopy(obj *unstructured.Unstructured) metav1.Object {
	s.Helper()
	var typed metav1.Object = &gadgetv1.Gadget{}
	if s.gvk != gadget.gvk {
		empty, err := scheme.Scheme.New(s.gvk)
		s.check(err)
		typed = empty.(metav1.Object)
	}
	obj = obj.DeepCopy()
	delete(obj.Object, "apiVersion")
	delete(obj.Object, "kind")
	s.check(utiljson.Unmarshal(s.encode(obj.Object), typed))
	return typed
}

// judged returns the verdicts on an unstructured and on a typed object.
func (s *subject) judged(live *unstructured.Unstructured, text string, opts ...applier.Option) (verdicts []bool) {
	s.Helper()
	judge := applier.IsNoOp
	if s.subresource != "" {
		judge = applier.IsStatusNoOp
	}
	before := live.DeepCopy()
	for _, obj := range []metav1.Object{live, s.typedCopy(live)} {
		verdict, err := judge(s.config(text), obj, "m", s.options(opts)...)
		s.check(err)
		verdicts = append(verdicts, verdict)
	}
	s.wantEqual("the judged object", before, live)
	return verdicts
}

// isTrulyNoOp asks the server.
func (s *subject) isTrulyNoOp(live *unstructured.Unstructured, text string, opts ...applier.Option) bool {
	s.Helper()
	result, err := s.apply("m", text, opts...)
	return err == nil && cmp.Equal(s.state(live), s.state(result))
}

func TestNoOpCases(t *testing.T) {
	t.Parallel()
	const fieldRef = `env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name%s}}}]`
	for name, tc := range map[string]struct {
		kind          kind
		first, second string
		// meanwhile is an apply by another manager.
		meanwhile string
		noOp      bool
	}{
		"same":                          {configMap, `data: {a: a}`, `data: {a: a}`, `data: {z: z}`, true},
		"changed":                       {configMap, `data: {a: a}`, `data: {a: b}`, ``, false},
		"dropped":                       {configMap, `data: {a: a, b: b}`, `data: {a: a}`, ``, false},
		"dropped but shared":            {configMap, `data: {a: a, base: b}`, `data: {a: a}`, ``, false},
		"equal but not owned":           {configMap, `data: {a: a}`, `data: {a: a, base: b}`, ``, false},
		"settled tombstone":             {configMap, `data: {x: {UNSET}}`, `data: {x: {UNSET}}`, ``, true},
		"new tombstone":                 {configMap, `data: {a: a}`, `data: {a: a, x: {UNSET}}`, ``, false},
		"lifted tombstone":              {configMap, `data: {a: a, x: {UNSET}}`, `data: {a: a}`, ``, false},
		"held default":                  {deployment, `spec: {revisionHistoryLimit: {UNSET}}`, `spec: {revisionHistoryLimit: {UNSET}}`, ``, true},
		"list order":                    {deployment, inApp(`env: [{name: A}, {name: B}]`), inApp(`env: [{name: B}, {name: A}]`), ``, false},
		"another's item in between":     {deployment, inApp(`env: [{name: A}, {name: B}]`), inApp(`env: [{name: A}, {name: B}]`), inApp(`env: [{name: A}, {name: Z}, {name: B}]`), true},
		"quantity":                      {deployment, inApp(`resources: {limits: {cpu: "1"}}`), inApp(`resources: {limits: {cpu: 1000m}}`), ``, true},
		"default in an atomic value":    {deployment, inApp(fmt.Sprintf(fieldRef, "")), inApp(fmt.Sprintf(fieldRef, "")), ``, true},
		"that default, shared":          {deployment, inApp(fmt.Sprintf(fieldRef, "")), inApp(fmt.Sprintf(fieldRef, "")), inApp(fmt.Sprintf(fieldRef, ", apiVersion: v1")), false},
		"dropped in an atomic value":    {gadget, `spec: {engines: [{name: e, power: 9}]}`, `spec: {engines: [{name: e}]}`, ``, false},
		"declared default":              {gadget, `spec: {engines: [{name: e}]}`, `spec: {engines: [{name: e}]}`, ``, true},
		"empty set, which has no owner": {gadget, `spec: {text: t}`, `spec: {text: t, tags: []}`, ``, false},
		"zero in an atomic value":       {gadget, `spec: {shelves: [{left: l}]}`, `spec: {shelves: [{left: l, right: ""}]}`, ``, false},
		"zero that the Go type drops":   {gadget, `spec: {text: ""}`, `spec: {text: ""}`, `spec: {text: ""}`, true},
		"zero that is not stored":       {deployment, `spec: {paused: false}`, `spec: {paused: false}`, ``, true},
		"write-only field":              {secret, `stringData: {a: a}`, `stringData: {a: a}`, ``, true},
		"write-only field, shared":      {secret, `stringData: {a: a}`, `stringData: {a: a}`, `data: {a: YQ==}`, true},
		"write-only field, changed":     {secret, `stringData: {a: a}`, `stringData: {a: b}`, ``, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := existing(t, tc.kind)
			s.mustApply("m", tc.first)
			if tc.meanwhile != "" {
				s.mustApply("other", tc.meanwhile)
			}
			live := s.get()
			s.wantEqual("verdicts", []bool{tc.noOp, tc.noOp}, s.judged(live, tc.second))
			s.wantEqual("the server's verdict", tc.noOp, s.isTrulyNoOp(live, tc.second, applier.Force))
		})
	}
}

func TestCodedDefaults(t *testing.T) {
	t.Parallel()
	const template = `template: {spec: {dnsPolicy: {UNSET}, schedulerName: {UNSET}, securityContext: {UNSET}, terminationGracePeriodSeconds: {UNSET},
		volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}, {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}]}}]}}],
		containers: [{name: app, livenessProbe: {tcpSocket: {port: 1}, timeoutSeconds: {UNSET}, periodSeconds: {UNSET}, successThreshold: {UNSET}, failureThreshold: {UNSET}}}]}}`
	for _, tc := range []struct {
		kind kind
		text string
	}{
		{deployment, `spec: {replicas: {UNSET}, revisionHistoryLimit: {UNSET}, progressDeadlineSeconds: {UNSET}, strategy: {rollingUpdate: {UNSET}}, ` + template + `}`},
		{statefulSet, `spec: {replicas: {UNSET}, revisionHistoryLimit: {UNSET}, ` + template + `}`},
		{statefulSet, ``},
		{service, `spec: {ports: [{name: a, port: 2, targetPort: {UNSET}}]}`},
		{networkPolicy, `spec: {ingress: [{ports: [{port: 80}]}]}`},
		{roleBinding, `{roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: u}, {kind: Group, name: g}, {kind: ServiceAccount, name: s}]}`},
		{kindOf[discoveryv1ac.EndpointSliceApplyConfiguration]("discovery.k8s.io/v1", "EndpointSlice", `{addressType: IPv4, ports: [{port: 1}]}`), ``},
		{kindOf[admissionv1ac.ValidatingWebhookConfigurationApplyConfiguration]("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration",
			`webhooks: [{name: a.b.example, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: none, namespace: none}},
				rules: [{operations: [CREATE], apiGroups: [none.example], apiVersions: [v1], resources: [none]}]}]`), ``},
	} {
		s := absent(t, tc.kind)
		if tc.text == "" {
			tc.text = tc.kind.base
		} else {
			s.mustApply("base", tc.kind.base)
			s.disown("base")
		}
		live := s.mustApply("m", tc.text, applier.Force)
		s.wantEqual("verdicts on "+tc.text, []bool{true, true}, s.judged(live, tc.text))
		s.wantEqual("the server's verdict on "+tc.text, true, s.isTrulyNoOp(live, tc.text))
	}
}

func TestLive(t *testing.T) {
	t.Parallel()
	const config = `data: {a: a, x: {UNSET}}`
	s := existing(t, configMap)
	live := s.mustApply("m", config)
	var into corev1.ConfigMap
	result, requests := s.counted("m", config, applier.Live(s.typedCopy(live)), applier.Into(&into))
	s.wantRequests(requests)
	s.wantEqual("the result", live, result)
	s.wantEqual("the data", map[string]string{"base": "b", "a": "a"}, into.Data)

	stripped := live.DeepCopy()
	stripped.SetManagedFields(nil)
	for _, doubtful := range []metav1.Object{stripped, &corev1.ConfigMap{}, (*corev1.ConfigMap)(nil), nil} {
		_, requests = s.counted("m", config, applier.Live(doubtful))
		s.wantRequests(requests, "get", "apply")
	}
	for _, opt := range []applier.Option{applier.NoHold, applier.Adopt("old")} {
		s.update("old", `data: {o: o}`)
		s.wantEqual("verdicts", []bool{false, false}, s.judged(s.get(), config, opt))
	}

	live = s.mustApply("m", `data: {a: a}`)
	noOp, err := applier.IsNoOp(upstreamcorev1.ConfigMap(s.name, namespace).WithData(map[string]string{"a": "a"}), live, "m")
	s.check(err)
	s.wantEqual("the verdict without a schema", false, noOp)
}

// A pattern is a manifest with alternatives, written <a|b|c>.
type pattern struct {
	kind        kind
	subresource string
	text        string
}

var alternatives = regexp.MustCompile(`<[^>]*>`)

func (p pattern) expand(choices []int) string {
	next := 0
	return alternatives.ReplaceAllStringFunc(p.text, func(group string) string {
		options := strings.Split(group[1:len(group)-1], "|")
		next++
		return options[choices[next-1]%len(options)]
	})
}

func (p pattern) choose(random *rand.Rand) []int {
	choices := make([]int, len(alternatives.FindAllString(p.text, -1)))
	for i := range choices {
		choices[i] = random.IntN(1000)
	}
	return choices
}

const (
	metadataPattern = `metadata: {<|labels: {a: a},|labels: {a: b, c: c},|labels: {a: {UNSET}},> <|annotations: {a: a},|annotations: {a: {UNSET}, b: b},>
		<||finalizers: [a.io/a, a.io/b]|finalizers: [a.io/b, a.io/a]|finalizers: [{UNSET, value: a.io/a}]>}`
	podSpecPattern = `{<|hostNetwork: false,|hostname: h,|hostname: {UNSET},|dnsPolicy: {UNSET},|dnsPolicy: Default,>
		<|nodeSelector: {a: a},|nodeSelector: {a: a, b: b},|nodeSelector: {},> <|tolerations: [{key: a}],|tolerations: [{key: a, operator: Exists}],|tolerations: [],>
		<|volumes: [{name: v, emptyDir: {}}],|volumes: [{name: v, UNSET}],|volumes: [{name: p, projected: {sources: [{serviceAccountToken: {path: t}}]}}],>
		containers: [<|{name: side, image: s},|{name: side, UNSET},> {name: app, image: <app|app:2>, <|args: [a, b],|args: [b, a],|args: {UNSET},>
			<|resources: {limits: {cpu: "1"}},|resources: {limits: {cpu: 1000m, memory: 1024Mi}},|resources: {limits: {memory: 1Gi}},|resources: {limits: {cpu: "0.5"}},|resources: {},>
			<|ports: [{containerPort: 80}],|ports: [{containerPort: 80, protocol: TCP}],|ports: [{containerPort: 80, UNSET}],>
			<|livenessProbe: {httpGet: {port: 80}},|livenessProbe: {httpGet: {port: 80}, periodSeconds: {UNSET}},|livenessProbe: {UNSET},>
			env: [<|{name: A, value: a}, {name: B},|{name: B}, {name: A, value: a},|{name: A, value: ""},|{name: A, UNSET},>
				{name: F, valueFrom: {fieldRef: {<|apiVersion: v1,> fieldPath: <metadata.name|spec.nodeName>}}}]}]}`
	contentPattern = `{<count: 0|count: 1>, <|text: a,|text: "",|text: {UNSET},> <|size: "1",|size: 1000m,|size: 2Gi,>
		<|box: {},|box: {left: l},|box: {left: {UNSET}, right: r},> <|engine: {name: e},|engine: {name: e, power: 9},|engine: {name: e, power: {UNSET}},|engine: {UNSET},>
		<|entries: {a: a},|entries: {a: b, b: b},|entries: {a: {UNSET}},|entries: {},> <|tags: [a, b],|tags: [b, a],|tags: [{UNSET, value: a}, b],|tags: [],>
		<|ports: [{port: 1}],|ports: [{port: 1, protocol: TCP}, {port: 1, protocol: UDP}],|ports: [{port: 1, UNSET}],>
		<|items: [{name: a}, {name: b, value: v}],|items: [{name: b}, {name: a}],|items: [{name: a, ports: [{port: 1}]}],|items: [{name: b, value: {UNSET}}],>
		<|engines: [{name: e}],|engines: [{name: e, power: 5}],|engines: [{name: e, power: 9}],|engines: [],>}`
)

func patterns() []pattern {
	manifest := func(members ...string) string {
		return "{" + strings.Join(append(members, metadataPattern), ", ") + "}"
	}
	const template = `template: {metadata: {labels: {app: a}}, spec: ` + podSpecPattern + `}`
	return []pattern{
		{deployment, "", manifest(`spec: {<|replicas: 0,|replicas: 1,|replicas: {UNSET},> <|paused: false,|paused: true,>
			<|strategy: {type: RollingUpdate},|strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}},|strategy: {type: Recreate, rollingUpdate: {UNSET}},> ` + template + `}`)},
		{deployment, "status", `status: {<replicas: 0|replicas: 2>, <|collisionCount: 0,|collisionCount: {UNSET},>
			<|conditions: [{type: A, status: "True"}, {type: B, status: "False"}]|conditions: [{type: B, status: "False"}, {type: A, status: "True"}]|conditions: [{type: A, UNSET}]|conditions: [{type: A, status: "True", lastTransitionTime: "2020-01-01T01:00:00+01:00"}]>}`},
		{statefulSet, "", manifest(`spec: {<|` + claimTemplates + `> ` + template + `}`)},
		{configMap, "", manifest(`data: {<|a: a,|a: "",|a: {UNSET},> <|b: b|b: c|b: {UNSET}>}`, `binaryData: {<|x: YQ==|x: Yg==|x: {UNSET}>}`)},
		{secret, "", manifest(`data: {<|a: YQ==|a: Yg==|a: {UNSET}>}`, `stringData: {<|s: s|s: t>}`)},
		{service, "", manifest(`spec: {<|selector: {a: a},|selector: {a: b},|selector: {UNSET},> <|sessionAffinity: None,|sessionAffinity: ClientIP,>
			<|publishNotReadyAddresses: false,|publishNotReadyAddresses: true,> ports: [{name: a, port: 2, <|targetPort: 2|targetPort: http|targetPort: {UNSET}>},
			<|{name: b, port: 3, protocol: UDP}|{name: b, port: 3}|{port: 3, UNSET}>]}`)},
		{networkPolicy, "", manifest(
			`spec: {podSelector: {<|matchLabels: {a: a}>}, <|ingress: [{}]|ingress: [{ports: [{port: 80}]}]|ingress: [{ports: [{port: 80, protocol: UDP}]}]|ingress: {UNSET}>}`)},
		{roleBinding, "", manifest(
			`roleRef: {<|apiGroup: rbac.authorization.k8s.io,> kind: Role, name: r}`, `subjects: [{kind: <ServiceAccount|User|Group>, name: <a|b>}]`)},
		{gadget, "", manifest(`spec: ` + contentPattern)},
		{gadget, "", manifest(`spec: ` + contentPattern)},
		{gadget, "status", `status: ` + contentPattern},
	}
}

// disturb lets another manager write. Some of what it tries is invalid.
func (p pattern) disturb(s *subject, random *rand.Rand, mine []int) {
	choices := p.choose(random)
	for i := range choices {
		if random.IntN(3) > 0 {
			choices[i] = mine[i]
		}
	}
	text := p.expand(choices)
	switch random.IntN(4) {
	case 0:
		s.disown("other")
	case 1:
		_, _ = s.send(types.MergePatchType, s.manifest(strings.ReplaceAll(text, "{UNSET}", "null")), metav1.PatchOptions{FieldManager: "updater"})
	default:
		_, _ = s.apply("other", text, applier.Force)
	}
}

func TestNoOpsAtRandom(t *testing.T) {
	t.Parallel()
	const objects, steps = 4, 30
	var cases, noOps, skipped atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d cases, each judged twice; %d were no-ops, of which %.1f%% were skipped", cases.Load(), noOps.Load(), 50*float64(skipped.Load())/float64(noOps.Load()))
		if cases.Load() < 1000 || noOps.Load() < cases.Load()/4 || noOps.Load() > cases.Load()*3/4 || skipped.Load()*50 < noOps.Load()*95 {
			t.Error("want 1,000 cases, a fair share of them no-ops, and 95% of those skipped")
		}
	})
	for i, p := range patterns() {
		t.Run(fmt.Sprint(i, "-", p.kind.gvk.Kind, p.subresource), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(i), 0))
			for range objects {
				s, choices := existing(t, p.kind).on(p.subresource), p.choose(random)
				opts := []applier.Option{applier.Force}
				if random.IntN(4) == 0 {
					opts = append(opts, applier.NoHold)
				}
				for range steps {
					switch random.IntN(5) {
					case 0, 1:
						choices[random.IntN(len(choices))] = random.IntN(1000)
					case 2:
						p.disturb(s, random, choices)
					}
					live, text := s.get(), p.expand(choices)
					verdicts, noOp := s.judged(live, text, opts...), s.isTrulyNoOp(live, text, opts...)
					if cases.Add(1); noOp {
						noOps.Add(1)
					}
					for _, verdict := range verdicts {
						if verdict && !noOp {
							t.Fatalf("skipped a needed apply of %s:\n%s", s.manifest(text), cmp.Diff(s.state(live), s.state(s.get())))
						} else if verdict {
							skipped.Add(1)
						}
					}
				}
			}
		})
	}
}
