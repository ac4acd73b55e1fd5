//go:build outage && linux

package outage

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/store"
	"github.com/entrain/entrain/store/cluster"
)

func TestNATSRefusesTheLoginForAWhile(t *testing.T) {
	t.Parallel()
	login := func(password string) natsSettings {
		return natsSettings{top: "authorization { user: entrain, password: " + password + " }"}
	}
	nodes, _ := startNATS(t, 1, login("right"))
	server := serve(t, pen, "--nats", "nats://entrain:right@"+nodes[0].listen)
	admin := console(t, server)
	admin.save(t, 0)

	nodes[0].reload(login("other"))
	server.awaitLog(t, "saving has failed")
	admin.put(spawn(1)) // it cannot be saved before the lease runs out
	server.awaitLog(t, "lease has run out")
	server.awaitHealth(t, http.StatusServiceUnavailable)
	if !strings.Contains(strings.ToLower(server.log()), "authorization violation") {
		t.Error("the log does not give the cause")
	}
	nodes[0].reload(login("right"))
	t.Log("it was well again after", server.awaitHealth(t, http.StatusOK))
	server.awaitLog(t, "has a lease again")
	checker := console(t, server)
	checker.wantBoxes(t, 0, 1)
	checker.save(t, 2)
}

func TestNATSComesBackEmpty(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		nodes int
		away  time.Duration
	}{"at once": {1, 0}, "after the lease": {1, 5 * time.Second}, "three nodes": {3, 0}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := &town{}
			w.nodes, w.urls = startNATS(t, test.nodes, natsSettings{})
			for range 2 {
				w.servers = append(w.servers, serve(t, pen, "--nats", w.urls))
				w.players = append(w.players, join(t, w.servers[len(w.players)], client.Config{Light: true}))
			}
			w.awaitHome(t, waitLimit)
			console(t, w.home).save(t, 0)
			time.Sleep(3 * time.Second) // for each server to have heard of the other's sector

			for _, n := range w.nodes {
				n.wipe()
			}
			time.Sleep(test.away)
			for _, n := range w.nodes {
				n.start()
			}
			began := time.Now()
			w.home.awaitLog(t, "saved again whole")
			t.Log("the sector was saved again after", time.Since(began).Round(10*time.Millisecond))
			console(t, w.home).save(t, 1)
			await(t, "the players to be back", waitLimit, func() bool {
				return strings.Count(w.servers[0].log()+w.servers[1].log(), "msg=returned") == len(w.players)
			})

			// Only the store has the world now.
			for _, server := range w.servers {
				server.end(syscall.SIGKILL)
			}
			logs := must(cluster.Connect(t.Context(), w.urls))
			defer logs.Close()
			saved := must(save.Parse(must(logs.Read(t.Context(), save.SectorLog("pen")))))
			if len(must(logs.Read(t.Context(), save.SceneLog(saved.SceneHash)))) == 0 {
				t.Error("the store lacks the scene")
			}
			console(t, serve(t, pen, "--nats", w.urls)).wantBoxes(t, 0, 1)
		})
	}
}

// fill writes to a stream until NATS takes no more, not even one byte.
func fill(t *testing.T, js jetstream.JetStream, subject string) {
	for size := 64 << 10; size > 0; size /= 16 {
		for sent := 0; ; sent++ {
			ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
			_, err := js.Publish(ctx, subject, make([]byte, size), jetstream.WithRetryAttempts(0))
			cancel()
			if err != nil {
				break
			}
			if sent > 1000 {
				t.Fatal("the store does not fill")
			}
		}
	}
}

func TestJetStreamFillsUp(t *testing.T) {
	t.Parallel()
	const account = "accounts { game { jetstream { max_file: 4MB }, users: [{user: u, password: p}] } }\nno_auth_user: u"
	for name, test := range map[string]struct {
		nodes    int
		settings natsSettings
		lasts    time.Duration // longer than the server would keep its lease through it
	}{
		"the node":    {1, natsSettings{jetStream: "max_file_store: 4MB"}, 6 * time.Second},
		"the account": {1, natsSettings{top: account}, 6 * time.Second},
		"three nodes": {3, natsSettings{jetStream: "max_file_store: 4MB"}, 26 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, urls := startNATS(t, test.nodes, test.settings)
			server := serve(t, pen, "--nats", urls)
			walker, admin := join(t, server, client.Config{Light: true}), console(t, server)
			admin.save(t, 0)
			js := connectJetStream(t, urls)
			must(js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "filler", Replicas: test.nodes}))
			// The leases and saves that NATS deletes leave room, which another program takes.
			for end := time.Now().Add(test.lasts); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
				fill(t, js, "filler")
			}
			waiting := admin.put(spawn(1))
			server.awaitLog(t, "the store is full")
			server.awaitHealth(t, http.StatusServiceUnavailable)

			if err := js.DeleteStream(t.Context(), "filler"); err != nil {
				t.Fatal(err)
			}
			await(t, "the answer", waitLimit, func() bool {
				answer, _ := admin.answer(waiting)
				return answer.Saved
			})
			server.awaitHealth(t, http.StatusOK)
			if strings.Contains(server.log(), "put away") || walker.Stats().Disconnects > 0 {
				t.Errorf("play was cut short: %+v", walker.Stats())
			}
		})
	}
}

func TestAPageThatDoesNotFitLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	_, url := startNATS(t, 1, natsSettings{})
	logs := must(cluster.Config{MaxBytes: 1 << 20}.Connect(t.Context(), url))
	defer logs.Close()
	revision := must(logs.Append(t.Context(), "log", 0, store.Page{Owner: "a", Fresh: true}))
	_, err := logs.Append(t.Context(), "log", revision, store.Page{Fresh: true, Data: make([]byte, 2<<20)})
	if tail := must(logs.Tail(t.Context(), "log")); !errors.Is(err, store.ErrFull) || tail != (store.Tail{Revision: revision, Owner: "a"}) {
		t.Errorf("the error is %v, and the log ends at %+v", err, tail)
	}
	must(logs.Append(t.Context(), "log", revision, store.Page{Data: make([]byte, 900<<10)}))
}

// The client library never reconnects after NATS has told it of a message that is too large.
func TestAConnectionThatNATSEndsIsMadeAgain(t *testing.T) {
	t.Parallel()
	nodes, url := startNATS(t, 1, natsSettings{})
	logs := must(cluster.Connect(t.Context(), url))
	defer logs.Close()
	defer must(logs.Answer("member", func(call []byte) []byte { return call }))()
	nodes[0].reload(natsSettings{top: "max_payload: 8192"})
	nodes[0].awaitLog(t, "Reloaded server configuration")
	page := store.Page{Fresh: true, Data: make([]byte, 100<<10)}
	await(t, "a write", waitLimit, func() bool {
		_, err := logs.Append(t.Context(), "log", 0, page)
		return err == nil
	})
	nodes[0].awaitLog(t, "maximum payload exceeded")
	if reply, err := logs.Call(t.Context(), "member", []byte("echo")); string(reply) != "echo" {
		t.Errorf("a call gave %q, %v", reply, err)
	}
}
