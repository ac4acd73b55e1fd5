//go:build outage && linux

package outage

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// natsServer prefers one that is installed, since it takes a minute to compile.
var natsServer = sync.OnceValue(func() string {
	if path, err := exec.LookPath("nats-server"); err == nil && !isOld(path) {
		return path
	}
	return output("go", "tool", "-n", "nats-server")
})

func isOld(program string) bool { return strings.Contains(output(program, "--version"), "v2.9.") }

func oldNATSServer(t *testing.T) string {
	path, err := exec.LookPath(cmp.Or(os.Getenv("OLD_NATS_SERVER"), "nats-server"))
	if err != nil || !isOld(path) {
		lacks(t, "nats-server 2.9; name it in OLD_NATS_SERVER")
	}
	return path
}

// node is a nats-server that can be given other settings, and started again.
type node struct {
	*process
	t                *testing.T
	program, folder  string
	listen, identity string
}

// natsSettings are lines of a node's configuration.
type natsSettings struct{ top, jetStream string }

func (n *node) url() string { return "nats://" + n.listen }

func (n *node) configure(s natsSettings) {
	text := fmt.Sprintf("listen: %q\n%s\njetstream { store_dir: %q\n%s }\n%s\n", n.listen, n.identity, n.folder, s.jetStream, s.top)
	if err := os.WriteFile(filepath.Join(n.folder, "nats.conf"), []byte(text), 0o600); err != nil {
		n.t.Fatal(err)
	}
}

func (n *node) reload(s natsSettings) {
	n.configure(s)
	n.signal(syscall.SIGHUP)
}

func (n *node) start() {
	n.process = start(n.t, n.program, "--config", filepath.Join(n.folder, "nats.conf"))
	await(n.t, "NATS to start", waitLimit, func() bool { return strings.Contains(n.log(), "Server is ready") })
}

// wipe kills the node, and deletes what it has stored.
func (n *node) wipe() {
	n.end(syscall.SIGKILL)
	if err := os.RemoveAll(filepath.Join(n.folder, "jetstream")); err != nil {
		n.t.Fatal(err)
	}
}

// startNATS returns nodes named by their index, and their URLs.
func startNATS(t *testing.T, count int, s natsSettings) (nodes []*node, urls string) {
	return startNodes(t, natsServer(), count, s)
}

func startNodes(t *testing.T, program string, count int, s natsSettings) (nodes []*node, urls string) {
	var routes, clients []string
	for range count {
		routes = append(routes, freeAddress())
	}
	for i := range count {
		n := &node{t: t, program: program, folder: t.TempDir(), listen: freeAddress(), identity: fmt.Sprintf(`server_name: "%d"`, i)}
		if count > 1 {
			n.identity += fmt.Sprintf("\ncluster { name: entrain, listen: %q, routes: [\"nats://%s\"] }", routes[i], strings.Join(routes, `", "nats://`))
		}
		n.configure(s)
		n.start()
		nodes, clients = append(nodes, n), append(clients, n.url())
	}
	return nodes, strings.Join(clients, ",")
}

func connectJetStream(t *testing.T, urls string) jetstream.JetStream {
	conn := must(nats.Connect(urls))
	t.Cleanup(conn.Close)
	return must(jetstream.New(conn))
}

func streamInfo(t *testing.T, js jetstream.JetStream, name string) *jetstream.StreamInfo {
	return must(js.Stream(t.Context(), name)).CachedInfo()
}
