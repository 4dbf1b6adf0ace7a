package paths

import (
	"strings"
	"testing"
	"unicode/utf8"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/internal/schema"
)

var root = (&schema.Schema{Text: `
{"name":"root","object":true,"fields":[
	{"name":"args","items":{"scalar":"string"}},
	{"name":"codes","items":{"scalar":"numeric"},"associative":true},
	{"name":"labels","object":true,"values":{"scalar":"string"}},
	{"name":"ports","items":{"ref":"port"},"associative":true,"keys":["protocol","port"]},
	{"name":"tags","items":{"scalar":"string"},"associative":true},
	{"name":"zones","object":true,"values":{"ref":"port"}}]}
{"name":"port","object":true,"fields":[
	{"name":"port","scalar":"numeric"},
	{"name":"protocol","scalar":"string","default":"TCP","optionalKey":true}]}
`}).Lookup("root")

var spellings = []struct{ typed, want string }{
	{`.args[0]`, `.args[0]`},
	{` args [ 12 ] `, `.args[12]`},
	{`labels.example.com/a`, `.labels["example.com/a"]`},
	{`labels['a"b']`, `.labels["a\"b"]`},
	{`labels[0]`, `.labels.0`},
	{`["labels"][""]`, `.labels[""]`},
	{"labels[\"a b\u00a0\u3164\"]", `.labels["a b\u00a0\u3164"]`},
	{`zones.a.port`, `.zones.a.port`},
	{`ports[port=80].port`, `.ports[port=80,protocol="TCP"].port`},
	{`ports[ protocol = UDP , port = "1e3" ]`, `.ports[port=1000,protocol="UDP"]`},
	{`ports[port=9007199254740993]`, `.ports[port=9007199254740993,protocol="TCP"]`},
	{`tags[=1]`, `.tags[="1"]`},
	{`tags[="<],"]`, `.tags[="<],"]`},
	{`codes[=1000000.0]`, `.codes[=1000000]`},
	{`codes[=-0.0]`, `.codes[=0]`},
}

func TestParseTakesWhatPeopleType(t *testing.T) {
	for _, tc := range spellings {
		if path, err := Parse(tc.typed, root); err != nil || Format(path) != tc.want {
			t.Errorf("Parse(%q) = %s, %v; want %s", tc.typed, Format(path), err, tc.want)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		``:                      "name is missing",
		`argz`:                  `no field "argz"`,
		`args.a`:                "as in [0]",
		`args[0`:                `"]" is missing`,
		`args[]`:                "empty",
		`args[=a]`:              "not a set or keyed list",
		`args[0]x`:              `expected "." or "["`,
		`ports[0]`:              "[protocol=VALUE,port=VALUE]",
		`ports[name=a]`:         "[protocol=VALUE,port=VALUE]",
		`ports[protocol=UDP]`:   `lacks its key "port"`,
		`ports[port=a]`:         `"a" is not numeric`,
		`ports[port=1,port=2]`:  "repeated",
		`ports[port=1,b]`:       "has no value",
		`tags[="a]`:             "not closed",
		`tags[=]`:               "value is missing",
		`tags[="caf\xe9"]`:      "UTF-8",
		"labels.caf\xe9":        "UTF-8",
		`codes[={"a":1e99999}]`: "1e99999",
	} {
		if _, err := Parse(text, root); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): got %v, want an error with %q", text, err, want)
		}
	}
	if _, err := Parse(strings.Repeat(".a", maxSteps+1), nil); err == nil {
		t.Error("a path past the limit was read")
	}
}

func wantRoundTrip(t *testing.T, path fieldpath.Path, in *schema.Type) {
	t.Helper()
	text := Format(path)
	if strings.ContainsFunc(text, isInvisible) {
		t.Errorf("%+q is not printable", text)
	}
	if got, err := Parse(text, in); err != nil || !got.Equals(path) {
		t.Errorf("%s was read as %s, %v", text, Format(got), err)
	}
}

func FuzzParse(f *testing.F) {
	for _, tc := range spellings {
		f.Add(tc.typed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, in := range []*schema.Type{root, nil} {
			if path, err := Parse(text, in); err == nil {
				wantRoundTrip(t, path, in)
			}
		}
	})
}

func FuzzFormat(f *testing.F) {
	for _, seed := range [][2]string{{"a", `1.5`}, {"", `null`}, {"a=b,c", `{"a":["\u00a0\udb40\udc01]"]}`}, {"'0'", `"true"`}, {"\xc2\x85", `1e21`}} {
		f.Add(seed[0], seed[1], uint16(1))
	}
	f.Fuzz(func(t *testing.T, name, itemJSON string, index uint16) {
		var item any
		if !utf8.ValidString(name) || kjson.UnmarshalCaseSensitivePreserveInts([]byte(itemJSON), &item) != nil {
			return
		}
		path := fieldpath.Path{fieldpath.FieldNameElement(name), fieldpath.IndexElement(int(index))}
		for _, keys := range [][]string{nil, {name}} {
			named, err := itemOf(nil, keys, item)
			if keys != nil {
				named, err = itemOf(nil, keys, map[string]any{name: item})
			}
			if err != nil {
				t.Fatal(err)
			}
			path = append(path, named, fieldpath.FieldNameElement(name))
		}
		wantRoundTrip(t, path, nil)
	})
}
