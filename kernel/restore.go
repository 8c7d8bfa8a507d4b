package kernel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/terrain"
)

// snapshots is what a World needs to hash, save and restore itself.
type snapshots struct {
	visitor  state.Visitor
	visitAll func(*state.Visitor)
	restores uint64 // so far

	gameDigest uint64 // of the names and types of the game's columns and state
	rebuilds   []func()
	checks     []func() error
	discarded  []string

	// A World that was opened with no set-up carries what it does not know.
	carries        bool
	carried        []*state.Entry
	carriedColumns []string
}

// OnRestore adds a function that is called after each Restore, in the order added, to rebuild
// what the game derives from the World's state. It may read the World, but not change it.
func (w *World) OnRestore(rebuild func()) {
	w.mustBeBetweenSteps("OnRestore")
	w.rebuilds = append(w.rebuilds, rebuild)
}

// CheckRestored adds a function that looks at the game's columns and state once they have been loaded from a file,
// or from a World that was set up differently. It runs before those of OnRestore, and must not use local columns or
// change anything. If it returns an error or panics, Restore leaves the World as it was and returns ErrCorrupt.
func (w *World) CheckRestored(check func() error) {
	w.mustBeBetweenSteps("CheckRestored")
	w.checks = append(w.checks, check)
}

// Discard names columns, state and influence layers that older snapshots may hold, and that the game
// no longer has. "health.armor" names one field. Restore drops these, and refuses to drop anything else.
func (w *World) Discard(names ...string) {
	w.mustBeBetweenSteps("Discard")
	w.discarded = append(w.discarded, names...)
}

// Restore puts the World in the state of a snapshot. The World must have the same settings and size of terrain,
// and the columns, state and influence layers that the snapshot has; [Open] makes one that does. Local columns
// keep their values for the agents that live on both sides. Call it between steps.
//
// A snapshot that was saved in this process, by a World that was set up alike, is copied back unchecked,
// and without allocating unless the terrain differs or the World has to grow.
func (w *World) Restore(s *Snapshot) (err error) {
	if err := cmp.Or(w.allow(betweenSteps), s.check()); err != nil {
		return err
	}
	if s.setUp != 0 && s.setUp == w.setUpDigest() {
		mustSucceed(w.visiting().Load(s.set, nil, w.visitAll))
	} else {
		var before Snapshot
		w.save(&before)
		guided := w.guides != nil
		if err = w.loadChecked(s); err != nil {
			if !guided && w.guides != nil {
				w.dropGuides()
			}
			w.carry(before.set)
			mustSucceed(w.visiting().Load(before.set, nil, w.visitAll))
		}
	}
	if w.relink(); err == nil {
		if w.restores++; w.journal != nil {
			w.journal.restored = true
		}
		w.rebuildDerived()
	}
	return err
}

func (w *World) rebuildDerived() {
	for _, rebuild := range w.rebuilds {
		rebuild()
	}
}

func (w *World) loadChecked(s *Snapshot) error {
	checks := state.Checks{Foreign: s.simulation != SimulationVersion, Lenient: mayBeNaN, Lost: w.lose}
	w.carry(s.set)
	return w.visiting().Load(s.set, &checks, func(v *state.Visitor) {
		w.visit(v)
		if v.Foreign() {
			w.restartRoutes(v)
		}
		w.checkState(v)
		v.RefuseUnvisited() // another game's state is a mismatch, though it would fail the checks too
		for _, check := range w.checks {
			v.Check("the game's state", check())
		}
	})
}

// relink brings up to date what a snapshot leaves out.
func (w *World) relink() {
	a := &w.agents
	a.table.Relink()
	slots := a.slot.Rows()
	for row, id := range a.table.IDs() {
		slots[row] = id.Slot()
	}
}

// Open returns a new World in the state of a snapshot, with its settings and terrain. Of machine, only the
// Workers, the ISA and the Capacity count. Before the state goes in, setUp adds the game's columns, state,
// stages and influence maps, as it did to the World that was saved.
//
// With a nil setUp, the World carries the game's columns, state and influence along unread: they stay with their
// agents, count towards the hash and are saved again. It has none of the game's stages, so it goes on differently.
func Open(s *Snapshot, machine Config, setUp func(*World) error) (*World, error) {
	var config Config
	err := s.peek(func(v *state.Visitor) {
		var saved settings
		v.Enter(worldScope)
		state.Value(v, "config", &saved)
		config = saved.config()
		_, err := config.resolve()
		v.Check("its settings", err)
		config.Terrain = terrain.Load(v)
	})
	if err != nil {
		return nil, err
	}
	config.Workers, config.ISA, config.Capacity = machine.Workers, machine.ISA, machine.Capacity
	w, err := New(config)
	if err != nil {
		return nil, err
	}
	if w.carries = setUp == nil; setUp != nil {
		err = setUp(w)
	}
	if err == nil {
		err = w.Restore(s)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// isGames reports whether a key is that of a column, a state or an influence map of the game's.
func isGames(key state.Key) bool {
	if key.Scope == columnScope {
		return key.Name != "id" && !strings.HasPrefix(key.Name, kernelPrefix)
	}
	return key.Scope == stateScope || strings.HasPrefix(key.Scope, influenceScope)
}

func mayBeNaN(key state.Key) bool {
	return isGames(key) && !strings.HasPrefix(key.Scope, influenceScope) || key == state.Key{Scope: columnScope, Name: guideColumn}
}

// lose decides on what a snapshot has and the World lacks. The kernel's own is dropped: it is out of date.
func (w *World) lose(e *state.Entry, path string) error {
	if !isGames(e.Key) || path == "" && w.isCarried(e.Key) {
		return nil
	}
	name := state.Join(e.Name, path)
	what := map[string]string{columnScope: "column", stateScope: "state"}[e.Scope]
	if what == "" {
		if w.influences.has(e.Scope) {
			return nil // a part of a layer whose settings have changed
		}
		what, name = "influence map", e.Scope
		if _, layer, ok := strings.Cut(e.Scope, "/"); ok {
			what, name = "influence layer", layer
		}
	} else if path != "" {
		what = "field"
	}
	for _, discarded := range w.discarded {
		if rest, ok := strings.CutPrefix(name, discarded); ok && (rest == "" || path != "" && len(discarded) >= len(e.Name) && (rest[0] == '.' || rest[0] == '[')) {
			return nil
		}
	}
	return fmt.Errorf("%w: it has the %s %q, which the world lacks: add that before restoring, or give it up with Discard", ErrMismatch, what, name)
}

// carry makes a World that was opened with no set-up take on what a Set has of the game's, and it lacks.
func (w *World) carry(set *state.Set) {
	if !w.carries {
		return
	}
	table := w.agents.table
	table.Drop(w.carriedColumns...)
	w.carried, w.carriedColumns = nil, nil
	for _, e := range set.Entries() {
		switch {
		case !isGames(e.Key):
		case e.Scope == columnScope:
			if !table.Has(e.Name) {
				table.Carry(e.Name, e.Type)
				w.carriedColumns = append(w.carriedColumns, e.Name)
			}
		case e.Scope == stateScope && !w.hasState(e.Name), e.Scope != stateScope && len(w.influences.maps) == 0:
			w.carried = append(w.carried, e.Clone())
		}
	}
}

func (w *World) isCarried(key state.Key) bool {
	return slices.ContainsFunc(w.carried, func(e *state.Entry) bool { return e.Key == key })
}

// setUpDigest is equal for Worlds that can take each other's state as it is, and zero for one that carries any.
func (w *World) setUpDigest() uint64 {
	if len(w.carried)+len(w.carriedColumns) > 0 {
		return 0
	}
	c := &w.config
	sum := state.Digest(settingsOf(c)) + w.gameDigest + state.Digest(struct {
		width, height int
		cellSize      float64
	}{c.Terrain.Width(), c.Terrain.Height(), float64(c.Terrain.CellSize())})
	for _, m := range w.influences.maps {
		sum = state.Mix(sum) + m.SetUp()
	}
	return sum | 1
}
