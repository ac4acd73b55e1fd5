package netlab

import (
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
)

const isolatedEnv = "ENTRAIN_TEST_ISOLATED"

var namespaces atomic.Int32

// Isolate starts the test binary again in namespaces of its own, and exits as that does. No packet can
// then leave the test, and nothing is left behind, however it ends. Call it from TestMain.
// It returns if it is already inside, or if the system does not allow it; [NewInternet] then skips.
func Isolate() {
	if os.Getenv(isolatedEnv) != "" {
		return
	}
	const prepare = "mount -t tmpfs none /run && ip link set lo up && nft list ruleset"
	unshare := []string{"--net", "--mount"}
	if os.Geteuid() != 0 {
		unshare = append(unshare, "--map-root-user")
	}
	if exec.Command("unshare", append(unshare, "sh", "-c", prepare)...).Run() != nil {
		return
	}
	inside := exec.Command("unshare", append(append(unshare, "sh", "-c", prepare+` && exec "$@"`, "sh"), os.Args...)...)
	inside.Env, inside.Stdout, inside.Stderr = append(os.Environ(), isolatedEnv+"=1"), os.Stdout, os.Stderr
	_ = inside.Run() // the status says it
	os.Exit(inside.ProcessState.ExitCode())
}

// Internet is a bridge, with machines and homes on it. Their addresses are those reserved for documentation.
type Internet struct {
	t      *testing.T
	bridge *Machine
	count  int
}

// NewInternet skips the test, or in CI fails it, unless [Isolate] has succeeded.
func NewInternet(t *testing.T) *Internet {
	t.Helper()
	if os.Getenv(isolatedEnv) == "" {
		const reason = "this needs unshare, ip and nft, and the right to make namespaces"
		if os.Getenv("CI") == "true" {
			t.Fatal(reason)
		}
		t.Skip(reason)
	}
	n := &Internet{t: t, bridge: newMachine(t)}
	n.bridge.Shell("ip link add hub up type bridge")
	return n
}

func newMachine(t *testing.T) *Machine {
	m, name := Local(t), fmt.Sprint("m", namespaces.Add(1))
	m.Shell(fmt.Sprintf("ip netns add %s; ip -n %[1]s link set lo up", name))
	m.namespace = name
	return m
}

// Public adds a machine with the addresses 203.0.113.N and 2001:db8::N, where N counts from 1.
func (n *Internet) Public() *Machine {
	m := newMachine(n.t)
	n.count++
	m.IP = fmt.Sprint("203.0.113.", n.count)
	n.bridge.Shell(fmt.Sprintf("ip link add port%d up master hub type veth peer name wan netns %s", n.count, m.namespace))
	m.Shell(fmt.Sprintf("ip addr add %s/24 dev wan; ip addr add 2001:db8::%d/64 dev wan nodad; ip link set wan up", m.IP, n.count))
	return m
}

// NAT is how a router chooses ports. Either kind lets in only answers.
type NAT string

// The kinds of NAT.
const (
	Cone      NAT = "masquerade"              // one outer port for each inner socket
	Symmetric NAT = "masquerade fully-random" // another for each destination
)

// Home is a machine behind a router.
type Home struct {
	*Machine
	Router *Machine
}

// Home adds a router, and a new machine behind it.
func (n *Internet) Home(kind NAT) Home { return n.House(newMachine(n.t), kind) }

// House puts a machine, such as the test's own, behind a new router.
func (n *Internet) House(m *Machine, kind NAT) Home {
	router := n.Public()
	m.IP = fmt.Sprintf("192.168.%d.2", n.count)
	m.Shell(fmt.Sprintf(`ip link add home up type veth peer name lan netns %s
		ip addr add %s/24 dev home; ip route add default via 192.168.%d.1`, router.namespace, m.IP, n.count))
	router.Shell(fmt.Sprintf(`ip addr add 192.168.%d.1/24 dev lan; ip link set lan up; echo 1 >/proc/sys/net/ipv4/ip_forward
		nft 'table ip router {
			chain outward { type nat hook postrouting priority srcnat; oifname wan meta l4proto udp counter; oifname wan %s; }
			chain inward { type filter hook input priority filter; iifname wan drop; }
			chain weather { type filter hook forward priority filter; }
		}'`, n.count, kind))
	return Home{m, router}
}

// SetWeather replaces the nftables rule, if any, by which the router treats what it forwards.
func (h Home) SetWeather(rule string) {
	h.t.Helper()
	if rule != "" {
		rule = "; add rule ip router weather " + rule
	}
	h.Router.Shell("nft 'flush chain ip router weather" + rule + "'")
}

// Renumber gives the router another public address, at which it forgets every mapping.
func (h Home) Renumber() {
	h.t.Helper()
	h.Router.Shell(fmt.Sprintf("ip addr del %s/24 dev wan; ip addr add 203.0.113.200/24 dev wan", h.Router.IP))
}
