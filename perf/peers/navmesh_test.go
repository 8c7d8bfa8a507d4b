package main

import (
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/nav/mesh/obj"
)

func TestLevelsConnectAsInRecast(t *testing.T) {
	for _, name := range []string{"dungeon", "nav_test", "undulating"} {
		t.Run(name, func(t *testing.T) { connectsAsInRecast(t, testenv.Data(t, "obj/"+name+".obj")) })
	}
	t.Run("own", func(t *testing.T) { connectsAsInRecast(t, "../../nav/mesh/testdata/bridge.obj") })
}

// connectsAsInRecast takes the middle of each of Recast's polygons, and compares every pair of them.
func connectsAsInRecast(t *testing.T, path string) {
	level, err := obj.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	ours, err := mesh.Bake(level, mesh.BakeConfig{})
	if err != nil {
		t.Fatal(err)
	}
	theirs := recastLevel(level, watershed)
	defer theirs.close()
	points := theirs.middles()
	all := len(points)
	points = slices.DeleteFunc(points, func(p mesh.Point) bool {
		near, _ := ours.Nearest(p)
		missing := near.Sub(p.Vec2).Len() > 0.45 || geom.Abs(near.Height-p.Height) > 0.9
		if missing {
			t.Logf("Recast has ground at %v, and the nearest here is %v", p, near)
		}
		return missing
	})
	if len(points) < all*98/100 {
		t.Errorf("only %d of Recast's %d polygons have ground here", len(points), all)
	}
	// Walking is symmetric and transitive, so it is enough to ask Detour about one point of each part.
	var parts [][2]mesh.Point
	partOf := make([]int, len(points))
	for i, p := range points {
		parts = append(parts, [2]mesh.Point{p})
		for k := range parts {
			parts[k][1] = p
		}
		lengths := make([]float32, len(parts))
		theirs.findPaths(parts, lengths)
		if partOf[i] = slices.IndexFunc(lengths, func(l float32) bool { return l >= 0 }); partOf[i] < len(parts)-1 {
			parts = parts[:len(parts)-1]
		}
	}
	query, pairs, joined, differ := ours.NewQuery(), 0, 0, 0
	for i, p := range points {
		for k, q := range points[:i] {
			connected := query.Connected(p, q)
			if pairs++; connected {
				joined++
			}
			if connected != (partOf[i] == partOf[k]) {
				if differ++; differ <= 3 {
					t.Errorf("from %v to %v: connected is %v here, and not in Detour", p, q, connected)
				}
			}
		}
	}
	t.Logf("%d of %d points in %d parts: %d pairs, %d joined, %d differ", len(points), all, len(parts), pairs, joined, differ)
}

func TestBothSidesFindTheSamePathsOnAMesh(t *testing.T) {
	job, err := loadMeshJob("../../nav/mesh/testdata/bridge.obj")
	if err != nil {
		t.Fatal(err)
	}
	if r, err := job.compare(); err != nil || !(r.length > 0.9 && r.length < 1.03) {
		t.Errorf("our paths are %.3f of Detour's: %v", r.length, err)
	}
}
