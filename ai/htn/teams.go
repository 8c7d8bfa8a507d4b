package htn

import (
	"cmp"
	"slices"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/kernel"
)

// Teams runs teams without a World, on one goroutine. A member is a row of the caller's own,
// which is also its [Value]. Any member stands for its team.
type Teams struct {
	roster  roster
	thinker *thinker
	tick    uint64
}

// NewTeams returns a Teams that has none yet.
func NewTeams(d *Domain) *Teams {
	t := &Teams{roster: roster{Domain: d}}
	t.roster.whoIs = func(row Value) Who { return Who{Row: int(row), Tick: t.tick} }
	t.thinker = newThinker(&t.roster)
	return t
}

// Form makes a team, with a task, of rows that are in none.
func (t *Teams) Form(task Task, rows ...int) error {
	if err := cmp.Or(t.roster.checkTask(task), t.checkNewcomers(0, rows)); err != nil {
		return err
	}
	t.enlist(t.roster.found(task), rows)
	return nil
}

// Join adds rows that are in no team to a member's.
func (t *Teams) Join(member int, rows ...int) error {
	if err := t.checkMember(member); err != nil {
		return err
	}
	if err := t.checkNewcomers(int(t.teamOf(member).size), rows); err != nil {
		return err
	}
	t.enlist(t.roster.seats[member].team-1, rows)
	return nil
}

func (t *Teams) enlist(index int32, rows []int) {
	for _, row := range rows {
		t.roster.enlist(index, int32(row), Value(row))
	}
}

func (t *Teams) checkNewcomers(size int, rows []int) error {
	err := checkSize(size + len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		if err = check.Range("a row", rows[i], 0, kernel.MaxAgents-1); t.teamOf(rows[i]) != nil || slices.Contains(rows[:i], rows[i]) {
			err = check.Invalid("row %d is in a team already", rows[i])
		}
	}
	return err
}

func (t *Teams) checkMember(row int) error {
	if t.teamOf(row) == nil {
		return check.Invalid("row %d is in no team", row)
	}
	return nil
}

func (t *Teams) teamOf(row int) *team {
	return t.roster.teamOf(int32(max(min(row, kernel.MaxAgents), none)))
}

// Drop halts the tasks of members, and takes them out of their teams.
func (t *Teams) Drop(rows ...int) {
	for _, row := range rows {
		if t.teamOf(row) != nil {
			t.roster.discharge(int32(row))
		}
	}
}

// SetTask has a member's team plan for a task in its next think, even if that is the task that it has.
func (t *Teams) SetTask(member int, task Task) error {
	err := cmp.Or(t.checkMember(member), t.roster.checkTask(task))
	if err == nil {
		t.teamOf(member).setTask(task)
	}
	return err
}

// Think has each team sense, and then plan or act.
func (t *Teams) Think(tick uint64) {
	r, k := &t.roster, t.thinker
	t.tick = tick
	for i := range r.teams {
		if r.teams[i].size == 0 {
			continue
		}
		if k.think(&r.teams[i], r.whoIs(Value(r.teams[i].first))) {
			r.install(int32(i), k.search.nodes, k.search.premises)
		}
		for _, place := range k.ends {
			r.end(place)
		}
		for _, place := range k.starts {
			r.start(place)
		}
	}
}

// Phase returns how a member's team stands.
func (t *Teams) Phase(member int) Phase { return t.teamOf(member).phaseOrNone() }

// Why explains what a member and its team are doing.
func (t *Teams) Why(member int) Explanation {
	if t.teamOf(member) == nil {
		return Explanation{}
	}
	return t.roster.explain(int32(member), nil)
}

func (t *team) phaseOrNone() Phase {
	if t == nil {
		return NoTeam
	}
	return t.phase
}
