package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/internal/jsontext"
)

func decodeJSON(t *testing.T, text []byte, keepDigits bool) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	if keepDigits {
		decoder.UseNumber()
	}
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("decoding %q: %v", text, err)
	}
	return value
}

// isOurRule reports whether an error refuses what other parsers let through.
func isOurRule(err error) bool {
	return errors.Is(err, errTooDeep) || strings.Contains(err.Error(), "the key is repeated")
}

var jsonSeeds = []string{
	`{}`, `[[], {}, [null, true, false]]`, `{"b": 1, "a": {"": [-0, 1.50, 1e+21, 1E-7, 123456789012345678901234567890]}}`,
	`{"a": 1, "\u0061": 2}`, `["\ud83d\ude00", "\ud800", "\/", "<>&\u2028", "\u0000\u007f\u0085\ufeff"]`, ` "a" `, `{"a":`,
	`{"yes": "no", "<<": "~", "1": "0x1", "null": "", "a: b": "- c", "#": "2024-02-29", "=": "22:22"}`,
	`["a\nb", "a\n", "\n", " a\nb", "a\n\n", "a \nb", "\ta\n", "a\r\nb", "a\n#b\n"]`,
}

func FuzzJSON(f *testing.F) {
	for _, seed := range jsonSeeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if !json.Valid(data) || !utf8.Valid(data) {
			return
		}
		root, err := Parse(data)
		if err != nil {
			if !isOurRule(err) {
				t.Fatal(err)
			}
			return
		}
		if diff := cmp.Diff(decodeJSON(t, data, true), decodeJSON(t, root.AppendJSON(nil), true)); diff != "" {
			t.Errorf("(-encoding/json +ours):\n%s", diff)
		}
	})
}

// fitsFloats reports whether every number is within the range of a float64.
func fitsFloats(text []byte) bool { return json.Unmarshal(text, new(any)) == nil }

// FuzzWriteYAML checks that what we write means the same to us and to kubectl.
func FuzzWriteYAML(f *testing.F) {
	for _, seed := range jsonSeeds {
		f.Add([]byte(seed), "text")
	}
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		if !json.Valid(data) || !fitsFloats(data) {
			data = []byte("null")
		}
		quoted := jsontext.AppendString(nil, text)
		root, err := ParseJSON(bytes.Join([][]byte{[]byte(`[{`), quoted, []byte(`:[`), quoted, []byte(`]},{"k":`), quoted, []byte(`},`), data, []byte(`]`)}, nil))
		if err != nil {
			return
		}
		want := root.AppendJSON(nil)
		written, err := JSONToYAML(want)
		if err != nil {
			t.Fatal(err)
		}
		if root, err = Parse(written); err != nil {
			t.Fatalf("%v in\n%s", err, written)
		}
		if got := root.AppendJSON(nil); !bytes.Equal(want, got) {
			t.Errorf("%s came back as %s from\n%s", want, got, written)
		}
		theirs, err := yaml.YAMLToJSON(written)
		if err != nil {
			t.Fatalf("sigs.k8s.io/yaml: %v in\n%s", err, written)
		}
		if diff := cmp.Diff(decodeJSON(t, want, false), decodeJSON(t, theirs, false)); diff != "" {
			t.Errorf("(-ours +sigs.k8s.io/yaml):\n%s", diff)
		}
	})
}

func TestWriteYAMLQuotesWhatYAML11WouldMisread(t *testing.T) {
	got, err := JSONToYAML([]byte(`{"z": ["on", "22:22", "=", "1.10", "nginx:1", 1.10], "a": "two\nlines\n"}`))
	const want = "z:\n- \"on\"\n- \"22:22\"\n- \"=\"\n- \"1.10\"\n- nginx:1\n- 1.10\na: |\n  two\n  lines\n"
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Errorf("error %v; YAML (-want +got):\n%s", err, diff)
	}
}

// hasRespeltKey reports whether sigs.k8s.io/yaml would change a key, as it
// turns "on" into "true" and "1.10" into "1.1". We keep keys as typed.
func hasRespeltKey(node *Node) bool {
	for _, child := range node.Children {
		if hasRespeltKey(child) {
			return true
		}
		if node.Kind != Object {
			continue
		}
		var value any
		if yaml.Unmarshal([]byte(child.Key), &value) == nil {
			switch value.(type) {
			case bool, float64:
				return true
			}
		} else if strings.HasPrefix(strings.TrimLeft(child.Key, "+-"), ".") {
			return true // .inf or .nan
		}
	}
	return false
}

// disputed matches what the two parsers differ on by design: we skip empty
// documents, take a bare "!" for no tag at all, and let an octal's sign follow its prefix.
var disputed = regexp.MustCompile(`(?s)---.*---|\.\.\..*---|![^!]|!$|o_*[-+]`)

func FuzzYAML(f *testing.F) {
	for _, seed := range []string{
		"a: b\nc:\n- 1\n- {d: [e, ~]}\n", "---\na: |\n  x\n  y\nb: >-\n  x\n  z\r\n", "a: &x {b: 1}\nc: *x\nd: {<<: *x, e: 2}\n",
		"[yes, No, on, y, 'yes', True, null, '', 0644, 0o17, 0x1F, 0b11, 1_000, +1, .5, 1e3, 1., 08, 1:30]",
		"[2024-02-29, 2024-02-29T12:00:00Z, 2024-02-29 12:00:00, 18446744073709551615, \"\\x41\\u00e9\"]",
		"? a\n: b\n&k c: *k\n", "# c\n\ufeffa: 1 # d\n", "a: 1\n---\nb: 2\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		root, err := Parse(data)
		if err != nil {
			return
		}
		ours := root.AppendJSON(nil)
		if !json.Valid(ours) {
			t.Fatalf("%s is not JSON", ours)
		}
		theirs, err := yaml.YAMLToJSONStrict(data)
		if err != nil || json.Valid(data) || !fitsFloats(ours) || hasRespeltKey(root) || disputed.Match(data) {
			return
		}
		if diff := cmp.Diff(decodeJSON(t, theirs, false), decodeJSON(t, ours, false)); diff != "" {
			t.Errorf("%q (-sigs.k8s.io/yaml +ours):\n%s", data, diff)
		}
	})
}
