package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// within reports whether the gap is less than a share of the two radii.
func (p *pair) within(share float32) bool { return p.gap < share*p.radius }

// closeness falls from 1, where the two touch, to 0 at a gap of their two radii.
func (p *pair) closeness() float32 { return lanes.Max(1-p.gap/p.radius, 0) }

func (m *meeting) otherYields() bool {
	return m.other.Claim>>HopBits == m.own.Rank && m.other.Rank != m.own.Rank
}

// opposed leaves out those of one rank, who only converge, as before a door.
func (m *meeting) opposed() bool { return m.alike < against && m.own.Rank != m.other.Rank }

// share returns the agent's part of the effort to avoid the other, or -1 if it pushes on.
func (m *meeting) share(crowding float32) float32 {
	const (
		followerExtra = 0.45
		outweighs     = 1.4
		stalledPace   = 0.7
	)
	share := m.them.Weight / (m.self.Weight + m.them.Weight)
	var lead float32 // of the other over the agent; the two always disagree in sign
	if m.alike > -against || m.own.Rank == m.other.Rank && m.bits&Moving != 0 {
		lead = clamp(8*m.own.Way.Add(m.other.Way).Dot(m.toward), -1, 1)
	}
	share = clamp(share+float32(followerExtra*lead), 0.03, 0.97)
	if m.aloof || m.bits&Moving == 0 {
		share = 1
	}
	// Avoidance alone never starts a push, so two at a gap would wait for each other for ever.
	goesFirst := lead < 0 && m.within(0.2) && m.own.pace() < stalledPace
	heavier := m.self.Weight > outweighs*m.them.Weight && (crowding > 0.3 || m.within(0.5))
	if m.movable && (goesFirst || heavier || m.otherYields()) {
		share = -1
	}
	return share
}

// aside returns how far left of the agent's path the other is.
func (m *meeting) aside() float32 { return m.left * (m.gap + m.radius) }

// keepStream has the rules that break symmetry and form lanes. All are relative to the agent's
// own way, so none needs noise. lanes.Any only skips those that apply to no lane.
func (f *findings) keepStream(m *meeting, crowding float32) {
	const biasPerHop, separation = 0.97, 0.33
	if opposed := m.opposed(); lanes.Any(opposed) {
		keepsLine := m.self.Weight > 4*m.them.Weight && m.own.Claim == 0 && m.movable // which takes mass or priority
		if opposed && !keepsLine && m.bits&Gathered == 0 && m.ahead > 0.3 && m.aside() > -2*m.radius {
			f.bias = 1
		}
	}
	if m.alike > along && m.ahead > 0.3 {
		f.bias = lanes.Max(f.bias, biasPerHop*m.other.bias())
	}
	var away float32
	if slower := m.ahead > along && m.alike*m.other.Speed < 0.8*m.own.Speed; slower && geom.Abs(m.aside()) < m.radius && m.alike >= against {
		away = m.swerve(crowding)
	}
	closeness := m.closeness()
	if m.alike > along { // it keeps a little apart from one at its side
		away = lanes.Max(away, separation*geom.Abs(m.left)*(float32(2*closeness)-1))
	}
	if m.left < 0 {
		away = -away
	}
	f.nudge = f.nudge.Add(m.own.Way.Right().Scale(away))
	if inStream := m.own.bias() != 0; lanes.Any(inStream) {
		if inStream {
			f.nudge = f.nudge.Add(m.fileIn(closeness).Scale(m.own.bias()))
		}
	}
}

// swerve returns how hard the agent turns from a slower one in its path.
func (m *meeting) swerve(crowding float32) float32 {
	away := 0.35 * (1 - crowding)
	if m.bits&Moving == 0 { // it may have shoved that one as far as it will go
		away = lanes.Max(away, 1-m.own.pace())
		if m.self.Bits&Contrary != 0 && m.bits&settled != settled {
			away = -away
		}
	}
	return away
}

// fileIn is for where streams meet. The agent falls in behind those who get through, and stays
// clear of those who do not, as a crowd that is packed solid cannot form lanes.
func (m *meeting) fileIn(closeness float32) (nudge geom.Vec2) {
	if m.ahead > along && m.alike > along {
		nudge = m.own.Way.Left().Scale(0.5 * m.left * m.other.pace())
	}
	stuck := float32(1)
	if m.alike > -against {
		stuck = lanes.Max(1-float32(1.8*m.other.pace()), 0)
	}
	if m.ahead > 0 && m.bits&Moving != 0 {
		nudge = nudge.Sub(m.toward.Scale(stuck * m.ahead * closeness))
	}
	return nudge
}

// note records who the agent is up against, and who asks it to give way.
func (f *findings) note(m *meeting, neighbor int32) {
	if touching := m.within(0.3); lanes.Any(touching) {
		if touching {
			f.seen |= m.touch()
		}
	}
	if lanes.Any(m.other.Claim != 0) {
		if m.within(1) && m.ahead > 0.3 && m.otherYields() {
			f.seen |= SeenYielder
		}
		asks := m.other.Claim>>HopBits > m.own.Rank && m.other.Claim&HopMask > 0 && m.other.Way.Dot(m.toward) < against
		if m.within(1) && asks && m.other.Claim > f.claim {
			f.claim, f.claimer = m.other.Claim, neighbor
		}
	}
}

// touch returns the Notes for one whom the agent touches.
func (m *meeting) touch() (seen int32) {
	if m.ahead > 0 {
		seen = SeenAhead
		if m.opposed() {
			seen |= SeenOpposer
		}
		if m.alike > 0 && m.own.Way.Add(m.other.Way).Dot(m.toward) > 0 {
			seen |= SeenLeader
		}
		if m.bits&Gathered != 0 {
			seen |= SeenArrived
		}
		if !m.movable {
			seen |= SeenImmovable
		}
	}
	if m.bits&Gathered != 0 && m.other.Rank == m.own.Rank {
		seen |= SeenGathered
	}
	return seen
}

// makeWay steps an idle agent out of the path of a heavier one that is about to reach it.
func (f *findings) makeWay(m *meeting) {
	coming, left := -m.other.Way.Dot(m.toward), -m.other.Way.Cross(m.toward)
	inPath := coming > 0.3 && geom.Abs(left)*(m.gap+m.radius) < 0.95*m.radius
	if inPath && m.within(0.5) && (m.them.Weight > m.self.Weight || m.other.Claim != 0) && m.bits&Gathered == 0 {
		side := float32(0.5)
		if left < 0 {
			side = -side
		}
		f.nudge = f.nudge.Add(m.other.Way.Left().Scale(side))
	}
}
