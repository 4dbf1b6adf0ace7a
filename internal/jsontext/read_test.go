package jsontext

import (
	"encoding/json"
	"reflect"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

func FuzzReadValue(f *testing.F) {
	for _, text := range []string{
		`{"a":[1,-0,2.5,1e3,9223372036854775808,null,true,false],"":{},"b":[]}`,
		" { \"a\\\"\\\\\" :\n[ \"\\u00e9\\ud83d\\ude00\\ud83d\" , 1 ] , \"a,:\" : \"\xff\" } ",
		`{"a":1,"a":{"b":2}}`, `1e999`, `"`, `{"a`, `[}`, `{1}`, ``,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := ReadValue(text)
		if !json.Valid(text) {
			return // it only has to end, and not panic
		}
		var want any
		if wantErr := utiljson.Unmarshal(text, &want); (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, %v; want %#v, %v", got, err, want, wantErr)
		}
	})
}
