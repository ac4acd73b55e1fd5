package record_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/scene"
)

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func TestDamageLeavesEveryWholeRecordAndSaysWhere(t *testing.T) {
	file, _ := recordScene(t, arenaIn(scene.Rollback))
	whole := must(record.Parse(file))
	end := len((&record.Recording{Header: whole.Header}).Append(nil))
	for i, r := range whole.Records {
		start := end
		end += len(record.Append(nil, r))
		for _, at := range []int{start, start + 1, (start + end) / 2, end - 1} {
			flipped := bytes.Clone(file)
			flipped[at] ^= 1 << (i % 8)
			for _, damaged := range [][]byte{file[:at], flipped, append(file[:at:at], make([]byte, len(file))...)} {
				rec := must(record.Parse(damaged))
				if len(rec.Records) != i && !bytes.HasPrefix(damaged, file[:end]) {
					t.Fatalf("damage at byte %d, in record %d, leaves %d", at, i, len(rec.Records))
				} else if len(rec.Records) == i {
					wantError(t, rec.Damage, fmt.Sprintf("at byte %d of", start))
				}
				if cut := len(damaged) < len(file); len(damaged) <= len(file) && r.Kind != record.End && rec.Corrupt == cut {
					t.Fatalf("damage at byte %d: cut is %v, and so is corrupt", at, cut)
				}
			}
		}
	}
	half := must(record.Parse(file[:len(file)*3/4]))
	_, last := half.Span()
	if verdict := must(record.Verify(t.Context(), half, nil)); verdict.Simulated != last || last < 100 || verdict.Hashes < 3 {
		t.Errorf("what is left, up to tick %d, gives %+v", last, verdict)
	}
}

func TestWhatIsNoRecordingIsRefused(t *testing.T) {
	for _, file := range []string{"", "entrain", "PK\x03\x04", strings.ReplaceAll(record.Magic, "\r", "")} {
		if _, err := record.Parse([]byte(file)); !errors.Is(err, record.ErrNotRecording) {
			t.Errorf("%q: got %v", file, err)
		}
	}
	_, err := record.Parse([]byte(record.Magic + "\x09short"))
	wantError(t, err, "header is damaged")
	_, err = record.Parse((&record.Recording{Header: record.Header{Format: formats.Records + 1}}).Append(nil))
	wantError(t, err, "needs a newer")
}

func TestVerifyCatchesAnAlteredInput(t *testing.T) {
	file, _ := recordScene(t, arenaIn(scene.Rollback))
	rec := must(record.Parse(file))
	i := slices.IndexFunc(rec.Records, func(r record.Record) bool { return r.Kind == record.Entry && r.Entry.Kind == match.Input })
	rec.Records[i].Entry.Data = "\x01"
	_, err := record.Verify(t.Context(), rec, nil)
	wantError(t, err, "they last agreed at tick")
	wantError(t, err, " here, but ")
}

// The frames are made afresh, so that the fuzzer gets past their checksums.
func FuzzPlayback(f *testing.F) {
	file, _ := recordScene(f, arenaIn(scene.Rollback))
	sound := must(record.Parse(file))
	for i, r := range sound.Records[:20] {
		f.Add(uint8(i), uint8(r.Kind), uint8(r.Entry.Kind), uint8(0), append([]byte(r.Entry.Data), r.Data...))
	}
	f.Fuzz(func(t *testing.T, at, kind, entryKind, later uint8, data []byte) {
		_, _, _ = record.Cut(data)
		rec := record.Recording{Header: sound.Header, Records: slices.Clone(sound.Records[:20])}
		r := &rec.Records[int(at)%len(rec.Records)]
		r.Kind = record.Kind(kind)
		r.Entry.Kind = match.Kind(entryKind)
		r.Entry.Data = string(data)
		r.Data = data
		if later > 0 {
			r.Tick += 1 << (later % 40)
		}
		if parsed, err := record.Parse(rec.Append(nil)); err == nil {
			_, _ = parsed.DesyncReport()
			if _, last := parsed.Span(); last < 1000 {
				_, _ = record.Verify(t.Context(), parsed, nil)
			}
		}
	})
}
