package main

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/terrain"
)

func searchMesh(m *terrain.Map) (pathFinder, error) {
	polygons, err := mesh.FromTerrain(m, terrain.Ground, 0)
	if err != nil {
		return nil, err
	}
	query := polygons.NewQuery()
	var points []geom.Vec2
	return func(from, to geom.Vec2) ([]geom.Vec2, bool, error) {
		path := query.Find(mesh.Point{Vec2: from}, mesh.Point{Vec2: to})
		points = points[:0]
		for _, p := range path.Points {
			points = append(points, p.Vec2)
		}
		return points, path.Status == mesh.Reached, nil
	}, nil
}
