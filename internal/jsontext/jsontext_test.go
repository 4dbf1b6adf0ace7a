package jsontext

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

func TestEveryByteIsSpeltAsEncodingJSONDoes(t *testing.T) {
	for c := range 256 {
		text := string([]byte{byte(c)})
		want, _ := json.Marshal(text)
		if got := AppendString(nil, text); string(got) != string(AppendEscaped(nil, want)) {
			t.Errorf("the byte %#x is spelt %s, want %s", c, got, want)
		}
	}
}

func FuzzAServerReadsWhatWasWritten(f *testing.F) {
	for _, seed := range []string{"", "plain", "<>&", "\"\\", "\x7f\x00", "é\u2028", "a\u0085b\u009f", "\ufeff\ufffe\uffff\U0001f600"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, want string) {
		text, err := AppendValue(nil, []string{want})
		if err != nil || string(text) != "["+string(AppendString(nil, want))+"]" {
			t.Fatalf("AppendValue wrote %s, %v", text, err)
		}
		var got []string
		if err := yaml.Unmarshal(text, &got); err != nil || utf8.ValidString(want) && got[0] != want {
			t.Errorf("%s was read as %q, %v", text, got, err)
		}
	})
}
