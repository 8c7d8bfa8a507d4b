package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
)

const never = 1e18

// Following finds how far each agent is behind the nearest that it follows.
type Following struct {
	Block
	Headway []float32
}

// follow leaves out those who stand or come the other way, as waiting would not clear the path of them.
//
//lanes:kernel
func (f *Following) follow() {
	for i := 0; i < f.Size; i += lanes.Width() {
		rank := lanes.Index(f.First + i)
		self, own := &f.Discs[rank], &f.Minds[rank]
		headway := float32(never)
		for at := i; at < f.K*stride; at += stride {
			neighbor := lanes.Load(f.Neighbors, at)
			p, other := pairOf(self, &f.Discs[neighbor], neighbor-rank), &f.Minds[neighbor]
			inPath := own.Way.Dot(p.toward) > 0 && geom.Abs(own.Way.Cross(p.toward))*(p.gap+p.radius) < p.radius
			leads := own.Way.Dot(other.Way) > against && own.Way.Add(other.Way).Dot(p.toward) > 0
			if inPath && leads && p.bits&Moving != 0 {
				headway = lanes.Min(headway, p.gap)
			}
		}
		lanes.Store(f.Headway, i, headway)
	}
}

// Candidates are the velocities that Sampling tries, in units of the preferred one:
// a fan of angles, closer together straight ahead, at each of three speeds, and standing still.
func Candidates() []geom.Vec2 {
	var all []geom.Vec2
	for _, speed := range [...]float32{1, 0.6, 0.3} {
		for _, angle := range [...]float32{0, -0.12, 0.12, -0.27, 0.27, -0.45, 0.45, -0.7, 0.7, -1, 1, -1.4, 1.4} {
			all = append(all, geom.Direction(angle).Scale(speed))
		}
	}
	return append(all, geom.Vec2{})
}

// Sampling is avoidance by sampled velocity obstacles.
type Sampling struct {
	Block
	Planes     halfplane.Table // as the survey left them
	Walls      halfplane.Walls
	Candidates []geom.Vec2

	Horizon            []float32 // in seconds; zero for those who do not sample
	HeadingX, HeadingY []float32
	WantX, WantY       []float32 // the velocity that each would like, and then the result
}

// obstacle is a neighbour. excess is its squared distance less that at which the two touch.
type obstacle struct {
	offset, velocity geom.Vec2
	excess           float32
}

//lanes:kernel
func (s *Sampling) sample() {
	for i := 0; i < s.Size; i += lanes.Width() {
		if lanes.Any(lanes.Load(s.Horizon, i) > 0) {
			s.sampleBatch(i)
		}
	}
}

func (s *Sampling) sampleBatch(i int) {
	// What a candidate costs for straying from the preferred velocity, turning, slowing and an early collision.
	const straying, turning, slowing, colliding, berth = 1, 0.4, 0.6, 1.5, 1.15
	rank, horizon := lanes.Index(s.First+i), lanes.Load(s.Horizon, i)
	self, own := &s.Discs[rank], &s.Minds[rank]
	var obstacles [halfplane.Max]obstacle
	for j := range s.K {
		neighbor := lanes.Load(s.Neighbors, i+j*stride)
		other, mind := &s.Discs[neighbor], &s.Minds[neighbor]
		offset, radius := other.Pos.Sub(self.Pos), berth*(self.Radius+other.Radius)
		// It must reach its own group to join it, and the survey has said whom it pushes on against.
		ignored := other.Bits&Gathered != 0 && mind.Rank == own.Rank
		if j < s.Heeded {
			ignored = ignored || isZero(s.Planes.Load(j, i).Normal)
		}
		if ignored {
			offset = geom.Vec2{}
		}
		obstacles[j] = obstacle{offset, mind.Vel, lanes.Max(offset.LenSq()-float32(radius*radius), float32(0.05*radius*radius))}
	}
	want, heading := loadVec(s.WantX, s.WantY, i).Limit(own.Speed), geom.V(lanes.Load(s.HeadingX, i), lanes.Load(s.HeadingY, i))
	perSpeed := 1 / lanes.Max(own.Speed, 1e-20)
	best, least := geom.Vec2{}, float32(never)
	for c := range len(s.Candidates) {
		v := want.Turn(s.Candidates[c])
		for j := range s.Walls.Counts[i] {
			if wall := s.Walls.Planes.Load(j, i); wall.Violation(v) > 0 {
				v = v.Add(wall.Normal.Scale(wall.Violation(v)))
			}
		}
		var soonest float32 // 1 / the time to the first collision
		for j := range s.K {
			soonest = lanes.Max(soonest, obstacles[j].imminence(v))
		}
		speed := v.Len()
		effort := float32(straying*v.Sub(want).Len()) + float32(turning*v.Sub(heading.Scale(speed)).Len()) - float32(slowing*speed)
		if cost := float32(effort*perSpeed) + float32(colliding*lanes.Max(float32(soonest*horizon)-1, 0)); cost < least {
			best, least = v, cost
		}
	}
	if horizon > 0 {
		storeVec(s.WantX, s.WantY, i, best)
	}
}

// imminence returns 1 / the time until a body with velocity v meets the obstacle, or 0 if it never does.
func (o obstacle) imminence(v geom.Vec2) (perTime float32) {
	relative := v.Sub(o.velocity)
	closing := relative.Dot(o.offset)
	if discriminant := float32(closing*closing) - float32(relative.LenSq()*o.excess); closing > 0 && discriminant > 0 {
		perTime = (closing + geom.Sqrt(discriminant)) / o.excess
	}
	return perTime
}
