package kernel

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/throng/throng/internal/atomicfile"
	"github.com/throng/throng/internal/state"
)

// SimulationVersion changes with each release in which the same calls may give another hash.
// Lockstep peers must agree on it.
const SimulationVersion = 1

// The causes for which a snapshot is refused, for errors.Is.
var (
	ErrCorrupt   = state.ErrCorrupt
	ErrTruncated = state.ErrTruncated
	ErrNewer     = state.ErrNewer
	ErrMismatch  = state.ErrMismatch
)

// Snapshot is a copy of all of a World's simulation state. The zero value is empty, and ready for [World.Save].
//
// It does not depend on the World that it came from. Any number of goroutines may read it, write it
// to a file or restore it, while none saves into it. A copy made by assignment shares
// its storage, and is refused once the other has been saved into.
type Snapshot struct {
	set        *state.Set
	saves      uint64 // into set, when the other fields were written
	tick       uint64
	simulation uint32
	setUp      uint64 // of the World that saved it; zero if nothing vouches for its contents
}

func (s *Snapshot) check() error {
	switch {
	case s.set == nil:
		return invalid("the snapshot is empty: fill it with World.Save")
	case s.saves != s.set.Saves():
		return invalid("the snapshot shares its storage with one that has been saved into since: give each save a Snapshot of its own")
	}
	return nil
}

// Tick returns the number of steps that were complete.
func (s *Snapshot) Tick() uint64 { return s.tick }

// SimulationVersion returns that of the release that saved it.
func (s *Snapshot) SimulationVersion() int { return int(s.simulation) }

// Attach stores bytes with the snapshot and its file, such as a title or a picture for a menu of saved games.
// They are no simulation state: Restore and Diff ignore them, and the next Save into the snapshot drops them.
func (s *Snapshot) Attach(name string, data []byte) error {
	if err := s.check(); err != nil {
		return err
	}
	if err := checkRange("the size of an attachment", len(data), 0, math.MaxInt32); err != nil {
		return err
	}
	s.set.Attach(state.Key{Scope: attachmentScope, Name: name}, data)
	return nil
}

// Attachment returns a copy of what was attached under a name, or nil.
func (s *Snapshot) Attachment(name string) []byte {
	if s.check() != nil {
		return nil
	}
	return state.ValuesOf[byte](s.set.Entry(state.Key{Scope: attachmentScope, Name: name}))
}

// Save copies the World's state into a snapshot, in place of what that held. It changes no result, and
// allocates only if the state has outgrown the snapshot. Call it between steps.
func (w *World) Save(s *Snapshot) error {
	if w.access != betweenSteps {
		return ErrInStage
	}
	if w.broken {
		return fmt.Errorf("%w, by a panic that left a tick half done", ErrClosed)
	}
	w.save(s)
	return nil
}

func (w *World) save(s *Snapshot) {
	if s.set == nil {
		s.set = new(state.Set)
	}
	w.visiting().Save(s.set, w.visitAll)
	s.saves, s.tick, s.simulation, s.setUp = s.set.Saves(), w.tick, SimulationVersion, w.setUpDigest()
}

// WriteTo writes the snapshot in the file format, which every later release can read.
func (s *Snapshot) WriteTo(to io.Writer) (int64, error) {
	if err := s.check(); err != nil {
		return 0, err
	}
	return s.set.Write(to, s.simulation)
}

// WriteFile writes the snapshot to a file. Whatever goes wrong, the path holds either the old file or the new one, whole.
func (s *Snapshot) WriteFile(path string) error {
	return atomicfile.Write(path, func(to io.Writer) error {
		_, err := s.WriteTo(to)
		return err
	})
}

// MarshalBinary returns what WriteTo writes.
func (s *Snapshot) MarshalBinary() ([]byte, error) {
	var file bytes.Buffer
	_, err := s.WriteTo(&file)
	return file.Bytes(), err
}

// UnmarshalBinary replaces the snapshot with a copy of one in the file format, unless there is an error.
func (s *Snapshot) UnmarshalBinary(data []byte) error {
	read, err := readWhole(bytes.NewReader(data))
	if err == nil {
		*s = *read
	}
	return err
}

// ReadSnapshot reads one snapshot in the file format, and not a byte more. It checks that the file is whole;
// [World.Restore] and [Open] check that its contents make sense.
func ReadSnapshot(from io.Reader) (*Snapshot, error) {
	set, simulation, err := state.Read(from)
	if err != nil {
		return nil, err
	}
	if simulation > SimulationVersion { // This release would drop what it does not know, and the next save lose it.
		return nil, fmt.Errorf("%w: its simulation version is %d, and this one's is %d", ErrNewer, simulation, SimulationVersion)
	}
	s := &Snapshot{set: set, simulation: simulation}
	err = s.peek(func(v *state.Visitor) {
		v.Enter(worldScope)
		v.Require(v.Has("tick"), "it holds no world")
		state.Value(v, "tick", &s.tick)
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// LoadSnapshot reads a file that [Snapshot.WriteFile] wrote.
func LoadSnapshot(path string) (*Snapshot, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	s, err := readWhole(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func readWhole(from io.Reader) (*Snapshot, error) {
	s, err := ReadSnapshot(from)
	if err != nil {
		return nil, err
	}
	if n, _ := io.ReadFull(from, make([]byte, 1)); n > 0 {
		return nil, fmt.Errorf("%w: there are more bytes after its end", ErrCorrupt)
	}
	return s, nil
}

// peek loads a part of the snapshot that is the kernel's own.
func (s *Snapshot) peek(visit func(*state.Visitor)) error {
	if err := s.check(); err != nil {
		return err
	}
	checks := state.Checks{Lenient: mayBeNaN, Lost: func(*state.Entry, string) error { return nil }}
	return new(state.Visitor).Load(s.set, &checks, visit)
}
