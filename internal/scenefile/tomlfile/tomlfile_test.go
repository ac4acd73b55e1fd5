package tomlfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf16"
)

// readPets reads a small format that uses every kind of value.
func readPets(text string) (string, error) {
	root, err := Parse("pets.toml", []byte(text))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, pet := range root.Get("pet").Tables(2) {
		name := pet.Require("name").Text()
		pet.Label(name)
		at := pet.Get("home").Get("at").Tuple(2)
		fmt.Fprintln(&out, name, pet.Get("legs").Int(0, 100), pet.Get("weight").FloatIn(0, 50), pet.Get("tame").Bool(),
			pet.Get("diet").Choice("meat", "grass"), at[0].Float(), at[1].Float())
	}
	return out.String(), root.Err()
}

func encodeUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEverySpellingReadsAlike(t *testing.T) {
	const clean = "[[pet]]\nname = \"Zoë 🐐\"\nlegs = 4\nweight = 20.0\ntame = true\ndiet = \"grass\"\nhome = { at = [1.5, 0.0] }\n"
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM":             "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 LE":       encodeUTF16("\ufeff"+clean, binary.LittleEndian),
		"UTF-16 BE":       encodeUTF16("\ufeff"+clean, binary.BigEndian),
		"UTF-16, no mark": encodeUTF16(clean, binary.LittleEndian),
		"numbers":         strings.NewReplacer("= 4", "= 4.0", "20.0", "0x1_4", "1.5", "+15e-1", " 0.0", " -0.0").Replace(clean),
		"single brackets": strings.Replace(clean, "[[pet]]", "[pet]", 1),
		"dotted key":      strings.Replace(clean, "home = { at = [1.5, 0.0] }", "home.at = [1.5, 0]", 1),
		"subsection":      strings.Replace(clean, "home = { at = [1.5, 0.0] }", "[pet.home]\nat = [1.5, 0]", 1),
		"split accent":    strings.Replace(clean, "ë", "e\u0308", 1),
		"capital":         strings.Replace(clean, "grass", "Grass", 1),
	} {
		if got, err := readPets(text); err != nil || got != "Zoë 🐐 4 20 true 1 1.5 0\n" {
			t.Errorf("%s: read %q, %v", name, got, err)
		}
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	const rex = "[[pet]]\nname = 'Rex'\n"
	var manyKeys strings.Builder
	for i := range MaxKeys + 1 {
		fmt.Fprintf(&manyKeys, "k%d = 1\n", i)
	}
	for _, c := range [][2]string{
		{rex + "wieght = 1", `:3: pet "Rex" has the unknown key "wieght"; did you mean "weight"?`},
		{"zoo = 1", `:1: the file has the unknown key "zoo"; the choices are "pet"`},
		{"[[pet]]\nmame = 'Rex'", `:2: pet 1 has the unknown key "mame"; did you mean "name"?`},
		{rex + "[[pet]]", `:3: pet 2 needs the key "name"`},
		{rex + rex + rex, `:5: pet 3 is past the limit of 2`},
		{rex + "legs = '4'", `:3: pet "Rex": legs is the text "4", but must be a number`},
		{rex + "legs = 3.5", `legs is 3.5, but must be a whole number from 0 to 100`},
		{rex + "legs = 2024-01-02", `legs is 2024-01-02, but must be a number`},
		{rex + "weight = 51", `weight is 51, but must be from 0 to 50`},
		{rex + "weight = -nan", `weight is -nan, but must be a finite number`},
		{rex + "weight = 1e39", `weight is 1e39, but must be a finite number`},
		{rex + "home.at = [\n1,\ninf]", `:5: pet "Rex": home.at is inf, but must be a finite number`},
		{rex + "home.at = [1]", `home.at has 1 items, but must have 2`},
		{rex + "home = 1", `home is 1, but must be a table`},
		{rex + "diet = 'gras'", `diet has the unknown value "gras"; did you mean "grass"?`},
		{rex + `"a\u001b[2J" = 1`, `unknown key "a\x1b[2J"`},
		{rex + "name = 'Max'", `:3: pet 1: name is already set on line 2`},
		{"[a]\n[a]", `:2: a is already set on line 1`},
		{"a = 1\n[[a.b]]", `:2: a is already set on line 1`},
		{rex + "weight = 1,5", `:3: bad TOML in "weight = 1,5"`},
		{rex + "weight =\u00a01", `'\u00a0' (U+00A0) can stand only inside plain quotes`},
		{rex + "diet = “meat”", `'“' (U+201C) can stand only`},
		{rex + "weight = 017", `:3: bad TOML`},
		{rex + "weight = [", `:3: bad TOML`},
		{rex + "# caf\xe9", `:3: this line is not UTF-8 text`},
		{"a = " + strings.Repeat("[", 40) + strings.Repeat("]", 40), "deeper than the limit of 32"},
		{strings.Repeat("a.", 100_000) + "a = 1", "deeper than the limit of 32"},
		{manyKeys.String(), "more than the limit of 1024 keys"},
		{strings.Repeat(" ", MaxBytes+1), "larger than the limit of 8 MiB"},
	} {
		if _, err := readPets(c[0]); err == nil || !strings.HasPrefix(err.Error(), "pets.toml:") || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q:\n got %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestNumbersRoundOnce(t *testing.T) {
	// Just above the midpoint of two floats, and equal to it once rounded to 64 bits.
	root, err := Parse("", []byte("x = 1.00000005960464477539062500001"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := root.Get("x").Float(), math.Nextafter32(1, 2); got != want {
		t.Errorf("read %v, want %v", got, want)
	}
}
