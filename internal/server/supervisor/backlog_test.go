package supervisor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/manager"
)

func TestAnswersThatWaitForTheStoreAreLimited(t *testing.T) {
	w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", ""))
	change := manager.Request{Action: manager.Set, Path: "sector/gravity", Value: []byte("[0,-9,0]")}
	w.store.full = true
	var refusals []string
	w.onClient = func(_ *player, e client.Event) {
		if answer, ok := e.Value.(manager.Answer); ok && answer.Reason != client.ErrClosed.Error() {
			refusals = append(refusals, answer.Reason)
		}
	}
	asked := 0
	for asked < 4200 { // a client may have only so many requests unanswered, but others may follow it
		console := w.join(0, admin)
		for range 60 {
			value(console.Ask(change))
			asked++
		}
		w.run(700 * time.Millisecond)
		console.Close(w.now, w.sender(console))
	}
	if len(refusals) != asked-4096 || !strings.Contains(refusals[0], "cannot save") {
		t.Errorf("of %d requests, %d were answered: %.200q", asked, len(refusals), refusals)
	}
	w.store.full = false
	w.run(time.Second)
	if answer := w.ask(w.join(0, admin), change); !answer.Saved {
		t.Errorf("with room again, the answer is %+v", answer)
	}
}
