package textfile

import "testing"

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"":                      "",
		"a":                     "a",
		"aé":                    "aé",
		"\ufeffaé":              "aé",
		"\ufeff\ufeffaé":        "aé",
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
		"a\x00\xe9\x00":         "aé",
		"\x00a\x00\xe9":         "aé",
		"a\xe9":                 "a\xe9",
		"\ufeffa\xe9":           "a\xe9",
	} {
		if got := string(Decode([]byte(data))); got != want {
			t.Errorf("%q gives %q, want %q", data, got, want)
		}
	}
}
