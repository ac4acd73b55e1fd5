package save

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/physics"
)

const (
	indexPrefix  = "backups/"
	backupPrefix = "backup/"
	// pageKind is the record that holds one page of a save, in a backup.
	pageKind record.Kind = 65

	// keptOfEach is how many backups of each of five sorts a sector keeps. See [Index.Add].
	keptOfEach = 8
	// MaxBackups limits a sector's backups.
	MaxBackups = 5 * keptOfEach
	// editPause is the time with no backup that separates one run of edits from the next.
	editPause = 30 * time.Minute
)

// Cause says what replaced a save.
type Cause string

// The causes.
const (
	Merged    Cause = "merge"
	Restarted Cause = "restart"
	NewGame   Cause = "game"
	Migrated  Cause = "migration"
	Upgraded  Cause = "upgrade"
	Restored  Cause = "restore"
	Outage    Cause = "outage" // the store lost it, and another server started the sector without it
)

// Backup describes a save that was replaced.
type Backup struct {
	Number int          `json:"number"` // from 1, in each sector
	Time   time.Time    `json:"time"`
	Tick   physics.Tick `json:"tick"`
	Cause  Cause        `json:"cause"`
	Detail string       `json:"detail"`
	// Discarded counts the entities in it that the save which replaced it has lost or overridden.
	Discarded int `json:"discarded"`
	// AfterPause says that it is the first of a run of edits.
	AfterPause bool `json:"after_pause,omitzero"`

	SceneHash uint64 `json:"scene_hash,string"` // 0 if the save is damaged
	Content   uint64 `json:"content,string"`    // a hash, which names its log
}

// Index lists a sector's backups, oldest first.
type Index struct {
	Format  int      `json:"format"`
	Backups []Backup `json:"backups"`
}

// IndexLog names the log whose one page is a sector's index.
func IndexLog(sector string) string { return indexPrefix + sector }

// SectorOfIndex undoes IndexLog.
func SectorOfIndex(log string) (sector string, ok bool) { return strings.CutPrefix(log, indexPrefix) }

// BackupLog names the log whose one page is a backup.
func BackupLog(sector string, content uint64) string {
	return fmt.Sprintf("%s%016x/%s", backupPrefix, content, sector)
}

// ParseIndex reads an index's log. It is safe on any bytes.
func ParseIndex(pages [][]byte) (index Index, err error) {
	if len(pages) == 0 {
		return index, nil
	}
	err = json.Unmarshal(pages[len(pages)-1], &index)
	if err != nil && index.Format <= formats.SavePage {
		return index, fmt.Errorf("the list of its backups is damaged: %w", err)
	}
	return index, formats.Check(index.Format, formats.SavePage)
}

// Encode returns the index's page.
func (x *Index) Encode() []byte {
	x.Format = formats.SavePage
	data, _ := json.Marshal(x) // every field has a JSON form
	return data
}

// Add numbers a backup and lists it. It returns those that no longer have a place.
//
// A backup stays while it is among the first keptOfEach by any one measure, so that no
// number of harmless edits can push out the copy from before a harmful one.
func (x *Index) Add(b Backup) (number int, dropped []Backup) {
	b.Number = 1
	b.AfterPause = true
	if n := len(x.Backups); n > 0 {
		last := x.Backups[n-1]
		b.Number = last.Number + 1
		b.AfterPause = b.Time.Sub(last.Time) >= editPause
	}
	x.Backups = append(x.Backups, b)

	newest := slices.Clone(x.Backups)
	slices.Reverse(newest)
	only := func(wanted func(Backup) bool) []Backup {
		return slices.DeleteFunc(slices.Clone(newest), func(b Backup) bool { return !wanted(b) })
	}
	harmful := func(b Backup) bool { return b.Discarded > 0 }
	worst := only(harmful)
	slices.SortFunc(worst, func(a, b Backup) int {
		return cmp.Or(cmp.Compare(b.Discarded, a.Discarded), cmp.Compare(a.Number, b.Number))
	})
	kept := map[int]bool{}
	for _, ranking := range [MaxBackups / keptOfEach][]Backup{
		newest, only(harmful), worst,
		only(func(b Backup) bool { return b.Cause != Merged }),
		only(func(b Backup) bool { return b.AfterPause }),
	} {
		for _, b := range ranking[:min(len(ranking), keptOfEach)] {
			kept[b.Number] = true
		}
	}
	x.Backups = slices.DeleteFunc(x.Backups, func(b Backup) bool { return !kept[b.Number] })
	return b.Number, only(func(b Backup) bool { return !kept[b.Number] })
}

// Pack returns a backup's page, which holds the pages of a save just as they are, and its hash.
func Pack(pages [][]byte) (data []byte, content uint64) {
	for _, page := range pages {
		if len(page) > 0 {
			data = record.Append(data, record.Record{Kind: pageKind, Data: page})
		}
	}
	return data, xxh3.Hash(data)
}

// Unpack undoes Pack. It is safe on any bytes.
func Unpack(data []byte) (pages [][]byte, err error) {
	for len(data) > 0 {
		var r record.Record
		r, data, err = record.Cut(data)
		if err != nil {
			return nil, fmt.Errorf("it is damaged: %w", err)
		}
		if r.Kind == pageKind {
			pages = append(pages, r.Data)
		}
	}
	return pages, nil
}
