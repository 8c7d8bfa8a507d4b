// Package viewer shows a World in a browser, and lets a player give it orders. docs/viewer.md is its manual.
//
// The World is touched only between steps, by the goroutine that calls [Viewer.Run] or [Viewer.Update].
// Watching never changes its hash, and the simulation never waits for a browser.
package viewer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/throng/throng/kernel"
)

// framePeriod is the least time between two frames for one browser.
const framePeriod = time.Second / 35

// Viewer serves one World to any browser that opens its URL.
type Viewer struct {
	world    *kernel.World
	config   Config
	server   *server
	sessions []*session

	paused bool
	steps  int     // asked for while paused
	speed  float64 // times real time; zero is as fast as possible
	paced  bool    // Run makes the steps
	tick   uint64  // when the World was last looked at
	times  stageTimes
}

// New starts listening. Call Run or Update to show anything, and Close when done.
func New(world *kernel.World, config Config) (*Viewer, error) {
	v := &Viewer{speed: 1}
	err := v.attach(world, config)
	if err == nil {
		v.server, err = listen(config.Addr)
	}
	if err != nil {
		return nil, err
	}
	return v, nil
}

// Serve is the whole of a game's main loop: it prints the URL to standard error, and runs until Ctrl-C.
func Serve(world *kernel.World, config Config) error {
	v, err := New(world, config)
	if err != nil {
		return err
	}
	defer v.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	fmt.Fprintf(os.Stderr, "Open %s in a browser. Ctrl-C stops.\n", v.URL())
	return v.Run(ctx)
}

func (v *Viewer) attach(world *kernel.World, config Config) error {
	config, err := config.resolve(world)
	if err != nil {
		return err
	}
	v.world, v.config, v.paused, v.steps, v.tick, v.times = world, config, config.Paused, 0, world.Tick(), stageTimes{}
	for _, s := range v.sessions {
		s.reset()
	}
	return nil
}

// URL returns the address of the page.
func (v *Viewer) URL() string { return v.server.url }

// Close stops listening and disconnects the browsers. It leaves the World open.
func (v *Viewer) Close() error { return v.server.close() }

// Run steps the game in real time, or as the page's controls say, until ctx ends or the Viewer is closed.
// It makes no step until the first browser comes, so that the player misses nothing.
func (v *Viewer) Run(ctx context.Context) error {
	v.paced = true
	defer func() { v.paced = false }()
	timer := time.NewTimer(0)
	defer timer.Stop()
	var due time.Time
	for begun := false; ctx.Err() == nil; {
		v.takeMessages()
		begun = begun || len(v.sessions) > 0
		now, interval := time.Now(), v.interval()
		if latest := now.Add(max(interval, framePeriod)); due.After(latest) { // the speed has gone up
			due = latest
		}
		if begun && (v.paused || !now.Before(due)) && v.mayStep() {
			tick := v.world.Tick()
			v.config.Step()
			v.touch()
			// A late timer is made up for, but a game that has fallen behind does not rush afterwards.
			if due = due.Add(interval); now.Sub(due) > max(interval, framePeriod) {
				due = now
			}
			if v.world.Tick() == tick { // A game that is over would otherwise spin at full speed.
				due = now.Add(max(interval, framePeriod))
			}
		}
		wait := v.show()
		if begun && (!v.paused || v.steps > 0) {
			wait = min(wait, time.Until(due))
		}
		timer.Reset(wait)
		select {
		case <-timer.C:
		case <-v.server.wake:
		case <-ctx.Done():
		case <-v.server.ctx.Done():
			if err := context.Cause(v.server.ctx); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		}
	}
	return nil
}

// Update is for a game with a loop of its own, in place of Run. Call it before each step. It carries out
// the player's commands, hands a frame to each browser that is ready for one, and returns at once.
// It reports false while the page has the game paused.
func (v *Viewer) Update() (step bool) {
	v.takeMessages()
	v.show()
	return v.mayStep()
}

func (v *Viewer) mayStep() bool {
	if v.paused && v.steps > 0 {
		v.steps--
		return true
	}
	return !v.paused
}

// interval is the wall time that a tick should take.
func (v *Viewer) interval() time.Duration {
	if v.speed == 0 || v.paused {
		return 0
	}
	return time.Duration(float64(v.world.Config().Dt) / v.speed * float64(time.Second))
}

// takeMessages handles those that are waiting, but none that arrives meanwhile.
func (v *Viewer) takeMessages() {
	for range len(v.server.inbox) {
		switch m := <-v.server.inbox; m.event {
		case joined:
			s := &session{link: m.from}
			s.reset()
			v.sessions = append(v.sessions, s)
		case left:
			v.sessions = slices.DeleteFunc(v.sessions, func(s *session) bool { return s.link == m.from })
		case commanded:
			v.obey(v.sessions[slices.IndexFunc(v.sessions, func(s *session) bool { return s.link == m.from })], m.command)
		}
	}
}

// touch notes that every browser's picture is out of date.
func (v *Viewer) touch() {
	for _, s := range v.sessions {
		s.stale = true
	}
}

// show sends the frames that are due, and returns how long it is until another may be.
func (v *Viewer) show() (wait time.Duration) {
	wait = time.Hour
	if len(v.sessions) == 0 {
		return wait
	}
	if tick := v.world.Tick(); tick != v.tick {
		v.tick = tick
		v.times.add(v.world.Timings())
		v.touch()
	}
	for _, s := range v.sessions {
		// A game with its own loop may change the World at any time, even while paused.
		if v.paced && !s.stale {
			continue
		}
		start := time.Now()
		if early := s.nextFrame.Sub(start); early > 0 {
			wait = min(wait, early)
			continue
		}
		select {
		case buffer := <-s.link.spare:
			s.link.frames <- v.compose(s, buffer)
			s.frameTime = time.Since(start)
			// However costly a frame is, such as one of millions of agents, the game keeps most of the time.
			s.stale, s.nextFrame = !s.told.owed.Empty(), start.Add(max(framePeriod, 5*s.frameTime))
		default: // The browser has yet to draw the last one.
		}
	}
	return wait
}

// stageTimes is the recent mean time of each stage.
type stageTimes struct {
	Stages []stageTime `json:"stages"`
	Last   float64     `json:"last"` // the whole of the last step
}

type stageTime struct {
	Name   string  `json:"name"`
	Millis float64 `json:"ms"`
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

func (t *stageTimes) add(timings kernel.Timings) {
	weight := 0.1
	if len(t.Stages) != len(timings.Stages) {
		t.Stages, weight = make([]stageTime, len(timings.Stages)), 1
	}
	for i, stage := range timings.Stages {
		mean := t.Stages[i].Millis
		t.Stages[i] = stageTime{stage.Name, mean + weight*(millis(stage.Time)-mean)}
	}
	t.Last = millis(timings.Total)
}
