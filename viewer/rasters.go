package viewer

import (
	"image"
	"slices"

	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/terrain"
)

// The most texels along a side. Larger maps are sampled.
const maxGroundSide, maxLayerSide = 4096, 512

// water stands among the costs for a cell that is blocked on foot, but not to boats.
const water = 0

// raster is the layout of a part that holds a value for each texel, row by row.
type raster struct {
	Area   geom.Rect `json:"area"`
	Width  int       `json:"width"`
	Height int       `json:"height"`
}

// patch is the texels of the ground that a frame replaces.
type patch struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// sampled lays a raster of at most side texels across over some cells, and returns how many cells a texel spans.
func sampled(area geom.Rect, cells image.Point, side int) (r raster, stride int) {
	stride = ceilDiv(max(cells.X, cells.Y), side)
	r = raster{Width: ceilDiv(cells.X, stride), Height: ceilDiv(cells.Y, stride)}
	texel := area.Size().X / float32(cells.X) * float32(stride)
	r.Area = geom.Rect{Min: area.Min, Max: area.Min.Add(geom.V(float32(r.Width), float32(r.Height)).Scale(texel))}
	return r, stride
}

func groundRaster(ground *terrain.Map) (raster, int) {
	return sampled(ground.Bounds(), ground.Cells().Size(), maxGroundSide)
}

func obstacleWalls(ground *terrain.Map) []terrain.Wall {
	return ground.ObstacleWalls(terrain.Ground, geom.Rect{}.Grow(terrain.MaxCoordinate), nil)
}

// putGround notes the cells that may have changed, and sends the polygons if they have.
func (v *Viewer) putGround(f *frame, s *session) {
	ground, told := v.world.Config().Terrain, &s.told
	if !told.setup || told.ground != ground.Version() {
		if walls := obstacleWalls(ground); !slices.Equal(walls, told.walls) {
			told.walls = walls
			edges := reserve[mark](f, "walls", len(walls))
			for i, wall := range walls {
				edges[i] = mark{a: wall.A, b: wall.B, shape: shapeLine, color: Grey}
			}
		}
		if !told.setup {
			told.owed = ground.Cells()
		}
		for _, change := range ground.Changes(told.ground, nil) {
			told.owed = told.owed.Union(change.Cells)
		}
		told.ground = ground.Version()
	}
	if !told.owed.Empty() {
		told.owed.Min.Y = putCells(f, ground, told.owed)
	}
}

// putCells sends the first rows of some cells, and returns the row to go on from. So a large map holds up no tick for long.
func putCells(f *frame, ground *terrain.Map, cells image.Rectangle) (next int) {
	const mostTexels = 1 << 19
	_, stride := groundRaster(ground)
	p := &patch{X: cells.Min.X / stride, Y: cells.Min.Y / stride}
	p.Width = ceilDiv(cells.Max.X, stride) - p.X
	p.Height = min(ceilDiv(cells.Max.Y, stride)-p.Y, mostTexels/p.Width)
	texels, costs, width := reserve[uint8](f, "ground", p.Width*p.Height), ground.Costs(terrain.Ground), ground.Width()
	for y := range p.Height {
		for x := range p.Width {
			cell := image.Pt(p.X+x, p.Y+y).Mul(stride)
			cost := costs[cell.Y*width+cell.X]
			if cost != terrain.Open { // Footprints and polygons are drawn apart.
				cost = ground.BaseCost(terrain.Ground, cell)
			}
			if cost == terrain.Blocked && ground.BaseCost(terrain.Water, cell) != terrain.Blocked {
				cost = water
			}
			texels[y*p.Width+x] = cost
		}
	}
	f.Patch = p
	return (p.Y + p.Height) * stride
}

func (v *Viewer) putInfluence(f *frame, s *session) {
	var layer *influence.Layer
	for _, m := range v.world.Influence() {
		for _, l := range m.Layers() {
			if len(f.Layers) == s.look.Layer {
				layer = l
			}
			f.Layers = append(f.Layers, l.Name())
		}
	}
	if layer == nil || !s.look.shows("influence") || layer == s.told.layer && f.Tick == s.told.layerTick {
		return
	}
	s.told.layer, s.told.layerTick = layer, f.Tick
	r, stride := sampled(layer.Map().Config().Bounds, layer.Map().Size(), maxLayerSide)
	values := reserve[float32](f, "influence", r.Width*r.Height)
	for y := range r.Height {
		row := layer.Row(y * stride)
		for x := range r.Width {
			values[y*r.Width+x] = row[x*stride]
		}
	}
	f.Influence = &r
}

func (v *Viewer) putFog(f *frame, s *session) {
	fog := v.config.Fog
	if fog == nil || !s.look.shows("fog") {
		return
	}
	size := fog.Size()
	fog.Shades(s.look.Team, reserve[sense.Shade](f, "fog", size.X*size.Y)[:0:size.X*size.Y])
	f.Fog = &raster{geom.Rect{Min: fog.Area(image.Point{}).Min, Max: fog.Area(size.Sub(image.Pt(1, 1))).Max}, size.X, size.Y}
}
