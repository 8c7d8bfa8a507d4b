package command_test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/command"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// army keeps every event.
type army struct {
	arena.Arena
	*command.Manager
	log []command.Event
}

func newArmy(t testing.TB, workers, side int, walls ...image.Rectangle) *army {
	a := &army{Arena: arena.New(t, workers, side, walls...)}
	a.Manager = arena.Must(command.New(a.World, command.Config{}))
	arena.Check(a.AddStage(kernel.Stage{Name: "log", Serial: true, Run: func(*kernel.Batch) { a.log = append(a.log, a.Events()...) }}))
	return a
}

var names = []string{"", "move", "attack-move", "patrol", "follow", "chase", "attack", "hold", "wait", "own", "own2"}

// wantLog checks the events since the last call.
func (a *army) wantLog(t *testing.T, want string) {
	t.Helper()
	var got []string
	for _, e := range a.log {
		got = append(got, fmt.Sprint(names[e.Command.Kind], " ", e.Outcome))
	}
	if a.log = nil; strings.Join(got, ", ") != want {
		t.Fatalf("the events are %q, want %q", strings.Join(got, ", "), want)
	}
}

func (a *army) stack(id kernel.ID) string {
	var kinds []string
	for c := range a.Stack(id) {
		kinds = append(kinds, names[c.Kind])
	}
	return strings.Join(kinds, " ")
}

func (a *army) finish(t *testing.T, limit float32, ids ...kernel.ID) float32 {
	t.Helper()
	return a.Until(t, limit, "all commands have ended", func() bool {
		return !slices.ContainsFunc(ids, func(id kernel.ID) bool { _, busy := a.Current(id); return busy })
	})
}

func (a *army) visit(t *testing.T, id kernel.ID, points ...geom.Vec2) {
	t.Helper()
	for _, point := range points {
		a.Until(t, 10, fmt.Sprint("it comes to ", point), func() bool { return a.Pos(id).Sub(point).Len() < 0.2 })
	}
}

var (
	home, east, north = geom.V(5, 5), geom.V(25, 5), geom.V(25, 25)
	sword             = command.Arms{Sight: 6, Reach: 0.5, Leash: 12}
)

func TestAnInterruptionGoesOnTopAndAShiftClickToTheBottom(t *testing.T) {
	a := newArmy(t, 1, 40)
	ids := a.Block(5, 5, 1, 1)
	arena.Check(a.Give(ids, command.Move(east)))
	if a.Step(); a.Pos(ids[0]) == home {
		t.Error("it did not set out in the first step")
	}
	arena.Check(a.Append(ids, command.Wait(3), command.Move(north)))
	arena.Check(a.Push(ids, command.Move(geom.V(5, 15)), command.Hold(1)))
	if got := a.stack(ids[0]); got != "move hold move wait move" {
		t.Fatal(got)
	}
	a.visit(t, ids[0], geom.V(5, 15), east)
	a.Until(t, 1, "it waits", func() bool { return a.stack(ids[0]) == "wait move" })
	a.Run(1)
	arena.Check(a.Push(ids, command.Hold(0)))
	if a.Run(5); arena.Must(a.State(ids[0])) != kernel.Held {
		t.Error("it does not hold")
	}
	arena.Check(a.Skip(ids...))
	if rest := a.Until(t, 3, "the wait ends", func() bool { return a.stack(ids[0]) == "move" }); rest < 1.9 || rest > 2.1 {
		t.Errorf("the wait went on for %v s, want the 2 that were left", rest)
	}
	a.visit(t, ids[0], north)
	a.finish(t, 1, ids...)
	a.wantLog(t, "move done, hold done, move done, hold cancelled, wait done, move done")
}

func TestEachWayOfEndingIsReported(t *testing.T) {
	a := newArmy(t, 1, 40, image.Rect(30, 0, 31, 40))
	ids, leader := a.Block(5, 5, 1, 1), a.Enemy(15, 15, 0.5)
	arena.Check(a.Give(ids, command.Move(geom.V(35, 5)), command.Patrol(geom.V(35, 5), command.Arms{}), command.Chase(a.Enemy(35, 9, 0.5), command.Arms{})))
	a.finish(t, 1, ids...)
	a.wantLog(t, "move unreachable, move unreachable, patrol unreachable, chase unreachable")

	arena.Check(a.Give(ids, command.Follow(leader.Agent, 2), command.Chase(leader, sword)))
	a.Send(leader.Agent, kernel.To(north))
	if a.Run(12); a.Gap(ids[0], leader) > 2 {
		t.Errorf("it follows at %v", a.Gap(ids[0], leader))
	}
	arena.Check(a.Remove(leader.Agent))
	a.Step()
	a.wantLog(t, "follow lost, chase lost")

	arena.Check(a.Give(ids, command.Patrol(east, sword), command.Wait(1)))
	arena.Check(a.Clear(ids...))
	if a.Step(); arena.Must(a.State(ids[0])) != kernel.Idle {
		t.Error("Clear did not stop it")
	}
	a.wantLog(t, "attack-move cancelled, patrol cancelled, wait cancelled")

	arena.Check(a.Give(ids, command.Move(home), command.Wait(1)))
	a.Send(ids[0], kernel.Hold())
	a.finish(t, 2, ids...)
	a.wantLog(t, "move overridden, wait overridden")

	arena.Check(a.Give(ids, command.Hold(0)))
	arena.Check(a.Remove(ids[0]))
	heir := a.Block(5, 5, 1, 1) // has the same slot
	arena.Check(a.Give(heir, command.Wait(9)))
	arena.Check(a.Remove(heir[0]))
	a.Step()
	a.wantLog(t, "hold removed, wait removed")
}

func TestPatrolsGoRound(t *testing.T) {
	a := newArmy(t, 1, 40)
	ids := a.Block(5, 5, 1, 1)
	arena.Check(a.Give(ids, command.Patrol(east, command.Arms{})))
	a.visit(t, ids[0], east, home, east, home)
	arena.Check(a.Append(ids, command.Patrol(north, sword), command.Patrol(geom.V(5, 25), sword)))
	a.visit(t, ids[0], east, north, geom.V(5, 25), east, north)
	if arena.Check(a.Skip(ids...)); a.stack(ids[0]) != "" {
		t.Errorf("Skip left %q", a.stack(ids[0]))
	}
}

func TestAGroupSharesAnOrderAndSweepsPastWaypoints(t *testing.T) {
	a := newArmy(t, 1, 100)
	ids := a.Block(5, 5, 10, 100)
	arena.Check(a.Give(ids, command.Move(geom.V(80, 12)), command.Move(geom.V(80, 80)), command.Move(geom.V(12, 80))))
	took := a.Until(t, 70, "all have arrived", func() bool {
		if routes := a.RouteStats().Routes; routes > 3 {
			t.Fatalf("%d routes are open", routes)
		}
		return len(a.log) == 300
	})
	t.Logf("204 units in %v s", took)
	for _, id := range ids {
		if off := a.Pos(id).Sub(geom.V(12, 80)).Len(); off > 9 {
			t.Errorf("one stopped %v from the goal", off)
		}
	}
}

func TestAttackMoveFightsAndGoesOn(t *testing.T) {
	a := newArmy(t, 1, 40)
	ids, first, second := a.Block(5, 5, 1, 1), a.Enemy(15, 9, 0.5), a.Enemy(17, 11, 0.5)
	a.Enemy(15, 30, 0.5)
	patrol := command.Patrol(east, sword)
	patrol.Tag = 7
	arena.Check(a.Give(ids, patrol))
	for i, enemy := range []kernel.Target{first, second} {
		a.Until(t, []float32{3, 0.1}[i], "it gives chase", func() bool {
			c, _ := a.Current(ids[0])
			return a.stack(ids[0]) == "chase attack attack-move patrol" && c.Target == enemy
		})
		a.Run(3)
		if c, _ := a.Current(ids[0]); c.Kind != command.KindAttack || c.Tag != 7 || a.Gap(ids[0], enemy) > 0.5 {
			t.Fatalf("it is on %+v, %v away", c, a.Gap(ids[0], enemy))
		}
		arena.Check(a.Remove(enemy.Agent))
	}
	a.visit(t, ids[0], east)
	a.Run(1)
	a.wantLog(t, "chase done, attack done, chase done, attack done, attack-move done")
}

func TestOnlyAnAttackMoveTurnsOnAnEnemyInItsWay(t *testing.T) {
	for _, ordered := range []bool{false, true} {
		a := newArmy(t, 1, 40)
		ids, far, arms := a.Block(5, 5, 1, 1), a.Enemy(20, 5, 0.5), command.Arms{Sight: 20, Reach: 1.5}
		given := command.AttackMove(east, arms)
		if ordered {
			given = command.Attack(far, arms)
		}
		arena.Check(a.Give(ids, given))
		a.Run(1)
		near := a.Enemy(13, 6.1, 0.5)
		a.Run(4)
		if c, _ := a.Current(ids[0]); c.Kind != command.KindAttack || (c.Target == near) == ordered || a.Gap(ids[0], c.Target) > 1.5 {
			t.Errorf("ordered to attack: %v; it is on %+v", ordered, c)
		}
	}
}

func TestAttackMoveIsNotLedAstray(t *testing.T) {
	a := newArmy(t, 1, 100, image.Rect(0, 8, 30, 9), image.Rect(29, 8, 30, 100))
	ids, lure := a.Block(5, 5, 1, 1), a.Enemy(45, 8, 0.5)
	a.Enemy(15, 10, 0.5) // walled off
	arena.Check(a.Give(ids, command.AttackMove(geom.V(90, 5), sword)))
	a.Until(t, 15, "it goes for the lure", func() bool { c, _ := a.Current(ids[0]); return c.Target == lure })
	arena.Check(a.SetMaxSpeed(lure.Agent, 4))
	a.Send(lure.Agent, kernel.To(geom.V(45, 95)))
	a.Until(t, 25, "it arrives", func() bool {
		if y := a.Pos(ids[0]).Y; y > 5+sword.Leash {
			t.Fatalf("it was led to y = %v", y)
		}
		return a.stack(ids[0]) == ""
	})
	a.log = a.log[len(a.log)-5:]
	a.wantLog(t, "chase unreachable, attack unreachable, chase gave up, attack gave up, attack-move done")
}

func TestChaseGoesStraightOrPlansAgainHalfway(t *testing.T) {
	a := newArmy(t, 1, 100, image.Rect(0, 20, 60, 21))
	ids, quarry := a.Block(5, 5, 1, 1), a.Enemy(30, 12, 0.5)
	arena.Check(a.Give(ids, command.Chase(quarry, command.Arms{})))
	if took := a.finish(t, 7, ids...); a.RouteStats().Searches != 0 {
		t.Errorf("a chase in view took %v s and %d searches", took, a.RouteStats().Searches)
	}
	arena.Check(a.Teleport(ids[0], geom.V(5, 10)))
	arena.Check(a.Teleport(quarry.Agent, geom.V(5, 30)))
	arena.Check(a.Give(ids, command.Chase(quarry, command.Arms{})))
	plan := a.Course(0)
	a.Run(1)
	arena.Check(a.Teleport(quarry.Agent, geom.V(10, 60)))
	row := func() int { row, _ := a.Row(ids[0]); return row }
	a.Until(t, 20, "it plans again", func() bool { return a.Course(row()) != plan })
	if off := a.Pos(ids[0]).Sub(geom.V(60.5, 20.5)).Len(); off > 5 {
		t.Errorf("it planned again %v from the middle of its route", off)
	}
	a.finish(t, 20, ids...)
	a.wantLog(t, "chase done, chase done")
}

func TestAnArcherChasesToTheBankAndASoldierToABuilding(t *testing.T) {
	a := newArmy(t, 1, 40, image.Rect(20, 0, 23, 40))
	ids, across, barn := a.Block(5, 5, 1, 1), a.Enemy(26, 20, 0.5), a.Building(image.Rect(3, 30, 8, 33))
	arena.Check(a.Give(ids, command.Chase(across, command.Arms{Reach: 8}), command.Attack(barn, command.Arms{})))
	if a.Run(15); a.Gap(ids[0], barn) > 0.2 {
		t.Errorf("it is %v from the barn", a.Gap(ids[0], barn))
	}
	arena.Check(a.Lift(barn.Footprint))
	a.finish(t, 0.5, ids...)
	a.wantLog(t, "chase done, chase done, attack done")
}
