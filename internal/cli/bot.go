package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/netcode/wire"
)

const (
	maxBots     = 4096
	botJoinTime = 2 * time.Minute // a scene's download included
)

// botJob is a run of the bot command.
type botJob struct {
	address, sector, token string
	count                  int
	seconds                float64
	changesPerSecond       float64
	seed                   uint64
	light                  bool
	prediction             client.Prediction
	progress               io.Writer // for the first bot's download
}

type botReport struct {
	Joined         int     `json:"joined"`
	InputChanges   int     `json:"input_changes"`
	HashChecks     int     `json:"hash_checks"`
	Desyncs        int     `json:"desyncs"`
	Disconnects    int     `json:"disconnects"`
	BytesSent      uint64  `json:"bytes_sent"`
	BytesReceived  uint64  `json:"bytes_received"`
	Relayed        int     `json:"relayed"`
	LongestSilence float64 `json:"longest_silence_seconds"` // the worst of any bot
	Confirmed      int64   `json:"confirmed_tick"`          // the least of any bot, at the end
}

func (p Program) botCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "bot ADDR --count N --seconds S",
		Short: "Join a server with real clients that wander",
		Long: "ADDR is HOST:PORT or an invite. Each bot has its own UDP socket and, unless --light is given, its own simulation.\n" +
			"The command fails if a bot cannot join, is not playing at the end, or disagrees with the server.",
		Example: "  " + p.Name + " bot " + host.DefaultAddress + " --count 4 --seconds 10",
		Args:    oneServer,
	}
	var asJSON bool
	c := botJob{progress: p.Stderr, changesPerSecond: 5}
	flags := command.Flags()
	flags.Var(wholeNumber(&c.count, 1, maxBots), "count", "how many bots")
	flags.Var(number(&c.seconds, 0, maxSeconds), "seconds", "how long they play, once all have joined")
	flags.StringVar(&c.sector, "sector", "", "the sector to join (default: the first)")
	flags.StringVar(&c.token, "token", "", "a token for all the bots, which then share its name (default: they are guests)")
	flags.Var(named(&c.prediction), "predict", "what a bot predicts: nearby, avatar or off (default: the scene's)")
	flags.BoolVar(&c.light, "light", false, "simulate in the first bot only, and let the others steer by it")
	addWanderFlags(command, &c.changesPerSecond, &c.seed)
	addJSONFlag(command, &asJSON)
	requireFlags(command, "count", "seconds")

	command.RunE = action(func(ctx context.Context, args []string) error {
		c.address = args[0]
		report, err := c.run(ctx)
		if asJSON {
			return errors.Join(err, p.printJSON(report))
		}
		if report.Joined > 0 {
			hashes := either(report.HashChecks > 0, fmt.Sprintf("%d hash checks, %d desyncs", report.HashChecks, report.Desyncs), "no hash compared")
			fmt.Fprintf(p.Stdout, "%d joined, %d input changes, %s, %d disconnects, longest silence %.2f s; %d bytes sent, %d received\n",
				report.Joined, report.InputChanges, hashes, report.Disconnects, report.LongestSilence, report.BytesSent, report.BytesReceived)
		}
		return err
	})
	return command
}

func addWanderFlags(command *cobra.Command, changesPerSecond *float64, seed *uint64) {
	command.Flags().Var(number(changesPerSecond, 0, 100), "changes-per-second", "how often each player changes its input, on average")
	*seed = 1
	command.Flags().Var(seedNumber(seed), "seed", "what the random choices follow from")
}

func (c botJob) run(ctx context.Context) (report botReport, err error) {
	players, errs := c.join(ctx)
	ctx, cancel := context.WithTimeout(ctx, fromSeconds(c.seconds))
	defer cancel()
	var playing sync.WaitGroup
	lost := make([]error, c.count)
	for i, player := range players {
		if player != nil {
			playing.Go(func() { lost[i], errs[i] = playUntil(ctx, player) })
		}
	}
	playing.Wait()

	failed := 0
	for i, player := range players {
		if cause := cmp.Or(errs[i], lost[i]); cause != nil {
			failed++
			err = cmp.Or(err, cause)
		}
		if player != nil {
			report.add(player, c.light && i > 0, errs[i] != nil)
		}
	}
	switch {
	case failed > 0 && failed < c.count:
		err = fmt.Errorf("%d of %d bots failed: %w", failed, c.count, err)
	case failed == 0 && report.Desyncs > 0:
		err = fmt.Errorf("the bots disagreed with the server in %d of %d hash checks", report.Desyncs, report.HashChecks)
	}
	return report, err
}

// join returns each bot's client or error. The first bot joins alone: light bots
// read its match, and if it fails the others need not try.
func (c botJob) join(ctx context.Context) ([]*host.Client, []error) {
	ctx, cancel := context.WithTimeoutCause(ctx, botJoinTime, fmt.Errorf("it took more than %v", botJoinTime))
	defer cancel()
	players, errs := make([]*host.Client, c.count), make([]error, c.count)
	joinOne := func(i int, withMatch matchAccess, progress io.Writer) {
		config := botConfig(client.Config{Name: fmt.Sprint("bot ", i+1), Sector: c.sector, Token: c.token, Prediction: c.prediction, JoinTimeout: wire.Timeout}, bot.New(c.seed*maxBots+uint64(i), c.changesPerSecond), withMatch)
		config.KnownServers = knownServers()
		players[i], errs[i] = host.Join(ctx, c.address, withDownloadBar(config, progress))
	}
	joinOne(0, nil, c.progress)
	var withMatch matchAccess
	if c.light {
		withMatch = func(use func(*game.Match)) error {
			return players[0].Do(func(_ time.Duration, first *client.Client) { use(first.Match()) })
		}
	}
	var joining sync.WaitGroup
	for i := 1; i < c.count; i++ {
		errs[i] = errs[0]
		if errs[i] == nil {
			joining.Go(func() { joinOne(i, withMatch, nil) })
		}
	}
	joining.Wait()
	return players, errs
}

func (r *botReport) add(player *host.Client, light, wasStopped bool) {
	stats := player.Stats()
	r.Joined++
	confirms := !light || stats.Updated > 0 // in rollback mode a light client follows no ticks
	if r.Joined == 1 || confirms && int64(stats.Confirmed) < r.Confirmed {
		r.Confirmed = int64(stats.Confirmed)
	}
	if player.Relayed() {
		r.Relayed++
	}
	r.LongestSilence = max(r.LongestSilence, stats.LongestSilence.Seconds())
	r.InputChanges += stats.InputChanges
	r.HashChecks += stats.HashChecks
	r.Desyncs += stats.Desyncs
	r.Disconnects += stats.Disconnects
	if wasStopped {
		r.Disconnects++
	}
	r.BytesSent += stats.BytesSent
	r.BytesReceived += stats.BytesReceived
}
