package fake_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	gadgetac "github.com/applygen/applygen/apply/applier/internal/gadget/applyconfiguration/gadget/v1"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

var (
	configMap  = kindOf[corev1ac.ConfigMapApplyConfiguration]("v1", "ConfigMap")
	secret     = kindOf[corev1ac.SecretApplyConfiguration]("v1", "Secret")
	deployment = kindOf[appsv1ac.DeploymentApplyConfiguration]("apps/v1", "Deployment")
	gadget     = kindOf[gadgetac.GadgetApplyConfiguration]("applier.example.com/v1", "Gadget")
	// Scenarios use no builders of these.
	budget      = kindOf[corev1ac.ConfigMapApplyConfiguration]("policy/v1", "PodDisruptionBudget")
	clusterRole = kindOf[corev1ac.ConfigMapApplyConfiguration]("rbac.authorization.k8s.io/v1", "ClusterRole")
)

// deploymentWith spells out every default, since the fake fills in none.
func deploymentWith(container string) string {
	return `spec: {replicas: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 9, strategy: {type: Recreate}, selector: {matchLabels: {a: a}},
  template: {metadata: {labels: {a: a}}, spec: {dnsPolicy: Default, restartPolicy: Always, schedulerName: s, securityContext: {}, terminationGracePeriodSeconds: 1,
  containers: [{name: app, image: app, imagePullPolicy: Never, terminationMessagePath: /t, terminationMessagePolicy: File, ` + container + `}]}}}`
}

func inApp(fields string) string {
	return `spec: {template: {spec: {containers: [{name: app, ` + fields + `}]}}}`
}

var scenarios = []struct {
	name  string
	kinds []kind
	steps []step
}{
	{"conflicts", []kind{configMap, gadget, clusterRole}, []step{
		{"apply a dry", `metadata: {labels: {k: a}}`, 200},
		{"apply a", `metadata: {labels: {k: a, l: a}}`, 200},
		{"apply a", `metadata: {labels: {k: a, l: a}}`, 200},
		{"apply b", `metadata: {labels: {k: b}}`, 409},
		{"apply b", `metadata: {labels: {k: a}}`, 200},
		{"apply b force dry", `metadata: {labels: {l: b}}`, 200},
		{"apply b force", `metadata: {labels: {l: b}}`, 200},
		{"merge -", `metadata: {labels: {k: c}}`, 200},
		{"apply a", `metadata: {labels: {k: a}}`, 409},
		{"apply b", `{}`, 200},
		{"apply -", `{}`, 422},
		{"merge a force", `{}`, 422},
	}},
	{"preconditions", []kind{configMap, gadget}, []step{
		{"get -", ``, 404},
		{"merge a", `{}`, 404},
		{"update a", `metadata: {resourceVersion: "5"}`, 404},
		{"delete -", `{}`, 404},
		{"apply a", `metadata: {uid: other}`, 409},
		{"create a", `metadata: {resourceVersion: "5"}`, 500},
		{"apply a dry", `metadata: {resourceVersion: "1"}`, 200},
		{"apply a", `metadata: {resourceVersion: "1", labels: {k: a}}`, 200},
		{"apply a", `metadata: {resourceVersion: "1", labels: {k: b}}`, 409},
		{"apply a", `metadata: {resourceVersion: $RV, uid: $UID, labels: {k: b}}`, 200},
		{"apply a", `metadata: {uid: other}`, 422},
		{"apply a", `metadata: {name: other}`, 400},
		{"apply a", `metadata: {namespace: other}`, 400},
		{"create a", `{}`, 409},
		{"update a", `metadata: {resourceVersion: "1"}`, 409},
		{"update a", `metadata: {resourceVersion: $RV, uid: other}`, 409},
		{"update a", `metadata: {resourceVersion: $RV, generation: 7, labels: {k: c}}`, 200},
		{"json a", `[{op: add, path: /metadata/resourceVersion, value: "1"}]`, 409},
		{"json a", `[{op: test, path: /metadata/name, value: other}]`, 422},
		{"json a", `{}`, 400},
		{"merge a", `metadata: {uid: other}`, 422},
		{"merge a", `metadata: {labels: {"not a key": a}}`, 422},
		{"merge a", `metadata: {deletionTimestamp: "2020-01-01T00:00:00Z"}`, 422},
		{"delete -", `preconditions: {uid: other}`, 409},
		{"delete -", `preconditions: {resourceVersion: "1"}`, 409},
		{"delete - dry", `{}`, 200},
		{"delete -", `preconditions: {uid: $UID, resourceVersion: $RV}`, 200},
		{"create a dry", `metadata: {labels: {k: a}}`, 200},
		{"create -", `metadata: {uid: mine, labels: {k: a}}`, 200},
	}},
	{"finalizers", []kind{configMap, gadget}, []step{
		{"apply a", `metadata: {finalizers: [example.com/a]}`, 200},
		{"apply b", `metadata: {finalizers: [example.com/b]}`, 200},
		{"delete - dry", `{}`, 200},
		{"delete -", `{}`, 200},
		{"delete -", `{}`, 200},
		{"apply c", `metadata: {finalizers: [example.com/c]}`, 422},
		{"apply a", `metadata: {labels: {k: a}}`, 200},
		{"merge b dry", `metadata: {finalizers: null}`, 200},
		{"merge b", `metadata: {finalizers: null}`, 200},
		{"get -", ``, 404},
		{"apply a", `metadata: {labels: {k: a}}`, 200},
		{"delete -", `propagationPolicy: Foreground`, 200},
		{"delete -", `propagationPolicy: Orphan`, 200},
		{"delete -", `propagationPolicy: Background`, 200},
	}},
	{"managedFields", []kind{configMap, gadget}, []step{
		{"apply a", `metadata: {labels: {k: a}}`, 200},
		{"json b", `[{op: replace, path: /metadata/managedFields/0/manager, value: c}]`, 200},
		{"json b", `[{op: replace, path: /metadata/managedFields/0/operation, value: Bad}]`, 200},
		{"json b", `[{op: remove, path: /metadata/managedFields}]`, 200},
		{"apply a", `metadata: {managedFields: [{manager: a}]}`, 400},
		{"json b", `[{op: add, path: /metadata/managedFields, value: [{}]}]`, 200},
		{"merge b", `metadata: {labels: {l: b}}`, 200},
		{"apply a", `metadata: {labels: {k: b}}`, 409},
		{"apply a force", `metadata: {labels: {k: b}}`, 200},
		{"json b", `[{op: add, path: /metadata/managedFields, value: []}]`, 200},
	}},
	{"a built-in kind goes through its Go type", []kind{configMap}, []step{
		{"apply a status", `data: {k: a}`, 404},
		{"create a strict", `{bogus: 1}`, 400},
		{"create a", `data: {k: 1}`, 400},
		{"create a", `{data: {k: a}, binaryData: {}, bogus: 1}`, 200},
		{"update b", `data: {k: b}`, 200},
		{"apply a", `{bogus: 1}`, 500},
		{"apply a", `data: {l: null}`, 200},
		{"merge a", `data: {k: 1}`, 422},
		{"merge a strict", `{bogus: 1}`, 422},
		{"strategic a", `data: {$patch: replace, m: a}`, 200},
		{"get - status", ``, 404},
	}},
	{"stringData", []kind{secret}, []step{
		{"apply a", `{type: Opaque, stringData: {k: a}}`, 200},
		{"apply a", `{type: Opaque, stringData: {k: a}}`, 200},
		{"merge b", `stringData: {l: b}`, 200},
		{"applier c force", `data: {l: {UNSET}}`, 200},
	}},
	{"a built-in status", []kind{budget}, []step{
		{"apply a status", `status: {expectedPods: 1}`, 404},
		{"apply a", `{spec: {minAvailable: 1}, status: {expectedPods: 1}}`, 200},
		{"apply b status", `{spec: {minAvailable: 2}, status: {expectedPods: 2}}`, 200},
		{"merge c status", `{metadata: {annotations: {k: c}}, status: {currentHealthy: 1}}`, 200},
		{"apply a", `spec: {minAvailable: 50%}`, 200},
		{"update c status", `{metadata: {resourceVersion: $RV}, status: {expectedPods: 3}}`, 200},
	}},
	{"a Deployment", []kind{deployment}, []step{
		{"apply a", deploymentWith(`env: [{name: A, value: a}, {name: B}], resources: {limits: {cpu: 0.5}}`), 200},
		{"apply a", deploymentWith(`env: [{name: A, value: a}, {name: B}], resources: {limits: {cpu: 500m}}`), 200},
		{"strategic b", inApp(`env: [{name: C, value: c}]`), 200},
		{"merge b", `metadata: {annotations: {k: b}}`, 200},
		{"applier c", inApp(`env: [{name: A, UNSET}]`), 409},
		{"plan c force", inApp(`env: [{name: A, UNSET}], resources: {limits: {UNSET}}`), 200},
		{"approve c", `{}`, 200},
		{"apply a", deploymentWith(`env: [{name: A, value: a}]`), 409},
		{"apply d status", `status: {replicas: 2, readyReplicas: 1}`, 200},
		{"applier c status force", `status: {readyReplicas: {UNSET}}`, 200},
	}},
	{"a custom resource goes through its schema", []kind{gadget}, []step{
		{"create a strict", `spec: {bogus: 1}`, 400},
		{"create a", `spec: {count: a}`, 422},
		{"create a", `{spec: {bogus: 1, text: null, engine: {name: e}, ports: [{port: 1}], size: 1Gi}, status: {count: 1}}`, 200},
		{"update a", `spec: {count: 1}`, 422},
		{"apply b", `spec: {bogus: 1}`, 500},
		{"apply b", `spec: {text: null}`, 422},
		{"apply b", `spec: {ports: [{port: 1, label: b}, {port: 1, protocol: UDP}], tags: [b]}`, 200},
		{"apply b", `spec: {tags: [b, b]}`, 500},
		{"merge a", `spec: {engine: {power: null}, entries: {}, count: 0}`, 200},
		{"strategic a", `{}`, 415},
	}},
	{"a custom resource's status", []kind{gadget}, []step{
		{"apply a status", `status: {count: 1}`, 404},
		{"apply a", `{spec: {count: 1}, status: {count: 1}}`, 200},
		{"apply b status", `{spec: {count: 2}, status: {count: 2, text: b}}`, 200},
		{"merge c status", `{metadata: {labels: {k: c}}, status: {count: 3}}`, 200},
		{"merge c", `status: {count: 4}`, 200},
		{"json c status dry", `[{op: add, path: /status, value: {count: 5}}]`, 200},
		{"applier d status force dry", `status: {text: {UNSET}}`, 200},
		{"applier d status force", `status: {text: {UNSET}}`, 200},
		{"apply b status", `status: {text: b}`, 409},
		{"get - status", ``, 200},
	}},
	{"two versions", []kind{gadget}, []step{
		{"apply a v2", `spec: {text: a, entries: {k: a, l: a}}`, 200},
		{"apply a v2", `spec: {text: a, entries: {k: a, l: a}}`, 200},
		{"apply b", `spec: {text: b}`, 409},
		{"merge c v2", `spec: {count: 1}`, 200},
		{"merge c", `spec: {tags: [c]}`, 200},
		{"applier b force", `spec: {entries: {k: {UNSET}, m: b}}`, 200},
		{"apply a v2", `spec: {entries: {k: a}}`, 409},
		{"apply a", `spec: {entries: {l: a}}`, 200},
		{"get - v2", ``, 200},
	}},
	{"an owner keeps an empty parent alive", []kind{gadget}, []step{
		{"apply a", `spec: {count: 1, entries: {k: a}}`, 200},
		{"json b", `[{op: add, path: /metadata/managedFields/-, value: {manager: "b:unset", operation: Apply,
  apiVersion: applier.example.com/v1, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:entries": {"f:l": {}}}}}}]`, 200},
		{"apply a", `spec: {count: 1}`, 422},
		{"applier a", `spec: {count: 1}`, 200},
	}},
	{"an apply empties a map in metadata that has another owner", []kind{configMap, gadget}, []step{
		{"create old", `metadata: {labels: {k: o}}`, 200},
		{"applier a force nohold", `metadata: {labels: {k: {UNSET}}}`, 200},
		{"apply a", `{}`, 200},
		{"apply a", `{}`, 200},
		{"merge old", `metadata: {annotations: {k: o}}`, 200},
		{"apply a force", `metadata: {annotations: {k: a}}`, 200},
		{"apply a", `{}`, 200},
		{"merge b dry", `{}`, 200},
		{"merge b", `{}`, 200},
		{"merge b", `{}`, 200},
	}},
	{"empty metadata is stored unseen", []kind{gadget}, []step{
		{"apply a", `metadata: {finalizers: []}`, 200},
		{"merge b v2", `{}`, 200},
		{"merge b v2", `{}`, 200},
		{"apply a", `metadata: {ownerReferences: [], labels: {}}`, 200},
		{"merge b status", `{}`, 200},
		{"merge b status", `{}`, 200},
	}},
	{"tombstones, Adopt and plans", []kind{configMap, gadget}, []step{
		{"applier a", `metadata: {labels: {k: {UNSET}}}`, 404},
		{"create old", `metadata: {labels: {k: o, l: o, m: o}, annotations: {k: o}}`, 200},
		{"applier a", `metadata: {labels: {k: {UNSET}}}`, 409},
		{"applier a force dry", `metadata: {labels: {k: {UNSET}, p: a}}`, 200},
		{"applier a force", `metadata: {labels: {k: {UNSET}, p: a}}`, 200},
		{"applier a", `metadata: {labels: {k: {UNSET}, p: a}}`, 200},
		{"apply b", `metadata: {labels: {k: b}}`, 409},
		{"plan a adopt=old", `metadata: {labels: {l: o}}`, 200},
		{"approve a", `{}`, 200},
		{"plan a force", `metadata: {labels: {l: {UNSET}}}`, 200},
		{"merge b", `metadata: {labels: {l: b}}`, 200},
		{"approve a", `{}`, stale},
	}},
}

func TestScenariosAgreeWithKubeAPIServer(t *testing.T) {
	apiserver, fakes := clusters(t)
	for _, scenario := range scenarios {
		for _, k := range scenario.kinds {
			t.Run(scenario.name+"/"+k.gvk.Kind, func(t *testing.T) { compare(t, apiserver, fakes, k, scenario.steps) })
		}
	}
}

// Builders do not say what is required, and the gadget's differ from its CRD on purpose.
func TestWhatOnlyACRDSaysAgreesWithKubeAPIServer(t *testing.T) {
	apiserver, fakes := clusters(t)
	compare(t, apiserver, fakes[:1], gadget, []step{
		{"apply a", `spec: {engine: {power: 1}}`, 422},
		{"apply a", `spec: {count: 1.5}`, 422},
		{"apply a", `spec: {sealed: {k: a}, newer: [{name: a}]}`, 200},
		{"apply b", `spec: {sealed: {l: b}}`, 409},
	})
}

var histories = flag.Int("histories", 20, "how many random histories to compare with kube-apiserver")

func TestRandomHistoriesAgreeWithKubeAPIServer(t *testing.T) {
	apiserver, fakes := clusters(t)
	codes := map[int32]int{}
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			var steps []step
			for range 15 {
				steps = append(steps, randomStep(random))
			}
			for _, code := range compare(t, apiserver, fakes, gadget, steps) {
				codes[code]++
			}
		})
	}
	if t.Logf("steps by code: %v", codes); codes[200] == 0 || codes[409] == 0 {
		t.Error("the histories lack successes or conflicts")
	}
}

func randomStep(random *rand.Rand) step {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	verb, top := pick("apply", "apply", "applier", "applier", "merge"), pick("spec", "spec", "spec", "status")
	request := []string{verb, pick("a", "b", "c"), pick("", "", "", "dry")}
	if top == "status" {
		request = append(request, "status")
	}
	if verb != "merge" {
		request = append(request, pick("", "force"))
	}
	if verb != "applier" {
		request = append(request, pick("", "", "v2"))
	}
	value := func() string {
		return pick("p", "q", map[string]string{"apply": "p", "applier": "{UNSET}", "merge": "null"}[verb])
	}
	fields := []string{
		"text: " + value(),
		"box: {" + pick("left", "right") + ": " + value() + "}",
		"entries: {" + pick("k", "l") + ": " + value() + "}",
		"items: [{name: " + pick("k", "l") + ", value: " + value() + "}]",
		"ports: [{port: 1, protocol: " + pick("TCP", "UDP") + "}]",
		"tags: [" + pick("", "k", "l") + "]",
	}
	random.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	metadata := pick("", "", "annotations: {"+pick("k", "l")+": "+value()+"}")
	if top == "status" {
		metadata = ""
	}
	return step{request: strings.Join(request, " "), body: fmt.Sprintf("{metadata: {%s}, %s: {%s}}", metadata, top, strings.Join(fields[:1+random.IntN(3)], ", "))}
}
