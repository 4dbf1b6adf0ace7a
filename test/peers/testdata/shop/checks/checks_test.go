// Package checks runs in a temporary module, once its code has been generated.
package checks

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"
)

// serverConfig connects to the API server that the outer test started.
func serverConfig(t *testing.T) *rest.Config {
	t.Helper()
	var server struct {
		Host string
		TLS  rest.TLSClientConfig
	}
	text, err := os.ReadFile("../server.json")
	check(t, err)
	check(t, json.Unmarshal(text, &server))
	return &rest.Config{Host: server.Host, TLSClientConfig: server.TLS, QPS: -1}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// difference compares the JSON form of a value with YAML.
func difference(t *testing.T, want string, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	check(t, err)
	var wanted, got any
	check(t, yaml.Unmarshal([]byte(want), &wanted))
	check(t, yaml.Unmarshal(text, &got))
	return cmp.Diff(wanted, got)
}

func expect(t *testing.T, want string, value any) {
	t.Helper()
	if diff := difference(t, want, value); diff != "" {
		t.Errorf("%T (-want +got):\n%s", value, diff)
	}
}
