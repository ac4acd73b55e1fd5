//go:build outage && linux

package outage

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/entrain/entrain/store/cluster"
)

func TestEveryStreamThatAReleaseWroteStillOpens(t *testing.T) {
	t.Parallel()
	paths := must(filepath.Glob("../../formats/testdata/*/stream.json"))
	if len(paths) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, path := range paths {
		var fixture struct {
			Stream   jetstream.StreamConfig
			Messages []struct {
				Subject, Data string
				Headers       map[string]string
			}
			Log, Owner string
			Pages      []string
		}
		if err := json.Unmarshal(must(os.ReadFile(path)), &fixture); err != nil {
			t.Fatal(err)
		}
		_, url := startNATS(t, 1, natsSettings{})
		conn := must(nats.Connect(url))
		t.Cleanup(conn.Close)
		js := must(jetstream.New(conn))
		must(js.CreateStream(t.Context(), fixture.Stream))
		for _, m := range fixture.Messages {
			header := nats.Header{}
			for key, value := range m.Headers {
				header.Set(key, value)
			}
			must(js.PublishMsg(t.Context(), &nats.Msg{Subject: m.Subject, Header: header, Data: []byte(m.Data)}))
		}
		logs := must(cluster.Connect(t.Context(), url))
		t.Cleanup(func() { _ = logs.Close() })
		pages, tail := must(logs.Read(t.Context(), fixture.Log)), must(logs.Tail(t.Context(), fixture.Log))
		if fmt.Sprintf("%q", pages) != fmt.Sprintf("%q", fixture.Pages) || tail.Owner != fixture.Owner {
			t.Errorf("%s holds %q for %q; want %q for %q", path, pages, tail.Owner, fixture.Pages, fixture.Owner)
		}
	}
}
