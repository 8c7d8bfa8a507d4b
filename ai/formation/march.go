package formation

import (
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

const (
	trailMarks = 32
	mostSteps  = 1024 // of the scout, in one beat
	farAway    = flow.Far
	// A formation slows when a member lags by slack pitches. For a few it goes down to
	// easy times its pace, and only for many down to slowest.
	slack, easy, slowest = 0.15, 0.7, 0.1
	// It gives up patience pitches of its way for the few, and wins back a share of what it then walks.
	patience, recovery = 4, 0.03
	mostOpened         = 0.75
	// tight is the share of its width below which a formation is in a gap, and must not stop to wait.
	tight = 0.8
)

// march is a scout that walks the order's field ahead of the formation, and the trail that it leaves.
// Ranks follow the trail, so that a column bends round a corner, and narrow where the walls do.
type march struct {
	scout     geom.Vec2
	remaining float32 // of its route
	lead      float32 // how far ahead of the front rank it is
	ahead     float32 // how far past the first mark
	spacing   float32 // of the marks
	trail     [trailMarks]mark

	pace, speed float32 // of the slowest member, and of the formation at present
	lags        lags    // as of the last beat
	waited      float32 // how much patience it has used
	opened      float32 // by what share its ranks are wider than they were laid
	musterAt    float32 // a Gathering takes shape once its leader has less than this to go
}

// lags sums up how far members are behind their slots. One that is ahead has a lag below zero.
type lags struct {
	least, most    float32
	worst, squares float32 // of those that are waited for
}

var noLags = lags{least: farAway, most: -farAway}

func (l *lags) add(m lags) {
	l.least, l.most = lanes.Min(l.least, m.least), lanes.Max(l.most, m.most)
	l.worst, l.squares = lanes.Max(l.worst, m.worst), l.squares+m.squares
}

func (l *lags) typical(members int) float32 { return geom.Sqrt(l.squares / float32(members)) }

func (l *lags) allBeyond(far float32) bool {
	return l.least <= l.most && (l.least > far || l.most < -far)
}

// mark is a point of the trail.
type mark struct {
	pos, dir    geom.Vec2
	left, right float32 // the room for centres on each side
}

// isNear reports whether a formation is so near its goal that it should not turn to march there.
func (g *group) isNear(distance float32) bool {
	return distance <= float32(2*g.extent)+float32(4*g.pitch)
}

func (g *group) fullLead() float32 { return g.halfWidth + g.spacing }

// markAt returns the trail at some distance behind the front rank.
func (g *group) markAt(back float32) mark {
	at := lanes.Min(lanes.Max((g.lead+back-g.ahead)/g.spacing, 0), trailMarks-1)
	i := min(int(at), trailMarks-2)
	a, b, t := &g.trail[i], &g.trail[i+1], at-float32(i)
	return mark{
		pos: a.pos.Add(b.pos.Sub(a.pos).Scale(t)), dir: a.dir.Add(b.dir.Sub(a.dir).Scale(t)),
		left: a.left + float32((b.left-a.left)*t), right: a.right + float32((b.right-a.right)*t),
	}
}

// beside returns the point of a rank that is y to the left of its middle.
// A rank moves aside for a wall, and narrows between two.
func (g *group) beside(k *mark, y float32) geom.Vec2 {
	y, halfWidth := float32(y*(1+g.opened)), float32(g.halfWidth*(1+g.opened))
	if room := k.left + k.right; room < 2*halfWidth {
		y = float32((y+halfWidth)*room/(2*halfWidth)) - k.right
	} else {
		y += lanes.Min(lanes.Max(0, halfWidth-k.right), k.left-halfWidth)
	}
	return k.pos.Add(k.dir.Left().Scale(y))
}

// target returns where a slot is at present.
func (g *group) target(s slot) geom.Vec2 {
	if g.phase != Marching {
		return s.place
	}
	k := g.markAt(-s.offset.X)
	return g.beside(&k, s.offset.Y)
}

func (g *group) way(b *kernel.Batch, from geom.Vec2) flow.Heading {
	like := g.body
	like.Pos = from
	heading, _ := b.Way(g.order, like) // off the map, that is NoRoute
	return heading
}

// muster starts the march from where the members are, once their field is ready.
func (m *Manager) muster(b *kernel.Batch, g *group) {
	center, leader := m.center(m.of(g))
	row, _ := m.world.Row(leader)
	from, ground := m.view.Pos(row), m.world.Config().Terrain
	g.body.Team = m.view.Team[row]
	heading := g.way(b, from)
	switch {
	case m.view.State[row] == kernel.Arrived, m.view.State[row] == kernel.Unreachable, heading.Status == flow.Stranded,
		heading.Status == flow.Ready && heading.Distance <= g.extent+g.pitch:
		g.phase = Forming
		return
	case heading.Status != flow.Ready || heading.Distance >= g.musterAt || heading.Dir == geom.Vec2{}:
		return
	}
	var depth float64
	for _, member := range m.of(g) {
		depth -= float64(member.offset.X)
	}
	front := center.Add(heading.Dir.Scale(float32(depth / float64(g.count))))
	if !inSight(ground, g.body.Class, from, front, g.body.Radius) {
		front = from
	}
	g.march = march{scout: front, remaining: heading.Distance, pace: g.pace, musterAt: farAway}
	g.spacing = max(g.pitch, (g.depth+g.halfWidth)/(trailMarks-3))
	for i := trailMarks - 1; i >= 0; i-- {
		g.addMark(ground, front.Sub(heading.Dir.Scale(float32(i)*g.spacing)), heading.Dir, float32(i-2)*g.spacing < g.depth)
	}
	g.phase = Marching
	m.advance(b, g, 0)
	if g.phase == Marching {
		m.rematch(g, 1)
	}
}

// marchOn chooses the formation's speed from how its members lag, and moves its slots on.
func (m *Manager) marchOn(b *kernel.Batch, g *group) {
	if far := g.halfWidth + float32(8*g.braking()); g.lags.allBeyond(far) {
		g.phase = Gathering // they have all been held up, or got ahead some other way
		return
	}
	g.chooseSpeed(m.dt)
	members := m.of(g)
	g.openRanks(m.dt, members[0].kind != members[len(members)-1].kind)
	m.advance(b, g, float32(g.speed*m.dt))
}

// chooseSpeed waits for the worst straggler while patience lasts, and after that only for the many.
// Otherwise a large formation would crawl past every tree.
func (g *group) chooseSpeed(dt float32) {
	if g.isSqueezed() {
		g.speed, g.waited = g.pace, 0
		return
	}
	tolerated := float32(slack * g.pitch)
	forOne := g.slowed(g.lags.worst - tolerated)
	forMany := min(max(forOne, easy*g.pace), g.slowed(g.lags.typical(g.count)-tolerated))
	if g.speed = forMany; g.waited < patience*g.pitch {
		g.speed = min(forOne, forMany)
	}
	g.waited = max(g.waited+float32((forMany-float32(g.speed*(1+recovery)))*dt), 0)
}

// openRanks makes way for those who are caught behind members of another kind, with whom they cannot swap.
func (g *group) openRanks(dt float32, mixed bool) {
	change := float32(dt*g.pace) / (4 * max(g.halfWidth, g.pitch)) // the wings have speed to spare for this
	if caught := mixed && g.waited >= patience*g.pitch/2 && g.lags.worst > g.pitch; !caught {
		change = -change
	}
	g.opened = min(max(g.opened+change, 0), mostOpened)
}

// braking is the lag at which a formation is at its slowest. Any shorter, and its speed would oscillate.
func (g *group) braking() float32 { return max(g.pitch, float32(5*beatSeconds*g.pace)) }

func (g *group) slowed(lag float32) float32 { return g.pace * max(1-max(lag, 0)/g.braking(), slowest) }

func (g *group) isSqueezed() bool {
	for i, k := range g.trail {
		if back := float32(float32(i)*g.spacing) + g.ahead - g.lead; back >= 0 && back <= g.depth+g.spacing && k.left+k.right < 2*tight*g.halfWidth {
			return true
		}
	}
	return false
}

// advance moves the slots on by a distance, and the scout by whatever more it needs to be ahead of them.
func (m *Manager) advance(b *kernel.Batch, g *group, distance float32) {
	ground := m.world.Config().Terrain
	longest, owed := g.spacing, max(g.fullLead()-g.lead, 0)
	if !ground.Endless() {
		longest = min(longest, ground.CellSize()/2)
	}
	for todo := min(distance+owed, mostSteps*longest); todo > longest/mostSteps; {
		heading := g.way(b, g.scout)
		step := min(todo, longest, g.spacing-g.ahead)
		switch {
		case heading.Status == flow.Pending || heading.Status == flow.Coarse:
			g.speed = 0
			return
		case heading.Status != flow.Ready || ground.Solid(g.body.Class, g.scout):
			g.phase, g.musterAt = Gathering, g.remaining // the members must find their own way past this spot
			return
		case heading.Distance <= longest || heading.Dir == geom.Vec2{}:
			if g.phase = Forming; m.isWhole(g) {
				m.rematch(g, 1)
			}
			return
		}
		g.scout, g.remaining, todo = g.scout.Add(heading.Dir.Scale(step)), heading.Distance-step, todo-step
		g.lead, g.ahead, owed = g.lead+min(step, owed), g.ahead+step, max(owed-step, 0)
		if g.ahead*snug >= g.spacing {
			g.addMark(ground, g.scout, heading.Dir, true)
			g.ahead = 0
		}
	}
}

// addMark extends the trail. Only where ranks will pass is it worth measuring the room.
func (g *group) addMark(ground *terrain.Map, pos, dir geom.Vec2, measure bool) {
	copy(g.trail[1:], g.trail[:])
	k := mark{pos, dir, 2 * g.halfWidth, 2 * g.halfWidth}
	if measure && !ground.Solid(g.body.Class, pos) {
		k.left = min(g.roomFrom(ground, pos, dir.Left()), k.left)
		k.right = min(g.roomFrom(ground, pos, dir.Right()), k.right)
	}
	g.trail[0] = k
	if !measure {
		g.trail[1] = k
		return
	}
	// Walls close in and open out at 45 degrees at most, so that ranks funnel into a gap.
	for i := 1; i < trailMarks; i++ {
		older, slant := &g.trail[i], float32(float32(i)*g.spacing)
		older.left, older.right = min(older.left, k.left+slant), min(older.right, k.right+slant)
	}
	g.trail[0].left, g.trail[0].right = min(k.left, g.trail[1].left+g.spacing), min(k.right, g.trail[1].right+g.spacing)
	// A rank wheels round a corner over its own width, or its wings would swing.
	reach := max(min(int(g.halfWidth/g.spacing), trailMarks/2-1), 1)
	for i := 1; i <= reach; i++ {
		if chord := g.trail[0].pos.Sub(g.trail[2*i].pos).Unit(); chord != (geom.Vec2{}) {
			g.trail[i].dir = chord
		}
	}
}

// roomFrom returns how far a body can go along a ray, up to the formation's width.
func (g *group) roomFrom(ground *terrain.Map, from, dir geom.Vec2) (room float32) {
	radius := g.body.Radius
	longest := max(8*radius, g.halfWidth/8)
	for room < 2*g.halfWidth {
		p, clearance := from.Add(dir.Scale(room)), longest
		if wall, found := ground.NearestWall(g.body.Class, p, longest); found {
			if clearance = wall.Sub(p).Len(); clearance < 1.25*radius && wall.Sub(p).Dot(dir) > 0 {
				return max(room+clearance-float32(1.25*radius), 0)
			}
		}
		room += max(clearance-radius, float32(radius/2), longest/16)
	}
	return room
}

// inSight reports whether a body can walk straight between two points.
func inSight(ground *terrain.Map, class terrain.Class, from, to geom.Vec2, radius float32) bool {
	side := to.Sub(from).Unit().Left().Scale(0.8 * radius)
	return !ground.Crosses(class, from, to) &&
		!ground.Crosses(class, from.Add(side), to.Add(side)) && !ground.Crosses(class, from.Sub(side), to.Sub(side))
}
