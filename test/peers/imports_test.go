package peers

// The fixtures in testdata import these, so go.mod must require them.
import (
	_ "sigs.k8s.io/controller-runtime/pkg/client/fake"
	_ "sigs.k8s.io/yaml"
)
