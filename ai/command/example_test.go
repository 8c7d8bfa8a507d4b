package command_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/ai/command"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// A worker fetches two loads, and then goes where a shift-click has sent it.
func Example() {
	world, err := kernel.New(kernel.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	commands, _ := command.New(world, command.Config{})

	fetch, _ := commands.Define(command.Definition{Run: func(t *command.Task) command.Outcome {
		loads := &t.Command.Data[0]
		if t.Cause == command.Returned && (t.Outcome != command.Done || *loads == 0) {
			return t.Outcome
		}
		*loads--
		t.Expand(command.Move(t.Command.Point), command.Wait(1), command.Move(t.Origin()))
		return command.Running
	}})

	id, _ := world.Spawn(kernel.Agent{Radius: 0.5, MaxSpeed: 4})
	worker := []kernel.ID{id}
	_ = commands.Give(worker, command.Command{Kind: fetch, Point: geom.V(10, 0), Data: [2]uint64{2}})
	_ = commands.Append(worker, command.Move(geom.V(0, 10)))
	for range 400 {
		world.Step()
		for _, event := range commands.Events() {
			if !event.Part {
				fmt.Println(event.Command.Point, event.Outcome)
			}
		}
	}
	// Output:
	// {10 0} done
	// {0 10} done
}
