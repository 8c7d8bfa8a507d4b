package replay

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/wire"
)

// Options are what a recording holds besides the calls and the hash of each tick.
type Options struct {
	// Label is the game's own, such as its version and the map's name.
	Label string
	// SnapshotEvery stores a snapshot after every tick that is a multiple of it. There is always one at the end.
	// A desync that cannot be reproduced is traced to an agent and a field at the first of them after it.
	SnapshotEvery uint64
}

// Recorder writes all that is done to a World.
type Recorder struct{ tape }

// tape is the state of a recording.
type tape struct {
	world   *kernel.World // nil once closed
	out     io.Writer
	options Options
	frames  frameWriter
	calls   []byte // not yet in a frame
	body    []byte
	state   kernel.Snapshot
	err     error
}

// observer keeps the methods of kernel.Observer off the Recorder.
type observer struct{ *tape }

// Record starts to record a World from its present state, so add the game's columns, state and stages first.
// It writes before and after each step. Give it a file with no buffer between, and a crash loses no tick.
func Record(w *kernel.World, out io.Writer, options Options) (*Recorder, error) {
	r := &Recorder{tape{world: w, out: out, options: options}}
	head, err := json.Marshal(header{kernel.SimulationVersion, options.Label, w.AddedStages()})
	if err != nil {
		return nil, err
	}
	if err := w.Observe(observer{&r.tape}); err != nil {
		return nil, err
	}
	r.frames.begin()
	r.frames.add(frameHeader, head)
	if r.snapshot(frameState, nil); r.err != nil {
		return nil, r.Close()
	}
	return r, nil
}

// Err returns what has stopped the recording, such as a full disk. The World goes on unharmed,
// and the file holds the ticks up to then.
func (r *Recorder) Err() error {
	if r.err != nil {
		return fmt.Errorf("recording: %w", r.err)
	}
	return nil
}

// Close ends the recording with a snapshot, and returns Err. It closes neither the World nor the writer.
// Call it between steps, and before the World's Close, or there is no snapshot.
func (r *Recorder) Close() error {
	if r.world == nil {
		return r.Err()
	}
	if err := r.world.Observe(nil); err != nil {
		return err
	}
	if r.world.CheckWritable() == nil {
		r.witness()
	}
	r.write(frameEnd, []byte(endMark))
	r.tape = tape{err: r.err}
	return r.Err()
}

// add puts a frame after the calls so far.
func (t *tape) add(what kind, body []byte) {
	if t.err == nil {
		if len(t.calls) > 0 {
			t.frames.add(frameCalls, t.calls)
		}
		t.frames.add(what, body)
	}
	t.calls = t.calls[:0]
}

func (t *tape) write(what kind, body []byte) {
	if t.add(what, body); t.err == nil {
		_, t.err = t.out.Write(t.frames.pending)
	}
	t.frames.pending = t.frames.pending[:0]
}

func (t *tape) snapshot(what kind, prefix []byte) {
	if t.err != nil {
		return
	}
	if t.err = t.world.Save(&t.state); t.err == nil {
		var data []byte
		data, t.err = t.state.MarshalBinary()
		t.write(what, append(prefix, data...))
	}
}

func (t *tape) witness() { t.snapshot(frameWitness, binary.AppendUvarint(nil, t.world.Tick())) }

func (o observer) Called(call *kernel.Call) {
	if o.err == nil {
		o.calls, o.err = wire.Append(o.calls, *call)
	}
}

func (o observer) Wrote(p *kernel.Patch) {
	o.body = appendPatch(o.body[:0], p)
	o.add(framePatch, o.body)
}

func (o observer) Replaced() { o.snapshot(frameState, nil) }

// Stepping writes at once, so that a step that crashes can be played again.
func (o observer) Stepping() { o.write(frameStep, nil) }

func (o observer) Stepped() {
	if o.err != nil {
		return
	}
	tick := o.world.Tick()
	o.body = binary.LittleEndian.AppendUint64(binary.AppendUvarint(o.body[:0], tick), o.world.Hash())
	o.write(frameHash, o.body)
	if every := o.options.SnapshotEvery; every > 0 && tick%every == 0 {
		o.witness()
	}
}
