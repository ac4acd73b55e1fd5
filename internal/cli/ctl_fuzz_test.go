package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
)

// A server may answer with any JSON.
func FuzzShowValue(f *testing.F) {
	f.Add(`{"na\u001bme": "\u001b[2J", "list": [{"id": "1"}, 2], "none": null}`)
	f.Add(" [ {\r\"a\": 1}]")
	f.Fuzz(func(t *testing.T, value string) {
		if !json.Valid([]byte(value)) {
			return
		}
		var out strings.Builder
		err := (&ctl{Program: Program{Stdout: &out}}).showValue(json.RawMessage(value))
		if err != nil || strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("it printed %q: %v", out.String(), err)
		}
	})
}
