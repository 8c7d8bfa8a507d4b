package replay

import (
	"testing"

	"github.com/throng/throng/ai/command"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/everycall"
)

// The packages of ai/ know nothing of replays: their state is a game's.
func TestCommandsGivenToAnAIPackageArePlayedAgain(t *testing.T) {
	w, again := everycall.World(t), everycall.World(t)
	commands := must(command.New(w, command.Config{}))
	must(command.New(again, command.Config{}))
	ids := everycall.Furnish(t, w).IDs
	file := record(t, w, Options{}, func() {
		for tick := range 90 {
			switch some := ids[tick%8:][:3]; tick % 15 {
			case 0:
				did(t, commands.Give(some, command.Move(geom.V(9, float32(5+tick/4)))))
			case 7:
				did(t, commands.Append(some, command.Wait(0.2)), commands.Append(some, command.Move(geom.V(4, 20))))
			}
			w.Step()
		}
	})
	if playThrough(t, file, again) != w.Hash() || count(file, framePatch) == 0 || count(file, frameState) != 1 {
		t.Errorf("%d patches and %d snapshots", count(file, framePatch), count(file, frameState))
	}
}
