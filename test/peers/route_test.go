package peers

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applytest"
	"github.com/applygen/applygen/test/peers/internal/route/applyconfiguration/ours"
	ourroute "github.com/applygen/applygen/test/peers/internal/route/applyconfiguration/ours/route/v1"
	theirroute "github.com/applygen/applygen/test/peers/internal/route/applyconfiguration/theirs/route/v1"
	routev1 "github.com/applygen/applygen/test/peers/internal/route/v1"
)

// The benchmarks of bench_test.go, on a custom kind.

var routeRules = []string{"cart", "search", "account", "static", "admin", "health"}

func ourRoute() *ourroute.RouteApplyConfiguration {
	spec := ourroute.RouteSpec().WithHosts("example.com", "www.example.com", "api.example.com")
	for _, name := range routeRules {
		spec.WithRules(ourroute.Rule().WithName(name).WithPrefix("/"+name).
			WithHeaders(map[string]string{"x-forwarded-proto": "https", "x-team": name}).
			WithRetry(ourroute.Retry().WithAttempts(3).WithOnReset(true)).
			WithBackends(
				ourroute.Backend().WithName("stable").WithPort(8080).WithWeight(90),
				ourroute.Backend().WithName("canary").WithPort(8080).WithWeight(10)))
	}
	return ourroute.Route("web", "default").WithLabels(map[string]string{"app.kubernetes.io/name": "web"}).WithSpec(spec)
}

func theirRoute() *theirroute.RouteApplyConfiguration {
	spec := theirroute.RouteSpec().WithHosts("example.com", "www.example.com", "api.example.com")
	for _, name := range routeRules {
		spec.WithRules(theirroute.Rule().WithName(name).WithPrefix("/"+name).
			WithHeaders(map[string]string{"x-forwarded-proto": "https", "x-team": name}).
			WithRetry(theirroute.Retry().WithAttempts(3).WithOnReset(true)).
			WithBackends(
				theirroute.Backend().WithName("stable").WithPort(8080).WithWeight(90),
				theirroute.Backend().WithName("canary").WithPort(8080).WithWeight(10)))
	}
	return theirroute.Route("web", "default").WithLabels(map[string]string{"app.kubernetes.io/name": "web"}).WithSpec(spec)
}

func liveRoute() *routev1.Route {
	live := toObject(ourRoute(), &routev1.Route{})
	live.ResourceVersion = "1"
	live.ManagedFields = appliedFields(ourRoute(), ours.NewTypeConverter(runtime.NewScheme()))
	return live
}

func TestRouteBenchmarksDoEqualWork(t *testing.T) {
	want := manifest(t, theirRoute())
	for name, got := range map[string]any{
		"our build":     ourRoute(),
		"our copy":      ourRoute().DeepCopy(),
		"our Extract":   must(ourroute.ExtractRoute(liveRoute(), benchManager)),
		"their Extract": must(theirroute.ExtractRoute(liveRoute(), benchManager)),
	} {
		if diff := cmp.Diff(want, manifest(t, got)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func BenchmarkRouteJSONMarshal(b *testing.B) {
	measure(b, "ours", func() ([]byte, error) { return json.Marshal(ourRoute()) })
	measure(b, "theirs", func() ([]byte, error) { return json.Marshal(theirRoute()) })
}

func BenchmarkRouteApplyMarshal(b *testing.B) {
	measure(b, "ours", func() ([]byte, error) { return apply.Marshal(ourRoute()) })
	measure(b, "theirs", func() ([]byte, error) { return json.Marshal(theirRoute()) })
}

func BenchmarkRouteExtract(b *testing.B) {
	live := liveRoute()
	measure(b, "ours", func() (any, error) { return ourroute.ExtractRoute(live, benchManager) })
	measure(b, "theirs", func() (any, error) { return theirroute.ExtractRoute(live, benchManager) })
}

func BenchmarkRouteDeepCopy(b *testing.B) {
	route := ourRoute()
	object := toObject(route, &routev1.Route{})
	measure(b, "ours", func() (any, error) { return route.DeepCopy(), nil })
	measure(b, "theirs", func() (any, error) { return object.DeepCopy(), nil })
}

// routeOverlay changes one rule, and adds a rule, a host and a label.
func routeOverlay() *ourroute.RouteApplyConfiguration {
	return ourroute.Route("web", "default").WithLabels(map[string]string{"team": "payments"}).WithSpec(ourroute.RouteSpec().
		WithHosts("shop.example.com").
		WithRules(
			ourroute.Rule().WithName("cart").WithHeaders(map[string]string{"x-team": "payments"}).
				WithBackends(ourroute.Backend().WithName("canary").WithWeight(50)),
			ourroute.Rule().WithName("checkout").WithPrefix("/checkout").
				WithBackends(ourroute.Backend().WithName("stable").WithPort(8080))))
}

func theirRoutes() (*routev1.Route, *theirroute.RouteApplyConfiguration) {
	overlay := &theirroute.RouteApplyConfiguration{}
	must(0, apply.Unmarshal(must(apply.Marshal(routeOverlay())), overlay))
	return toObject(ourRoute(), &routev1.Route{}), overlay
}

func TestRouteMergeBenchmarksDoEqualWork(t *testing.T) {
	want, got := ourroute.RouteFrom(must(strategicMerge(theirRoutes()))), must(apply.Merge(ourRoute(), routeOverlay()))
	if diff := applytest.Diff(want, got); diff != "" {
		t.Errorf("strategicpatch and Merge differ:\n%s", diff)
	}
}

func BenchmarkRouteMerge(b *testing.B) {
	base, overlay := ourRoute(), routeOverlay()
	theirBase, theirOverlay := theirRoutes()
	measure(b, "ours", func() (any, error) { return apply.Merge(base, overlay) })
	measure(b, "theirs", func() (any, error) { return strategicMerge(theirBase, theirOverlay) })
}

type routeSpecBuilder = *ourroute.RouteSpecApplyConfiguration

func BenchmarkRouteEditItemCalls(b *testing.B) {
	measureCalls(b, ourroute.RouteSpec, func(s routeSpecBuilder, name string) {
		s.EditRulesItem(name, func(r *ourroute.RuleApplyConfiguration) { r.WithPrefix("/") })
	})
}

func BenchmarkRouteUnsetItemCalls(b *testing.B) {
	measureCalls(b, ourroute.RouteSpec, func(s routeSpecBuilder, name string) { s.UnsetRulesItem(name) })
}

func BenchmarkRouteUnsetKeyCalls(b *testing.B) {
	measureCalls(b, ourroute.Rule, func(r *ourroute.RuleApplyConfiguration, name string) { r.UnsetHeadersKey(name) })
}

func BenchmarkRouteWithCalls(b *testing.B) {
	measureLifts(b, func(s routeSpecBuilder, name string) { s.UnsetRulesItem(name) },
		func(s routeSpecBuilder, name string) { s.WithRules(ourroute.Rule().WithName(name).WithPrefix("/")) })
}
