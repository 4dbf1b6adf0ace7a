// +groupName=bench.example.com
// +k8s:deepcopy-gen=package

// Package v1 has the custom kind of the benchmarks.
package v1

//go:generate go tool deepcopy-gen --output-file zz_generated.deepcopy.go .
//go:generate go tool applygen --output-dir ../applyconfiguration/ours .
//go:generate go tool applyconfiguration-gen --openapi-schema ../openapi.json --output-dir ../applyconfiguration/theirs --output-pkg github.com/applygen/applygen/test/peers/internal/route/applyconfiguration/theirs .
