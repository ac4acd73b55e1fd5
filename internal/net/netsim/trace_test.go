package netsim

import (
	"slices"
	"strings"
	"testing"
	"time"
)

const plainTrace = "pub_time(ms) sub_time(ms) delay(ms) cell\n1700000000000 1700000000032 32 5C\n1700000000050 1700000001551 1500.5\n"

func TestTraceLoopsAndGivesHalfEachWay(t *testing.T) {
	trace, err := ReadTrace(strings.NewReader(plainTrace))
	if err != nil {
		t.Fatal(err)
	}
	const short, long = 16 * ms, 750250 * time.Microsecond
	for now, want := range map[time.Duration]time.Duration{0: short, 49 * ms: short, 50 * ms: long, 99 * ms: long, 100 * ms: short, -ms: long} {
		pipe := NewPipe(Conditions{Trace: trace}, 1)
		pipe.Send(now, nil)
		if pipe.Deadline()-now != want {
			t.Errorf("at %v the delay is %v, not %v", now, pipe.Deadline()-now, want)
		}
	}
}

func TestTraceAsPeopleSaveIt(t *testing.T) {
	wide := "\xff\xfe" + strings.Join(strings.Split(plainTrace, ""), "\x00") + "\x00"
	for name, text := range map[string]string{
		"Windows":        "\ufeff" + strings.ReplaceAll(plainTrace, "\n", "\r\n"),
		"old Mac":        strings.ReplaceAll(plainTrace, "\n", "\r"),
		"UTF-16":         wide,
		"no header":      "0 32 32\n50 1551 1500.5",
		"titles":         "Drive 3, run 12\nExported 2024-07-18\n\n" + plainTrace + "\n# end\n",
		"CSV":            "a,b,c\n0, 32, 32\n,,\n\"50\",\"1551\",\"1500.5\"\n",
		"semicolons":     "sep=;\na;b;c\n0;32;32\n50;1551;1.500,5\n",
		"decimal commas": "0,0 32,0 32,0\n50,0 1551,0 1500,5\n",
		"grouped":        "\"1,700,000,000,000\",\"1,700,000,000,032\",32\n\"1,700,000,000,050\",\"1,700,000,001,551\",\"1,500.5\"\n",
		"other order":    "\tRTT (ms)\tSent\tEcho\n0\t32\t0\t32\n1\t1500.5\t50\t1551\n",
		"spaced names":   "send time echo time round trip\n0 32 32\n50 1551 1500.5\n",
	} {
		trace, err := ReadTrace(strings.NewReader(text))
		if err != nil || !slices.Equal(trace.samples, []sample{{0, 32 * ms}, {50 * ms, 1500500 * time.Microsecond}}) {
			t.Errorf("%s: got %v, %v", name, trace, err)
		}
	}
}

func TestBadTraceNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "at least two rows",
		"5 6 1\n5 6 1\n":                      "at least two rows",
		"PK\x03\x04\x00":                      "not text",
		"a b c\n0 32 NaN\n":                   `line 2: the round trip (column 3) is "NaN"`,
		"0 32 32\n50 60\n":                    "line 2: the round trip (column 3) is missing",
		"0 32 32\n50 40 -10\n":                "line 2: the round trip is -10 ms",
		"50 60 10\n0 32 32\n":                 "line 2: the send time is before",
		"0 32 32\n1e15 1e15 0\n":              "line 2: the send time is more than 30 days",
		"0;1500;1,500\n":                      "thousands or decimals",
		"1.7E+12,1.7E+12,32\n":                "line 1: the round trip is 32 ms, but the echo came 0 ms",
		"send(s) echo(s) rtt(s)\n0 0.1 0.1\n": `line 1: the column "send(s)" must be in milliseconds`,
	} {
		if _, err := ReadTrace(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzReadTrace(f *testing.F) {
	f.Add(plainTrace)
	f.Add("a;b;c\n0;32;\"32\"\n50;1551;1.500,5\n")
	f.Fuzz(func(t *testing.T, text string) {
		if trace, err := ReadTrace(strings.NewReader(text)); err == nil {
			if trip := trace.RoundTrip(time.Hour); trip < 0 || trip > MaxDelay {
				t.Errorf("a round trip of %v", trip)
			}
		}
	})
}
