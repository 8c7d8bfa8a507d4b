package roster

import (
	"cmp"
	"slices"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Settings keeps a value of plain data for each target, in the World's hash. It starts at zero.
type Settings[T any] struct {
	world      *kernel.World
	agents     *soa.Column[T]
	footprints []footprintSetting[T] // by id
}

type footprintSetting[T any] struct {
	id    terrain.FootprintID
	value T
}

// NewSettings registers the settings under a name.
func NewSettings[T any](w *kernel.World, name string) *Settings[T] {
	s := &Settings[T]{world: w, agents: kernel.AddColumn[T](w, name)}
	kernel.AddState(w, name, &s.footprints)
	return s
}

// Of returns a target's value.
func (s *Settings[T]) Of(target kernel.Target) (value T) {
	if own := s.agents.Of(target.Agent); own != nil {
		return *own
	}
	if i, ok := s.find(target.Footprint); ok {
		return s.footprints[i].value
	}
	return value
}

// Set changes a target's value.
func (s *Settings[T]) Set(target kernel.Target, value T) error {
	if err := cmp.Or(s.world.CheckWritable(), s.world.CheckTarget(target)); err != nil {
		return err
	}
	if target.Agent != 0 {
		*s.agents.Of(target.Agent) = value
		return nil
	}
	if n := len(s.footprints); n&(n-1) == 0 { // at each doubling, forget the lifted
		s.footprints = slices.DeleteFunc(s.footprints, func(f footprintSetting[T]) bool {
			_, placed := s.world.Locate(kernel.Target{Footprint: f.id})
			return !placed
		})
	}
	i, known := s.find(target.Footprint)
	if !known {
		s.footprints = slices.Insert(s.footprints, i, footprintSetting[T]{id: target.Footprint})
	}
	s.footprints[i].value = value
	return nil
}

// Check returns the first error that check finds in a value.
func (s *Settings[T]) Check(check func(*T) error) (err error) {
	for i := range s.agents.Rows() {
		err = cmp.Or(err, check(&s.agents.Rows()[i]))
	}
	for i := range s.footprints {
		err = cmp.Or(err, check(&s.footprints[i].value))
	}
	return err
}

func (s *Settings[T]) find(id terrain.FootprintID) (int, bool) {
	return slices.BinarySearchFunc(s.footprints, id, func(f footprintSetting[T], id terrain.FootprintID) int {
		return cmp.Compare(f.id, id)
	})
}
