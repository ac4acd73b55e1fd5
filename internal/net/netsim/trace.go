package netsim

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"
)

const (
	maxTraceBytes = 64 << 20
	maxTraceSpan  = 30 * 24 * time.Hour
	echoSlack     = 2.0 // ms by which a row's round trip may differ from its two times, all three being rounded
)

type sample struct {
	sent, roundTrip time.Duration // sent counts from the first sample
}

// Trace is a recording of round trips, played in a loop. It is immutable.
type Trace struct {
	samples []sample
	period  time.Duration
}

// Duration is the length of one loop.
func (t *Trace) Duration() time.Duration { return t.period }

// RoundTrip is that of the last probe sent by now. The loop starts at time zero.
func (t *Trace) RoundTrip(now time.Duration) time.Duration {
	if len(t.samples) == 0 {
		return 0
	}
	phase := (now%t.period + t.period) % t.period
	after := sort.Search(len(t.samples), func(i int) bool { return t.samples[i].sent > phase })
	return t.samples[after-1].roundTrip
}

// The columns of a trace, and the headings by which they are found in another order.
var (
	columnNames = [3]string{"send time", "echo time", "round trip"}
	headings    = [3]*regexp.Regexp{
		regexp.MustCompile(`(?i)^(pub|sen[dt])`),
		regexp.MustCompile(`(?i)^(sub|echo|rec[ev])`),
		regexp.MustCompile(`(?i)^(delay|round|rtt|latency)`),
	}
	otherUnit = regexp.MustCompile(`(?i)[(\[_ ](s|secs?|seconds|[uµn]s)[)\]]?$`)
)

// ReadTrace reads rows of send time, echo time and round trip, in milliseconds. These are the first
// three columns, unless a header puts them elsewhere. It takes spaces, tabs, commas, semicolons or bars
// between columns, quotes, decimal commas, UTF-8 or UTF-16, titles, blank rows and # comments.
// An error names the line.
func ReadTrace(r io.Reader) (*Trace, error) {
	text, err := readText(r, maxTraceBytes)
	if err != nil {
		return nil, err
	}
	reader := traceReader{columns: [3]int{0, 1, 2}}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := reader.readLine(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	count := len(reader.samples)
	if count < 2 || reader.samples[count-1].sent == 0 {
		return nil, errors.New("a trace needs at least two rows, sent at different times, of send time, echo time and round trip in ms")
	}
	span := reader.samples[count-1].sent
	return &Trace{samples: reader.samples, period: span + span/time.Duration(count-1)}, nil
}

type traceReader struct {
	columns   [3]int
	separator rune // fixed by the first row
	firstSent float64
	samples   []sample
}

func (r *traceReader) readLine(line string) error {
	if content := strings.Trim(line, " \t\n,;|\"\x1a"); content == "" || content[0] == '#' {
		return nil
	}
	if len(r.samples) == 0 {
		r.separator = findSeparator(line)
	}
	cells := splitCells(line, r.separator)
	if isHeader, err := r.readHeader(cells); isHeader {
		return err
	}
	var (
		values   [3]float64
		problems []error
	)
	for i, column := range r.columns {
		var err error
		if column >= len(cells) || cells[column] == "" {
			err = errors.New("is missing")
		} else {
			values[i], err = parseNumber(cells[column])
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("the %s (column %d) %w", columnNames[i], column+1, err))
		}
	}
	switch {
	case len(problems) == 0:
		return r.add(values[0], values[1], values[2])
	case len(r.samples) == 0 && isTitle(cells):
		return nil
	}
	return problems[0]
}

// isTitle distinguishes a title above the table from a damaged first row.
func isTitle(cells []string) bool {
	numbers := 0
	for _, cell := range cells {
		if cell != "" && cell[0] >= '0' && cell[0] <= '9' {
			numbers++
		}
	}
	words := len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" })) - numbers
	return numbers < 2 || words >= numbers
}

func (r *traceReader) readHeader(cells []string) (bool, error) {
	var columns [3]int
	for i, heading := range headings {
		columns[i] = slices.IndexFunc(cells, heading.MatchString)
		if columns[i] < 0 {
			return false, nil
		}
	}
	for _, column := range columns {
		if otherUnit.MatchString(cells[column]) {
			return true, fmt.Errorf("the column %.40q must be in milliseconds", cells[column])
		}
	}
	// Headings of several words, set apart by spaces alone, do not line up with the cells below them.
	if r.separator != ' ' || !slices.ContainsFunc(cells, func(cell string) bool { return strings.EqualFold(cell, "time") }) {
		r.columns = columns
	}
	return true, nil
}

func (r *traceReader) add(sent, echoed, roundTrip float64) error {
	const perMillisecond = float64(time.Millisecond)
	if len(r.samples) == 0 {
		r.firstSent = sent
	}
	since := (sent - r.firstSent) * perMillisecond
	switch {
	case roundTrip < 0 || roundTrip*perMillisecond > float64(MaxDelay):
		return fmt.Errorf("the round trip is %g ms; it must be from 0 to %d", roundTrip, MaxDelay.Milliseconds())
	case math.Abs(echoed-sent-roundTrip) > echoSlack:
		return fmt.Errorf("the round trip is %g ms, but the echo came %.6g ms after the send; "+
			"check the order of the columns, and that the times are in ms, with all their digits", roundTrip, echoed-sent)
	case since > float64(maxTraceSpan):
		return errors.New("the send time is more than 30 days after the first; times must be in ms")
	case since < 0 || len(r.samples) > 0 && time.Duration(since) < r.samples[len(r.samples)-1].sent:
		return errors.New("the send time is before that of the row above; sort the rows by send time")
	}
	r.samples = append(r.samples, sample{time.Duration(since), time.Duration(math.Round(roundTrip * perMillisecond))})
	return nil
}
