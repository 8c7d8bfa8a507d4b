package replay

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/wire"
)

// DesyncError is where two runs part. For a [Player], A is the recorded run and B the one that it plays.
type DesyncError struct {
	Tick uint64 // the first at whose end the hashes differ
	// Difference is the first agent and field that differ, at the end of tick SeenAt. That is Tick if both runs can
	// be reproduced or have a snapshot there, and else the tick of a later snapshot. Without one, it is nil.
	Difference *kernel.Difference
	SeenAt     uint64
	// Causes is what [Compare] has found out besides, in sentences: a call that differs, or a run that is not reproduced.
	Causes []string
}

// Error gives the tick, the difference and the causes, each on a line.
func (d *DesyncError) Error() string {
	lines := []string{fmt.Sprintf("the runs part at tick %d", d.Tick)}
	if d.Difference != nil {
		lines = append(lines, fmt.Sprintf("at tick %d, %v", d.SeenAt, d.Difference))
	}
	return strings.Join(append(lines, d.Causes...), "\n")
}

// Compare returns where two recordings of one game part, or nil if they agree on all the ticks that both have.
//
// To find the agent and the field it plays both, each in a World from open, which it closes. With a nil open,
// or one whose Worlds lack the game's stages, it has only the stored snapshots to go by.
func Compare(a, b *Replay, open func(*Replay) (*kernel.World, error)) (*DesyncError, error) {
	if a.SimulationVersion != b.SimulationVersion {
		return nil, fmt.Errorf("their hashes belong to different simulation versions, %d and %d", a.SimulationVersion, b.SimulationVersion)
	}
	steps, differ, shared := firstShared(a.steps, b.steps, func(x, y mark) bool { return x.hash != y.hash })
	if !shared {
		return nil, fmt.Errorf("they share no step: one goes from tick %d to %d, and the other from %d to %d", a.First, a.Last, b.First, b.Last)
	} else if !differ {
		return nil, nil
	}
	d, runs := &DesyncError{Tick: steps[0].tick}, [2]*Replay{a, b}
	if err := errors.Join(d.compareCalls(runs, steps), d.compareWitnesses(runs)); err != nil {
		return nil, err
	}
	if open != nil && a.Comparable() {
		d.reproduce(runs, open)
	}
	if d.Difference == nil {
		d.Causes = append(d.Causes, "no agent can be named: for that, both runs must be reproduced, or store a snapshot of one tick from then on")
	}
	return d, nil
}

// firstShared returns the first pair of marks of one tick that is wanted, and whether any share a tick.
func firstShared(a, b []mark, wanted func(x, y mark) bool) (pair [2]mark, found, shared bool) {
	for _, x := range a {
		if b = from(b, x.tick); len(b) > 0 && b[0].tick == x.tick {
			if shared = true; wanted(x, b[0]) {
				return [2]mark{x, b[0]}, true, true
			}
		}
	}
	return pair, false, shared
}

func (d *DesyncError) compareWitnesses(runs [2]*Replay) error {
	pair, found, _ := firstShared(from(runs[0].witnesses, d.Tick), runs[1].witnesses, func(_, _ mark) bool { return true })
	if !found {
		return nil
	}
	a, errA := runs[0].witness(pair[0])
	b, errB := runs[1].witness(pair[1])
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	d.Difference, d.SeenAt = kernel.Diff(a, b), pair[0].tick
	return nil
}

// compareCalls looks at the calls that came just before the step at which the runs part.
func (d *DesyncError) compareCalls(runs [2]*Replay, steps [2]mark) error {
	a, errA := runs[0].callsBefore(steps[0])
	b, errB := runs[1].callsBefore(steps[1])
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	for len(a)+len(b) > 0 {
		_, restA, _ := wire.Next(a) // only an empty message fails, and stays empty
		_, restB, _ := wire.Next(b)
		if !bytes.Equal(a[:len(a)-len(restA)], b[:len(b)-len(restB)]) {
			d.Causes = append(d.Causes, fmt.Sprintf("the calls before that step differ: A has %s where B has %s", firstCall(a), firstCall(b)))
			break
		}
		a, b = restA, restB
	}
	return nil
}

func firstCall(message []byte) string {
	if call, _, err := wire.Next(message); err == nil {
		return call.String()
	}
	return "no more"
}

// callsBefore returns a message of the calls that led to a step, less notes, which may be each player's own.
func (r *Replay) callsBefore(step mark) (message []byte, err error) {
	for frames := r.framesFrom(step.position); ; {
		what, body, err := frames.next()
		if err == nil && what == frameCalls {
			err = eachCall(body, func(call kernel.Call) (err error) {
				if call.Op != kernel.OpNote {
					message, err = wire.Append(message, call)
				}
				return err
			})
		}
		if err != nil || what == frameHash {
			return message, err
		}
	}
}

// reproduce plays both runs up to the tick at which they part.
func (d *DesyncError) reproduce(runs [2]*Replay, open func(*Replay) (*kernel.World, error)) {
	var states [2]*kernel.Snapshot
	for i, r := range runs {
		name := "AB"[i : i+1]
		var err error
		states[i], err = r.stateAfter(from(r.steps, d.Tick)[0], open)
		if own, ok := errors.AsType[*DesyncError](err); ok {
			d.Causes = append(d.Causes, fmt.Sprintf("run %s is not reproduced here: from tick %d, its calls give other hashes than it recorded", name, own.Tick))
			d.adopt(own, i == 1)
		} else if err != nil {
			d.Causes = append(d.Causes, fmt.Sprintf("run %s cannot be played here: %v", name, err))
		}
	}
	if !slices.Contains(states[:], nil) {
		d.Difference, d.SeenAt = kernel.Diff(states[0], states[1]), d.Tick
	}
}

// adopt takes the difference between one run's snapshot and what its calls should have given, for want of a better.
func (d *DesyncError) adopt(own *DesyncError, isB bool) {
	if own.Difference == nil || own.Tick != d.Tick || d.Difference != nil && d.SeenAt <= own.SeenAt {
		return
	}
	if d.Difference, d.SeenAt = own.Difference, own.SeenAt; isB {
		d.Difference.A, d.Difference.B = d.Difference.B, d.Difference.A
	}
}

// stateAfter plays through a step. If the run goes astray by then, the error is its *DesyncError.
func (r *Replay) stateAfter(step mark, open func(*Replay) (*kernel.World, error)) (*kernel.Snapshot, error) {
	w, err := open(r)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	p, err := r.Play(w)
	for err == nil && p.frames.offset <= step.offset {
		err = p.Step()
	}
	if p != nil && p.desync != nil {
		return nil, p.Finish()
	} else if err != nil {
		return nil, err
	}
	state := new(kernel.Snapshot)
	return state, w.Save(state)
}
