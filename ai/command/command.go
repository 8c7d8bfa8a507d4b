// Package command gives each agent a stack of commands, of which it carries out the topmost.
//
// A command may expand into others, an interruption goes on top and the old work resumes after it,
// and a shift-click goes to the bottom. No command ends without an [Event] that says how.
package command

import (
	"cmp"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/kernel"
)

// Kind says what a command does. [Manager.Define] adds the game's own.
type Kind uint32

// The built-in kinds. The function of the same name, less "Kind", describes each.
const (
	KindMove Kind = iota + 1
	KindAttackMove
	KindPatrol
	KindFollow
	KindChase
	KindAttack
	KindHold
	KindWait
)

// Command is something for an agent to do. It is plain data, and each Kind uses the fields that it needs.
type Command struct {
	Kind   Kind
	Tag    uint32 // the game's own; the parts that a command expands into inherit it, unless they have one
	Target kernel.Target
	Point  geom.Vec2
	Arms
	Seconds float32
	Data    [2]uint64 // for the game's own kinds
}

// Arms says how an agent deals with enemies.
type Arms struct {
	Sight float32 // how far it looks for them, from its centre to their surface
	Reach float32 // how near it must come, between surfaces
	Leash float32 // it gives up once the target is this far from where it set out after it; zero means never
}

// Move goes to a point. If there is no way it ends at once, though an agent with nothing else to do
// still goes as near as it can.
func Move(point geom.Vec2) Command { return Command{Kind: KindMove, Point: point} }

// AttackMove is Move, but stops to fight each enemy that comes in sight.
func AttackMove(point geom.Vec2, arms Arms) Command {
	return Command{Kind: KindAttackMove, Point: point, Arms: arms}
}

// Patrol goes to a point and back for ever, by AttackMove if it has any sight. Several in a row, given
// together or appended, make one round of all their points. It ends if it can reach none of them.
func Patrol(point geom.Vec2, arms Arms) Command {
	return Command{Kind: KindPatrol, Point: point, Arms: arms}
}

// Follow stays within reach of an agent, until that has gone.
func Follow(leader kernel.ID, reach float32) Command {
	return Command{Kind: KindFollow, Target: kernel.Target{Agent: leader}, Arms: Arms{Reach: reach}}
}

// Chase is done once it is within reach of a target. It heads straight for one that is in view. Otherwise it
// walks half of the route to where the target was, and plans again.
func Chase(target kernel.Target, arms Arms) Command {
	return Command{Kind: KindChase, Target: target, Arms: arms}
}

// Attack stands within reach of a target, chases it when it leaves, and is done when it has gone.
// The damage is the game's to deal, while Attack is the agent's [Manager.Current] command.
func Attack(target kernel.Target, arms Arms) Command {
	return Command{Kind: KindAttack, Target: target, Arms: arms}
}

// Hold stands fast, whatever pushes, for some seconds or, with zero, for ever.
func Hold(seconds float32) Command { return Command{Kind: KindHold, Seconds: seconds} }

// Wait stands idle for some seconds. The time that an interruption takes does not count.
func Wait(seconds float32) Command { return Command{Kind: KindWait, Seconds: seconds} }

// Outcome is how a command has ended.
type Outcome uint8

// The outcomes.
const (
	Running     Outcome = iota // it has not
	Done                       // it did what it was to do
	Unreachable                // no route leads to its point or its target
	Lost                       // its target was removed, suspended or lifted
	GaveUp                     // its target went beyond the leash
	Failed                     // a command of the game's own said so, or expanded into what is not valid
	Cancelled                  // by Give, Clear or Skip, or because an earlier part of the same command failed
	Overridden                 // the game gave the agent a goal through the World itself
	Removed                    // the agent was
)

// String returns the outcome's name in lower case.
func (o Outcome) String() string {
	return enum.Name(o,
		"running", "done", "unreachable", "lost", "gave up", "failed", "cancelled", "overridden", "removed",
	)
}

// Event tells how a command has ended.
type Event struct {
	Agent   kernel.ID
	Command Command
	Outcome Outcome
	Part    bool // another command had expanded into it
	Begun   bool // it had been run
}

// check leaves out whether the target is still there, which the command finds out when its turn comes.
func (c *Command) check(agent kernel.ID, kinds int) error {
	err := cmp.Or(
		check.Range("Kind", c.Kind, KindMove, Kind(kinds-1)), check.Seconds("Seconds", c.Seconds),
		check.Range("Point.X", c.Point.X, -kernel.MaxCoord, kernel.MaxCoord),
		check.Range("Point.Y", c.Point.Y, -kernel.MaxCoord, kernel.MaxCoord),
		check.Length("Sight", c.Sight), check.Length("Reach", c.Reach), check.Length("Leash", c.Leash),
	)
	switch {
	case err != nil || c.Kind < KindFollow || c.Kind > KindAttack:
		return err
	case (c.Target.Agent == 0) == (c.Target.Footprint == 0):
		return check.Invalid("the command needs a target: either an agent or a footprint")
	case c.Target.Agent == agent:
		return check.Invalid("agent %v cannot be its own target", agent)
	}
	return nil
}
