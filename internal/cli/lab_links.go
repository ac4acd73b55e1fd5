package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/lab"
)

const kilobit = 125 // bytes

// linkFlags describe a link: a preset, then what is given for both directions, then for each.
type linkFlags struct {
	flags          *pflag.FlagSet
	preset, trace  string
	both, up, down pathFlags
	outages        outageList
	drift          float64
}

// pathFlags are a lab.Path in the units of the command line.
type pathFlags struct {
	lab.Path
	kilobits int
	names    [7]string // of the flags for delay, jitter, loss, burst, duplication, reordering and bandwidth
}

var defaultLink = pathFlags{Path: lab.Path{Delay: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}}

func addLinkFlags(command *cobra.Command) *linkFlags {
	f := &linkFlags{flags: command.Flags(), both: defaultLink}
	f.flags.Var(oneOf(&f.preset, "link", lab.Presets()...), "link", "a preset, in place of the defaults: "+strings.Join(lab.Presets(), ", "))
	f.both.add(f.flags, "", "rtt")
	f.up.add(f.flags, "up-", "delay")
	f.down.add(f.flags, "down-", "delay")
	f.flags.Var(fileName(&f.trace), "trace", "recorded round trips; --rtt and --jitter then add to them, and default to 0")
	f.flags.Var(&f.outages, "outage", "START+LENGTH, such as 5s+2s: a time in which the links carry nothing; may be repeated")
	f.flags.Var(number(&f.drift, -0.05, 0.05), "drift", "how much faster the clients' clocks run: 0.001 is 0.1%")
	return f
}

func (p *pathFlags) add(flags *pflag.FlagSet, prefix, delay string) {
	for i, flag := range []struct {
		name, usage string
		value       pflag.Value
	}{
		{delay, "each link's round trip; --up-delay and --down-delay set one direction", duration(&p.Delay, 0, netsim.MaxDelay)},
		{"jitter", "the most by which a round trip is longer or shorter", duration(&p.Jitter, 0, netsim.MaxDelay)},
		{"loss", "the chance that a datagram is lost", number(&p.Loss, 0, 1)},
		{"burst", "group the loss into bursts of this mean length", duration(&p.Burst, 0, netsim.MaxDelay)},
		{"duplicate", "the chance that a datagram arrives twice", number(&p.Duplication, 0, 1)},
		{"reorder", "the chance that a datagram is held while others pass", number(&p.Reordering, 0, 1)},
		{"bandwidth", "a cap in kbit/s; 0 is none", wholeNumber(&p.kilobits, 0, 10_000_000)},
	} {
		p.names[i] = prefix + flag.name
		if prefix == "" && i > 0 {
			flag.usage += fmt.Sprintf(" (one way: --up-%[1]s, --down-%[1]s)", flag.name)
		}
		flags.VarPF(flag.value, p.names[i], "", flag.usage).Hidden = prefix != ""
	}
}

// override copies what was given, with the times split among so many directions.
func (p *pathFlags) override(flags *pflag.FlagSet, path *lab.Path, directions time.Duration) {
	for i, set := range []func(){
		func() { path.Delay = p.Delay / directions },
		func() { path.Jitter = p.Jitter / directions },
		func() { path.Loss = p.Loss },
		func() { path.Burst = p.Burst },
		func() { path.Duplication = p.Duplication },
		func() { path.Reordering = p.Reordering },
		func() { path.BytesPerSecond = p.kilobits * kilobit },
	} {
		if flags.Changed(p.names[i]) {
			set()
		}
	}
}

func (f *linkFlags) link() (link lab.Link, err error) {
	switch {
	case f.preset != "":
		link, _ = lab.Preset(f.preset)
	case f.trace != "":
		link = lab.Symmetric(lab.Path{Loss: defaultLink.Loss})
	default:
		link = lab.Symmetric(lab.Path{Delay: defaultLink.Delay / 2, Jitter: defaultLink.Jitter / 2, Loss: defaultLink.Loss})
	}
	f.both.override(f.flags, &link.Up, 2)
	f.both.override(f.flags, &link.Down, 2)
	f.up.override(f.flags, &link.Up, 1)
	f.down.override(f.flags, &link.Down, 1)
	link.Outages = f.outages
	if f.flags.Changed("drift") {
		link.Drift = f.drift
	}
	if f.trace == "" {
		return link, nil
	}
	file, err := os.Open(f.trace)
	if err == nil {
		defer file.Close()
		link.Trace, err = lab.ReadTrace(file)
	}
	if err != nil {
		return link, fmt.Errorf("cannot read the trace: %w", err)
	}
	return link, nil
}

func (f *linkFlags) describe(link lab.Link) string {
	text := "round trip " + describePath(link.Up, 2)
	if link.Up != link.Down {
		text = "up " + describePath(link.Up, 1) + "; down " + describePath(link.Down, 1)
	}
	if f.trace != "" {
		text = forTerminal(f.trace) + " plus " + text
	}
	if len(link.Outages) > 0 {
		text += "; outages " + f.outages.String()
	}
	if link.Drift != 0 {
		text += fmt.Sprintf("; %.4g%% drift", 100*link.Drift)
	}
	return text
}

func describePath(p lab.Path, directions time.Duration) string {
	text := fmt.Sprintf("%v ± %v, %.4g%% loss", directions*p.Delay, directions*p.Jitter, 100*p.Loss)
	add := func(isSet bool, format string, value any) {
		if isSet {
			text += fmt.Sprintf(format, value)
		}
	}
	add(p.Burst > 0, " in bursts of %v", p.Burst)
	add(p.Duplication > 0, ", %.4g%% duplicated", 100*p.Duplication)
	add(p.Reordering > 0, ", %.4g%% reordered", 100*p.Reordering)
	add(p.BytesPerSecond > 0, ", %d kbit/s", p.BytesPerSecond/kilobit)
	return text
}

// outageList is a flag that may be repeated.
type outageList []lab.Outage

func (l *outageList) Type() string { return "span" }

func (l *outageList) String() string {
	var spans []string
	for _, o := range *l {
		spans = append(spans, fmt.Sprintf("%v+%v", o.Start, o.Length))
	}
	return strings.Join(spans, ", ")
}

func (l *outageList) Set(text string) error {
	from, span, _ := strings.Cut(text, "+")
	start, startErr := time.ParseDuration(from)
	length, lengthErr := time.ParseDuration(span)
	if cmp.Or(startErr, lengthErr) != nil || start < 0 || length <= 0 {
		return errors.New("it must be a start and a length with their units, such as 5s+2s")
	}
	*l = append(*l, lab.Outage{Start: start, Length: length})
	return nil
}
