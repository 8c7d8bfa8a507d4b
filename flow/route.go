package flow

import (
	"image"
	"slices"
)

// Route is the handle of an open request. Zero is none.
type Route uint32

// The low bits of a Route count from 1. The others tell it from earlier users of that number.
const routeBits = 20

func (h Route) index() int { return int(h&MaxRoutes) - 1 }

// Request describes a route.
type Request struct {
	Body
	Goals   []Goal   // the nearest by route wins
	Team    uint8    // decides which links may be used; below 64
	Weights []Weight // cost layers to add to the terrain's costs
	Moving  bool     // the route is not shared, and MoveGoal may change it
}

func (req *Request) equal(other *Request) bool {
	return req.Body == other.Body && req.Team == other.Team && req.Moving == other.Moving &&
		slices.Equal(req.Goals, other.Goals) && slices.Equal(req.Weights, other.Weights)
}

func (req *Request) digest() uint64 {
	hash := mixFloats(uint64(req.Class)<<16|uint64(req.Team)<<8|uint64(bit(req.Breach)<<1|bit(req.Moving)), req.Radius, 0)
	for _, g := range req.Goals {
		hash = mixFloats(mixFloats(mixFloats(hash, g.Area.Min.X, g.Area.Min.Y), g.Area.Max.X, g.Area.Max.Y), g.Range, 0)
	}
	for _, w := range req.Weights {
		hash = mixFloats(mix(hash, uint64(w.Layer)), w.Scale, 0)
	}
	return hash
}

// A route's drift measures how much has changed since it was opened. Each of its fields is good
// until the drift passes a mark. A goal that moves adds its displacement; all else adds an upheaval.
const (
	driftScale = 16 // to a cell
	upheaval   = 1 << 32
	restAfter  = 16 // updates without a move, after which a goal is at rest
)

type route struct {
	Request
	routeState
	ground *Ground
	tolls  []weightedTolls

	targets   []target
	reaching  regionSet     // the regions from which a goal can be reached
	spare     regionSet     // storage for the next reaching
	stranded  regionSet     // other regions, where someone has asked the way
	witnesses []image.Point // a node of each of those
	search    search

	slotOf    []int32 // by sector: an index into slots, plus 1
	slots     []slot
	moreSigns []signpost
	wants     []int32 // indices of slots, oldest first
}

type routeState struct {
	users      int
	drift      int64
	restsAt    uint64 // the update in which its goals count as at rest, or 0
	patience   int    // doublings of the slice, for searches that edits keep breaking
	servedAt   uint64 // the last update in which it had wants
	searchedAt uint64 // the last update in which its search was seen to
	handle     Route

	draining bool // the search began for the present wants, and serves them even if out of date
	lost     bool // someone has no signpost, and no scout has looked since
	scouted  bool
	tooWide  bool // a scout has given up, and no more are sent
	cutShort bool // the last slice of work ended before the search had covered the wants

	listed    bool // among the Router's busy routes
	behind    bool // it waits for its turn to catch up with its layers
	leisurely bool // it is out of date only through its layers
}

// slot is what a route has for one sector.
type slot struct {
	key    uint64 // of its field, which the cache may have dropped; 0 before the first
	until  int64  // the field is up to date while the route's drift is no more than this
	began  uint64 // the update in which the search that it came from began
	field  int32
	base   float32
	sector int32
	round  uint32 // of the search that the field came from
	wanted bool

	// The way on while there is no field.
	covered uint32 // the round of the last search that covered the sector
	lost    uint32 // the parts, by partBit, from which the way was asked with no signpost
	sign    signpost
}

// begin makes a vacant route serve a request, keeping its storage.
func (rt *route) begin(g *Ground, req Request) {
	req.Goals, req.Weights = append(rt.Goals[:0], req.Goals...), append(rt.Weights[:0], req.Weights...)
	*rt = route{
		Request: req, routeState: routeState{handle: rt.handle, users: 1, listed: rt.listed, drift: upheaval}, ground: g, tolls: rt.tolls[:0],
		targets: rt.targets, reaching: rt.reaching[:0], spare: rt.spare, stranded: rt.stranded, witnesses: rt.witnesses[:0],
		search: rt.search, slotOf: resize(rt.slotOf, len(g.sectors)), slots: rt.slots, moreSigns: rt.moreSigns[:0], wants: rt.wants,
	}
	rt.search.drift, rt.search.began, rt.search.targets = 0, 0, rt.search.targets[:0]
	rt.retarget()
}

// retarget works out which regions can reach the goals as they are now.
func (rt *route) retarget() {
	g := rt.ground
	rt.targets = rt.targets[:0]
	for _, goal := range rt.Goals {
		rt.targets = append(rt.targets, g.target(goal))
	}
	rt.reaching, rt.spare = g.reaching(rt.targets, rt.Team, rt.spare), rt.reaching
	if !slices.Equal(rt.reaching, rt.spare) {
		rt.drift += upheaval
	}
	witnesses := rt.witnesses
	rt.stranded, rt.witnesses = rt.stranded[:0], witnesses[:0]
	for _, at := range witnesses {
		rt.strand(at)
	}
}

// strand notes that the way is wanted from a node, and reports whether that takes a new stand-in.
func (rt *route) strand(at image.Point) bool {
	if !rt.ground.open(at) || rt.serves(rt.ground.regionAt(at)) {
		return false
	}
	rt.stranded.add(rt.ground.regionAt(at))
	rt.witnesses = append(rt.witnesses, at)
	return true
}

// allTargets returns the route's targets and their stand-ins, in the storage of targets.
func (rt *route) allTargets(targets []target) (_ []target, work int) {
	targets = append(targets[:0], rt.targets...)
	for _, witness := range rt.witnesses {
		stand, cost := rt.ground.standIn(witness, rt.targets)
		targets, work = append(targets, stand), work+cost
	}
	return targets, work
}

func partBit(part uint16) uint32 { return 1 << (part % 32) }

func (rt *route) serves(region int32) bool { return rt.reaching.has(region) || rt.stranded.has(region) }

// slot returns the slot for a sector, or nil.
func (rt *route) slot(sector int32) *slot {
	if k := rt.slotOf[sector]; k != 0 {
		return &rt.slots[k-1]
	}
	return nil
}

// makeSlot is slot, but adds one if there is none. Slots may move when it does.
func (rt *route) makeSlot(sector int32) *slot {
	if rt.slotOf[sector] == 0 {
		rt.slots = append(roomFor(rt.slots, 1), slot{sector: sector})
		rt.wants = slices.Grow(rt.wants, cap(rt.slots)-len(rt.wants))
		rt.slotOf[sector] = int32(len(rt.slots))
	}
	return rt.slot(sector)
}

func (rt *route) stale() bool { return rt.search.drift != rt.drift }
