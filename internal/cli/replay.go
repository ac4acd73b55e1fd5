package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/web"
)

// maxRecordingSize is what the page's 32-bit memory can hold beside the match.
const maxRecordingSize = 1 << 30

// replayReport is what the command says of a recording.
type replayReport struct {
	Sector    string       `json:"sector"`
	Game      string       `json:"game"`
	Mode      scene.Mode   `json:"mode"`
	Engine    string       `json:"engine"`
	FirstTick physics.Tick `json:"first_tick"`
	LastTick  physics.Tick `json:"last_tick"`
	Seconds   float64      `json:"seconds"`
	Damage    string       `json:"damage,omitempty"`
	Caveat    string       `json:"caveat,omitempty"`
	Desync    string       `json:"desync,omitempty"`

	Verified  bool         `json:"verified"`
	Kind      string       `json:"kind"`
	Simulated physics.Tick `json:"simulated_ticks"`
	Hashes    int          `json:"hash_checks"`
	Checked   physics.Tick `json:"checked_tick"`
	Strayed   *float32     `json:"strayed,omitempty"` // m, where keyframes had to be followed
	Loaded    int          `json:"states_loaded"`
	Problem   string       `json:"problem,omitempty"`

	partial bool // the file is longer than what was read
}

func (p Program) replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "replay FILE",
		Short:   "Play a recording in the page, or simulate it again and compare hashes",
		Example: "  " + p.Name + " replay match.rec\n  " + p.Name + " replay match.rec --verify",
		Args:    cobra.ExactArgs(1),
	}
	flags := command.Flags()
	listen := "127.0.0.1:0"
	asJSON := false
	flags.Var(checked[string]{&listen, "address", parseAddress}, "listen", "HOST:PORT of the page; port 0 picks a free one")
	noOpen := flags.Bool("no-open", false, "do not open a browser")
	verify := flags.Bool("verify", false, "check the recording, in place of playing it")
	addJSONFlag(command, &asJSON)
	command.PreRunE = func(*cobra.Command, []string) error {
		if asJSON && !*verify {
			return errors.New("--json needs --verify")
		}
		return nil
	}

	command.RunE = action(func(ctx context.Context, args []string) error {
		file, err := readRecording(args[0])
		if err != nil {
			return err
		}
		rec, err := record.Parse(file)
		var playback *record.Playback
		if err == nil {
			playback, err = record.Play(rec)
		}
		if err != nil {
			return fmt.Errorf("cannot replay %s: %s", forTerminal(args[0]), forTerminal(err.Error()))
		}
		about := describeRecording(rec, playback)
		about.partial = len(file) == maxRecordingSize && rec.Damage != nil
		if !asJSON {
			about.print(p.Stdout)
		}
		if *verify {
			return p.verify(ctx, rec, about, asJSON)
		}
		return p.playInPage(ctx, file, listen, !*noOpen)
	})
	return command
}

func readRecording(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the recording: %w", err)
	}
	defer file.Close()
	var data bytes.Buffer
	_, err = io.CopyN(&data, file, int64(len(record.Magic)))
	if data.String() == record.Magic {
		_, err = io.CopyN(&data, file, maxRecordingSize-int64(data.Len())) // a longer file is read up to the limit
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("cannot read the recording: %w", err)
	}
	return data.Bytes(), nil
}

func describeRecording(rec *record.Recording, p *record.Playback) replayReport {
	about := replayReport{
		Sector: rec.Sector, Game: rec.Game, Mode: rec.Mode, Engine: rec.Engine, FirstTick: p.First, LastTick: p.Last,
		Seconds: float64(p.Last-p.First) / float64(p.Rate()), Caveat: p.Caveat(),
	}
	if rec.Damage != nil {
		about.Damage = rec.Damage.Error()
	}
	if desync, err := rec.DesyncReport(); err != nil {
		about.Damage = err.Error()
	} else if desync != nil {
		about.Desync = desync.Finding
	}
	return about
}

func (r *replayReport) print(w io.Writer) {
	fmt.Fprintf(w, "%s: %s mode on the %s engine, %.2f s (ticks %d to %d)\n",
		forTerminal(r.Sector), forTerminal(string(r.Mode)), forTerminal(r.Engine), r.Seconds, r.FirstTick, r.LastTick)
	if r.Damage != "" {
		fmt.Fprintf(w, "It is damaged or cut short: %s. It is whole up to tick %d, where it ends.\n", r.Damage, r.LastTick)
	}
	if r.Desync != "" {
		fmt.Fprintf(w, "It ends in a desync: %s.\n", forTerminal(r.Desync))
	}
	if r.Caveat != "" {
		fmt.Fprintf(w, "It is played by following its keyframes, not bit for bit: %s.\n", forTerminal(r.Caveat))
	}
}

// playInPage serves the page and the file until ctx ends. The page does the playing.
func (p Program) playInPage(ctx context.Context, file []byte, listen string, open bool) error {
	page := web.Handler(web.Config{Source: p.Source, Log: p.logger()})
	defer page.Close()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: web.Replay(page, file), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()

	url := "http://" + listener.Addr().String() + "/"
	fmt.Fprintf(p.Stdout, "Watch at %s and press Ctrl-C to stop.\n", url)
	page.Prepare()
	if open {
		go p.openPage(url)
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
