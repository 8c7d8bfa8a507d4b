package kernel

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/terrain"
)

// EventKind is what happened to an agent.
type EventKind uint8

// The kinds of event.
const (
	EventArrived     EventKind = iota // it reached its goal
	EventExited                       // it entered its exit, and has been removed
	EventUnreachable                  // no route leads to its goal
	EventReachable                    // a way has opened to the goal that was unreachable
	EventLost                         // all that it was sent to has gone, and it is idle
	EventSpawned                      // it was added by [Batch.Spawn]
	EventBreach                       // a breachable footprint has come to stand in its way
	EventLinkEntered                  // it has gone into a link
	EventLinkLeft                     // it has come out at the far end
	EventBlocked                      // it is stuck against agents that are held, or that it may not push

	// The rest change an agent, but are not reported.
	eventNone
	eventStranded  // it is as near as it can get to an unreachable goal
	eventResettled // it was pushed off its own goal, which is now taken
	eventSetOut    // it had settled, but must walk again
)

var eventNames = []string{
	EventArrived: "arrived", EventExited: "exited", EventUnreachable: "unreachable", EventReachable: "reachable",
	EventLost: "lost", EventSpawned: "spawned", EventBreach: "breach", EventBlocked: "blocked",
	EventLinkEntered: "link entered", EventLinkLeft: "link left",
}

// String returns the kind's name in lower case.
func (k EventKind) String() string { return enum.Name(k, eventNames...) }

// Event is something that happened to an agent during a step.
type Event struct {
	Kind      EventKind
	Agent     ID
	Order     Order               // the order that it was following, if any
	Pos       geom.Vec2           // where it was
	Target    int                 // for EventArrived and EventExited, which place of an [Any]
	Footprint terrain.FootprintID // for EventBreach
	Link      LinkID              // for EventLinkEntered and EventLinkLeft
}

// Events returns what happened in the last step, in an order that is the same on every machine.
// The slice is valid until the next Step. A stage sees the events of its own step so far.
func (w *World) Events() []Event { return w.events }

func (w *World) eventAt(row int, kind EventKind) Event {
	event := Event{Kind: kind, Agent: w.agents.table.IDs()[row], Order: w.handleAt(row), Pos: w.agents.pos(row)}
	if o := w.orderAt(row); o != nil && (kind == EventArrived || kind == EventExited) {
		event.Target = o.targets[o.nearest(event.Pos, w.agents.radius.Rows()[row])].number
	}
	return event
}

// raise reports an event from a parallel job. It takes effect when the job is over.
func (w *World) raise(s span, event Event) { w.raised.Put(s.chunk, s.worker, event) }

// settleEvents applies the events that a job raised, and records them for the game.
func (w *World) settleEvents() {
	w.raised.Drain(func(event Event) {
		w.apply(event)
		if event.Kind < eventNone {
			w.events = append(w.events, event)
		}
	})
}

func (w *World) apply(event Event) {
	switch row, _ := w.Row(event.Agent); event.Kind {
	case EventArrived, eventResettled:
		w.settle(row, Arrived)
	case EventExited:
		w.remove(row)
	case EventUnreachable:
		w.setState(row, Unreachable)
	case EventReachable:
		w.setState(row, Moving)
	case EventLost:
		w.assign(row, idling, geom.Vec2{})
	case EventLinkEntered:
		w.enterLink(row)
	case eventStranded:
		w.settle(row, Unreachable)
	case eventSetOut:
		state := w.agents.state.Rows()[row]
		if state == Arrived {
			state = Moving
		}
		w.setState(row, state)
	default:
	}
}
