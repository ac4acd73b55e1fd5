//go:build outage && linux

package outage

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/entrain/entrain/store"
	"github.com/entrain/entrain/store/cluster"
)

const sectorsStream, leasesStream = "ENTRAIN_SECTORS", "KV_entrain_members"

func wantRefusal(t *testing.T, config cluster.Config, url, words string) {
	t.Helper()
	if _, err := config.Connect(t.Context(), url); err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("with %+v the error is %v; want %q", config, err, words)
	}
}

func TestAnOldNATSIsLeftEmptyAndWorksOnceUpgraded(t *testing.T) {
	t.Parallel()
	nodes, url := startNodes(t, oldNATSServer(t), 1, natsSettings{})
	wantRefusal(t, cluster.Config{}, url, "a cluster needs 2.10 or later")
	js := connectJetStream(t, url)
	if streams := must(js.AccountInfo(t.Context())).Streams; streams != 0 {
		t.Errorf("%d streams were made", streams)
	}

	// This is the request of a release that did not look at the version.
	must(js.CreateStream(t.Context(), jetstream.StreamConfig{
		Name: sectorsStream, Subjects: []string{"entrain.log.*"}, Discard: jetstream.DiscardNew, Metadata: map[string]string{"entrain.format": "1"},
	}))
	if metadata := streamInfo(t, js, sectorsStream).Config.Metadata; len(metadata) > 0 {
		t.Fatalf("the old NATS has kept %v", metadata)
	}
	nodes[0].end(syscall.SIGTERM)
	nodes[0].program = natsServer()
	nodes[0].start()
	console(t, serve(t, pen, "--nats", url)).save(t, 0)
	if format := streamInfo(t, connectJetStream(t, url), sectorsStream).Config.Metadata["entrain.format"]; format != "1" {
		t.Errorf("the stream's format is %q", format)
	}
}

func TestAStreamThatWouldDropSavesIsRefused(t *testing.T) {
	t.Parallel()
	_, url := startNATS(t, 1, natsSettings{})
	js := connectJetStream(t, url)
	must(js.CreateStream(t.Context(), jetstream.StreamConfig{Name: sectorsStream, Subjects: []string{"entrain.log.*"}, Discard: jetstream.DiscardNew, MaxAge: time.Hour}))
	wantRefusal(t, cluster.Config{}, url, "not a store of sectors")
	if streams := must(js.AccountInfo(t.Context())).Streams; streams != 1 {
		t.Errorf("there are %d streams", streams)
	}
}

func TestTheDefaultsFitWhatNATSAllows(t *testing.T) {
	t.Parallel()
	account := func(limits string) string {
		return "accounts { game { jetstream { max_bytes_required: true, " + limits + " }, users: [{user: u, password: p}] } }\nno_auth_user: u"
	}
	for name, test := range map[string]struct {
		nodes    int
		settings natsSettings
		size     int64
	}{
		"one node with a cluster name": {1, natsSettings{top: "cluster { name: entrain }"}, -1},
		"a size is required":           {1, natsSettings{top: account("max_file: 2GB"), jetStream: "max_file_store: 4GB"}, 1 << 30},
		"a small account":              {1, natsSettings{top: account("max_file: 100MB")}, 64 << 20},
		"small streams":                {1, natsSettings{top: account("disk_max_stream_bytes: 1MB")}, 1 << 20},
		"three small nodes":            {3, natsSettings{top: account(""), jetStream: "max_file_store: 50MB"}, 32 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, urls := startNATS(t, test.nodes, test.settings)
			console(t, serve(t, pen, "--nats", urls)).save(t, 0)
			if got := streamInfo(t, connectJetStream(t, urls), sectorsStream).Config; got.Replicas != test.nodes || got.MaxBytes != test.size {
				t.Errorf("the stream has %d replicas and %d bytes", got.Replicas, got.MaxBytes)
			}
		})
	}
}

func TestReplicasAndSizeCanBeSetAndChanged(t *testing.T) {
	t.Parallel()
	_, urls := startNATS(t, 2, natsSettings{})
	js := connectJetStream(t, urls)
	want := func(replicas int, size int64) {
		t.Helper()
		sectors, leases := streamInfo(t, js, sectorsStream).Config, streamInfo(t, js, leasesStream).Config
		if sectors.Replicas != replicas || leases.Replicas != replicas || sectors.MaxBytes != size {
			t.Errorf("there are %d and %d replicas, and %d bytes; want %d and %d", sectors.Replicas, leases.Replicas, sectors.MaxBytes, replicas, size)
		}
	}
	serve(t, pen, "--nats", urls, "--nats-replicas", "1", "--nats-max-mib", "8").end(syscall.SIGTERM)
	logs := must(cluster.Connect(t.Context(), urls))
	defer logs.Close()
	want(1, 8<<20)

	must(logs.Append(t.Context(), "log", 0, store.Page{Fresh: true, Data: make([]byte, 2<<20)}))
	wantRefusal(t, cluster.Config{MaxBytes: 1 << 20}, urls, "can be lowered to twice that")
	if pages := must(logs.Read(t.Context(), "log")); len(pages) != 1 {
		t.Error("a lower limit has deleted a save")
	}
	_ = must(cluster.Config{Replicas: 2, MaxBytes: 16 << 20}.Connect(t.Context(), urls)).Close()
	want(2, 16<<20)
}
