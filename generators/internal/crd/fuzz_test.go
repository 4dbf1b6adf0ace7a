package crd

import (
	"bytes"
	"os"
	"testing"

	"github.com/applygen/applygen/generators/internal/diag"
)

// Whatever the input, it is read or refused at a line.
func FuzzRead(f *testing.F) {
	bundle, err := os.ReadFile("../../../testdata/crd/bundle.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(bundle)
	f.Add([]byte("&a {kind: List, items: [*a]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var problems diag.List
		reader := NewReader(nil, &problems)
		if err := reader.Read("crd.yaml", bytes.NewReader(data), true); err != nil {
			t.Fatal(err)
		}
		for _, problem := range problems {
			if problem.Position.Line == 0 {
				t.Errorf("no line in %s", problem)
			}
		}
	})
}
