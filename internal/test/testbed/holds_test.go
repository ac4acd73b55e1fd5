package testbed_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/scene"
)

func TestAHoldEndsWithItsRight(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc.Access.Rules = []manager.Rule{{Allow: []manager.Action{manager.Grab, manager.Fly}, Bodies: manager.Loose}}
		r := managedRig(t, sc, manager.Read)
		guest, admin := r.requester(client.Config{}, nearby), r.requester(root, nearby)
		isHeld := func() bool {
			r.run(time.Second)
			return string(admin.granted(manager.Request{Action: manager.Read, Path: "bodies/4/holder"}).Value) != "0"
		}
		for _, action := range []manager.Action{manager.Grab, manager.Fly} {
			guest.granted(manager.Request{Action: action, Body: topCrate})
			if !isHeld() {
				t.Fatalf("%s of a loose body did not last", action)
			}
			admin.granted(manager.Request{Action: manager.Grant, Body: topCrate, Player: admin.Player()})
			if isHeld() {
				t.Errorf("%s goes on, though another player controls the body", action)
			}
			admin.granted(manager.Request{Action: manager.Revoke, Body: topCrate})
		}
		admin.granted(manager.Request{Action: manager.Grab, Body: topCrate})
		admin.granted(manager.Request{Action: manager.Grant, Body: topCrate, Player: guest.Player()})
		if !isHeld() {
			t.Error("a superuser's grab ended")
		}
		admin.granted(manager.Request{Action: manager.Release, Body: topCrate})
		r.converge()
	})
}
