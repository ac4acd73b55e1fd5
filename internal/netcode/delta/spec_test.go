//go:build tutorial

package delta

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/netsim"
)

// specStream returns a stream of parts, and the records that a Receiver reads from it, as testdata/run_spec.py has them.
func specStream(t *testing.T) (parts, records string) {
	var input, output strings.Builder
	world := newRandomWorld(1, 24)
	link := newTestLink(t, netsim.Conditions{Delay: 40 * time.Millisecond}, 1)
	link.room = 300 // so that updates have several messages, and messages several fragments
	receiver := NewReceiver(Precision{}, testRate)
	link.carry = func(datagram []byte) {
		link.down.Send(link.now(), datagram)
		tick, part := int64(binary.BigEndian.Uint16(datagram)), datagram[2:]
		fmt.Fprintf(&input, "%d %x\n", tick, part)
		update, err := receiver.Read(tick, part)
		if err != nil {
			t.Fatal(err)
		}
		if len(update.Changed) == 0 {
			return
		}
		newest := slices.Clone(receiver.accepted[len(receiver.accepted)-1].records)
		slices.SortFunc(newest, func(a, b record) int { return cmp.Compare(a.id, b.id) })
		for _, r := range newest {
			if r.gone {
				continue
			}
			fmt.Fprint(&output, tick, r.id, r.axis, r.detail, r.teleports, r.asleep)
			for _, v := range append([]intVec{r.position, r.rotation, r.velocity, r.angularVelocity, r.acceleration}, r.points...) {
				fmt.Fprintf(&output, " %d %d %d", v[0], v[1], v[2])
			}
			output.WriteString("\n")
		}
	}
	for range 40 {
		link.step(world.disturb())
	}
	return input.String(), output.String()
}

func TestThePrintedDecoderReadsTheStream(t *testing.T) {
	python, err := exec.LookPath("python3")
	if err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	page, err := os.ReadFile("../../../docs/spec/deltas.md")
	if err != nil {
		t.Fatal(err)
	}
	parts, want := specStream(t)
	if count := strings.Count(want, "\n"); count < 500 {
		t.Fatalf("the stream has only %d records", count)
	}
	decode := func(page string) string {
		path := filepath.Join(t.TempDir(), "deltas.md")
		if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
			t.Fatal(err)
		}
		command := exec.CommandContext(t.Context(), python, "testdata/run_spec.py", path)
		command.Stdin = strings.NewReader(parts)
		output, _ := command.CombinedOutput() // a failure shows as its traceback
		return string(output)
	}
	if got := decode(string(page)); got != want {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		line := strings.LastIndex(want[:same], "\n") + 1
		t.Fatalf("the printed decoder gives\n%.600s\nbut the receiver gives\n%.600s", got[line:], want[line:])
	}
	if decode(strings.Replace(string(page), "error * 1.8", "error * 1.7", 1)) == want {
		t.Error("a planted fault in a constant went unnoticed")
	}
}
