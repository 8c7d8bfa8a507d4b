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
	share := m.other.Weight / (m.own.Weight + m.other.Weight)
	var lead float32 // of the other over the agent; the two always disagree in sign
	if m.alike > -against || m.own.Rank == m.other.Rank && m.bits&Moving != 0 {
		lead = clamp(8*m.own.Way.Add(m.other.Way).Dot(m.toward), -1, 1)
	}
	share = clamp(share+float32(followerExtra*lead), 0.03, 0.97)
	if m.aloof || m.bits&Moving == 0 {
		share = 1
	}
	// Avoidance alone never starts a push, so two at a gap would wait for each other for ever.
	goesFirst := lead < 0 && m.within(0.2) && m.own.Pace < stalledPace
	heavier := m.own.Weight > outweighs*m.other.Weight && (crowding > 0.3 || m.within(0.5))
	if m.movable && (goesFirst || heavier || m.otherYields()) {
		share = -1
	}
	return share
}

// keepStream has the rules that break symmetry and form lanes. All are relative to the agent's
// own way, so none needs noise.
func (f *findings) keepStream(m *meeting, crowding float32, contrary bool) {
	const (
		biasPerHop = 0.97
		swerve     = 0.35
		separation = 0.2
		following  = 0.5
	)
	aside := m.left * (m.gap + m.radius)                                          // how far left of the agent's path the other is
	keepsLine := m.own.Weight > 4*m.other.Weight && m.own.Claim == 0 && m.movable // which takes mass or priority
	if m.opposed() && !keepsLine && m.bits&Gathered == 0 && m.ahead > 0.3 && aside > -2*m.radius {
		f.bias = 1
	}
	if m.alike > along && m.ahead > 0.3 {
		f.bias = lanes.Max(f.bias, biasPerHop*m.other.Bias)
	}

	// It swerves round one who is slower, and keeps a little apart from one at its side.
	var away float32
	closeness := m.closeness()
	if m.ahead > along && geom.Abs(aside) < m.radius && m.alike >= against && m.alike*m.other.Speed < 0.8*m.own.Speed {
		away = swerve * (1 - crowding)
		if m.bits&Moving == 0 { // it may have shoved that one as far as it will go
			away = lanes.Max(away, 1-m.own.Pace)
			if contrary && m.bits&Settled == 0 {
				away = -away
			}
		}
	}
	if m.alike > along {
		away = lanes.Max(away, separation*geom.Abs(m.left)*(float32(2*closeness)-1))
	}
	if m.left < 0 {
		away = -away
	}
	// Where streams meet, it falls in behind those who get through...
	if m.ahead > along && m.alike > along {
		away -= float32(following * m.left * m.own.Bias * m.other.Pace)
	}
	f.nudge = f.nudge.Add(m.own.Way.Right().Scale(away))
	// ... and stays clear of those who do not, as a crowd that is packed solid cannot form lanes.
	stuck := float32(1)
	if m.alike > -against {
		stuck = lanes.Max(1-float32(1.8*m.other.Pace), 0)
	}
	if m.ahead > 0 && m.bits&Moving != 0 {
		f.nudge = f.nudge.Sub(m.toward.Scale(stuck * m.ahead * closeness * m.own.Bias))
	}
}

// note records who the agent is up against, and who asks it to give way.
func (f *findings) note(m *meeting, neighbor int32) {
	touching := m.within(0.3)
	if touching && m.ahead > 0 {
		f.seen |= SeenAhead
		if m.opposed() {
			f.seen |= SeenOpposer
		}
		if m.alike > 0 && m.own.Way.Add(m.other.Way).Dot(m.toward) > 0 {
			f.seen |= SeenLeader
		}
		if m.bits&Gathered != 0 {
			f.seen |= SeenArrived
		}
		if !m.movable {
			f.seen |= SeenImmovable
		}
	}
	if touching && m.bits&Gathered != 0 && m.other.Rank == m.own.Rank {
		f.seen |= SeenGathered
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

// makeWay steps an idle agent out of the path of a heavier one that is about to reach it.
func (f *findings) makeWay(m *meeting) {
	coming, left := -m.other.Way.Dot(m.toward), -m.other.Way.Cross(m.toward)
	inPath := coming > 0.3 && geom.Abs(left)*(m.gap+m.radius) < 0.95*m.radius
	if inPath && m.within(0.5) && (m.other.Weight > m.own.Weight || m.other.Claim != 0) && m.bits&Gathered == 0 {
		side := float32(0.5)
		if left < 0 {
			side = -side
		}
		f.nudge = f.nudge.Add(m.other.Way.Left().Scale(side))
	}
}
