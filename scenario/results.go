package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/throng/throng/kernel"
)

// exited is the end state of an agent that has left through its exit.
const exited = "exited"

// Result is one measured value beside its limits.
type Result struct {
	Group  string   `json:"group,omitempty"` // empty for the whole scenario
	Name   string   `json:"name"`            // the key of the expectation, or the name of the rule
	Value  *float32 `json:"value"`           // nil for a time that never came
	Min    *float32 `json:"min,omitempty"`
	Max    *float32 `json:"max,omitempty"`
	Rule   bool     `json:"rule,omitempty"` // the limit is the model's own and not the file's
	Passed bool     `json:"passed"`
	Note   string   `json:"note,omitempty"` // who, where and when
}

// Passed reports whether every result is within its limits.
func Passed(results []Result) bool {
	return !slices.ContainsFunc(results, func(r Result) bool { return !r.Passed })
}

// Label returns the name, after the group's if it has one.
func (r Result) Label() string {
	if r.Group == "" {
		return r.Name
	}
	return r.Group + "." + r.Name
}

// Measured returns the value in four digits, or "none".
func (r Result) Measured() string {
	if r.Value == nil {
		return "none"
	}
	return fmt.Sprintf("%.4g", *r.Value)
}

// Limit returns the limits as "<= 3", ">= 1" or "in 1..3", or "" if there are none.
func (r Result) Limit() string {
	switch {
	case r.Min != nil && r.Max != nil:
		return fmt.Sprintf("in %v..%v", *r.Min, *r.Max)
	case r.Min != nil:
		return fmt.Sprint(">= ", *r.Min)
	case r.Max != nil:
		return fmt.Sprint("<= ", *r.Max)
	default:
		return ""
	}
}

func judge(name string, value float32, low, high *float32, note string) Result {
	passed := (low == nil || value >= *low) && (high == nil || value <= *high)
	return Result{Name: name, Value: &value, Min: low, Max: high, Passed: passed, Note: note}
}

// Results judges the run so far. What the run has not yet shown to be true fails.
func (m *Monitor) Results() []Result {
	if m.tracks == nil {
		view := m.run.World.View()
		for row, id := range view.IDs {
			if !finite(&view, row) {
				m.peaks[notFinite] = peak{value: 1, agent: id.Slot(), tick: m.tick}
			}
		}
		return []Result{m.rule("not_finite", notFinite, 0)}
	}
	results := m.worldResults()
	for i, g := range m.run.scenario.groups {
		for _, result := range m.groupResults(g.expect, m.run.members[i]) {
			result.Group = g.name
			results = append(results, result)
		}
	}
	results = append(results, m.rule("not_finite", notFinite, 0))
	if m.run.scenario.config.Model == kernel.Crowd {
		results = append(results, m.rule("crossed_wall", crossedWall, 0), m.rule("held_moved", heldMoved, 0),
			m.rule("max_stride", stride, maxStride))
	}
	return results
}

func (m *Monitor) rule(name string, measure int, limit float32) Result {
	result := judge(name, m.peaks[measure].value, nil, &limit, m.where(measure))
	result.Rule = true
	return result
}

func (m *Monitor) where(measure int) string {
	p := m.peaks[measure]
	if p.value == 0 {
		return ""
	}
	return fmt.Sprintf("agent %d at (%.6g, %.6g), tick %d", p.agent, p.pos.X, p.pos.Y, p.tick)
}

func (m *Monitor) worldResults() []Result {
	s := m.run.scenario
	var pairNote, jitterNote string
	if m.closest.ratio < 1 {
		pairNote = fmt.Sprintf("agents %d and %d, tick %d", m.closest.a, m.closest.b, m.closestTick)
	}
	if m.shakes > 0 {
		jitterNote = fmt.Sprintf("%s; %.2g%% of all steps", m.where(jitter), 100*float64(m.shakes)/float64(m.steps))
	}
	results := []Result{
		judge("max_overlap", 1-m.closest.ratio, nil, s.expect.overlap, pairNote),
		judge("max_wall", m.peaks[wallDepth].value, nil, s.expect.wall, m.where(wallDepth)),
		judge("max_jitter", m.peaks[jitter].value, nil, s.expect.jitter, jitterNote),
	}
	for i := range results {
		if r := &results[i]; m.tick < m.from {
			r.Value, r.Passed, r.Note = nil, r.Max == nil, fmt.Sprintf("the run ended before from = %v", s.expect.from)
		}
	}
	return results
}

func (m *Monitor) groupResults(expect groupLimits, members []kernel.ID) []Result {
	var results []Result
	if expect.arriveBy != nil {
		results = append(results, m.deadline("arrive_by", *expect.arriveBy, members, "had not arrived",
			func(id kernel.ID) int32 { return m.tracks[id.Slot()].arrivedAt }))
	}
	if expect.within != nil {
		results = append(results, m.within(*expect.within, members))
	}
	if expect.restBy != nil {
		results = append(results, m.deadline("rest_by", *expect.restBy, members, "were still moving", m.restedAt))
	}
	if expect.endState != "" {
		results = append(results, shareOf("end_state", members, shares{min: new(float32(1))}, "are "+expect.endState,
			func(id kernel.ID) bool { return m.state(id) == expect.endState }))
	}
	for i, v := range expect.via {
		where := fmt.Sprintf("entered [%v, %v, %v, %v]", v.rect.Min.X, v.rect.Min.Y, v.rect.Max.X, v.rect.Max.Y)
		results = append(results, shareOf("via", members, v.shares, where,
			func(id kernel.ID) bool { return m.tracks[id.Slot()].visited>>i&1 != 0 }))
	}
	for _, e := range expect.events {
		results = append(results, shareOf("events", members, e.shares, fmt.Sprintf("had the event %q", e.kind),
			func(id kernel.ID) bool { return m.tracks[id.Slot()].events>>e.kind&1 != 0 }))
	}
	return results
}

func (m *Monitor) state(id kernel.ID) string {
	state, err := m.run.World.State(id)
	if err != nil {
		return exited
	}
	return state.String()
}

// restedAt returns the tick of an agent's last move, or -1 if it has not been seen to stop.
func (m *Monitor) restedAt(id kernel.ID) int32 {
	tick := m.tracks[id.Slot()].movedAt
	if tick > 0 && int(tick) == m.tick && m.run.World.Alive(id) {
		return -1
	}
	return tick
}

// deadline judges the last of the agents' ticks, where -1 is "not yet".
func (m *Monitor) deadline(name string, limit float32, members []kernel.ID, failing string, tickOf func(kernel.ID) int32) Result {
	s := m.run.scenario
	var last, missing int
	var example kernel.ID
	for _, id := range members {
		tick := int(tickOf(id))
		if last = max(last, tick); tick < 0 {
			missing, example = missing+1, cmp.Or(example, id)
		}
	}
	if missing > 0 {
		pos := m.tracks[example.Slot()].pos
		return Result{Name: name, Max: &limit, Note: fmt.Sprintf("%d of %d %s when the run ended at %.6g s, such as agent %d at (%.6g, %.6g)",
			missing, len(members), failing, s.seconds(m.tick), example.Slot(), pos.X, pos.Y)}
	}
	return Result{Name: name, Value: new(s.seconds(last)), Max: &limit, Passed: last <= s.tickBy(limit)}
}

func (m *Monitor) within(limit float32, members []kernel.ID) Result {
	var furthest float32
	var note string
	for _, id := range members {
		if !m.run.World.Alive(id) {
			continue
		}
		pos := m.tracks[id.Slot()].pos
		if distance := m.run.distanceLeft(id); distance > furthest {
			furthest, note = distance, fmt.Sprintf("agent %d at (%.6g, %.6g)", id.Slot(), pos.X, pos.Y)
		}
	}
	return judge("within", furthest, nil, &limit, note)
}

// shareOf judges the share of a group of which something is true.
func shareOf(name string, members []kernel.ID, limit shares, what string, is func(kernel.ID) bool) Result {
	count := 0
	for _, id := range members {
		if is(id) {
			count++
		}
	}
	return judge(name, float32(count)/float32(max(len(members), 1)), limit.min, limit.max, fmt.Sprintf("%d of %d %s", count, len(members), what))
}

// Check runs on to the scenario's end and judges the run.
func (r *Run) Check(ctx context.Context) ([]Result, error) {
	monitor := r.Watch()
	for r.Tick() < r.scenario.Ticks {
		if err := cmp.Or(ctx.Err(), r.Step()); err != nil {
			return nil, err
		}
		monitor.Observe()
	}
	return monitor.Results(), nil
}
