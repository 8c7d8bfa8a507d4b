package main

import (
	"errors"
	"image"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

const fieldWidth, fieldHeight = 380, 260

var (
	fords = []float32{40, 130, 220} // where they lie along the river
	crags = []blob{{112, 83, 10}, {124, 87, 8}, {102, 88, 6}, {140, 174, 9}, {129, 178, 7}, {150, -4, 13}, {136, -3, 8}, {88, 264, 14}, {-2, 170, 14}}
	bogs  = []blob{{162, 86, 12}, {150, 82, 8}, {66, 174, 11}, {54, 178, 8}}
)

type blob struct{ x, y, radius float32 }

// across returns the same place in the other army's half.
func across(p geom.Vec2) geom.Vec2 { return geom.V(fieldWidth, fieldHeight).Sub(p) }

func covers(blobs []blob, p geom.Vec2) bool {
	for _, b := range blobs {
		if center := geom.V(b.x, b.y); min(p.Sub(center).Len(), across(p).Sub(center).Len()) < b.radius {
			return true
		}
	}
	return false
}

// newField makes a valley with a river, which stops feet but not eyes or arrows. Both halves are alike.
func newField() (*terrain.Map, error) {
	ground, err := terrain.New(fieldWidth, fieldHeight, 1)
	if err != nil {
		return nil, err
	}
	onFoot, costs := make([]uint8, 0, fieldWidth*fieldHeight), make([]uint8, 0, fieldWidth*fieldHeight)
	for i := range fieldWidth * fieldHeight {
		p := ground.CellCenter(image.Pt(i%fieldWidth, i/fieldWidth))
		bend := geom.Direction((p.Y - fieldHeight/2) / 28).Scale(14).Y
		cost, river := terrain.Open, geom.Abs(p.X-fieldWidth/2-bend) < 7
		if covers(crags, p) {
			cost = terrain.Blocked
		} else if river || covers(bogs, p) {
			cost = 2
		}
		costs = append(costs, cost)
		for _, y := range fords {
			river = river && geom.Abs(p.Y-y) > 29
		}
		if river {
			cost = terrain.Blocked
		}
		onFoot = append(onFoot, cost)
	}
	return ground, errors.Join(ground.SetCosts(terrain.Surface, costs), ground.SetCosts(terrain.Only(terrain.Ground), onFoot))
}
