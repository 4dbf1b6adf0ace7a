package generators_test

import (
	"context"
	"fmt"
	"log"

	"github.com/applygen/applygen/generators"
)

func ExampleGenerate() {
	ctx := context.Background()
	result, err := generators.Generate(ctx, generators.Options{Dir: "../examples/demo/api/v1", Packages: []string{"."}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Kinds, "kind,", result.Changes(), "files to change")
	if err := result.Write(ctx); err != nil {
		log.Fatal(err)
	}
	// Output: 1 kind, 0 files to change
}
