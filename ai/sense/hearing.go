package sense

import (
	"cmp"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// MaxLoudness is how many cells a noise may carry on a map. On an endless plane there is no limit.
const MaxLoudness = 1024

// Noise is a sound made at one moment.
type Noise struct {
	Pos      geom.Vec2
	Loudness float32      // how far it carries, on foot
	Source   kernel.ID    // who made it, if anyone, and so does not hear it
	Ignore   kernel.Teams // the teams that pay it no heed, such as the Source's allies
	Tag      int32        // the game's own
}

type hearing struct {
	noises  []Noise
	sent    kernel.Message[Noise]
	heard   *soa.Outbox[Event]
	ears    []ears // one for each worker
	listen  func(noise, worker int)
	hearNow func(Event)
}

// ears is one worker's scratch.
type ears struct {
	flood
	near []kernel.Hit
}

func (s *Senses) startHearing() {
	workers := s.world.Config().Workers
	s.heard, s.ears = soa.NewOutbox[Event](workers), make([]ears, workers)
	s.listen, s.hearNow = s.findListeners, s.hear
	s.sent = kernel.AddMessage(s.world, func(n Noise) { s.noises = append(s.noises, n) })
	kernel.AddState(s.world, "sense.noises", &s.noises)
}

// MakeNoise makes a noise, which is heard when the hearing stage next runs. In a parallel stage, use SendNoise.
func (s *Senses) MakeNoise(noise Noise) error {
	err := s.checkNoise(noise)
	if err == nil {
		s.noises = append(s.noises, noise)
	}
	return err
}

// SendNoise is MakeNoise for a parallel stage.
func (s *Senses) SendNoise(b *kernel.Batch, noise Noise) error {
	err := s.checkNoise(noise)
	if err == nil {
		s.sent.Send(b, noise)
	}
	return err
}

func (s *Senses) checkNoise(noise Noise) error {
	ground := s.world.Config().Terrain
	bounds, loudest := ground.Bounds(), MaxLoudness*ground.CellSize()
	if ground.Endless() {
		bounds, loudest = bounds.Grow(kernel.MaxCoord), huge
	}
	return cmp.Or(
		within("the noise's x", noise.Pos.X, bounds.Min.X, bounds.Max.X), within("the noise's y", noise.Pos.Y, bounds.Min.Y, bounds.Max.Y),
		within("Loudness", noise.Loudness, 0, loudest),
	)
}

func (s *Senses) spreadNoises(*kernel.Batch) {
	if len(s.noises) == 0 {
		return
	}
	s.world.Any(kernel.Shape{}, kernel.Filter{}) // has all workers refresh the index, and not the first that needs it
	s.world.Runner().For(len(s.noises), s.listen)
	s.heard.Drain(s.hearNow)
	s.noises = s.noises[:0]
}

func (s *Senses) findListeners(index, worker int) {
	noise, e := &s.noises[index], &s.ears[worker]
	view, looks, started := s.world.View(), s.looks.Rows(), false
	e.near = s.world.Find(kernel.Circle(noise.Pos, noise.Loudness), kernel.Filter{Ignore: noise.Ignore, Except: noise.Source}, e.near[:0])
	for _, hit := range e.near {
		profile, pos := &s.config.Profiles[looks[hit.Row].profile], view.Pos(hit.Row)
		left := noise.Loudness - pos.Sub(noise.Pos).Len()
		if profile.Deaf || left < 0 {
			continue
		}
		if !profile.Flying {
			if !started {
				e.start(s.world.Config().Terrain, noise.Pos, noise.Loudness)
				started = true
			}
			left -= e.detour(pos, left)
		}
		if left >= 0 {
			s.heard.Put(index, worker, Event{Kind: Heard, Agent: hit.Agent, Target: noise.Source, Pos: noise.Pos, Loudness: left, Tag: noise.Tag})
		}
	}
}

func (s *Senses) hear(e Event) {
	s.events = append(s.events, e)
	if t, now := s.traces.Of(e.Agent), s.world.Tick(); !t.known || t.Tick < now || t.Loudness < e.Loudness {
		*t = Trace{Target: e.Target, Pos: e.Pos, Tick: now, Loudness: e.Loudness, known: true}
	}
}
