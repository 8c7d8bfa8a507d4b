package main

import (
	"context"
	"fmt"
	"image/color"
	"path/filepath"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/scenario"
	"github.com/throng/throng/viewer"
)

type viewCmd struct {
	Scenario string  `arg:"" optional:"" help:"A scenario file, or a built-in one: ${builtins}. The default is the battle."`
	Addr     string  `placeholder:"HOST:PORT" help:"Where to listen (default: 127.0.0.1:7117, or any free port). Whoever can reach it can give orders."`
	Paused   bool    `help:"Start paused."`
	Workers  int     `placeholder:"N" help:"Worker threads (default: one for each core)."`
	ISA      isa.Set `name:"isa" placeholder:"NAME" help:"Back end: auto, avx512, avx2, neon or portable."`

	run *scenario.Run
}

func (c *viewCmd) Run(ctx context.Context, to *console) error {
	if err := (&runFlags{Workers: c.Workers, ISA: c.ISA, TraceEvery: 1}).check(0, 0); err != nil {
		return err
	}
	world, config, err := c.start(to)
	if err != nil {
		return err
	}
	defer func() { c.run.Close() }()
	v, err := viewer.New(world, config)
	if err != nil {
		return err
	}
	defer v.Close()
	fmt.Fprintln(to.out, v.URL())
	fmt.Fprintln(to.err, "Open that in a browser. Ctrl-C stops.")
	return v.Run(ctx)
}

// start reads the scenario afresh, so that a restart shows the edits to its files.
func (c *viewCmd) start(to *console) (*kernel.World, viewer.Config, error) {
	s, err := scenario.Builtin(scenario.Demo)
	if c.Scenario != "" {
		s, err = openScenario(c.Scenario, to)
	}
	if err != nil {
		return nil, viewer.Config{}, err
	}
	run, err := s.Start(scenario.Options{Workers: c.Workers, ISA: c.ISA})
	if err != nil {
		return nil, viewer.Config{}, err
	}
	if c.run != nil {
		c.run.Close()
	}
	c.run = run
	show := &show{run: run, groups: run.Groups(), ids: run.World.View().IDs}
	return run.World, viewer.Config{
		Title: filepath.Base(s.Name), Addr: c.Addr, Paused: c.Paused,
		Restart: func() (*kernel.World, viewer.Config, error) { return c.start(to) },
		Step:    show.step, Draw: show.draw, Status: show.status,
		Color:   func(row int) color.RGBA { return groupColor(run.GroupOf(show.ids[row])) },
		Inspect: func(id kernel.ID, p *viewer.Panel) { p.Add("Group", show.groups[run.GroupOf(id)].Name) },
	}, nil
}

// show is a scenario in the viewer.
type show struct {
	run    *scenario.Run
	groups []scenario.Group
	ids    []kernel.ID // by row
	err    error       // that has stopped it
}

func groupColor(group int) color.RGBA { return viewer.TeamColor(kernel.Team(group)) }

func (s *show) step() {
	if s.err == nil {
		s.err = s.run.Step()
		s.ids = s.run.World.View().IDs
	}
}

func (s *show) draw(c *viewer.Canvas) {
	for i, group := range s.groups {
		for _, place := range group.Places {
			if place.Size() == (geom.Vec2{}) {
				c.Text(place.Min, "◎", groupColor(i))
				continue
			}
			c.Box(place, viewer.Fade(groupColor(i), 0.1))
			c.Outline(place, viewer.Fade(groupColor(i), 0.7))
		}
	}
}

func (s *show) status(p *viewer.Panel) {
	const mostGroups = 12
	alive := make([]int, len(s.groups))
	for _, id := range s.ids {
		alive[s.run.GroupOf(id)]++
	}
	for i, group := range s.groups[:min(len(s.groups), mostGroups)] {
		p.Legend(groupColor(i), group.Name, alive[i])
	}
	if len(s.groups) > mostGroups {
		p.Add("more groups", len(s.groups)-mostGroups)
	}
	if s.err != nil {
		p.Banner(s.err.Error())
	}
}
