package manager

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAZeroIsNotTakenForTheDefault(t *testing.T) {
	for keys, want := range map[string]string{
		`"seconds":0`:          "seconds must be above 0",
		`"mass":0`:             "mass must be above 0",
		`"size":[0,0,0]`:       "size must be above 0",
		`"rotation":[0,0,0,0]`: "length 1",
	} {
		err := json.Unmarshal([]byte(`{"action":"spawn",`+keys+`}`), new(Request))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", keys, err, want)
		}
	}
	var r Request
	if err := json.Unmarshal([]byte(`{"action":"impulse","position":[0,0,0],"at":[0,0,0]}`), &r); err != nil || r.At == nil {
		t.Errorf("zeros that mean something give %+v, %v", r, err)
	}
	text, _ := json.Marshal(r)
	if want := `{"action":"impulse","at":[0,0,0]}`; string(text) != want {
		t.Errorf("got %s, want %s", text, want)
	}
}

func TestAValueOfTheWrongTypeIsNamed(t *testing.T) {
	for keys, want := range map[string]string{
		`"mass":"heavy"`: "a request's mass cannot be that string",
		`"name":5`:       "a request's name cannot be that number",
		`"size":null`:    `"null" is not of the form [x, y, z]`,
	} {
		if err := json.Unmarshal([]byte(`{"action":"spawn",`+keys+`}`), new(Request)); err == nil || err.Error() != want {
			t.Errorf("%s gives %v, want %q", keys, err, want)
		}
	}
}
