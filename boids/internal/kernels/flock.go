// Package kernels is the vector code of flocking.
package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

const (
	// FlockBits of a boid's kind are its flock. The rest is its realm: those of two realms never meet.
	FlockBits = 0xff
	// Sight is the most boids that one sees in a strip. It samples more, so a pile costs linear time.
	Sight = 512
	// Chunk is the most boids in one call.
	Chunk = 512
	// Stride is the room for their results.
	Stride = Chunk + lanes.MaxWidth
)

// Patch is a run of boids, and one of the three runs near it.
type Patch struct {
	First, End     int
	From, To, Step int
}

// Rules is a flock's, with lengths squared.
type Rules struct {
	RangeSq, SpaceSq                      float32
	Separation, Alignment, Cohesion, Seek float32
	Budget, Cruise                        float32
}

// Flocking steers the boids of one chunk. Slices are by rank, with padding, unless they say otherwise.
type Flocking struct {
	X, Y, VX, VY []float32
	Kind         []int32
	Rules        []Rules // by flock
	Mixed        int     // 0 if all are of one kind
	Dt           float32

	First                  int
	Patches                []Patch   // in threes
	MaxSpeed, WantX, WantY []float32 // by rank - First
	NewX, NewY             []float32 // likewise
}

// sums is what a boid gathers from those in range.
type sums struct {
	count                  float32
	offset, velocity, away geom.Vec2
}

//lanes:kernel
func (f *Flocking) steer() {
	for p := 0; p < len(f.Patches); p += 3 {
		for i := f.Patches[p].First; i < f.Patches[p].End; i += lanes.Width() {
			kind := lanes.Load(f.Kind, i)
			rules := &f.Rules[kind&FlockBits]
			var s sums
			for run := p; run < p+3; run++ {
				if f.Mixed != 0 {
					f.add(&s, i, run, rules, true)
				} else {
					f.add(&s, i, run, rules, false)
				}
			}
			f.accelerate(&s, i, rules)
		}
	}
}

// add takes the boids of a run in order of rank, so that the sums do not depend on the width.
func (f *Flocking) add(s *sums, i, run int, rules *Rules, mixed bool) {
	pos, kind := geom.V(lanes.Load(f.X, i), lanes.Load(f.Y, i)), lanes.Load(f.Kind, i)
	to, step := f.Patches[run].To, f.Patches[run].Step
	for other := f.Patches[run].From; other < to; other += step {
		offset := geom.V(f.X[other], f.Y[other]).Sub(pos)
		distSq := offset.LenSq()
		mate, crowding := distSq < rules.RangeSq, distSq < rules.SpaceSq
		if mixed {
			mate, crowding = mate && f.Kind[other] == kind, crowding && f.Kind[other]^kind <= FlockBits
		}
		if mate {
			s.count, s.offset, s.velocity = s.count+1, s.offset.Add(offset), s.velocity.Add(geom.V(f.VX[other], f.VY[other]))
		}
		if crowding { // The boid itself adds nothing.
			s.away = s.away.Sub(offset.Scale(1 / lanes.Max(distSq, 1e-20)))
		}
	}
}

func (f *Flocking) accelerate(s *sums, i int, rules *Rules) {
	slot := i - f.First
	velocity, speed := geom.V(lanes.Load(f.VX, i), lanes.Load(f.VY, i)), lanes.Load(f.MaxSpeed, slot)
	want := geom.V(lanes.Load(f.WantX, slot), lanes.Load(f.WantY, slot)).Limit(speed)
	if want.LenSq() == 0 {
		want = velocity.Unit().Scale(speed * rules.Cruise)
	}
	if lanes.Load(f.X, i) == lanes.Load(f.X, i+1) && lanes.Load(f.Y, i) == lanes.Load(f.Y, i+1) {
		// Boids on one point, which have consecutive ranks, each leave by a way of its own.
		scramble := lanes.Index(i+1) * 0x61c88647
		s.away = geom.V(float32(scramble>>16), float32(scramble<<16>>16))
	}
	// The sums include the boid itself.
	perMate := 1 / lanes.Max(s.count-1, 1)
	b := budget{left: rules.Budget * speed}
	b.spend(s.away.Scale(rules.Separation * speed))
	b.spend(s.velocity.Sub(velocity.Scale(s.count)).Scale(rules.Alignment * perMate))
	b.spend(s.offset.Scale(rules.Cohesion * speed * perMate))
	b.spend(want.Sub(velocity).Scale(rules.Seek))
	velocity = velocity.Add(b.sum.Scale(f.Dt)).Limit(speed)
	lanes.Store(f.NewX, slot, velocity.X)
	lanes.Store(f.NewY, slot, velocity.Y)
}

// budget is Reynolds's prioritised acceleration allocation: requests are granted
// in turn until their magnitudes add up to the limit, and the last is trimmed to fit.
type budget struct {
	sum  geom.Vec2
	left float32
}

func (b *budget) spend(request geom.Vec2) {
	size := request.Len()
	granted := lanes.Min(size, b.left)
	b.sum, b.left = b.sum.Add(request.Scale(granted/lanes.Max(size, 1e-30))), b.left-granted
}
