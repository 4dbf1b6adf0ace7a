// Command shippedindex prints the index by which the generator knows what
// applyconfigurations covers. hack/update-codegen.sh runs it.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/applygen/applygen/generators/internal/diag"
	"github.com/applygen/applygen/generators/internal/load"
	"github.com/applygen/applygen/generators/internal/model"
)

func main() {
	var problems diag.List
	program, err := load.Load(context.Background(), ".", []string{"k8s.io/api/..."}, &problems)
	if err != nil {
		log.Fatal(err)
	}
	// These options decide which structs get builders. They match the flags
	// in hack/update-codegen.sh, and a test compares the index with the code.
	m := model.Build(program, program.Inputs, model.Options{OutputPackage: model.ShippedPackage, Compat: true, AllKinds: true}, &problems)
	if problems.HasErrors() {
		log.Fatal(problems.Sorted())
	}
	fmt.Print(m.ShippedIndex())
}
