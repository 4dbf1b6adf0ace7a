package builders

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/m/ac"
	crd "example.com/m/ac/gateway.networking.k8s.io/v1"
	"example.com/m/fromgo"
	typed "example.com/m/fromgo/apis/v1"
	"github.com/applygen/applygen/apply"
)

type outcome struct {
	Manifest   map[string]any
	Tombstones string
	Refused    bool
}

func outcomeOf(cfg any) outcome {
	return outcome{Manifest: must(apply.ToUnstructured(cfg)).Object, Tombstones: must(apply.Tombstones(cfg)).String()}
}

func TestSettersAgreeWithThoseFromGoTypes(t *testing.T) {
	want := typed.Gateway("edge", "prod").UnsetLabelsKey("old").WithSpec(typed.GatewaySpec().
		WithGatewayClassName("nginx").UnsetAddresses().UnsetListenersItem("plain").
		EditListenersItem("secure", func(listener *typed.ListenerApplyConfiguration) {
			listener.WithPort(443).UnsetHostname().WithTLS(typed.ListenerTLSConfig().WithMode("Passthrough").UnsetOptionsKey("a"))
		}))
	got := crd.Gateway("edge", "prod").UnsetLabelsKey("old").WithSpec(crd.GatewaySpec().
		WithGatewayClassName("nginx").UnsetAddresses().UnsetListenersItem("plain").
		EditListenersItem("secure", func(listener *crd.GatewayListenerApplyConfiguration) {
			listener.WithPort(443).UnsetHostname().WithTLS(crd.GatewayListenerTLS().WithMode(crd.GatewayListenerTLSModePassthrough).UnsetOptionsKey("a"))
		}))
	if diff := cmp.Diff(outcomeOf(want), outcomeOf(got)); diff != "" {
		t.Errorf("(-Go types +CRDs):\n%s", diff)
	}
}

// Each example is read as it is, and with a tombstone at each place in turn.
func TestManifestsAgreeWithThoseFromGoTypes(t *testing.T) {
	compared, withTombstones := 0, 0
	for _, e := range examples() {
		if fromgo.ForKind(e.kind) == nil {
			continue
		}
		compare := func() {
			text := must(json.Marshal(e.object))
			read := func(cfg any) outcome {
				if apply.Unmarshal(text, cfg) != nil {
					return outcome{Refused: true}
				}
				return outcomeOf(cfg)
			}
			want, got := read(fromgo.ForKind(e.kind)), read(ac.ForKind(e.kind))
			if !reflect.DeepEqual(want, got) {
				t.Errorf("%s (-Go types +CRDs):\n%s", text, cmp.Diff(want, got))
			}
			if compared++; got.Tombstones != "" {
				withTombstones++
			}
		}
		compare()
		eachTombstone(e.object, compare)
	}
	if t.Logf("%d manifests, %d of them with a valid tombstone", compared, withTombstones); withTombstones < 500 {
		t.Error("too few")
	}
}

// eachTombstone puts a marker in each place of a value for the time of a call.
func eachTombstone(value any, call func()) {
	marker := map[string]any{"k8s_io__value": "unset"}
	switch value := value.(type) {
	case map[string]any:
		for key, old := range value {
			value[key] = marker
			call()
			value[key] = old
			eachTombstone(old, call)
		}
	case []any:
		for i, old := range value {
			value[i] = map[string]any{"k8s_io__value": "unset", "value": old}
			if item, ok := old.(map[string]any); ok {
				value[i] = map[string]any{"k8s_io__value": "unset", "name": fmt.Sprint(item["name"])}
			}
			call()
			value[i] = old
			eachTombstone(old, call)
		}
	}
}
