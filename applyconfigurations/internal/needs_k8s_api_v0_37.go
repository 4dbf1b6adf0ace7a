package internal

import onlyForK8sAPIv0_37_GenerateYourOwnBuilders "k8s.io/api/core/v1"

// If this does not compile, your module has another k8s.io/api than v0.37, which
// these builders are for. Generate builders for your version instead:
//
//	go tool applygen --output-dir internal/builtin k8s.io/api/apps/v1 k8s.io/api/core/v1
//
// No other version has this type. Every builder imports this package, so the
// compiler stops here, before it meets the other differences.
var _ *onlyForK8sAPIv0_37_GenerateYourOwnBuilders.PodVolumeHealth
