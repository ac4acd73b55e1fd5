package lab

import "slices"

type preset struct {
	name string
	link Link
}

var presets = []preset{
	{"perfect", Link{}},
	{"lan", Symmetric(Path{Delay: ms / 2})},
	{"broadband", Symmetric(Path{Delay: 15 * ms, Jitter: ms, Loss: 0.001})},
	{"wifi", Symmetric(Path{Delay: 20 * ms, Jitter: 10 * ms, Loss: 0.01, Burst: 30 * ms})},
	{"overseas", Symmetric(Path{Delay: 100 * ms, Jitter: 5 * ms, Loss: 0.01})},
	{"mobile", Link{
		Up:   Path{Delay: 50 * ms, Jitter: 20 * ms, Loss: 0.02, Burst: 60 * ms, Reordering: 0.01, BytesPerSecond: 1000 * kilobit},
		Down: Path{Delay: 30 * ms, Jitter: 15 * ms, Loss: 0.02, Burst: 60 * ms, Reordering: 0.01, BytesPerSecond: 5000 * kilobit},
	}},
	{"satellite", Symmetric(Path{Delay: 300 * ms, Jitter: 15 * ms, Loss: 0.01})},
	{"awful", Link{
		Up:    Path{Delay: 150 * ms, Jitter: 50 * ms, Loss: 0.15, Burst: 100 * ms, Duplication: 0.02, Reordering: 0.05, BytesPerSecond: 128 * kilobit},
		Down:  Path{Delay: 150 * ms, Jitter: 50 * ms, Loss: 0.15, Burst: 100 * ms, Duplication: 0.02, Reordering: 0.05, BytesPerSecond: 256 * kilobit},
		Drift: 0.002,
	}},
}

// Presets returns the names that [Preset] knows, from the best link to the worst.
func Presets() (names []string) {
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

// Preset returns a link by its name, such as "wifi" or "mobile".
func Preset(name string) (Link, bool) {
	if i := slices.Index(Presets(), name); i >= 0 {
		return presets[i].link, true
	}
	return Link{}, false
}
