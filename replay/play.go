package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/wire"
)

// Player does to a World what was recorded.
type Player struct {
	// OnCall, if set, is shown each call before it is made. That is how a game gets its notes back.
	OnCall func(kernel.Call)
	// Skipped counts the calls and writes that the World has refused because it has gone another way.
	Skipped int

	replay *Replay
	world  *kernel.World
	frames *frameReader
	astray bool         // the World may differ from the recorded one
	desync *DesyncError // the first
	err    error
}

// Fits returns an error if a World lacks a stage that the game had added to the recorded one.
func (r *Replay) Fits(w *kernel.World) error {
	stages := w.AddedStages()
	for _, name := range r.stages {
		if !slices.Contains(stages, name) {
			return fmt.Errorf("%w: it lacks the stage %q", ErrSetUp, name)
		}
	}
	return nil
}

// Play puts a World into the recording's first state. The World must be set up by the code that set up the
// recorded one: make it as the game does, or with [kernel.Open] from [Replay.Start].
func (r *Replay) Play(w *kernel.World) (*Player, error) {
	if err := r.Fits(w); err != nil && r.Comparable() {
		return nil, err
	}
	if err := w.Restore(r.start); errors.Is(err, kernel.ErrMismatch) {
		return nil, fmt.Errorf("%w: %w", ErrSetUp, err)
	} else if err != nil {
		return nil, err
	}
	return &Player{replay: r, world: w, frames: r.framesFrom(r.begin), astray: !r.Comparable()}, nil
}

// Step makes the calls that came before the next step, and the step. After the last it makes the calls that
// remain, and returns io.EOF. The first time that the hash is not the recorded one it returns a *[DesyncError],
// and can go on. After any other error it cannot, and that includes a panic in a stage.
func (p *Player) Step() error {
	known := p.desync
	for stepped := false; p.err == nil && !stepped; {
		if stepped, p.err = p.playFrame(); p.err != nil && !errors.Is(p.err, io.EOF) {
			p.err = fmt.Errorf("playing tick %d: %w", p.world.Tick()+1, p.err)
		}
	}
	if known == nil && p.desync != nil {
		return p.desync
	}
	return p.err
}

// Finish plays to the end, and returns nil if every hash was the recorded one. After a desync it plays only
// up to the next stored snapshot, and returns a *[DesyncError] that names what differs there.
func (p *Player) Finish() error {
	for p.err == nil && (p.desync == nil || p.desync.Difference == nil) {
		_ = p.Step() // the Player keeps what goes wrong
	}
	if p.desync != nil {
		return p.desync
	}
	if errors.Is(p.err, io.EOF) {
		return nil
	}
	return p.err
}

// playFrame reports whether the frame has completed a tick.
func (p *Player) playFrame() (stepped bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	what, body, err := p.frames.next()
	if err != nil {
		return false, err
	}
	switch what {
	case frameState:
		s, err := readSnapshot(body)
		if err != nil {
			return false, err
		}
		return false, p.world.Restore(s)
	case frameCalls:
		return false, eachCall(body, p.call)
	case framePatch:
		return false, p.patch(body)
	case frameStep:
		p.world.Step()
		return p.frames.peek() != frameHash, nil
	case frameHash:
		if !p.astray && p.world.Hash() != binary.LittleEndian.Uint64(body[len(body)-8:]) {
			p.astray, p.desync = true, &DesyncError{Tick: p.world.Tick()}
		}
		return true, nil
	case frameWitness:
		return false, p.explain(body)
	}
	return false, nil
}

func eachCall(message []byte, do func(kernel.Call) error) error {
	for len(message) > 0 {
		call, rest, err := wire.Next(message)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrCorrupt, err)
		}
		if err := do(call); err != nil {
			return err
		}
		message = rest
	}
	return nil
}

func (p *Player) call(call kernel.Call) error {
	if p.OnCall != nil {
		p.OnCall(call)
	}
	if p.astray {
		call = call.Only(p.world.Alive)
	}
	if _, err := p.world.Do(call); err != nil {
		return p.refused(fmt.Errorf("%v: %w", call, err))
	}
	return nil
}

// patch applies a run of patches together, since the game's state may make sense only with all of them.
func (p *Player) patch(body []byte) error {
	var patches []kernel.Patch
	for {
		patch, err := readPatch(body)
		if err != nil {
			return err
		}
		if patches = append(patches, patch); p.frames.peek() != framePatch {
			break
		}
		if _, body, err = p.frames.next(); err != nil {
			return err
		}
	}
	if err := p.world.Patch(patches...); err != nil {
		return p.refused(fmt.Errorf("%w: %w", ErrSetUp, err))
	}
	return nil
}

func (p *Player) refused(err error) error {
	if !p.astray {
		return err
	}
	p.Skipped++
	return nil
}

// explain gives a desync the first difference from a stored snapshot.
func (p *Player) explain(body []byte) error {
	if p.desync == nil || p.desync.Difference != nil {
		return nil
	}
	recorded, err := readWitness(body)
	if err != nil {
		return err
	}
	var played kernel.Snapshot
	if err := p.world.Save(&played); err != nil {
		return err
	}
	p.desync.Difference, p.desync.SeenAt = kernel.Diff(recorded, &played), recorded.Tick()
	return nil
}
