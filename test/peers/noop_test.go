package peers

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/internal/testserver"
)

func startServer(t testing.TB) *testserver.Server {
	t.Helper()
	server, err := testserver.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			t.Error(err)
		}
	})
	return server
}

// BenchmarkNoOp compares two ways to learn that an apply changes nothing:
// judging the object that an informer would hold, and sending the apply.
func BenchmarkNoOp(b *testing.B) {
	b.Run("ours", func(b *testing.B) {
		cfg, live := ourDeployment(), liveDeployment(b)
		b.ReportAllocs()
		for b.Loop() {
			if same, err := applier.IsNoOp(cfg, live, benchManager); err != nil || !same {
				b.Fatalf("IsNoOp = %t, %v", same, err)
			}
		}
	})
	b.Run("theirs", func(b *testing.B) {
		cfg, deployments := theirDeployment(), appsclient.NewForConfigOrDie(startServer(b).Config).Deployments("default")
		send := func() *appsv1.Deployment {
			live, err := deployments.Apply(b.Context(), cfg, metav1.ApplyOptions{FieldManager: benchManager, Force: true})
			if err != nil {
				b.Fatal(err)
			}
			return live
		}
		// A server is slow while it starts its controllers and fills its caches.
		for range 300 {
			send()
		}
		version := send().ResourceVersion
		b.ReportAllocs()
		for b.Loop() {
			if send().ResourceVersion != version {
				b.Fatal("the apply changed the object")
			}
		}
	})
}
