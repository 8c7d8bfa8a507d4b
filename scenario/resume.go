package scenario

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/kernel"
)

// attachment is where a snapshot holds what a Run knows beyond its World. That is no part of the hash,
// which must not depend on whether anyone is watching.
const attachment = "scenario"

// origin tells the runs of different scenarios apart.
type origin struct {
	plan  uint64 // the groups' sizes, and the times of the edits
	world uint64 // the hash at tick 0, which holds within one version of the simulation
}

func (r *Run) noteOrigin() {
	r.origin = origin{world: r.World.Hash(), plan: uint64(len(r.footprints))}
	for _, members := range r.members {
		r.origin.plan = state.Mix(r.origin.plan) + uint64(len(members))
	}
	for _, e := range r.edits {
		r.origin.plan = state.Mix(r.origin.plan) + uint64(e.tick)
	}
}

// Save is [kernel.World.Save], and adds how far the scenario has come and what its Monitor has seen.
func (r *Run) Save(s *kernel.Snapshot) error {
	if err := r.World.Save(s); err != nil {
		return err
	}
	var set state.Set
	var file bytes.Buffer
	new(state.Visitor).Save(&set, r.visit)
	_, err := set.Write(&file, kernel.SimulationVersion)
	return cmp.Or(err, s.Attach(attachment, file.Bytes()))
}

// Resume goes on from a snapshot that [Run.Save] made of this scenario. The caller must Close the Run.
func (s *Scenario) Resume(from *kernel.Snapshot, options Options) (*Run, error) {
	if from.Attachment(attachment) == nil {
		return nil, fmt.Errorf("%w: it was not saved by a run of a scenario", kernel.ErrMismatch)
	}
	set, simulation, err := state.Read(bytes.NewReader(from.Attachment(attachment)))
	if err != nil {
		return nil, err
	}
	if from.Tick() > maxTicks {
		return nil, fmt.Errorf("%w: its tick is %d, and no run is longer than %d", kernel.ErrCorrupt, from.Tick(), maxTicks)
	}
	r, err := s.Start(options)
	if err != nil {
		return nil, err
	}
	// Making the past edits again brings their own books up to date. What they do to the World is then replaced.
	for ; len(r.edits) > 0 && r.edits[0].tick < int(from.Tick()); r.edits = r.edits[1:] {
		_ = r.edits[0].apply()
	}
	checks := state.Checks{
		Foreign: simulation != kernel.SimulationVersion,
		Lenient: func(state.Key) bool { return true }, Lost: func(*state.Entry, string) error { return nil },
	}
	if err = new(state.Visitor).Load(set, &checks, r.visit); err == nil {
		err = r.World.Restore(from)
	}
	if err == nil {
		err = r.catchUp()
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

var errOtherScenario = fmt.Errorf("%w: it was saved by another scenario, or this one's map, groups or timed edits have changed since", kernel.ErrMismatch)

func (r *Run) visit(v *state.Visitor) {
	saved := r.origin
	if state.Value(v, "origin", &saved); saved.plan != r.origin.plan || saved != r.origin && !v.Foreign() {
		v.Refuse(errOtherScenario)
	}
	state.Fixed(v, "targets", r.targets)
	state.Fixed(v, "footprints", r.footprints)
	state.Fixed(v, "upsets", r.upsets)
	state.Slice(v, "attacks", &r.attacks)
	watched := r.monitor != nil
	if state.Value(v, "watched", &watched); !watched {
		return
	}
	m := r.Watch()
	state.Slice(v, "tracks", &m.tracks)
	state.Value(v, "tally", &m.tally)
	state.Value(v, "freeing", &m.freeing)
	state.Value(v, "closest", &m.closest)
	state.Value(v, "closestTick", &m.closestTick)
	if v.Loading() {
		v.Require(len(m.tracks) == 0 || len(m.tracks) == len(r.groupOf), "the agents' tracks are miscounted")
		v.Require(m.closest.ratio >= 0 && m.closest.ratio <= 1, "the worst overlap is out of range")
	}
}

// catchUp follows a restore of the World.
func (r *Run) catchUp() error {
	if slices.ContainsFunc(r.World.View().IDs, func(id kernel.ID) bool { return int(id.Slot()) >= len(r.groupOf) }) {
		return fmt.Errorf("%w: it has agents that the scenario lacks", kernel.ErrMismatch)
	}
	clear(r.breakable)
	for i, id := range r.footprints {
		if id != 0 && r.scenario.blocks[i].breaksAfter != never {
			r.breakable[id] = i
		}
	}
	for _, a := range r.attacks {
		if a.block < 0 || a.block >= len(r.footprints) {
			return fmt.Errorf("%w: a block that does not exist is under attack", kernel.ErrCorrupt)
		}
		r.planBreak(a)
	}
	if m := r.monitor; m != nil {
		if len(m.tracks) == 0 && (r.scenario.config.Model == kernel.Crowd || r.scenario.expectsAnything()) && len(r.groupOf) > 0 {
			return errors.New("the scenario has gained expectations since the snapshot was saved")
		}
		if m.tick, m.version = r.Tick(), r.ground.Version(); len(m.tracks) == 0 {
			m.tracks = nil
		}
	}
	return nil
}

// Watched reports whether the Run has a Monitor that has seen it from tick 0.
func (r *Run) Watched() bool { return r.monitor != nil }

// Unwatch drops the Monitor, for a Run that will no longer be observed.
func (r *Run) Unwatch() { r.monitor = nil }
