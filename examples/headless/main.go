// Headless is a client inside a loop of the caller's own, as a game engine would
// have it: one socket, no goroutines, and one call a frame. It joins a game of
// football, chases the ball, and prints where both are.
//
//	go run ./cmd/entrain serve football &
//	go run ./examples/headless 127.0.0.1:7777
//
// Where the library may own the loop, host.Join does all this, and also takes invites and follows a cluster.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/football"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/vec"
)

const frameRate = 60

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Println("usage: headless HOST:PORT")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	frames := 0
	err := play(ctx, os.Args[1], func(car, ball vec.Pose) {
		frames++
		if frames%frameRate == 0 {
			fmt.Printf("car %5.1f  ball %5.1f\n", car.Position, ball.Position)
		}
	})
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// play runs until ctx ends, and calls draw in each frame in which it has a car.
func play(ctx context.Context, server string, draw func(car, ball vec.Pose)) error {
	socket, err := net.Dial("udp", server)
	if err != nil {
		return err
	}
	defer socket.Close()
	c, err := client.New(client.Config{Name: "Headless", Sector: "football"})
	if err != nil {
		return err
	}

	// The client has no clock and no socket: it is told the time, and hands over what to send.
	start := time.Now()
	send := func(datagram []byte) { _, _ = socket.Write(datagram) } // one that fails is as if lost
	defer func() { c.Close(time.Since(start), send) }()

	buffer := make([]byte, 2048)
	for ctx.Err() == nil && c.Err() == nil {
		nextFrame := time.Now().Add(time.Second / frameRate)
		c.Advance(time.Since(start), send)
		if err := frame(c, draw); err != nil {
			return err
		}

		// Spend the rest of the frame listening.
		err := socket.SetReadDeadline(nextFrame)
		for err == nil {
			var size int
			size, err = socket.Read(buffer)
			if err == nil {
				c.Receive(time.Since(start), buffer[:size])
			}
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return fmt.Errorf("cannot reach %s: %w", server, err)
		}
	}
	return c.Err()
}

// frame reads the events and the poses, and sets the input.
func frame(c *client.Client, draw func(car, ball vec.Pose)) error {
	for _, event := range c.Events() {
		// A goal comes first as Predicted, and a rollback may yet cancel that.
		if goal, ok := event.Value.(football.Goal); ok && event.Kind == client.Confirmed {
			fmt.Printf("Goal! Blue %d, Orange %d\n", goal.Score[football.Blue], goal.Score[football.Orange])
		}
	}
	controls := c.Controls()
	if len(controls) == 0 { // still joining, or waiting for a car
		return nil
	}
	car, _ := c.Drawn(controls[0].Body)
	ball, _ := c.Drawn(football.Ball)
	draw(car, ball)

	toBall := car.Unapply(ball.Position) // in the car's frame, where +Z is ahead and +X is left
	return c.SetInput(controls[0].Body, football.Input{Throttle: 1, Steer: game.Axis(-2 * vec.Atan2(toBall.X, toBall.Z))})
}
