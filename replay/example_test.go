package replay_test

import (
	"bytes"
	"fmt"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/replay"
)

func Example() {
	world, _ := kernel.New(kernel.Config{})
	defer world.Close()
	var file bytes.Buffer
	recorder, _ := replay.Record(world, &file, replay.Options{Label: "first skirmish"})
	id, _ := world.Spawn(kernel.Agent{Radius: 0.5, MaxSpeed: 4})
	_ = world.Move([]kernel.ID{id}, kernel.To(geom.V(6, 0)))
	for range 60 {
		world.Step()
	}
	_ = recorder.Close()

	recording, _ := replay.Read(bytes.NewReader(file.Bytes()), int64(file.Len()))
	again, _ := kernel.Open(recording.Start(), kernel.Config{}, nil)
	defer again.Close()
	player, _ := recording.Play(again)
	err := player.Finish()
	state, _ := again.State(id)
	fmt.Println(recording.Label, again.Tick(), state, err)
	// Output: first skirmish 60 arrived <nil>
}
