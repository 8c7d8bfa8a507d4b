package main

import (
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/terrain"
)

func searchGrid(method astar.Method) func(*terrain.Map) (pathFinder, error) {
	return func(m *terrain.Map) (pathFinder, error) {
		grid, err := astar.NewGrid(m, flow.Body{Radius: m.CellSize() / 2})
		if err != nil {
			return nil, err
		}
		grid.Prepare(method)
		var search astar.GridSearch
		var path []geom.Vec2
		return func(from, to geom.Vec2) (_ []geom.Vec2, found bool, err error) {
			err = search.Start(grid, from, to, astar.Options{Method: method})
			found = search.Run(astar.Unlimited) == astar.Found
			path = search.Path(path[:0])
			return path, found, err
		}, nil
	}
}
