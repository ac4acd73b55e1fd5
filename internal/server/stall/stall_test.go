package stall_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain/internal/server/stall"
)

func TestAStallIsLoggedOnceAndSoIsItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		watch := stall.Watch{Name: "the disk", Log: slog.New(slog.NewTextHandler(&text, nil))}
		want := func(fault string, lines int) {
			t.Helper()
			synctest.Wait()
			if err := watch.Err(); (err == nil) != (fault == "") || err != nil && err.Error() != fault || strings.Count(text.String(), "\n") != lines {
				t.Errorf("the fault is %v, and the log:\n%s", err, &text)
			}
		}
		quick := watch.Begin()
		time.Sleep(stall.Limit - 1)
		quick()
		want("", 0)

		first, second := watch.Begin(), watch.Begin()
		time.Sleep(5 * time.Second)
		want("the disk has not answered for 5s", 1)
		first()
		want("the disk has not answered for 5s", 1)
		second()
		want("", 2)
	})
}

func TestACallerIsLetGoSomeTimeAfterItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, late := time.Now(), errors.New("too late")
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		later, free := stall.After(ctx, time.Second, late)
		defer free()
		err := stall.Run(later, func() error {
			<-t.Context().Done()
			return nil
		})
		if !errors.Is(err, late) || time.Since(began) != 61*time.Second {
			t.Errorf("after %v: %v", time.Since(began), err)
		}
	})
}

// pipe takes nothing until it is opened.
type pipe struct {
	strings.Builder
	opened chan struct{}
}

func (p *pipe) Write(data []byte) (int, error) {
	<-p.opened
	return p.Builder.Write(data)
}

func TestALogThatBlocksHoldsNobodyUpAndCountsWhatItLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &pipe{opened: make(chan struct{})}
		log, flush := stall.NewLog(slog.New(slog.NewTextHandler(out, nil)))
		log.Info("first")
		synctest.Wait()
		for range 2000 {
			log.Info("more")
		}
		flush()
		close(out.opened)
		flush()
		log.With("key", 1).Info("last")
		flush()
		if text := out.String(); strings.Count(text, "\n") != 1026 || !strings.HasSuffix(text, "msg=last key=1 skipped=976\n") {
			t.Errorf("the log has %d lines, and ends %q", strings.Count(text, "\n"), text[len(text)-60:])
		}
	})
}
