package scenario

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/internal/textfile"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// The largest files that are read, in bytes.
const (
	maxScenarioSize  = 64 << 20
	maxAgentFileSize = 2<<30 - 2
)

// maxVias is the number of bits in which an agent's visits are kept.
const maxVias = 32

var errTooMany = fmt.Errorf("a scenario holds at most %d agents", kernel.MaxAgents)

// Load reads a scenario file and the files that it names.
func Load(path string) (*Scenario, error) {
	text, err := textfile.Load(path, maxScenarioSize)
	if err != nil {
		return nil, err
	}
	s, err := Parse(path, text)
	if err == nil {
		s.Files = append(s.Files, path)
	}
	return s, err
}

// Parse reads a scenario from memory. Errors call it name, and the paths in it are relative
// to the directory of name.
func Parse(name, text string) (*Scenario, error) {
	root, err := parseDocument(name, []byte(strings.TrimPrefix(text, "\ufeff")))
	if err != nil {
		return nil, err
	}
	l := loader{Scenario: &Scenario{Name: name}, reader: &reader{file: name}, layerNames: []string{"ground", "air"}}
	l.spawnAreas = map[string]*spawnArea{}
	l.readRoot(l.open(root, "at the top of the file"))
	if err := l.err(); err != nil {
		return nil, err
	}
	for _, step := range l.later {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return l.Scenario, nil
}

// loader gives the keys their meaning.
type loader struct {
	*Scenario
	*reader
	agents     int
	spawnAreas map[string]*spawnArea
	layerNames []string       // by bit
	later      []func() error // work on other files, done once this one is known to be sound
}

// path finds a file that the scenario names, with either kind of slash.
func (l *loader) path(file string) string {
	file = textfile.Beside(l.Name, file)
	l.Files = append(l.Files, file)
	return file
}

// at gives an error a line of the scenario. Nil stays nil.
func (s *Scenario) at(line int, err error) error {
	if err == nil {
		return nil
	}
	return &Error{File: s.Name, Line: line, Err: err}
}

func (l *loader) readRoot(t *table) {
	l.config.Seed = uint64(read(t, "seed", whole[int64](math.MinInt64, math.MaxInt64), 1))
	l.config.Dt = read(t, "dt", duration.number, 0.05)
	l.Ticks = read(t, "ticks", whole(0, maxTicks), 1200)
	ground := t.sub("terrain", "[terrain]")
	if t.has("terrain") {
		l.readTerrain(ground)
	}
	l.readAvoidance(t.sub("avoidance", "[avoidance]"))
	l.readPushing(t.sub("pushing", "[pushing]"))
	routing := t.sub("routing", "[routing]")
	l.config.RouteBudget = read(routing, "budget", whole(1, math.MaxInt32), 0)
	l.config.RouteCache = read(routing, "cache_bytes", whole(flow.MinCacheBytes, math.MaxInt), 0)
	l.expect = readLimits(t.sub("expect", "[expect]"))
	l.blocks = subs(t, "block", "[[block]]", l.readBlock)
	l.obstacles = subs(t, "obstacle", "[[obstacle]]", readObstacle)
	l.links = subs(t, "link", "[[link]]", readLink)
	l.stamps = subs(t, "stamp", "[[stamp]]", readStamp)
	l.readInfluence(t.sub("influence", "[influence]"))
	l.groups = subs(t, "group", "[[group]]", l.readGroup)
	if len(l.blocks) > 0 && !t.has("terrain") {
		t.failf(l.blocks[0].line, "a [[block]] needs a [terrain]; on the endless plane, use an [[obstacle]]")
	}
	if len(l.groups) == 0 {
		t.failf(0, "the scenario has no [[group]] of agents")
	}
	for i := range l.groups {
		g := &l.groups[i]
		if g.name == "" {
			g.name = fmt.Sprintf("group %d", i+1)
		}
		if g.source != l.Name {
			l.later = append(l.later, func() error { return l.loadAgents(g) })
		}
	}
	for i := range l.groups {
		l.resolve(i)
	}
}

func (l *loader) readAvoidance(t *table) {
	l.config.Model = read(t, "model", named(kernel.Crowd, kernel.ORCA, kernel.Boids), kernel.Crowd)
	l.config.NeighborDist = read(t, "neighbor_dist", positive.number, 0)
	l.config.MaxNeighbors = read(t, "max_neighbors", whole(1, kernel.MaxNeighbors), 0)
	l.config.TimeHorizon = read(t, "time_horizon", duration.number, 0)
	l.config.ObstacleHorizon = read(t, "obstacle_horizon", duration.number, 0)
}

func (l *loader) readGroup(t *table) group {
	g := group{name: read(t, "name", text, ""), source: l.Name}
	preset := readPreset(t)
	g.template.radius = read(t, "radius", bodyRadius.number, preset.Radius)
	g.template.maxSpeed = read(t, "max_speed", speed.number, preset.MaxSpeed)
	g.class, g.team = read(t, "class", class, terrain.Ground), read(t, "team", team, 0)
	g.strength = read(t, "strength", signedAmount.number, 1)
	g.manner = l.readManner(t, preset.Handling, g.template.radius)
	l.readStarts(t, &g)
	g.order = readOrder(t)
	g.expect = readGroupLimits(t.sub("expect", "[group.expect]"))
	return g
}

func (l *loader) readStarts(t *table, g *group) {
	where := t.oneOf("count", "at", "file")
	t.oneOf("area", "at", "file")
	t.oneOf("spacing", "at", "file")
	g.template.line = int32(t.lineOf(cmp.Or(where, "count")))
	switch where {
	case "count":
		t.require("area")
		g.count = read(t, "count", whole(0, kernel.MaxAgents), 0)
		g.spacing = read(t, "spacing", positive.number, 0)
		l.readArea(t, g)
		if g.spacing > 0 && g.spacing < 2*g.template.radius {
			t.failf(t.lineOf("spacing"), "spacing = %v makes bodies of radius %v overlap", g.spacing, g.template.radius)
		}
	case "at":
		centers, lines := readCenters(t, "at")
		for i, p := range centers {
			a := g.template
			a.pos, a.line = p, int32(lines[i])
			g.listed = append(g.listed, a)
		}
		g.count = len(g.listed)
	case "file":
		g.source = l.path(read(t, "file", fileName, ""))
		if g.source == l.Name {
			t.failf(t.lineOf("file"), "file must name a table of agents, not the scenario itself")
		}
	default:
		t.failf(t.line, "the group needs count with area, or at, or file, to say where its agents start")
	}
	if l.agents += g.count; l.agents > kernel.MaxAgents {
		t.failf(int(g.template.line), "%w", errTooMany)
	}
}

func (l *loader) loadAgents(g *group) error {
	text, err := textfile.Load(g.source, maxAgentFileSize)
	if err != nil {
		return l.at(int(g.template.line), err)
	}
	file, err := openAgentFile(g.source, text)
	if err != nil {
		return err
	}
	if g.listed, err = file.read(g.template); err != nil {
		return err
	}
	if ignored := file.ignored(); len(ignored) > 0 {
		l.Warnings = append(l.Warnings, textfile.Errorf(g.source, file.HeaderLine, "unknown columns are ignored: %q", ignored))
	}
	if g.order.kind != "" && slices.ContainsFunc(g.listed, func(a agent) bool { return a.ownGoal }) {
		return l.at(g.order.line, fmt.Errorf("%s conflicts with the goals in %s: give only one", g.order.kind, g.source))
	}
	g.count = len(g.listed)
	if l.agents += g.count; l.agents > kernel.MaxAgents {
		return l.at(int(g.template.line), errTooMany)
	}
	return nil
}

func readLimits(t *table) limits {
	return limits{
		overlap: optional(t, "max_overlap", share.number),
		wall:    optional(t, "max_wall", notNegative.number),
		jitter:  optional(t, "max_jitter", share.number),
		from:    read(t, "from", notNegative.number, 0),
	}
}

func readGroupLimits(t *table) groupLimits {
	expect := groupLimits{
		arriveBy: optional(t, "arrive_by", notNegative.number),
		within:   optional(t, "within", notNegative.number),
		restBy:   optional(t, "rest_by", notNegative.number),
		endState: read(t, "end_state", choice("idle", "moving", "arrived", "unreachable", "crossing", "held", exited), ""),
		via:      subs(t, "via", "via = [{ ... }]", readVia),
		events:   subs(t, "events", "events = [{ ... }]", readEventLimit),
	}
	if len(expect.via) > maxVias {
		t.failf(t.lineOf("via"), "via has %d entries; the limit is %d", len(expect.via), maxVias)
	}
	return expect
}

func readVia(t *table) via {
	t.require("rect")
	return via{readRect(t, "rect"), readShares(t)}
}

func readEventLimit(t *table) eventLimit {
	t.require("kind")
	return eventLimit{read(t, "kind", eventKind, 0), readShares(t)}
}

func readShares(t *table) shares {
	s := shares{optional(t, "min", share.number), optional(t, "max", share.number)}
	if s.min != nil && s.max != nil && *s.min > *s.max {
		t.failf(t.lineOf("max"), "max = %v is below min = %v", *s.max, *s.min)
	}
	return s
}
