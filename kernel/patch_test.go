package kernel_test

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/everycall"
	"github.com/throng/throng/kernel"
)

// A method that changes a World and has no Op would be missing from replays.
func TestEveryMethodThatCanFailIsAnOpOrKnownNotToBe(t *testing.T) {
	known := []string{
		"Agent", "BestFor", "CheckAgent", "CheckTarget", "CheckWritable", "Explain", "Heading", "Preview", "Progress", "Save", "SpotsBeside",
		"SpotsNear", "State", "Way", "WouldCut", // these change nothing
		"AddInfluence", "AddPresence", "AddStage", "NewDanger", // set-up
		"Do", "Observe", "Patch", "Restore",
	}
	for _, op := range everycall.Ops() {
		known = append(known, op.String())
	}
	for method := range reflect.TypeFor[*kernel.World]().Methods() {
		if n := method.Type.NumOut(); n > 0 && method.Type.Out(n-1) == reflect.TypeFor[error]() && !slices.Contains(known, method.Name) {
			t.Errorf("give %s an Op and a layout in package wire, or list it here", method.Name)
		}
	}
}

func TestOnlyKeepsPointsWithTheirAgents(t *testing.T) {
	call := kernel.Call{Op: kernel.OpMoveEach, IDs: []kernel.ID{1, 2, 3}, Points: []geom.Vec2{{X: 1}, {X: 2}, {X: 3}}}
	kept := call.Only(func(id kernel.ID) bool { return id != 1 })
	if !slices.Equal(kept.IDs, call.IDs[1:]) || !slices.Equal(kept.Points, call.Points[1:]) || call.IDs[0] != 1 {
		t.Error(call, kept)
	}
}

func TestABadPatchChangesNothing(t *testing.T) {
	w := everycall.World(t)
	id, gold := everycall.Furnish(t, w).IDs[0], []uint8{1, 2}
	kernel.AddColumn[uint8](w, "health")
	kernel.AddState(w, "gold", &gold)
	w.CheckRestored(func() error {
		_ = gold[1]
		return nil
	})
	good, hash := kernel.Patch{Name: "health", Column: true, Size: 1, Keys: []uint64{uint64(id)}, Values: []byte{9}}, w.Hash()
	for _, bad := range []kernel.Patch{
		{Name: "kernel.team", Column: true, Size: 1},
		{Name: "health", Size: 1},
		{Name: "health", Column: true, Size: 2},
		{Name: "health", Column: true, Size: 1, Keys: []uint64{77}, Values: []byte{9}},
		{Name: "gold", Size: 1, Len: 1 << 30},
		{Name: "gold", Size: 1, Len: 1}, // which the game's check refuses
		{Name: "gold", Size: 1, Len: 2, Keys: []uint64{2}, Values: []byte{9}},
		{Name: "gold", Size: 1, Len: 2, Keys: []uint64{0}},
	} {
		if err := w.Patch(good, bad); !errors.Is(err, kernel.ErrInvalid) && !errors.Is(err, kernel.ErrStale) || w.Hash() != hash {
			t.Errorf("%+v: %v", bad, err)
		}
	}
	if err := w.Patch(good); err != nil || w.Hash() == hash {
		t.Error(err)
	}
}
