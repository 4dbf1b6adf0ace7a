package generators_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/applygen/applygen/internal/testmodule"
)

func TestMisuseDoesNotCompile(t *testing.T) {
	t.Parallel()
	// Each misuse has a twin that compiles, so that it fails for its own reason.
	cases := []struct{ valid, misuse, message string }{
		{`core.Container().UnsetPortsItem(80, "TCP")`, `core.Container().UnsetPortsItem("80", "TCP")`, "cannot use"},
		{`core.Container().UnsetPortsItem(80, "UDP")`, `core.Container().UnsetPortsItem(80)`, "not enough arguments"},
		{`core.Container().EditEnvItem("A", nil)`, `core.Container().EditEnvItem(1, nil)`, "cannot use"},
		{`core.ConfigMap("a", "b").UnsetDataKey("k")`, `core.ConfigMap("a", "b").UnsetDataKey(1)`, "cannot use"},
		{`core.PodSpec().UnsetNodeSelector()`, `core.PodSpec().UnsetNodeSelectorKey("k")`, "undefined"},
		{`core.PodSpec().UnsetTolerations()`, `core.PodSpec().UnsetTolerationsItem("k")`, "undefined"},
		{`core.Container().UnsetArgs()`, `core.Container().UnsetArgsItem("-v")`, "undefined"},
		{`core.ObjectFieldSelector().WithFieldPath("a")`, `core.ObjectFieldSelector().UnsetFieldPath()`, "undefined"},
		{`core.Pod("a", "b").UnsetLabels()`, `core.Pod("a", "b").UnsetName()`, "undefined"},
		{`core.Pod("a", "b").UnsetSpec()`, `core.Pod("a", "b").UnsetKind()`, "undefined"},
		{`core.Container().UnsetImage()`, `core.Container().NullImage()`, "undefined"},
	}
	m := testmodule.New(t, testmodule.Applygen+"/misuse")
	const linesBefore = 2
	source := fmt.Sprintf("package m\nimport core %q\n", testmodule.Applygen+"/internal/testbuiltin/applyconfigurations/core/v1")
	for _, c := range cases {
		source += "var _ = " + c.valid + "\nvar _ = " + c.misuse + "\n"
	}
	m.Write("misuse.go", source)
	output, _ := m.TryGo("build", "-gcflags=-e", ".")
	messageAt := func(line int) string {
		_, rest, _ := strings.Cut(output, fmt.Sprintf("misuse.go:%d:", line))
		message, _, _ := strings.Cut(rest, "\n")
		return message
	}
	for i, c := range cases {
		if message := messageAt(linesBefore + 2*i + 1); message != "" {
			t.Errorf("%s does not compile: %s", c.valid, message)
		}
		if message := messageAt(linesBefore + 2*i + 2); !strings.Contains(message, c.message) {
			t.Errorf("%s: the compiler said %q, want %q", c.misuse, message, c.message)
		}
	}
}
