// Package gripper is the planning problem that tests and benchmarks share: a robot with two hands
// carries balls from room A to room B. With an even number of balls, the cheapest plan costs 3 x balls - 1.
package gripper

import (
	"fmt"

	"github.com/throng/throng/ai/goap"
)

// New returns the domain, which has one goal, and the facts at the start.
func New(balls int) (def goap.Definition, start goap.Facts) {
	fact := func(initially bool, format string, args ...any) string {
		start.Set(goap.Fact(len(def.Facts)), initially)
		def.Facts = append(def.Facts, fmt.Sprintf(format, args...))
		return def.Facts[len(def.Facts)-1]
	}
	act := func(name string, needs []string, effects ...string) {
		def.Actions = append(def.Actions, goap.Action{Name: name, Needs: needs, Effects: effects})
	}
	robot := []string{fact(true, "robot in A"), fact(false, "robot in B")}
	free := []string{fact(true, "left free"), fact(true, "right free")}
	act("go to B", robot[:1], robot[1], "!"+robot[0])
	act("go to A", robot[1:], robot[0], "!"+robot[1])
	goal := goap.Goal{Name: "all in B"}
	for ball := range balls {
		lies := []string{fact(true, "%d in A", ball), fact(false, "%d in B", ball)}
		goal.Wants = append(goal.Wants, lies[1])
		for h, hand := range []string{"left", "right"} {
			held := fact(false, "%d in %s", ball, hand)
			for r, room := range "AB" {
				what := fmt.Sprintf(" %d in %c with %s", ball, room, hand)
				act("pick"+what, []string{robot[r], lies[r], free[h]}, held, "!"+lies[r], "!"+free[h])
				act("drop"+what, []string{robot[r], held}, "!"+held, lies[r], free[h])
			}
		}
	}
	def.Goals = []goap.Goal{goal}
	return def, start
}

// Scatter returns the start with the robot and each ball in the room that a bit of rooms names.
func Scatter(start goap.Facts, balls int, rooms uint64) goap.Facts {
	for i := range balls + 1 { // each has four facts, of which the first two are its rooms
		inB := rooms>>i&1 != 0
		start.Set(goap.Fact(4*i), !inB)
		start.Set(goap.Fact(4*i+1), inB)
	}
	return start
}
