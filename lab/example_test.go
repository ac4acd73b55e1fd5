package lab_test

import (
	"context"
	"fmt"
	"time"

	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
)

func ExampleSyncTest() {
	arena, _ := scene.Lookup("arena")
	fmt.Println(lab.SyncTest(context.Background(), lab.Config{Scene: arena, Players: 2, Duration: 2 * time.Second, ChangesPerSecond: 5}))
	// Output: <nil>
}

func ExamplePreset() {
	link, _ := lab.Preset("wifi")
	link.Up.BytesPerSecond = 4000
	link.Outages = []lab.Outage{{Start: time.Second, Length: time.Second}}

	arena, _ := scene.Lookup("arena")
	result, err := lab.Run(context.Background(), lab.Config{
		Scene: arena, Players: 1, Duration: 3 * time.Second, ChangesPerSecond: 5, Links: []lab.Link{link},
	})
	fmt.Println(result.Err(), err)
	// Output: <nil> <nil>
}
