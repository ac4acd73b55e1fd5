//go:build netns

package netlab_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/test/netlab"
)

const (
	light  = "arena --tick-rate 30"
	played = " --count 1 --seconds 3 --json"
)

func serveInPublic(net *netlab.Internet) (server *netlab.Process, address string) {
	machine := net.Public()
	server = machine.Start("serve --listen :7777 " + light)
	server.Await("Play at")
	return server, machine.IP + ":7777"
}

// serveAtHome starts a rendezvous, and a server that uses it.
func serveAtHome(net *netlab.Internet, kind netlab.NAT) (service, server *netlab.Process, invite string) {
	machine := net.Public()
	service = machine.Start("rendezvous --listen :7778 --relay-ports 50000-50010")
	service.Await("Rendezvous on")
	server = net.Home(kind).Start("serve --rendezvous " + machine.IP + ":7778 " + light)
	return service, server, server.Await(`join (entrain://\S+)\n`)
}

func requirePlay(t *testing.T, bots *netlab.Process, relayed int) netlab.BotReport {
	t.Helper()
	report := bots.Report()
	if report.HashChecks == 0 || report.Relayed != relayed {
		t.Errorf("%+v; want hash checks, and %d relayed", report, relayed)
	}
	return report
}

func TestClientBehindNATReachesAPublicServer(t *testing.T) {
	t.Parallel()
	net := netlab.NewInternet(t)
	_, address := serveInPublic(net)
	requirePlay(t, net.Home(netlab.Symmetric).Start("bot "+address+played), 0)
}

func TestTwoHomesConnectDirectly(t *testing.T) {
	t.Parallel()
	net := netlab.NewInternet(t)
	service, server, invite := serveAtHome(net, netlab.Cone)
	bots := net.Home(netlab.Cone).Start("bot " + invite + played)
	server.Await("msg=joined")
	service.Stop() // so nothing can be passing through it
	requirePlay(t, bots, 0)
}

func TestStrictNATsConnectByRelay(t *testing.T) {
	t.Parallel()
	for _, kinds := range [][2]netlab.NAT{{netlab.Symmetric, netlab.Symmetric}, {netlab.Cone, netlab.Symmetric}} {
		t.Run(fmt.Sprint(kinds), func(t *testing.T) {
			t.Parallel()
			net := netlab.NewInternet(t)
			_, _, invite := serveAtHome(net, kinds[0])
			requirePlay(t, net.Home(kinds[1]).Start("bot "+invite+played), 1)
		})
	}
}

func TestRelayOverIPv6(t *testing.T) {
	t.Parallel()
	net := netlab.NewInternet(t)
	net.Public().Start("rendezvous --listen [2001:db8::1]:7778").Await("Rendezvous on")
	invite := net.Public().Start("serve --rendezvous [2001:db8::1]:7778 " + light).Await(`join (entrain://\S+)\n`)
	guest := net.Public()
	requirePlay(t, guest.Start("bot "+invite+played), 0)
	guest.Shell("nft 'table ip6 wall { chain in { type filter hook input priority filter; ip6 saddr 2001:db8::2 drop; }; }'")
	requirePlay(t, guest.Start("bot "+invite+played), 1)
}

// The silence includes the 500 ms that an idle server leaves between its packets.
func TestMappingChangesMidGame(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		limit float64 // seconds
		serve func(*netlab.Internet) (*netlab.Process, string)
	}{
		"to a public server": {1, serveInPublic},
		"through a punched hole": {1.5, func(net *netlab.Internet) (*netlab.Process, string) {
			_, server, invite := serveAtHome(net, netlab.Cone)
			return server, invite
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			net := netlab.NewInternet(t)
			server, address := test.serve(net)
			home := net.Home(netlab.Cone)
			bots := home.Start("bot " + address + " --count 1 --seconds 7 --json")
			server.Await("msg=joined")
			home.Shell("sleep 0.5")
			home.Renumber()
			report := requirePlay(t, bots, 0)
			t.Logf("the longest silence was %.2f s", report.LongestSilence)
			if report.LongestSilence >= test.limit {
				t.Errorf("that is over %v s", test.limit)
			}
		})
	}
}

func TestIdlePlayersMappingStaysOpen(t *testing.T) {
	t.Parallel()
	net := netlab.NewInternet(t)
	_, address := serveInPublic(net)
	home := net.Home(netlab.Symmetric)
	home.Router.Shell("cd /proc/sys/net/netfilter; echo 2 >nf_conntrack_udp_timeout; echo 2 >nf_conntrack_udp_timeout_stream")
	requirePlay(t, home.Start("bot "+address+" --count 1 --seconds 7 --changes-per-second 0 --json"), 0)
	// Only a mapping's first packet passes through the chain.
	if chain := home.Router.Shell("nft list chain ip router outward"); !strings.Contains(chain, "counter packets 1 ") {
		t.Errorf("a router that forgets after 2 s made more than one mapping:\n%s", chain)
	}
}

func TestKeyIsTrustedOnFirstUse(t *testing.T) {
	t.Parallel()
	net := netlab.NewInternet(t)
	machine, guest := net.Public(), net.Public()
	visit := "bot " + machine.IP + ":7777 --count 1 --seconds 0 --json"
	for range 2 {
		server := machine.Start("serve --listen :7777 " + light)
		server.Await("Play at")
		guest.Start(visit).Report()
		server.Stop()
	}
	machine.Start("serve --listen :7777 --server-key " + t.TempDir() + "/other " + light).Await("Play at")
	guest.Start(visit).Await("changed since the first visit.*known_servers")
	guest.Start("join --no-open " + machine.IP + ":7777").Await("changed since the first visit")
}
