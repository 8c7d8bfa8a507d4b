package follow

import (
	"image"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/soa"
)

// A path holds this many waypoints. A longer one is searched for again as they run out.
const capacity = 40

// path is plain data of one size, so that walkers never allocate.
type path struct {
	owner   soa.ID
	seen    uint64    // the digest of the ground at the last look; 0 before the first
	goal    flow.Goal // that it was planned for
	passage flow.Passage
	loan    loan
	// It asks for no other detour, search because of a jam, or field before these updates.
	nextDetour, nextSearch, nextLoan uint32
	team                             uint8
	kind                             uint16
	needs, queued                    lanes // it stays queued, even when closed, until its turn comes
	count                            uint8
	// The waypoints from this one on lead round blockers, so no corner among them may be cut. 0 for none.
	firm     uint8
	sided    uint8    // the count at which keepRight last saw to the next waypoint
	berth    [2]int16 // by which it moved that
	partial  bool     // the way goes on after the last waypoint
	stranded bool
	jammed   bool
	points   [capacity]waypoint // the last comes first. With a passage, that is the link's entry
}

type waypoint struct {
	x, y int16
	toGo float32 // in cells
}

func newWaypoint(node image.Point, toGo float32) waypoint {
	return waypoint{int16(node.X), int16(node.Y), toGo}
}

func (w waypoint) node() image.Point { return image.Pt(int(w.x), int(w.y)) }

func narrow(p image.Point) [2]int16 { return [2]int16{int16(p.X), int16(p.Y)} }

func widen(p [2]int16) image.Point { return image.Pt(int(p[0]), int(p[1])) }

// ahead returns the waypoint that lies some places after the next.
func (p *path) ahead(places int) waypoint { return p.points[int(p.count)-1-places] }

func (p *path) isFirm() bool { return p.firm != 0 && p.count > p.firm }

func (p *path) pop(count int) {
	if p.count -= uint8(count); p.count <= p.firm {
		p.firm = 0
	}
	if p.count < p.sided {
		p.sided = 0
	}
}

// push puts a node before the others, and forgets the furthest if there is no room.
func (p *path) push(node image.Point) {
	next := p.ahead(0)
	if p.count == capacity {
		copy(p.points[:], p.points[1:])
		p.count, p.partial, p.passage, p.sided = p.count-1, true, 0, 0
		p.firm -= uint8(bit(p.firm > 1))
	}
	p.points[p.count] = newWaypoint(node, next.toGo+distance(node, next.node()))
	p.count++
}

func (p *path) forget() {
	p.count, p.firm, p.sided, p.passage, p.partial, p.loan = 0, 0, 0, 0, false, loan{}
}

// A lane is a queue of paths that need one kind of work.
type lane uint8

const (
	toMend   lane = iota // a wall is in the way to the next waypoint
	toDodge              // blockers are
	toPlan               // it has no path, or little of it is left
	toReview             // there may be a better one
	numLanes
)

type lanes uint8

func (l lane) bit() lanes { return 1 << l }

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
