package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
)

// downloadBar shows a client's download of its scene: as a bar on a terminal, and otherwise as a line for each quarter.
type downloadBar struct {
	out   io.Writer
	size  int // 0 between downloads
	steps int // of barSteps, as last shown
}

const barSteps = 40

// withDownloadBar gives a client the user's scene cache and, unless out is nil, a progress bar on out.
func withDownloadBar(config host.ClientConfig, out io.Writer) host.ClientConfig {
	config.Client.SceneCache = host.UserSceneCache()
	if step, bar := config.Step, (downloadBar{out: out}); out != nil {
		config.Step = func(now time.Duration, c *client.Client) (time.Duration, error) {
			bar.update(c)
			return step(now, c)
		}
	}
	return config
}

// update shows what has changed. Call it as often as the client advances.
func (b *downloadBar) update(c *client.Client) {
	received, size := c.Download()
	switch {
	case size > 0:
		if steps := received * barSteps / size; b.size == 0 || steps != b.steps {
			b.show(size, steps)
		}
	case b.size > 0 && c.Status() != client.Closed:
		b.show(b.size, barSteps)
		b.size = 0
	}
}

func (b *downloadBar) show(size, steps int) {
	const quarter = barSteps / 4
	line := fmt.Sprintf("Downloading the scene [%-*s] %3d%% of %.1f MB", barSteps, strings.Repeat("#", steps), 100*steps/barSteps, float64(size)/1e6)
	switch {
	case isTerminal(b.out) && steps < barSteps:
		fmt.Fprint(b.out, line, "\r")
	case b.size == 0 || steps/quarter != b.steps/quarter:
		fmt.Fprintln(b.out, line)
	}
	b.size = size
	b.steps = steps
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
