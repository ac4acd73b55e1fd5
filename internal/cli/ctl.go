package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/netcode/wire"
)

const ctlHelp = `Talks to a sector's manager, without joining the game.

  describe                              how the sector works, and what you may do in it
  get PATH                              a property, or all those under a path
  watch PATH...                         each new value, a line at a time; with --json, an object a line
  set PATH VALUE                        writes a property
  request ACTION [BODY] [KEY=VALUE...]  teleport, impulse, force, add-force, remove-force, spawn or remove
  grant BODY PLAYER [scheme=NAME]       gives a player control of a body
  revoke BODY                           takes it away

A PATH is sector, sector/gravity, players, bodies, bodies/BODY or bodies/BODY/PROPERTY.
A BODY or a PLAYER is a name or an id. A vector is written 1,2,3.
The command fails if the manager refuses, and says why.`

// ctl is a run of the ctl command.
type ctl struct {
	Program
	config  client.Config
	asJSON  bool
	seconds float64
}

func (p Program) ctlCommand() *cobra.Command {
	name := "  " + p.Name + " ctl 127.0.0.1:7777 "
	command := &cobra.Command{
		Use:   "ctl ADDR describe|get|watch|set|request|grant|revoke ...",
		Short: "Read and change a running sector",
		Long:  ctlHelp,
		Example: name + "describe\n" + name + "set sector/gravity 0,-1.6,0 --token $TOKEN\n" +
			name + "request spawn name=ball shape=sphere position=0,5,0 or_above=true\n" + name + "request impulse ball vector=0,200,0",
		DisableFlagParsing: true, // see parseAroundNumbers
	}
	c := &ctl{Program: p, config: client.Config{Console: true, JoinTimeout: wire.Timeout}}
	flags := command.Flags()
	flags.StringVar(&c.config.Sector, "sector", "", "the sector (default: the first)")
	flags.StringVar(&c.config.Token, "token", "", "who you are, from the token command (default: $ENTRAIN_TOKEN, or a guest)")
	flags.Var(number(&c.seconds, 0.001, maxSeconds), "seconds", "how long to watch (default: until interrupted)")
	addJSONFlag(command, &c.asJSON)

	command.RunE = func(command *cobra.Command, args []string) error {
		args, err := parseAroundNumbers(command, args)
		if err != nil {
			return err
		}
		if help, _ := flags.GetBool("help"); help {
			return command.Help()
		}
		c.config.Token = strings.TrimSpace(cmp.Or(c.config.Token, os.Getenv("ENTRAIN_TOKEN")))
		request, err := parseCtlArgs(command, args)
		if err != nil {
			return err
		}
		if flags.Changed("seconds") && request.Action != "" {
			return errors.New("--seconds is for watch; a lasting force takes seconds=S")
		}
		return action(func(ctx context.Context, args []string) error { return c.run(ctx, args, request) })(command, args)
	}
	return command
}
