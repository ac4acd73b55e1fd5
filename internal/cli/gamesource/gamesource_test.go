package gamesource

import "testing"

func TestImportPath(t *testing.T) {
	for symbol, want := range map[string]string{
		"main.init":                     "main",
		"mygame/rules.init.0":           "mygame/rules",
		"example.com/a/b%2ev2.init":     "example.com/a/b.v2",
		"example.com/a.b/c.init.func1":  "example.com/a.b/c",
		"example.com/a/rules.map.init0": "example.com/a/rules",
	} {
		if got := importPath(symbol); got != want {
			t.Errorf("importPath(%q) = %q, want %q", symbol, got, want)
		}
	}
}

func TestNoteOutsideInitialisationRecordsNothing(t *testing.T) {
	AddPackage()
	if got := Packages(); len(got) != 0 {
		t.Errorf("recorded %v", got)
	}
}
