package kernel

import "github.com/throng/throng/geom"

// EventKind is what happened to an agent.
type EventKind uint8

// The kinds of event.
const (
	EventArrived     EventKind = iota // it reached its goal
	EventExited                       // it entered its exit, and has been removed
	EventUnreachable                  // no route leads to its goal
	EventSpawned                      // it was added by [Batch.Spawn]
)

var eventNames = []string{
	EventArrived: "arrived", EventExited: "exited", EventUnreachable: "unreachable", EventSpawned: "spawned",
}

// String returns the kind's name in lower case.
func (k EventKind) String() string { return nameOf(eventNames, k) }

// Event is something that happened to an agent during a step.
type Event struct {
	Kind  EventKind
	Agent ID
	Order Order     // the order that it was following, if any
	Pos   geom.Vec2 // where it was
}

// Events returns what happened in the last step, in an order that is the same on every machine.
// The slice is valid until the next Step. A stage sees the events of its own step so far.
func (w *World) Events() []Event { return w.events }

func (w *World) eventAt(row int, kind EventKind) Event {
	return Event{Kind: kind, Agent: w.agents.table.IDs()[row], Order: w.handleAt(row), Pos: w.agents.pos(row)}
}

// raise reports an event from a parallel job. It takes effect when the job is over.
func (w *World) raise(s span, event Event) { w.raised.Put(s.chunk, s.worker, event) }

// settleEvents applies the events that a job raised, and records them for the game.
func (w *World) settleEvents() {
	w.raised.Drain(func(event Event) {
		row, _ := w.Row(event.Agent)
		switch event.Kind {
		case EventArrived:
			w.setState(row, Arrived)
		case EventUnreachable:
			w.setState(row, Unreachable)
		case EventExited:
			w.leaveOrder(row)
			w.agents.table.Remove(event.Agent)
		default:
		}
		w.events = append(w.events, event)
	})
}
