package applier_test

import (
	"testing"
	"time"

	"github.com/applygen/applygen/apply/applier"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func TestServiceAccountGoesUnderBothNames(t *testing.T) {
	t.Parallel()
	const tombstone = `spec: {template: {spec: {serviceAccountName: {UNSET}}}}`
	s := existing(t, deployment)
	s.setAs("apply", `spec: {template: {spec: {serviceAccountName: admin}}}`)
	live := s.mustApply("m", tombstone, applier.Force)
	s.want("spec.template.spec.serviceAccountName", `null`)
	s.wantEqual("verdicts", []bool{true, true}, s.judged(live, tombstone))
}

func TestFieldsThatTheServerPreserves(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		kind                 kind
		set, tombstone, want string
	}{
		{service, `spec: {clusterIP: None, ports: [{port: 1}]}`, `spec: {clusterIP: {UNSET}}`, "remove [.spec.clusterIP]"},
		{service, `spec: {type: NodePort, ports: [{port: 1, nodePort: 30005}]}`, `spec: {ports: [{port: 1, nodePort: {UNSET}}]}`, ".nodePort]"},
		{kindOf[corev1ac.NamespaceApplyConfiguration]("v1", "Namespace", ""), `spec: {finalizers: [a.io/x]}`, `spec: {finalizers: {UNSET}}`, "remove [.spec.finalizers]"},
		{secret, `stringData: {a: a}`, `stringData: {a: {UNSET}}`, "put the tombstone there"},
	} {
		s := absent(t, tc.kind)
		before := s.mustApply("other", tc.set)
		_, err := s.apply("m", tc.tombstone, applier.Force)
		s.wantError(err, tc.want)
		s.wantUnwritten(before)
		s.delete() // frees the node port
	}
	s := absent(t, service)
	s.mustApply("other", `spec: {type: NodePort, ports: [{port: 1, nodePort: 30006}]}`)
	s.mustApply("m", `spec: {type: ClusterIP, ports: [{port: 1, nodePort: {UNSET}}]}`, applier.Force)
	s.want("spec.ports", `[{port: 1, protocol: TCP, targetPort: 1}]`)
}

func TestRepeatedListItems(t *testing.T) {
	t.Parallel()
	s := existing(t, deployment)
	s.update("other", inApp(`image: app, env: [{name: A, value: first}, {name: A, value: second}]`))
	before := s.get()
	_, err := s.apply("m", inApp(`env: [{name: A, value: {UNSET}}]`), applier.Force)
	s.wantError(err, `.env[name="A"] is in the object more than once`)
	s.wantUnwritten(before)

	plan := s.plan(inApp(`env: [{name: A, UNSET}]`), applier.Force)
	s.wantEqual("the old value", `[{"name":"A","value":"first"},{"name":"A","value":"second"}]`, string(plan.Changes()[0].Old))
	s.check(s.applyPlan(plan))
	s.wantPrinted(s.plan(inApp(`env: [{name: A, UNSET}]`)), "update Deployment default/NAME as \"m\"\n  no changes\n")
}

// A zero that is not stored makes the server renew the manager's time.
func TestSettledTombstoneAsTimePasses(t *testing.T) {
	t.Parallel()
	const config = `spec: {paused: false, minReadySeconds: {UNSET}}`
	s := existing(t, deployment)
	before := s.mustApply("m", config)
	time.Sleep(2 * time.Second)
	s.mustApply("m", config)
	s.wantUnwritten(before)
}
