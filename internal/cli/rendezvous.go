package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/internal/net/rendezvous"
	"github.com/entrain/entrain/internal/net/transport/address"
)

func (p Program) rendezvousCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "rendezvous",
		Short:   "Introduce players to servers behind NATs, and relay for those who cannot connect",
		Example: "  " + p.Name + " rendezvous --listen :7778",
	}
	listen := "127.0.0.1:7778"
	flags := command.Flags()
	config := rendezvous.Config{MaxConnections: rendezvous.DefaultMaxConnections, MaxRelays: rendezvous.DefaultMaxRelays, RelayRate: rendezvous.DefaultRelayRate}
	flags.Var(checked[string]{&listen, "address", parseAddress}, "listen", "HOST:PORT, for both TCP and UDP; :7778 lets other machines in")
	flags.Var(wholeNumber(&config.MaxConnections, 1, 1<<20), "max-connections", "servers, and players on their way in")
	flags.Var(wholeNumber(&config.MaxRelays, 1, 1<<16), "max-relays", "players who are relayed at once")
	addPerAddressFlag(command, &config.MaxPerAddress)
	flags.Var(wholeNumber(&config.RelayRate, 10_000, 1<<30), "relay-bytes-per-second", "the most for each relayed player")
	flags.Var(portRange{&config.RelayPorts}, "relay-ports", "FIRST-LAST, the UDP ports for relays (default: any)")
	log := p.addLogFlags(command)
	settings := addSettings(command)
	command.Args = func(command *cobra.Command, args []string) error {
		return errors.Join(cobra.NoArgs(command, args), settings.apply())
	}

	command.RunE = serverAction(func(ctx context.Context, _ []string) (err error) {
		config.Listen, err = address.Resolve(ctx, listen)
		if err != nil {
			return err
		}
		config.Log = log()
		service, err := rendezvous.Serve(config)
		if err != nil {
			return err
		}
		fmt.Fprintf(p.Stdout, "Rendezvous on %v (TCP and UDP). Press Ctrl-C to stop.\n", service.Addr())
		select {
		case <-ctx.Done():
		case <-service.Done():
			err = errors.New("the rendezvous's port has failed")
		}
		return errors.Join(err, service.Close())
	})
	return command
}

type portRange struct{ ports *[2]uint16 }

func (portRange) Type() string   { return "range" }
func (portRange) String() string { return "" }

func (r portRange) Set(text string) error {
	firstText, lastText, _ := strings.Cut(text, "-")
	first, firstErr := strconv.ParseUint(firstText, 10, 16)
	last, lastErr := strconv.ParseUint(lastText, 10, 16)
	if firstErr != nil || lastErr != nil || first == 0 || first > last {
		return errors.New("a range of ports is FIRST-LAST, such as 50000-50255")
	}
	*r.ports = [2]uint16{uint16(first), uint16(last)}
	return nil
}
