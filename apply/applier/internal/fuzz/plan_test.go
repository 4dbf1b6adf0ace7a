package fuzz

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/internal/gadget/applyconfiguration"
)

func FuzzUnmarshalPlan(f *testing.F) {
	saved, err := os.ReadFile("../../testdata/plan-v1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(saved)
	f.Add([]byte(`{"version":1,"manager":"m","release":["spec.text"],"recreate":true,"unheld":["x"],"changes":[{"path":"","action":"change","old":"a\nb","new":null}],
		"manifest":{"apiVersion":"applier.example.com/v1","kind":"Gadget","metadata":{"name":"g"},"spec":{"count":1}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		plan, err := applier.UnmarshalPlan(data, applyconfiguration.ForKind)
		if err != nil {
			return
		}
		saved, err := json.Marshal(plan)
		if err != nil {
			t.Fatal(err)
		}
		again, err := applier.UnmarshalPlan(saved, applyconfiguration.ForKind)
		if err != nil || again.String() != plan.String() {
			t.Errorf("the plan\n%s\nwas saved and read as\n%s\n%v", plan, again, err)
		}
	})
}
