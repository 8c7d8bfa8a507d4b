package sense

import (
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/kernel"
)

// observers is one worker's share of a poll.
type observers struct {
	eyes
	batch *kernel.Batch
	idle  []int // the rows that can see, and attend to no one
	team  []int // those of one team
	// For each of the batch's rows, its unit facing, and the row of each of its contacts or -1.
	facings []geom.Vec2
	targets []int32
	_       [64]byte
}

func (s *Senses) poll(b *kernel.Batch) {
	o := &s.observers[b.Worker]
	o.eyes, o.batch, o.idle = s.newEyes(&b.View), b, o.idle[:0]
	o.prepare()
	round, places := b.Tick/uint64(s.every), len(s.contacts)
	for i, row := range b.Rows {
		free, weakest, wait := o.review(row, o.facings[i], o.targets[i*places:][:places])
		switch {
		case !b.State[row].InSpace() || s.config.Profiles[o.looks[row].profile].Range == 0:
		case free == places:
			o.idle = append(o.idle, row)
		case free > 0:
			o.attend(free)
		case weakest != nil && (round+uint64(b.IDs[row].Slot()/uint32(s.every)))%s.glancing == 0:
			o.glance(weakest, wait)
		}
	}
	for len(o.idle) > 0 {
		o.scout(o.takeTeam())
	}
}

// prepare does what waits on memory in short loops, so that the waits overlap.
func (o *observers) prepare() {
	s, b := o.senses, o.batch
	minds, places := s.minds.Rows(), len(s.contacts)
	o.facings, o.targets = resized(o.facings, len(b.Rows)), resized(o.targets, places*len(b.Rows))
	for i, row := range b.Rows {
		m := &minds[row]
		facing := m.heading(&b.View, row)
		m.facing, o.facings[i] = facing, facing.Unit()
		if m.timer != 0 && m.timer <= b.Tick+1 {
			m.timer = 0
			s.raised.Send(b, Event{Kind: Timer, Agent: b.IDs[row]})
		}
	}
	for place, column := range s.contacts {
		contacts := column.Rows()
		for i, row := range b.Rows {
			target, alive := s.world.Row(contacts[row].Target)
			if !alive {
				target = -1
			}
			o.targets[i*places+place] = int32(target)
		}
	}
}

func resized[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }

// never is the wait for a target that is not in view.
const never = 1e30

// review moves an observer's gauges. It returns how many places are free, and of the contacts that
// are not both in view and noticed, the one that is furthest from that and its wait in seconds.
func (o *observers) review(row int, facing geom.Vec2, targets []int32) (free int, weakest *Contact, wait float32) {
	s, opened := o.senses, false
	for place, column := range s.contacts {
		c := &column.Rows()[row]
		if c.Target == 0 {
			free++
			continue
		}
		if !opened {
			o.open(row, facing)
			opened = true
		}
		report := Report{Verdict: NoEnemy}
		target := int(targets[place])
		if target >= 0 {
			report = o.look(target)
		}
		own := float32(never)
		if report.Verdict == Unattended {
			if o.fill(c, target, report.Rate); c.Noticed {
				continue
			}
			own = (1 - c.Gauge) / report.Rate
		} else if c.Visible, c.Gauge = false, c.Gauge-float32(o.profile.Rates.Drain*s.period); c.Gauge < nearly || report.Verdict == NoEnemy {
			o.drop(c)
			free++
			continue
		}
		if weakest == nil || own > wait || own == wait && c.Gauge < weakest.Gauge {
			weakest, wait = c, own
		}
	}
	return free, weakest, wait
}

// nearly keeps rounding from delaying a full or an empty gauge by a poll.
const nearly = 1e-5

func (o *observers) fill(c *Contact, target int, rate float32) {
	s, b := o.senses, o.batch
	c.Pos, c.Tick, c.Visible = b.Pos(target), b.Tick, true
	if c.Gauge += float32(rate * s.period); c.Gauge < 1-nearly {
		return
	}
	if c.Gauge = 1; !c.Noticed {
		c.Noticed = true
		s.raised.Send(b, Event{Kind: Noticed, Agent: b.IDs[o.row], Target: c.Target, Pos: c.Pos})
	}
}

func (o *observers) drop(c *Contact) {
	if s, b := o.senses, o.batch; c.Noticed {
		s.traces.Rows()[o.row].see(c)
		s.raised.Send(b, Event{Kind: Lost, Agent: b.IDs[o.row], Target: c.Target, Pos: c.Pos})
	}
	*c = Contact{}
}

func (o *observers) rateOf(hit kernel.Hit) float32 {
	_, rate := o.measure(hit.Row, hit.Distance)
	return rate
}

// strangers finds the k nearest enemies in view that the observer does not attend to.
func (o *observers) strangers(k int, dst []kernel.Hit) []kernel.Hit {
	filter := kernel.Filter{Ignore: ^o.enemies, Except: o.batch.IDs[o.row], Accept: func(hit kernel.Hit) bool {
		return o.senses.contactWith(o.row, hit.Agent) == nil && o.rateOf(hit) > 0
	}}
	cone := grid.ConeTo(o.pos, o.senses.minds.Rows()[o.row].facing, o.cone.HalfAngle, o.cone.Reach)
	return o.batch.KNearest(cone, filter, k, dst)
}

// attend fills free places.
func (o *observers) attend(free int) {
	var room [MaxContacts]kernel.Hit
	for _, hit := range o.strangers(free, room[:0]) {
		c := o.senses.contactWith(o.row, 0)
		c.Target = hit.Agent
		o.fill(c, hit.Row, o.rateOf(hit))
	}
}

// glance gives a contact's place to the nearest stranger, if that one would be noticed sooner.
func (o *observers) glance(weakest *Contact, wait float32) {
	var room [1]kernel.Hit
	for _, hit := range o.strangers(1, room[:0]) {
		if rate := o.rateOf(hit); 1/rate < wait {
			o.drop(weakest)
			weakest.Target = hit.Agent
			o.fill(weakest, hit.Row, rate)
		}
	}
}

// takeTeam takes the idle observers of the first one's team off the list.
func (o *observers) takeTeam() []int {
	teams, others := o.batch.Team, o.idle[:0]
	team := teams[o.idle[0]]
	o.team = o.team[:0]
	for _, row := range o.idle {
		if teams[row] == team {
			o.team = append(o.team, row)
		} else {
			others = append(others, row)
		}
	}
	o.idle = others
	return o.team
}

// scout is attend for idle observers of one team. Most of an army is far from any enemy, and
// neighbouring rows lie together, so one query can show that many have nothing to see.
func (o *observers) scout(rows []int) {
	const few, parts = 6, 4
	s := o.senses
	if len(rows) <= few {
		for _, row := range rows {
			o.open(row, s.minds.Rows()[row].facing.Unit())
			o.attend(len(s.contacts))
		}
	} else if o.mayFindEnemies(rows) {
		for part := range parts {
			o.scout(rows[len(rows)*part/parts : len(rows)*(part+1)/parts])
		}
	}
}

func (o *observers) mayFindEnemies(rows []int) bool {
	s, b := o.senses, o.batch
	area, reach := geom.Rect{Min: b.Pos(rows[0]), Max: b.Pos(rows[0])}, float32(0)
	for _, row := range rows {
		area, reach = area.Include(b.Pos(row)), max(reach, s.config.Profiles[o.looks[row].profile].Range)
	}
	rounding := float32((reach + area.Min.Len() + area.Max.Len()) * 1e-5)
	return b.Any(kernel.Box(area.Grow(reach+rounding)), b.Enemies(b.Team[rows[0]]))
}
