// Package realapis tests applygen on other projects' APIs, as they are in the
// module cache. It is a module of its own so that users do not inherit them.
package realapis

// The imports keep the modules in go.mod.
import (
	_ "github.com/fluxcd/source-controller/api/v1"
	_ "sigs.k8s.io/cluster-api/api/core/v1beta2"
	_ "sigs.k8s.io/gateway-api/apis/v1"
	_ "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	_ "github.com/applygen/applygen/internal/buildertest"
)
