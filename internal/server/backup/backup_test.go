package backup_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	_ "github.com/entrain/entrain/control"
	"github.com/entrain/entrain/internal/server/backup"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/store"
	"github.com/entrain/entrain/store/disk"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The fixture's sector got a wall, then red crates, and was then restored to its second backup.
func TestBackupsThatAReleaseKeptStillRestore(t *testing.T) {
	folder := t.TempDir()
	file := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/1/sectors.db.gz")))))))
	if err := os.WriteFile(filepath.Join(folder, disk.FileName), file, 0o600); err != nil {
		t.Fatal(err)
	}
	saves := must(disk.Open(folder))
	defer saves.Close()
	present := func() *save.Saved { return must(save.Parse(must(saves.Read(t.Context(), save.SectorLog("w"))))) }
	if history := present().History; !history.Restored || history.Declined == 0 {
		t.Errorf("the history is %+v", history)
	}
	backups := must(backup.List(t.Context(), saves, "w"))
	for i, want := range []struct {
		cause  save.Cause
		bodies int
		color  uint32
	}{{save.Upgraded, 22, 0}, {save.Merged, 25, 0}, {save.Restored, 23, 0xFF0000}} {
		must(backup.Restore(t.Context(), saves, "w", i+1, false, time.Now()))
		match := must(present().Match(must(saves.Read(t.Context(), save.SceneLog(present().SceneHash)))[0]))
		bodies, _ := match.World().Count()
		crate, _ := match.World().Body(10)
		if backups[i].Cause != want.cause || match.Tick() != backups[i].Tick || bodies != want.bodies || crate.Look.Color != want.color {
			t.Errorf("%+v has %d bodies at tick %d, and a crate of color %06x", backups[i], bodies, match.Tick(), crate.Look.Color)
		}
	}
}

func TestABackupThatIsPushedOutTakesNoRoom(t *testing.T) {
	var logs store.Memory
	var contents []uint64
	for i := range 2 * save.MaxBackups {
		pages := [][]byte{{byte(i)}}
		must(backup.Keep(t.Context(), &logs, "a", pages, save.Backup{Cause: save.Merged}))
		_, content := save.Pack(pages)
		contents = append(contents, content)
	}
	stored := 0
	for _, content := range contents {
		stored += min(len(must(logs.Read(t.Context(), save.BackupLog("a", content)))[0]), 1)
	}
	if listed := len(must(backup.List(t.Context(), &logs, "a"))); stored != listed || listed > save.MaxBackups {
		t.Errorf("%d are listed, and %d stored", listed, stored)
	}
}
