// This caller was written against controller-gen's output.
package main

import (
	"encoding/json"
	"os"

	v1 "example.com/operator/api/v1/applyconfiguration/api/v1"
	v2 "example.com/operator/client/api/v2"
)

var _ = v1.ExtractCache

func main() {
	for _, b := range []any{v1.Cache("hot", "prod").WithSpec(v1.CacheSpec().WithSize(0)), v2.Region("north")} {
		if err := json.NewEncoder(os.Stdout).Encode(b); err != nil {
			panic(err)
		}
	}
}
