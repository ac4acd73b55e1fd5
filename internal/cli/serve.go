package cli

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/web"
)

func (p Program) serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "serve SCENE...",
		Short:             "Host a sector for each scene, with the browser page",
		Example:           "  " + p.Name + " serve arena pile --listen :7777",
		Args:              someScenes,
		ValidArgsFunction: completeScene,
	}
	listen, settings := addListenFlag(command), addSectorFlags(command)
	refuseFlag(command, "data", "this version does not save sectors")
	refuseFlag(command, "record", "this version does not record")

	command.RunE = action(func(ctx context.Context, names []string) error {
		scenes, err := openAll(names, settings.open)
		if err != nil {
			return err
		}
		return p.serve(ctx, *listen, scenes, func(context.Context, *host.Server, *web.Page) {})
	})
	return command
}

// serve hosts scenes until ctx ends. Meanwhile it runs beside, which must return when its own context ends.
func (p Program) serve(ctx context.Context, listen string, scenes []*scene.Scene, beside func(context.Context, *host.Server, *web.Page)) error {
	log := p.logger()
	page := web.Handler(web.Config{Source: p.Source, Log: log})
	defer page.Close()
	server, err := host.Serve(host.ServerConfig{Listen: listen, Page: page, Log: log}, scenes...)
	if err != nil {
		return err
	}
	var names []string
	for _, s := range scenes {
		names = append(names, forTerminal(s.Name))
	}
	fmt.Fprintf(p.Stdout, "Serving %s on %v (TCP and UDP). Press Ctrl-C to stop.\nPlay at %s\n",
		strings.Join(names, ", "), server.Addr(), server.URL())

	ctx, stop := context.WithCancel(ctx)
	go func() {
		<-server.Done()
		stop()
	}()
	beside(ctx, server, page)
	<-ctx.Done()
	return server.Close()
}

func addListenFlag(command *cobra.Command) *string {
	listen := host.DefaultAddress
	command.Flags().Var(checked[string]{&listen, "address", parseAddress}, "listen",
		"HOST:PORT, for both TCP and UDP; :7777 lets other machines in, and port 0 picks a free one")
	return &listen
}

func parseAddress(text string) (string, error) {
	_, port, err := net.SplitHostPort(text)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", fmt.Errorf("an address is HOST:PORT, such as %s, with a port of at most 65535", host.DefaultAddress)
	}
	return text, nil
}
