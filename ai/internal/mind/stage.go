// Package mind is the one way in which the decision packages join a World: a staggered, parallel stage
// over the agents that were added to it, which notices when one has been removed.
package mind

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// Hooks is what a package does with its members.
type Hooks struct {
	// Think serves the members that are due, by ascending row.
	Think func(b *kernel.Batch, rows []int)
	// Join, if set, sets up the state of a new member.
	Join func(ai.Agent)
	// Leave, if set, is called once for a member that is dropped, or has gone from the World.
	// State that it needs in the second case must be kept by the id's slot, and not in a column.
	Leave func(ai.Agent)
}

// Stage is the agents that think by one definition.
type Stage struct {
	Name  string // prefixes the names of the package's columns and state
	Seed  uint64 // of the World and the name, for [Random]
	World *kernel.World

	hooks   Hooks
	member  *soa.Column[byte]
	owners  []kernel.ID // by slot, so they outlast their agents
	count   []int64     // one element: how many owners there are
	due     [][]int     // by worker
	all     bool        // every agent is a member, in this step
	serial  bool
	busy    bool // a serial Think is running
	removal kernel.Message[int64]
}

// NewStage adds two stages to a World: name.gone, which lets go of removed members, and then name.
func NewStage(w *kernel.World, defaultName string, config ai.Config, hooks Hooks) (*Stage, error) {
	s := &Stage{
		Name: cmp.Or(config.Name, defaultName), World: w, hooks: hooks, serial: config.Serial,
		count: []int64{0}, due: make([][]int, w.Config().Workers),
	}
	if err := check.Range("Every", config.Every, 0, 1<<30); err != nil {
		return nil, err
	}
	for _, stage := range w.Timings().Stages {
		if stage.Name == s.Name {
			return nil, check.Invalid("there is a stage named %q already: set Config.Name", s.Name)
		}
	}
	if err := w.AddStage(kernel.Stage{Name: s.Name + ".gone", NoRows: true, Run: s.census}); err != nil {
		return nil, err
	}
	if err := w.AddStage(kernel.Stage{Name: s.Name, Every: config.Every, Serial: config.Serial, Run: s.think}); err != nil {
		return nil, err
	}
	var key soa.Hasher
	soa.Hash(&key, []byte(s.Name)...)
	soa.Hash(&key, w.Config().Seed)
	s.Seed = key.Sum64()
	s.member = kernel.AddColumn[byte](w, s.Name+".member")
	kernel.AddState(w, s.Name+".owners", &s.owners)
	kernel.AddState(w, s.Name+".count", &s.count)
	s.CheckRestored("the members", s.membersAgree)
	s.removal = kernel.AddMessage(w, s.sweep)
	return s, nil
}

// census finds out whether a member has been removed by counting, which is far quicker than asking after each.
func (s *Stage) census(b *kernel.Batch) {
	living := bytes.Count(s.member.Rows(), []byte{1})
	s.all = living == s.World.Len()
	if int64(living) != s.count[0] {
		s.removal.Send(b, s.count[0]-int64(living))
	}
}

func (s *Stage) sweep(gone int64) {
	for slot := 0; slot < len(s.owners) && gone > 0; slot++ {
		if id := s.owners[slot]; id != 0 && !s.World.Alive(id) {
			s.leave(id)
			gone--
		}
	}
	s.all = bytes.IndexByte(s.member.Rows(), 0) < 0 // a hook may have spawned or dropped agents
}

func (s *Stage) think(b *kernel.Batch) {
	rows := b.Rows
	if !s.all {
		member, n := s.member.Rows(), 0
		rows = Grown(s.due[b.Worker], len(b.Rows)-1)
		for _, row := range b.Rows {
			rows[n] = row
			n += int(member[row])
		}
		s.due[b.Worker], rows = rows, rows[:n]
	}
	if len(rows) == 0 {
		return
	}
	if s.serial {
		s.busy = true
		defer func() { s.busy = false }()
	}
	s.hooks.Think(b, rows)
}

// CheckWritable refuses a change to the members' state while they think.
func (s *Stage) CheckWritable() error {
	if err := s.World.CheckWritable(); err != nil || !s.busy {
		return err
	}
	return fmt.Errorf("%s is thinking: %w", s.Name, kernel.ErrInStage)
}

// CheckMembers is CheckWritable, and also refuses an id that is stale or no member.
func (s *Stage) CheckMembers(ids ...kernel.ID) error {
	if err := cmp.Or(s.CheckWritable(), check.Agents(s.World, ids...)); err != nil {
		return err
	}
	for _, id := range ids {
		if !s.Has(id) {
			return check.Invalid("agent %v has not been added to %s", id, s.Name)
		}
	}
	return nil
}

// Each checks ids as CheckMembers does, and then calls do for each that an earlier call has not removed.
func (s *Stage) Each(ids []kernel.ID, do func(ai.Agent)) error {
	if err := s.CheckMembers(ids...); err != nil {
		return err
	}
	for _, id := range ids {
		if s.Has(id) {
			do(s.Agent(id))
		}
	}
	return nil
}

// Add makes agents members. For one that is already, nothing changes.
func (s *Stage) Add(ids ...kernel.ID) error {
	if err := cmp.Or(s.CheckWritable(), check.Agents(s.World, ids...)); err != nil {
		return err
	}
	for _, id := range ids {
		s.owners = Grown(s.owners, int(id.Slot()))
		if former := s.owners[id.Slot()]; former != 0 && former != id {
			s.leave(former)
		}
		if member := s.member.Of(id); member != nil && *member == 0 {
			*member, s.owners[id.Slot()] = 1, id
			s.count[0]++
			if s.hooks.Join != nil {
				s.hooks.Join(s.Agent(id))
			}
		}
	}
	return nil
}

// Drop ends agents' membership. They stay in the World.
func (s *Stage) Drop(ids ...kernel.ID) error {
	if err := cmp.Or(s.CheckWritable(), check.Agents(s.World, ids...)); err != nil {
		return err
	}
	for _, id := range ids {
		if s.Has(id) {
			*s.member.Of(id), s.all = 0, false
			s.leave(id)
		}
	}
	return nil
}

func (s *Stage) leave(id kernel.ID) {
	s.owners[id.Slot()] = 0
	s.count[0]--
	if s.hooks.Leave != nil {
		s.hooks.Leave(s.Agent(id))
	}
}

// Has reports whether an agent is alive and a member.
func (s *Stage) Has(id kernel.ID) bool {
	member := s.member.Of(id)
	return member != nil && *member != 0
}

// HasRow reports whether the agent in a row is a member.
func (s *Stage) HasRow(row int) bool { return s.member.Rows()[row] != 0 }

// Agent describes an agent for a hook.
func (s *Stage) Agent(id kernel.ID) ai.Agent {
	row, alive := s.World.Row(id)
	if !alive {
		row = -1
	}
	return ai.Agent{ID: id, Row: row, Tick: s.World.Tick()}
}

// Grown returns values, lengthened with zeros if it has no such index.
func Grown[T any](values []T, index int) []T {
	if index < len(values) {
		return values
	}
	return append(values, make([]T, index+1-len(values))...)
}

// Random returns a number in [0, 1) that depends only on its arguments.
func Random(seed, tick, agent uint64) float32 {
	return float32(mix(mix(mix(seed)^tick)^agent)>>40) / (1 << 24)
}

// mix is one step of SplitMix64.
func mix(x uint64) uint64 { return state.Mix(x + 0x9e3779b97f4a7c15) }
