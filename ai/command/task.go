package command

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Cause is why a command is being run.
type Cause uint8

// The causes.
const (
	Begun    Cause = iota // for the first time
	Woken                 // its sleep is over, or was cut short
	Sighted               // it was watching, and Task.Enemy has come in sight
	Returned              // its parts have ended, the last as Task.Outcome says
	Resumed               // an interruption has ended
)

// Task is a command while it is being run. It is valid until Run returns.
type Task struct {
	Agent   kernel.ID
	Row     int
	Command Command // Run may change its Data, Point and Target, which are kept for the next time
	Cause   Cause
	Outcome Outcome       // if the Cause is Returned
	Enemy   kernel.Target // if it is Sighted

	manager *Manager
	index   int32 // of its node
	now     int64
	wake    int64
	sight   float32
	parts   []Command
	spread  float32 // for the parts
}

// Expand has the agent carry out commands as parts of this one, which is run again after the last, or after
// the first that is not Done. Run must then return Running. If a part is not valid, this command has Failed.
func (t *Task) Expand(parts ...Command) { t.parts = append(t.parts, parts...) }

// Sleep lets up to some seconds pass before the command is run again. An event for its agent wakes it sooner,
// and so does the removal of the agent that is its Target.
func (t *Task) Sleep(seconds float32) {
	t.wake = t.now + 1
	if ticks := seconds / t.manager.world.Config().Dt; ticks > 1 {
		t.wake = t.now + int64(min(ticks+0.5, 1<<60))
	}
}

// Watch has the command run sooner, as Sighted, if an enemy comes within some distance of the agent's centre.
// It lasts until the command is next run.
func (t *Task) Watch(sight float32) {
	if t.sight = 0; sight > 0 {
		t.sight = min(sight, math.MaxFloat32)
	}
}

// Elapsed returns the seconds since the command began, less those for which it was interrupted.
func (t *Task) Elapsed() float32 {
	return float32(float32(t.now-t.node().since) * t.manager.world.Config().Dt)
}

// Origin returns where the agent was when the command began.
func (t *Task) Origin() geom.Vec2 { return t.node().origin }

// node is valid until a command is added to any stack.
func (t *Task) node() *node { return &t.manager.nodes[t.index] }
