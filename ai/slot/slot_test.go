package slot_test

import (
	"errors"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/ai/slot"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

type fight struct {
	arena.Arena
	slots *slot.Manager
}

func newFight(t testing.TB, config slot.Config, side int, walls ...image.Rectangle) fight {
	a := arena.New(t, 1, side, walls...)
	return fight{a, arena.Must(slot.New(a.World, config))}
}

func (f fight) claim(ids []kernel.ID, target kernel.Target, request slot.Request) []kernel.ID {
	for _, id := range ids {
		arena.Check(f.slots.Claim(id, target, request))
	}
	return ids
}

// settled returns those who are in their places, in some phase.
func (f fight) settled(ids []kernel.ID, phase slot.Phase) []kernel.ID {
	return slices.DeleteFunc(slices.Clone(ids), func(id kernel.ID) bool {
		status := f.slots.Status(id)
		return status.Phase != phase || !status.InPlace
	})
}

func (f fight) settle(t *testing.T, limit float32, ids []kernel.ID) float32 {
	t.Helper()
	return f.Until(t, limit, "all are in their places", func() bool {
		return len(f.settled(ids, slot.Holding))+len(f.settled(ids, slot.Waiting)) == len(ids)
	})
}

// widestOpening returns the largest angle round a point in which none of the agents stands, in degrees.
func (f fight) widestOpening(ids []kernel.ID, center geom.Vec2) (widest float64) {
	var angles []float64
	for _, id := range ids {
		d := f.Pos(id).Sub(center)
		angles = append(angles, math.Atan2(float64(d.Y), float64(d.X))*180/math.Pi)
	}
	slices.Sort(angles)
	for i, next := range append(slices.Clone(angles[1:]), angles[0]+360) {
		widest = max(widest, next-angles[i])
	}
	return widest
}

func TestTwelveSurroundALargeTarget(t *testing.T) {
	for _, c := range []struct {
		radius float32
		layout slot.Layout
		width  int
		x, y   float32
	}{{1.6, slot.Layout{}, 3, 5, 38}, {1.6, slot.Layout{}, 12, 8, 40}, {3, slot.Layout{Slots: 12}, 4, 9, 12}, {5, slot.Layout{Slots: 12}, 1, 70, 31}} {
		f := newFight(t, slot.Config{}, 80)
		target := f.Enemy(40, 40, c.radius)
		arena.Check(f.slots.SetLayout(target, c.layout))
		ids := f.claim(f.Block(c.x, c.y, c.width, 12), target, slot.Request{})
		var free float32 // the mean time to walk up to it
		for _, id := range ids {
			free += f.Gap(id, target) / 4 / 12
		}
		took := f.Until(t, free+8, "twelve are in their slots", func() bool { return len(f.settled(ids, slot.Holding)) == 12 })
		t.Logf("radius %v: %.1f s beyond the free travel time", c.radius, took-free)
		f.Run(1)
		for _, id := range ids {
			if gap := f.Gap(id, target); gap < -0.02 || gap > 0.4 {
				t.Errorf("radius %v: an attacker is %v from the target", c.radius, gap)
			}
		}
		if opening := f.widestOpening(ids, geom.V(40, 40)); opening > 40 {
			t.Errorf("radius %v: %.0f degrees are left open", c.radius, opening)
		}
	}
}

func TestSlotsFillFromTheSideOfApproachAndThenAlternately(t *testing.T) {
	for side := range 12 {
		f := newFight(t, slot.Config{}, 0)
		target := f.Enemy(0, 0, 1.6)
		from := geom.Direction(float32(side)*math.Pi/6 + 0.1)
		for _, step := range []int{0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6} {
			ids := f.claim(f.Block(6*from.X, 6*from.Y, 1, 1), target, slot.Request{})
			f.Step()
			want := geom.Direction(float32(side+step) * math.Pi / 6).Scale(2.2)
			if got := f.slots.Status(ids[0]); got.Phase != slot.Holding || got.Place.Sub(want).Len() > 0.01 {
				t.Fatalf("from side %d, got %+v, want the slot at %v", side, got, want)
			}
			arena.Check(f.Teleport(ids[0], want))
		}
	}
}

func TestTheRestWaitAndThoseNearestArePromoted(t *testing.T) {
	f := newFight(t, slot.Config{}, 80)
	target := f.Enemy(40, 40, 0.5)
	ids := f.claim(f.Block(10, 35, 8, 60), target, slot.Request{})
	t.Logf("sixty settle in %v s", f.settle(t, 30, ids))
	for range 10 {
		f.Run(1)
		holders, waiting := f.settled(ids, slot.Holding), f.settled(ids, slot.Waiting)
		if len(holders) != 6 || len(holders)+len(waiting) != len(ids) {
			t.Fatalf("%d hold slots and %d wait, of %d", len(holders), len(waiting), len(ids))
		}
		freed := f.slots.Status(holders[0]).Place
		heir := slices.MinFunc(waiting, func(a, b kernel.ID) int { return int(1e3 * (f.Pos(a).Sub(freed).Len() - f.Pos(b).Sub(freed).Len())) })
		if gap := f.Gap(heir, target); gap < 2 {
			t.Errorf("one who waits is only %v from the target", gap)
		}
		arena.Check(f.Remove(holders[0]))
		ids = slices.DeleteFunc(ids, func(id kernel.ID) bool { return id == holders[0] })
		f.Until(t, 0.2, "the nearest is promoted", func() bool {
			return slices.Contains(f.slots.Events(), slot.Event{Agent: heir, Target: target, Phase: slot.Holding})
		})
		f.settle(t, 10, ids)
	}
}

func TestAMobFromOneSideShufflesIntoPlace(t *testing.T) {
	f := newFight(t, slot.Config{}, 120)
	ids := f.claim(f.Block(10, 45, 15, 300), f.Enemy(70, 60, 1.5), slot.Request{})
	t.Logf("three hundred settle in %v s", f.settle(t, 33, ids))
}

func TestWallsSwitchSlotsOffAndOnAgain(t *testing.T) {
	f := newFight(t, slot.Config{}, 60)
	wall := f.Building(image.Rect(32, 20, 33, 40))
	target := f.Enemy(30.3, 30, 1.6)
	ids := f.claim(f.Block(45, 28, 4, 16), target, slot.Request{}) // from behind the wall
	f.settle(t, 30, ids)
	for _, id := range ids {
		if pos := f.Pos(id); pos.X > 31.55 {
			t.Errorf("one stands at %v, beyond the wall", pos)
		}
	}
	if n := len(f.settled(ids, slot.Holding)); n != 9 {
		t.Errorf("%d slots are held, want the 9 that are clear of the wall", n)
	}
	arena.Check(f.Lift(wall.Footprint))
	f.Until(t, 8, "all 12 are held", func() bool { return len(f.settled(ids, slot.Holding)) == 12 })
}

func TestNoSlotWhereItCannotWalkOrWhereAnotherStands(t *testing.T) {
	f := newFight(t, slot.Config{}, 60, image.Rect(0, 30, 28, 31), image.Rect(32, 30, 60, 31))
	gate := f.Building(image.Rect(28, 29, 32, 32))
	guard := f.Enemy(30, 28.4, 0.5)
	ids := f.claim(f.Block(25, 10, 5, 10), gate, slot.Request{})
	f.settle(t, 20, ids)
	for _, id := range ids {
		if place := f.slots.Status(id).Place; place.Y > 30 || place.Sub(f.Pos(guard.Agent)).Len() < 0.75 {
			t.Errorf("a place is at %v", place)
		}
	}
	if n := len(f.settled(ids, slot.Holding)); n < 4 {
		t.Errorf("only %d slots are held", n)
	}
}

func TestARowRoundABuildingAndAlongALongTarget(t *testing.T) {
	f := newFight(t, slot.Config{}, 100)
	building, ship := f.Building(image.Rect(20, 20, 28, 23)), f.Enemy(70, 70, 1)
	half := geom.V(3, 4)
	arena.Check(f.slots.SetLayout(ship, slot.Layout{Half: half}))
	besiegers, boarders := f.claim(f.Block(5, 5, 6, 23), building, slot.Request{}), f.claim(f.Block(50, 80, 6, 27), ship, slot.Request{})
	t.Logf("both rows are full after %v s", f.settle(t, 20, slices.Concat(besiegers, boarders)))
	f.Run(1)
	for _, id := range besiegers {
		if gap := f.Gap(id, building); gap > 0.4 {
			t.Errorf("one is %v from the building", gap)
		}
	}
	for _, id := range boarders {
		p := f.Pos(id).Sub(geom.V(70, 70))
		if gap := p.Sub(p.OnSegment(half.Neg(), half)).Len() - 1.5; gap < -0.2 || gap > 0.4 {
			t.Errorf("one is %v from the ship", gap)
		}
	}
}

func TestRangedUnitsStandInRangeWithAShot(t *testing.T) {
	f := newFight(t, slot.Config{}, 80, image.Rect(34, 37, 35, 44))
	target := f.Enemy(40, 40, 1)
	ids := f.claim(f.Block(5, 35, 6, 40), target, slot.Request{Range: 12})
	inRange := func() {
		t.Helper()
		f.Run(1)
		f.settle(t, 25, ids)
		for _, id := range ids {
			status := f.slots.Status(id)
			extent, _ := f.Locate(target)
			mark := extent.Core.Min.Add(status.Place.Sub(extent.Core.Min).Unit())
			if gap := f.Gap(id, target); status.Phase != slot.Holding || gap > 12.2 || gap < 5.4 || f.Config().Terrain.Crosses(0, status.Place, mark) {
				t.Errorf("an archer is %v away: %+v", gap, status)
			}
		}
	}
	inRange()
	before := f.slots.Status(ids[0]).Place
	arena.Check(f.Teleport(target.Agent, geom.V(40, 40).Add(geom.V(40, 40).Sub(before).Unit().Scale(0.1))))
	if f.Run(1); f.slots.Status(ids[0]).Place != before {
		t.Error("an archer that still has a shot has moved")
	}
	arena.Check(f.Teleport(target.Agent, geom.V(55, 50)))
	inRange()
}

func TestRangedUnitsShootAcrossAMoatIfTheGameSaysSo(t *testing.T) {
	for _, sees := range []func(int, geom.Vec2, geom.Vec2) bool{nil, func(int, geom.Vec2, geom.Vec2) bool { return true }} {
		f := newFight(t, slot.Config{Sees: sees}, 60, image.Rect(30, 0, 33, 60))
		ids := f.claim(f.Block(5, 28, 2, 4), f.Enemy(36, 30, 0.5), slot.Request{Range: 10})
		if f.Run(10); (len(f.settled(ids, slot.Holding)) == 4) != (sees != nil) {
			t.Errorf("with Sees set: %v, %d have slots", sees != nil, len(f.settled(ids, slot.Holding)))
		}
	}
}

func TestSlotsFollowAMovingTargetUntilItIsRemoved(t *testing.T) {
	f := newFight(t, slot.Config{}, 120)
	target := f.Enemy(30, 30, 1.6)
	ids := f.claim(f.Block(15, 28, 3, 12), target, slot.Request{})
	f.settle(t, 12, ids)
	offset := f.slots.Status(ids[0]).Place.Sub(f.Pos(target.Agent))
	f.Send(target.Agent, kernel.Drive(geom.V(1.5, 1)))
	inPlace := 0
	f.Run(20, func() { inPlace += len(f.settled(ids, slot.Holding)) })
	share, moved := float32(inPlace)/(12*20*arena.Second), f.Pos(target.Agent).Sub(geom.V(30, 30)).Len()
	if t.Logf("in place %.2f of the time over %.1f units", share, moved); share < 0.9 || moved < 15 {
		t.Error("they did not keep up")
	}
	if now := f.slots.Status(ids[0]).Place.Sub(f.Pos(target.Agent)); now.Sub(offset).Len() > 0.01 {
		t.Errorf("a slot has gone from %v to %v", offset, now)
	}
	arena.Check(f.Remove(target.Agent))
	f.Step()
	for _, id := range ids {
		if f.slots.Status(id) != (slot.Status{}) || arena.Must(f.State(id)) != kernel.Idle ||
			!slices.Contains(f.slots.Events(), slot.Event{Agent: id, Target: target}) {
			t.Errorf("agent %v has not been let go", id)
		}
	}
}

func TestAMeleeOfMutualTargetsComesToRest(t *testing.T) {
	f := newFight(t, slot.Config{}, 0)
	left, right := f.Block(0, 0, 1, 12), f.Block(10, 3.3, 2, 8)
	for i, id := range left {
		f.claim([]kernel.ID{id}, kernel.Target{Agent: right[i*8/12]}, slot.Request{})
	}
	for i, id := range right {
		arena.Check(f.SetTeam(id, 1))
		f.claim([]kernel.ID{id}, kernel.Target{Agent: left[i*12/8+i%2]}, slot.Request{})
	}
	f.Run(15)
	all, walked := slices.Concat(left, right), float32(0)
	f.Run(5, func() {
		for _, id := range all {
			walked += arena.Must(f.Agent(id)).Vel.Len() / arena.Second
		}
	})
	if n := len(f.settled(all, slot.Holding)); n < len(all) || walked > 2 {
		t.Errorf("%d of %d are in their slots, and together they walked %v", n, len(all), walked)
	}
}

func TestThoseWhoApproachShareOneOrderAndReleaseStopsThem(t *testing.T) {
	f := newFight(t, slot.Config{}, 100)
	target := f.Enemy(90, 90, 1)
	ids := f.Block(5, 5, 3, 9)
	for i := range ids {
		f.claim(ids[i:i+1], target, slot.Request{})
		f.Step()
	}
	if members, _, _ := f.Progress(arena.Must(f.Agent(ids[0])).Order); members != 9 {
		t.Errorf("%d share the order", members)
	}
	f.Send(ids[1], kernel.Hold())
	arena.Check(errors.Join(f.slots.Release(ids[0]), f.slots.Release(ids[1]), f.slots.Release(0)))
	if f.Step(); arena.Must(f.State(ids[0])) != kernel.Idle || arena.Must(f.State(ids[1])) != kernel.Held {
		t.Error("Release must stop an agent, unless it has a newer goal")
	}
}

func TestBadInputIsRefused(t *testing.T) {
	f := newFight(t, slot.Config{}, 20)
	id, target, nan := f.Block(2, 2, 1, 1)[0], f.Enemy(9, 9, 1), float32(math.NaN())
	building, before := f.Building(image.Rect(15, 15, 16, 16)), f.Hash()
	_, twice := slot.New(f.World, slot.Config{})
	for i, err := range []error{
		twice, f.slots.Claim(id, kernel.Target{}, slot.Request{}), f.slots.Claim(id, kernel.Target{Agent: id}, slot.Request{}),
		f.slots.Claim(id, target, slot.Request{Range: nan}), f.slots.Claim(id, target, slot.Request{Gap: 3, Range: 2}),
		f.slots.SetLayout(target, slot.Layout{Slots: -1}), f.slots.SetLayout(target, slot.Layout{Half: geom.V(nan, 0)}),
		f.slots.SetLayout(building, slot.Layout{Half: geom.V(1, 0)}),
	} {
		if !errors.Is(err, kernel.ErrInvalid) {
			t.Errorf("call %d: %v", i, err)
		}
	}
	if err := f.slots.Claim(id+99, target, slot.Request{}); !errors.Is(err, kernel.ErrStale) || f.Hash() != before {
		t.Errorf("%v, or a refused call changed the hash", err)
	}
	if arena.Check(f.slots.SetLayout(building, slot.Layout{Slots: 3})); f.Hash() == before {
		t.Error("layouts are not in the hash")
	}
}
