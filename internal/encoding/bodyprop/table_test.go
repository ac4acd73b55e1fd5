package bodyprop

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/vec"
)

type testDef struct {
	Flag   bool
	Number float32
	Vector vec.Vec3
	Text   string
}

var testTable = Bind[testDef]([]Property{
	{ID: 1, Format: 2, Field: "Flag", Name: "flag"},
	{ID: 2, Format: 2, Field: "Number", Name: "number", Max: 1},
	{ID: 7, Format: 3, Field: "Vector", Name: "vector", Min: -9, Max: 9},
})

func encode(table Table[testDef], def testDef) []byte {
	var w bitpack.Writer
	table.Write(&w, &def)
	return w.Data()
}

func decode(data []byte, format int) (testDef, error) {
	var def testDef
	r := bitpack.NewReader(data)
	testTable.Read(r, &def, format)
	return def, r.Finish()
}

func TestRoundTripInTheOldestFormat(t *testing.T) {
	for _, c := range []struct {
		def    testDef
		format int
	}{
		{testDef{}, 0},
		{testDef{Flag: true}, 2},
		{testDef{Number: float32(math.Copysign(0, -1))}, 2},
		{testDef{Flag: true, Number: 0.5, Vector: vec.XYZ(1, 0, -3)}, 3},
	} {
		if got := testTable.Format(&c.def); got != c.format {
			t.Errorf("%v needs format %d, want %d", c.def, got, c.format)
		}
		data := encode(testTable, c.def)
		if got, err := decode(data, c.format); err != nil || fmt.Sprint(got) != fmt.Sprint(c.def) {
			t.Errorf("%v is read as %v, %v", c.def, got, err)
		}
		if _, err := decode(data, c.format-1); err == nil && c.format > 0 {
			t.Errorf("%v is read in format %d", c.def, c.format-1)
		}
	}
}

func TestALaterPropertyChangesNoBytes(t *testing.T) {
	def := testDef{Flag: true, Number: 0.5}
	if before, after := encode(testTable[:2], def), encode(testTable, def); !bytes.Equal(before, after) {
		t.Errorf("%x became %x", before, after)
	}
}

func TestUnknownAndRepeatedIDsAreRefused(t *testing.T) {
	for _, ids := range [][]int{{3, 0}, {1, 1, 0}} {
		var w bitpack.Writer
		for _, id := range ids {
			w.Count(id)
		}
		if _, err := decode(w.Data(), 3); err == nil {
			t.Errorf("the ids %v are accepted", ids)
		}
	}
}

func TestRanges(t *testing.T) {
	for want, def := range map[string]testDef{
		"<nil>":                                {Number: 1, Vector: vec.XYZ(-9, 9, 0)},
		"number is -1; it must be from 0 to 1": {Number: -1},
		"number is NaN":                        {Number: float32(math.NaN())},
		"each component must be from -9 to 9":  {Vector: vec.XYZ(0, 0, 10)},
	} {
		if got := fmt.Sprint(testTable.Check(&def)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrongDeclarationsPanic(t *testing.T) {
	flag := Property{ID: 1, Format: 2, Field: "Flag"}
	for name, properties := range map[string][]Property{
		"missing field": {{ID: 1, Format: 2, Field: "Other"}},
		"wrong type":    {{ID: 1, Format: 2, Field: "Text"}},
		"no format":     {{ID: 1, Field: "Flag"}},
		"range":         {{ID: 1, Format: 2, Field: "Number", Min: 1, Max: 2}},
		"repeated id":   {flag, flag},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it was accepted")
				}
			}()
			Bind[testDef](properties)
		})
	}
}

// Format 1 is released, and its readers know no property by id.
func TestDeclaredFormatsExist(t *testing.T) {
	wrong := func(p Property) bool { return p.Format < 2 || p.Format > formats.WorldKeyframe }
	if i := slices.IndexFunc(Declared, wrong); i >= 0 {
		t.Errorf("%s has the format %d; raise formats.WorldKeyframe, and use that", Declared[i].Name, Declared[i].Format)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(encode(testTable, testDef{Flag: true, Number: 0.5, Vector: vec.XYZ(1, 0, -3)}))
	f.Fuzz(func(t *testing.T, data []byte) {
		def, err := decode(data, 3)
		if err != nil {
			return
		}
		if again, err := decode(encode(testTable, def), 3); err != nil || again != def {
			t.Fatalf("%v is read back as %v, %v", def, again, err)
		}
	})
}
