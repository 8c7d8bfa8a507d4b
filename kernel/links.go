package kernel

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// LinkID names a link. Zero is none, and none is used twice.
type LinkID = flow.LinkID

// Link is a way from one point to another that is not walked: a drop, a teleporter, or a door through a wall.
// An agent that takes it is out of space, in the state Crossing, from EventLinkEntered to EventLinkLeft.
type Link struct {
	From, To geom.Vec2
	Cost     float32 // to routing, in world units of open ground; 0 means the distance between its ends
	Time     float32 // that crossing takes, in seconds; it takes a tick at least
	TwoWay   bool
	Off      bool
	// It admits Teams, Owners, and whoever is an ally of an owner at the moment. If both are empty it admits all.
	Teams, Owners Teams
	Classes       terrain.Classes // 0 means the surface classes
	MaxRadius     float32         // of the bodies that fit; 0 means any
}

func (w *World) routed(l *Link) flow.Link {
	admitted := l.Teams | l.Owners
	for team := range Team(MaxTeams) {
		if l.Owners.Has(team) {
			admitted |= w.Related(team, Ally)
		}
	}
	return flow.Link{
		From: l.From, To: l.To, Cost: l.Cost, TwoWay: l.TwoWay, Off: l.Off,
		Teams: uint64(admitted), Classes: l.Classes, MaxRadius: l.MaxRadius,
	}
}

// links is what the router does not know of links.
type links struct {
	durations []linkDuration // by id
	crossings []crossing     // by when they began
	gates     []gate         // the links that have owners
}

type gate struct {
	id   LinkID
	link Link
}

type linkDuration struct {
	id    LinkID
	ticks uint64
}

type crossing struct {
	agent ID
	link  LinkID
	exit  geom.Vec2
	due   uint64
}

func (l *links) find(id LinkID) (at int, ok bool) {
	return slices.BinarySearchFunc(l.durations, id, func(d linkDuration, id LinkID) int { return cmp.Compare(d.id, id) })
}

// AddLink adds a link, which routes use from the next step.
func (w *World) AddLink(link Link) (LinkID, error) {
	if w.observed() {
		return tellFor[LinkID](w, Call{Op: OpAddLink, Link: link})
	}
	if err := w.checkLink(&link); err != nil {
		return 0, err
	}
	if w.router.LinkCount() == flow.MaxLinks {
		return 0, fmt.Errorf("%w: a world holds at most %d links", ErrLimit, flow.MaxLinks)
	}
	id, err := w.router.AddLink(w.routed(&link))
	if err == nil {
		w.recordLink(id, &link)
	}
	return id, asInvalid(err)
}

// SetLink changes a link: to shut a door, set Off. Agents that are crossing it go on as they began.
func (w *World) SetLink(id LinkID, link Link) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetLink, LinkID: id, Link: link})
	}
	_, err := w.findLink(id)
	if err := cmp.Or(w.checkLink(&link), err); err != nil {
		return err
	}
	if err = w.router.SetLink(id, w.routed(&link)); err == nil {
		w.recordLink(id, &link)
	}
	return asInvalid(err)
}

// RemoveLink removes a link. Agents that are crossing it still come out.
func (w *World) RemoveLink(id LinkID) error {
	if w.observed() {
		return w.tell(Call{Op: OpRemoveLink, LinkID: id})
	}
	at, err := w.findLink(id)
	if err := cmp.Or(w.allowRouting(), err); err != nil {
		return err
	}
	w.links.durations = slices.Delete(w.links.durations, at, at+1)
	w.links.dropGate(id)
	return w.router.RemoveLink(id)
}

func (w *World) findLink(id LinkID) (at int, err error) {
	at, ok := w.links.find(id)
	if !ok {
		return 0, fmt.Errorf("stale link %d: %w", id, ErrStale)
	}
	return at, nil
}

func (w *World) checkLink(link *Link) error {
	return cmp.Or(
		w.allowRouting(), w.checkPosition(link.From), w.checkPosition(link.To), checkRange("Time", link.Time, 0, MaxTime),
	)
}

func (l *links) dropGate(id LinkID) {
	l.gates = slices.DeleteFunc(l.gates, func(g gate) bool { return g.id == id })
}

// refreshGates follows a change in the relations of some teams.
func (w *World) refreshGates(changed Teams) {
	for i := range w.links.gates {
		if g := &w.links.gates[i]; g.link.Owners&changed != 0 {
			mustSucceed(w.router.SetLink(g.id, w.routed(&g.link)))
		}
	}
}

func (w *World) recordLink(id LinkID, link *Link) {
	if w.links.dropGate(id); link.Owners != 0 {
		w.links.gates = append(w.links.gates, gate{id, *link})
	}
	at, ok := w.links.find(id)
	if !ok {
		w.links.durations = slices.Insert(w.links.durations, at, linkDuration{id: id})
	}
	w.links.durations[at].ticks = uint64(max(1, math.Round(float64(link.Time/w.config.Dt))))
}

// enterLinks is the stage that takes agents into links.
func (w *World) enterLinks() func() {
	detect := w.overRows(w.detectEntries)
	return func() {
		if len(w.links.durations) > 0 {
			detect()
			w.settleEvents()
		}
	}
}

// detectEntries looks at the agents that are slowed or have stopped. A crowd would wedge itself round
// an entry if each centre had to reach it, so it is enough to be about to touch it.
func (w *World) detectEntries(s span) {
	a := &w.agents
	speeds := a.maxSpeed.Rows()
	for row := s.lo; row < s.hi; row++ {
		slowed := a.vel(row).LenSq() < speeds[row]*speeds[row]/2
		if !slowed && a.pref(row) != (geom.Vec2{}) || speeds[row] == 0 { // at an entry, the route has no direction
			continue
		}
		if id, _, ok := w.linkBefore(row); ok {
			event := w.eventAt(row, EventLinkEntered)
			event.Link = id
			w.raise(s, event)
		}
	}
}

// linkBefore returns the link that an agent's route takes from where it stands, or from just ahead.
func (w *World) linkBefore(row int) (id LinkID, exit geom.Vec2, ok bool) {
	a := &w.agents
	pos := a.pos(row)
	if a.route.Rows()[row] == 0 && a.path.Rows()[row] == 0 || a.marks.Rows()[row]&(markSettled|markStraight|markBuried) != 0 {
		return 0, pos, false
	}
	if id, exit, ok = w.linkAt(row, pos); ok {
		return id, exit, true
	}
	ahead := pos.Add(a.pref(row).Unit().Scale(a.radius.Rows()[row] + float32(w.config.Terrain.CellSize()/2)))
	id, exit, ok = w.linkAt(row, ahead)
	return id, exit, ok && !w.config.Terrain.Crosses(a.class.Rows()[row], pos, ahead)
}

func (w *World) linkAt(row int, p geom.Vec2) (id LinkID, exit geom.Vec2, ok bool) {
	if path := w.agents.path.Rows()[row]; path != 0 {
		return w.paths.planner.LinkAt(path, p)
	}
	return w.router.LinkAt(w.agents.route.Rows()[row], p)
}

// enterLink takes an agent that is at a link's entry out of space.
func (w *World) enterLink(row int) {
	a := &w.agents
	id, exit, _ := w.linkBefore(row)
	at, _ := w.links.find(id)
	w.links.crossings = append(w.links.crossings, crossing{a.table.IDs()[row], id, exit, w.tick + w.links.durations[at].ticks})
	a.flags.Rows()[row] |= flagSuspended
	w.agentIndex().Changed(row)
	a.setVel(row, geom.Vec2{})
	a.prefX.Rows()[row], a.prefY.Rows()[row] = 0, 0
	w.setState(row, Crossing)
	w.dropRoute(row)
}

// leaveLinks is the stage that brings agents out at the far ends of links, where there is room for them.
func (w *World) leaveLinks() {
	w.links.crossings = slices.DeleteFunc(w.links.crossings, func(c crossing) bool {
		if c.due > w.tick {
			return false
		}
		if row, ok := w.Row(c.agent); ok {
			spot := w.roomNear(row, c.exit)
			w.endCrossing(row)
			w.teleport(row, spot)
			event := w.eventAt(row, EventLinkLeft)
			event.Link = c.link
			w.events = append(w.events, event)
		}
		return true
	})
}

func (w *World) endCrossing(row int) {
	w.agents.flags.Rows()[row] &^= flagSuspended
	w.setState(row, Moving)
}

// abandonLink is for an agent that the game moves or suspends, which may be in the middle of a link.
func (w *World) abandonLink(row int) {
	if id := w.agents.table.IDs()[row]; w.agents.state.Rows()[row] == Crossing {
		w.links.crossings = slices.DeleteFunc(w.links.crossings, func(c crossing) bool { return c.agent == id })
		w.endCrossing(row)
	}
}
