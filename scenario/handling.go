package scenario

import (
	"cmp"
	"slices"

	"github.com/throng/throng/boids"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// manner is how a group's agents deal with others, and how they drive.
type manner struct {
	line     int
	traits   kernel.Traits
	handling kernel.Handling
	heading  geom.Vec2
	flock    *boids.Rules
	changes  []change
}

// change is something that the game does to every agent of a group at some time.
type change struct {
	line             int
	at               float32
	radius, maxSpeed *float32
	impulse, jump    geom.Vec2
}

// physics is the settings of a whole World.
type physics struct {
	pushLine, dragLine int
	pushing            [kernel.Ally + 1]*bool
	drag               [terrain.NumClasses]float32
}

// upset is what changes have lately done to a group, which the monitor allows for.
type upset struct {
	knock            float32 // at least the speed that is left of its impulses
	jumped, reshaped int     // the ticks that first showed its last teleport and its last change of radius
}

func (l *loader) readPushing(t *table) {
	l.physics.pushLine = t.line
	l.physics.pushing[kernel.Ally], l.physics.pushing[kernel.Enemy] = optional(t, "allies", boolean), optional(t, "enemies", boolean)
}

func (l *loader) readDrag(t *table) {
	l.physics.dragLine = t.line
	for class := range terrain.Class(terrain.NumClasses) {
		l.physics.drag[class] = read(t, class.String(), share.number, 0)
	}
}

// readPreset returns the agent that a group's keys depart from.
func readPreset(t *table) kernel.Agent {
	if read(t, "preset", choice("pedestrian"), "") != "" {
		return kernel.Pedestrian()
	}
	return kernel.Agent{Radius: 0.5, MaxSpeed: 2}
}

func (l *loader) readManner(t *table, preset kernel.Handling, radius float32) manner {
	m := manner{
		line: t.line,
		traits: kernel.Traits{
			Mass:     read(t, "mass", between(kernel.MinMass, kernel.MaxMass).number, 0),
			Priority: int8(read(t, "priority", whole(-kernel.MaxPriority, kernel.MaxPriority), 0)),
			Layers:   l.readLayers(t, "layers"), Ignores: l.readLayers(t, "ignores"),
		},
		handling: kernel.Handling{
			Accel:    read(t, "accel", between(kernel.MinAccel, kernel.MaxAccel).number, 0),
			TurnRate: read(t, "turn_rate", between(kernel.MinTurnRate, kernel.MaxTurnRate).number, 0),
			TimeGap:  read(t, "time_gap", between(0, kernel.MaxTime).number, preset.TimeGap),
			Sampled:  read(t, "sampled", boolean, false),
		},
		heading: read(t, "heading", point, geom.Vec2{}),
		changes: subs(t, "change", "[[group.change]]", readChange),
	}
	if t.has("heading") {
		t.require("turn_rate")
	}
	if m.handling.TurnRate > 0 { // Spelt out, so that it turns with the layout.
		m.heading = cmp.Or(m.heading, geom.V(1, 0))
	}
	if rules := readFlock(t.sub("flock", "[group.flock]"), radius); t.has("flock") {
		m.flock = &rules
	}
	return m
}

// readLayers numbers names as it meets them.
func (l *loader) readLayers(t *table, key string) (set kernel.Layers) {
	const most = 8
	for _, name := range read(t, key, list(text, 1, most, `a list of names, such as ["ground"]`), nil) {
		if !slices.Contains(l.layerNames, name) {
			l.layerNames = append(l.layerNames, name)
		}
		if len(l.layerNames) > most {
			t.failf(t.lineOf(key), "there can be only %d layers, not %q", most, l.layerNames)
		}
		layer := kernel.Layers(1) << slices.Index(l.layerNames, name)
		if set |= layer; layer > kernel.AirLayer {
			line := t.lineOf(key)
			l.later = append(l.later, func() error { return l.checkLayerIsUsed(line, layer, name) })
		}
	}
	return set
}

func (l *loader) checkLayerIsUsed(line int, layer kernel.Layers, name string) error {
	if !slices.ContainsFunc(l.groups, func(g group) bool { return g.traits.Layers&layer != 0 }) {
		l.failf(line, "no group is on a layer named %q", name)
	}
	return l.fault
}

func readFlock(t *table, radius float32) boids.Rules {
	r := boids.Usual(radius)
	r.Range = read(t, "range", positive.number, r.Range)
	r.Space = read(t, "space", notNegative.number, min(r.Space, r.Range))
	for _, f := range []struct {
		key   string
		value *float32
	}{{"separation", &r.Separation}, {"alignment", &r.Alignment}, {"cohesion", &r.Cohesion}, {"seek", &r.Seek}, {"budget", &r.Budget}, {"cruise", &r.Cruise}} {
		*f.value = read(t, f.key, notNegative.number, *f.value)
	}
	if err := r.Check(); err != nil {
		t.failf(t.line, "%s: %w", t.where, err)
	}
	return r
}

func readChange(t *table) change {
	t.require("at")
	return change{
		line: t.line, at: read(t, "at", notNegative.number, 0),
		radius: optional(t, "radius", bodyRadius.number), maxSpeed: optional(t, "max_speed", speed.number),
		impulse: read(t, "impulse", point, geom.Vec2{}), jump: read(t, "teleport", point, geom.Vec2{}),
	}
}

// planManners sets the World's physics, makes the flocks and plans the changes.
func (r *Run) planManners() error {
	s, w := r.scenario, r.World
	for relation, allowed := range s.physics.pushing {
		if allowed != nil {
			if err := w.SetPushing(kernel.Relation(relation), *allowed); err != nil {
				return s.at(s.physics.pushLine, err)
			}
		}
	}
	for class, drag := range s.physics.drag {
		if drag > 0 {
			if err := w.SetDrag(terrain.Class(class), drag); err != nil {
				return s.at(s.physics.dragLine, err)
			}
		}
	}
	r.flocks, r.upsets = make([]kernel.Flock, len(s.groups)), make([]upset, len(s.groups))
	for i := range s.groups {
		g := &s.groups[i]
		if g.flock != nil {
			var err error
			if r.flocks[i], err = w.NewFlock(*g.flock); err != nil {
				return s.at(g.line, err)
			}
		}
		for _, c := range g.changes {
			r.edits = append(r.edits, edit{s.tickFrom(c.at), c.line, func() error { return r.change(i, c) }})
		}
	}
	return nil
}

// kind returns what the agents of a group have in common.
func (g *group) kind() kernel.Agent {
	return kernel.Agent{Team: g.team, Class: g.class, Traits: g.traits, Handling: g.handling, Heading: g.heading}
}

func (r *Run) change(group int, c change) error {
	w, u := r.World, &r.upsets[group]
	u.knock += c.impulse.Len()
	for _, id := range r.members[group] {
		agent, err := w.Agent(id)
		if err != nil {
			continue // It has exited.
		}
		if c.jump != (geom.Vec2{}) {
			err, u.jumped = w.Teleport(id, agent.Pos.Add(c.jump)), r.Tick()+1
		}
		if c.radius != nil {
			err, u.reshaped = cmp.Or(err, w.SetRadius(id, *c.radius)), r.Tick()+1
		}
		if c.maxSpeed != nil {
			err = cmp.Or(err, w.SetMaxSpeed(id, *c.maxSpeed))
		}
		if c.impulse != (geom.Vec2{}) {
			err = cmp.Or(err, w.Impulse(id, c.impulse))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// guide stands in for a game that sets positions itself, and follows the fading of impulses.
func (r *Run) guide() error {
	s := r.scenario
	for i := range s.groups {
		if u := &r.upsets[i]; u.knock > 0 {
			u.knock *= kernel.KnockTime / (kernel.KnockTime + s.Dt())
		}
		g := &s.groups[i]
		if g.order.kind != "guide" {
			continue
		}
		way := g.order.vector.Limit(g.template.maxSpeed * s.seconds(r.Tick()+1))
		for _, id := range r.members[i] {
			start := r.targets[id.Slot()].Sub(g.order.vector)
			if err := r.World.Guide(id, start.Add(way)); err != nil {
				return s.at(g.order.line, err)
			}
		}
	}
	return nil
}

// collide reports whether each of two agents heeds the other. Only such pairs are sure to stay apart.
func (r *Run) collide(a, b int32) bool {
	first, second := r.scenario.groups[r.groupOf[a]].kind(), r.scenario.groups[r.groupOf[b]].kind()
	return r.scenario.config.Model != kernel.Crowd || first.Heeds(&second) && second.Heeds(&first)
}
