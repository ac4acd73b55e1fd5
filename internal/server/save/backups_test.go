package save

import (
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestNoRunOfSmallEditsPushesOutTheCopyFromBeforeAHarmfulOne(t *testing.T) {
	type edit struct {
		Backup
		after time.Duration
	}
	harmless, nudge := edit{Backup{Cause: Merged}, time.Second}, edit{Backup{Cause: Merged, Discarded: 1}, time.Second}
	huge, restart := edit{Backup{Cause: Merged, Discarded: 1000}, time.Second}, edit{Backup{Cause: Restarted, Discarded: 1}, time.Second}
	for name, c := range map[string]struct{ before, precious, since edit }{
		"a removal, then colours":             {huge, nudge, harmless},
		"a large removal, then nudges":        {nudge, edit{Backup{Cause: Merged, Discarded: 50}, time.Second}, nudge},
		"a restart, then nudges":              {huge, restart, nudge},
		"a migration, then nudges":            {huge, edit{Backup{Cause: Migrated}, time.Second}, nudge},
		"a full restart, then empty ones":     {restart, edit{Backup{Cause: Restarted, Discarded: 9}, time.Second}, restart},
		"the day's first edit, then anything": {huge, edit{Backup{Cause: Merged}, time.Hour}, huge},
	} {
		var index Index
		now, listed := time.Unix(0, 0), 0
		add := func(e edit) int {
			now = now.Add(e.after)
			e.Time = now
			number, dropped := index.Add(e.Backup)
			listed += 1 - len(dropped)
			return number
		}
		for range 100 {
			add(c.before)
		}
		number := add(c.precious)
		for range 1000 {
			add(c.since)
		}
		kept := slices.ContainsFunc(index.Backups, func(b Backup) bool { return b.Number == number })
		if n := len(index.Backups); !kept || n > MaxBackups || n != listed || index.Backups[n-1].Number != 1101 {
			t.Errorf("%s: backup %d is kept: %v, among %d", name, number, kept, n)
		}
	}
}

func FuzzBackups(f *testing.F) {
	var index Index
	index.Add(Backup{Cause: Merged, SceneHash: 1, Content: 2})
	packed, _ := Pack([][]byte{[]byte("first"), []byte("second")})
	f.Add(index.Encode(), packed)
	f.Fuzz(func(t *testing.T, listed, packed []byte) {
		if index, err := ParseIndex([][]byte{listed}); err == nil {
			index.Add(Backup{})
			if len(index.Backups) == 0 {
				t.Error("the newest backup is not kept")
			}
		}
		pages, _ := Unpack(packed)
		pages = slices.DeleteFunc(pages, func(page []byte) bool { return len(page) == 0 })
		again, _ := Pack(pages)
		if got, err := Unpack(again); err != nil || len(pages) > 0 && !reflect.DeepEqual(got, pages) {
			t.Errorf("%q came back as %q: %v", pages, got, err)
		}
	})
}
