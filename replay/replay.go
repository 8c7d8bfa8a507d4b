// Package replay records what a game does to a World, plays it again, and finds where two runs part.
//
// A replay is a snapshot, and then for each tick the calls made before it, what the game wrote to its own columns
// and state, and the hash after it. What stages do follows from these, so playing needs the game's stages.
// Every later release opens the file, and so does this one if a crash has cut it short.
package replay

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"github.com/throng/throng/kernel"
)

// The causes of errors, for errors.Is.
var (
	ErrCorrupt = errors.New("the replay is damaged")
	ErrNewer   = errors.New("the replay is from a newer release")
	ErrSetUp   = errors.New("the world is not set up as the recorded one was")
)

// Replay is a recording whose checksums hold. It keeps an index in memory, and reads the rest when needed.
type Replay struct {
	Label             string
	SimulationVersion int
	First, Last       uint64 // the ticks at which it begins and ends
	Finished          bool   // its Recorder was closed

	file      io.ReaderAt
	closer    io.Closer
	stages    []string
	start     *kernel.Snapshot
	begin     position // after the first snapshot
	end, size int64    // of the frames that are whole, and of the file
	// These leave out the ticks that a restore has undone, so they ascend.
	steps, witnesses []mark
}

// mark is where the file tells of a tick: for a step, that is the first call before it.
type mark struct {
	tick, hash uint64
	position
}

// from returns the marks of a tick and of all later ones.
func from(marks []mark, tick uint64) []mark {
	i, _ := slices.BinarySearchFunc(marks, tick, func(m mark, tick uint64) int { return cmp.Compare(m.tick, tick) })
	return marks[i:]
}

func before(marks []mark, tick uint64) []mark { return marks[:len(marks)-len(from(marks, tick))] }

// Open opens a replay file. Close it when done.
func Open(path string) (*Replay, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	var r *Replay
	if err == nil {
		r, err = Read(file, info.Size())
	}
	if err != nil {
		_ = file.Close() // it was only read
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.closer = file
	return r, nil
}

// Read is Open for a replay that is elsewhere, such as in a [bytes.Reader].
func Read(file io.ReaderAt, size int64) (*Replay, error) {
	preamble := make([]byte, preambleSize)
	if n, err := file.ReadAt(preamble, 0); n < len(preamble) && !errors.Is(err, io.EOF) {
		return nil, err
	} else if n < len(preamble) || string(preamble[:len(magic)]) != magic {
		return nil, fmt.Errorf("not a replay: one begins with %q and a version", magic)
	}
	if version := binary.LittleEndian.Uint32(preamble[len(magic):]); version > formatVersion {
		return nil, fmt.Errorf("%w: its format is version %d, and this release reads up to %d", ErrNewer, version, formatVersion)
	}
	r := &Replay{file: file, size: size}
	frames := newFrameReader(file, position{int64(preambleSize), crc32.Checksum(preamble, castagnoli)}, size)
	err := r.readStart(frames)
	if err == nil {
		err = r.index(frames)
	}
	r.end = frames.offset
	if broken := errors.Is(err, errCut) || errors.Is(err, errBadSum); broken && r.start != nil && !r.endsWithMark() {
		return r, nil // as a crash leaves it
	} else if broken {
		err = corrupt("the frame at byte %d %v", r.end, err)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Replay) endsWithMark() bool {
	tail := make([]byte, len(endMark))
	_, err := r.file.ReadAt(tail, r.size-int64(len(endMark)+sumSize))
	return err == nil && string(tail) == endMark
}

func (r *Replay) readStart(frames *frameReader) error {
	expect := func(want kind) ([]byte, error) {
		what, body, err := frames.next()
		if errors.Is(err, io.EOF) || err == nil && what != want {
			err = corrupt("it lacks its first state")
		}
		return body, err
	}
	body, err := expect(frameHeader)
	if err != nil {
		return err
	}
	var head header
	if err := json.Unmarshal(body, &head); err != nil {
		return corrupt("its header: %v", err)
	}
	if head.SimulationVersion > kernel.SimulationVersion {
		return fmt.Errorf("%w: its simulation version is %d, and this one's is %d", ErrNewer, head.SimulationVersion, kernel.SimulationVersion)
	}
	if body, err = expect(frameState); err != nil {
		return err
	}
	if r.start, err = readSnapshot(body); err != nil {
		return err
	}
	r.Label, r.SimulationVersion, r.stages = head.Label, head.SimulationVersion, head.Stages
	r.begin, r.First, r.Last = frames.position, r.start.Tick(), r.start.Tick()
	return nil
}

func readSnapshot(body []byte) (*kernel.Snapshot, error) {
	s := new(kernel.Snapshot)
	if err := s.UnmarshalBinary(body); errors.Is(err, kernel.ErrNewer) {
		return nil, fmt.Errorf("%w: %w", ErrNewer, err)
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return s, nil
}

func (r *Replay) index(frames *frameReader) error {
	for tickBegan := frames.position; ; {
		at := frames.position
		what, body, err := frames.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		tick, rest, hasTick := cutNumber(body)
		switch {
		case r.Finished:
			return corrupt("it goes on after its end, at byte %d", at.offset)
		case what == frameHash && hasTick && len(rest) == 8:
			r.steps = append(before(r.steps, tick), mark{tick, binary.LittleEndian.Uint64(rest), tickBegan})
			r.witnesses, r.Last, tickBegan = before(r.witnesses, tick), tick, frames.position
		case what == frameWitness && hasTick: // the last may follow a restore
			r.steps, r.witnesses, r.Last = before(r.steps, tick+1), before(r.witnesses, tick+1), tick
			if len(from(r.witnesses, tick)) == 0 {
				r.witnesses = append(r.witnesses, mark{tick: tick, position: at})
			}
		case what == frameEnd:
			r.Finished = true
		case what < frameState || what > frameStep:
			return corrupt("the frame at byte %d is malformed", at.offset)
		}
	}
}

// Close closes the file, if Open opened it.
func (r *Replay) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Start returns the state in which the recording began, for [kernel.Open].
func (r *Replay) Start() *kernel.Snapshot { return r.start }

// Comparable reports whether the recorded hashes are this release's, so that playing checks them.
func (r *Replay) Comparable() bool { return r.SimulationVersion == kernel.SimulationVersion }

// Warnings says what someone who plays the replay should know: that it is unfinished, or from another version.
func (r *Replay) Warnings() (warnings []string) {
	if !r.Comparable() {
		warnings = append(warnings, fmt.Sprintf(
			"its recorded hashes belong to simulation version %d, and this is version %d: they are not checked, and the run may go another way",
			r.SimulationVersion, kernel.SimulationVersion))
	}
	if !r.Finished {
		warnings = append(warnings, fmt.Sprintf(
			"it was never closed, as after a crash: it is whole up to tick %d, and %d bytes at its end are not", r.Last, r.size-r.end))
	}
	return warnings
}

func (r *Replay) framesFrom(at position) *frameReader { return newFrameReader(r.file, at, r.end) }

func (r *Replay) witness(m mark) (*kernel.Snapshot, error) {
	_, body, err := r.framesFrom(m.position).next()
	if err != nil {
		return nil, err
	}
	return readWitness(body)
}

func readWitness(body []byte) (*kernel.Snapshot, error) {
	_, body, _ = cutNumber(body)
	return readSnapshot(body)
}
