package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"strconv"
	"time"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
)

type pathCmd struct {
	Map    string `arg:"" help:"A Moving AI .map file."`
	Scen   string `arg:"" help:"Its .scen file."`
	Method string `enum:"astar,jps,flow,mesh" default:"flow" help:"How to find each path: ${enum}."`
	Every  int    `default:"1" placeholder:"N" help:"Solve rows 0, N, 2N, ..."`
}

// A pathFinder returns the points of a path, which are good until its next call, if there is one.
type pathFinder func(from, to geom.Vec2) (path []geom.Vec2, found bool, err error)

// pathMethods holds, for each method, its set-up for a map, which is not timed.
var pathMethods = map[string]func(*terrain.Map) (pathFinder, error){
	"astar": searchGrid(astar.AStar),
	"jps":   searchGrid(astar.JumpPoints),
	"flow":  followFields,
	"mesh":  searchMesh,
}

func followFields(m *terrain.Map) (pathFinder, error) {
	router, err := flow.NewRouter(m, nil, flow.Config{})
	if err != nil {
		return nil, err
	}
	body := flow.Body{Radius: m.CellSize() / 2}
	var path []geom.Vec2
	return func(from, to geom.Vec2) (_ []geom.Vec2, found bool, err error) {
		router.ClearCache()
		route, err := router.Open(flow.Request{Body: body, Goals: []flow.Goal{flow.Point(to)}})
		defer router.Release(route)
		if router.Reachable(route, from) {
			path, found = router.Trace(route, from, path[:0])
		}
		return path, found, err
	}, router.Prepare(body)
}

func (c *pathCmd) Run(ctx context.Context, to *console) error {
	if c.Every < 1 {
		return fmt.Errorf("--every must be 1 or more, not %d", c.Every)
	}
	m, problems, err := c.load()
	if err != nil {
		return err
	}
	find, err := pathMethods[c.Method](m)
	if err != nil {
		return err
	}
	rows := [][]string{{"row", "length", "micros"}}
	bar := to.progress((len(problems)-1)/c.Every+1, "paths")
	for row, p := range problems {
		if row%c.Every != 0 {
			continue
		}
		var path []geom.Vec2
		found, start := false, time.Now()
		if !m.SolidCell(terrain.Ground, p.Start) && !m.SolidCell(terrain.Ground, p.Goal) {
			path, found, err = find(m.CellCenter(p.Start), m.CellCenter(p.Goal))
		}
		micros, length := time.Since(start).Seconds()*1e6, ""
		if err = cmp.Or(err, ctx.Err(), bar.Add(1)); err != nil {
			return err
		}
		if found {
			length = strconv.FormatFloat(pathLength(path), 'f', 4, 64)
		}
		rows = append(rows, []string{strconv.Itoa(row), length, strconv.FormatFloat(micros, 'f', 1, 64)})
	}
	return csv.NewWriter(to.out).WriteAll(rows)
}

func (c *pathCmd) load() (*terrain.Map, []movingai.Problem, error) {
	m, err := movingai.Load(c.Map)
	if err != nil {
		return nil, nil, err
	}
	problems, err := movingai.LoadProblems(c.Scen)
	for _, p := range problems {
		if size := m.Cells().Size(); p.Size != size {
			return nil, nil, fmt.Errorf("%s:%d: this row is for a map of %d x %d, but %s is %d x %d", c.Scen, p.Line, p.Size.X, p.Size.Y, c.Map, size.X, size.Y)
		}
	}
	return m, problems, err
}

func pathLength(path []geom.Vec2) (length float64) {
	for i := 1; i < len(path); i++ {
		length += float64(path[i].Sub(path[i-1]).Len())
	}
	return length
}
