package perf

import (
	"cmp"
	"slices"
	"time"

	"github.com/throng/throng/kernel"
)

// rollback is a game that hashes and saves every tick, and now and then goes back some.
type rollback struct {
	world                   *kernel.World
	ring                    [8]kernel.Snapshot
	hashes, saves, restores []float64 // in milliseconds
	err                     error
}

func (r *rollback) timed(times *[]float64, job func() error) {
	start := time.Now()
	r.err = cmp.Or(r.err, job())
	*times = append(*times, float64(time.Since(start))/1e6)
}

func (r *rollback) afterTick() {
	const back = 5
	at := func(ago int) *kernel.Snapshot { return &r.ring[(len(r.hashes)-ago)%len(r.ring)] }
	r.timed(&r.hashes, func() error { r.world.Hash(); return nil })
	r.timed(&r.saves, func() error { return r.world.Save(at(0)) })
	if len(r.hashes) > back && len(r.hashes)%back == 0 {
		r.timed(&r.restores, func() error { return r.world.Restore(at(back)) })
		r.err = cmp.Or(r.err, r.world.Restore(at(0)))
	}
}

// snapshots runs a trial by itself and then as a rollback, and gives the median costs as shares of the first run's median tick.
func (s *session) snapshots(setup Setup, build func() (trial, error)) error {
	result, err := s.measure(setup, build)
	if err != nil {
		return err
	}
	var r rollback
	if _, err := s.measure(setup, func() (trial, error) {
		t, err := build()
		r.world, t.after = t.world, r.afterTick
		return t, err
	}); cmp.Or(err, r.err) != nil {
		return cmp.Or(err, r.err)
	}
	for name, times := range map[string][]float64{"%-hash": r.hashes, "%-save": r.saves, "%-restore": r.restores} {
		times = times[max(len(times)-result.TimedTicks, 0):]
		if slices.Sort(times); len(times) > 0 {
			result.add(name, 100*ratio(times[len(times)/2], result.TickMs.P50))
		}
	}
	file, err := r.ring[0].MarshalBinary()
	result.add("file-MB", float64(len(file))/1e6)
	return s.publish(result, err)
}

const snapshotWarmup = 40

func (s *session) snapshotUniform(setup Setup) error {
	return s.snapshots(setup, func() (trial, error) {
		world, err := Uniform.Start(setup.Agents, s.config(setup))
		return trial{world: world, warmup: snapshotWarmup, ticks: usualTicks / 2}, err
	})
}

func (s *session) snapshotArmies(setup Setup) error {
	land, err := LoadLand(s.Map, 1024)
	if err != nil {
		return err
	}
	return s.snapshots(setup, func() (trial, error) {
		c, err := newCampaign(land, setup)
		if err != nil {
			return trial{}, err
		}
		return trial{world: c.world, warmup: snapshotWarmup, ticks: usualTicks / 2}, c.order(c.pick(armyCount))
	})
}
