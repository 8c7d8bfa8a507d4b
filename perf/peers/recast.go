package main

// #cgo CXXFLAGS: -O2
// #cgo LDFLAGS: -lRecast -lDetour
// #include "recast.h"
import "C"

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/terrain"
)

// detourMesh is a mesh that Recast has baked for Detour. Its handle is nil if that failed.
type detourMesh struct{ handle *C.PeerMesh }

// partition is one of Recast's ways to divide the ground.
type partition C.int

const (
	watershed partition = iota
	monotone
)

func recastCells(m *terrain.Map, by partition) detourMesh {
	return detourMesh{C.peerFromCells((*C.uint8_t)(&m.Costs(terrain.Ground)[0]), C.int(m.Width()), C.int(m.Height()), C.int(by))}
}

func recastLevel(level mesh.Level, by partition) detourMesh {
	return detourMesh{C.peerFromLevel((*C.float)(&level.Vertices[0][0]), C.int(len(level.Vertices)),
		(*C.int)(&level.Triangles[0][0]), C.int(len(level.Triangles)), C.int(by))}
}

func (d detourMesh) close() { C.peerFree(d.handle) }

// findPaths makes all its queries in one call, so that cgo costs Detour nothing. A length is negative where there is no path.
func (d detourMesh) findPaths(pairs [][2]mesh.Point, lengths []float32) {
	numbers := make([]float32, 0, 6*len(pairs))
	for _, p := range pairs {
		numbers = append(numbers, p[0].X, p[0].Height, p[0].Y, p[1].X, p[1].Height, p[1].Y)
	}
	C.peerFindPaths(d.handle, (*C.float)(&numbers[0]), C.int(len(pairs)), (*C.float)(&lengths[0]))
}

// middles returns a point in each polygon.
func (d detourMesh) middles() []mesh.Point {
	raw := make([][3]float32, C.peerMiddles(d.handle, nil))
	C.peerMiddles(d.handle, (*C.float)(&raw[0][0]))
	points := make([]mesh.Point, len(raw))
	for i, p := range raw {
		points[i] = mesh.Point{Vec2: geom.V(p[0], p[2]), Height: p[1]}
	}
	return points
}
