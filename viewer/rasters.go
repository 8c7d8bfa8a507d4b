package viewer

import (
	"image"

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

// putGround sends the cells that may have changed, and the polygons if there are new ones.
func (v *Viewer) putGround(f *frame, s *session) {
	ground := v.world.Config().Terrain
	if s.told.setup && s.told.ground == ground.Version() {
		return
	}
	if walls := obstacleWalls(ground); len(walls) != s.told.walls {
		s.told.walls = len(walls)
		edges := reserve[mark](f, "walls", len(walls))
		for i, wall := range walls {
			edges[i] = mark{a: wall.A, b: wall.B, shape: shapeLine, color: Grey}
		}
	}
	cells := ground.Cells()
	if s.told.setup {
		cells = image.Rectangle{}
		for _, change := range ground.Changes(s.told.ground, nil) {
			cells = cells.Union(change.Cells)
		}
	}
	if s.told.ground = ground.Version(); cells.Empty() {
		return
	}
	_, stride := groundRaster(ground)
	p := &patch{X: cells.Min.X / stride, Y: cells.Min.Y / stride}
	p.Width, p.Height = ceilDiv(cells.Max.X, stride)-p.X, ceilDiv(cells.Max.Y, stride)-p.Y
	texels := reserve[uint8](f, "ground", p.Width*p.Height)
	for y := range p.Height {
		for x := range p.Width {
			cell := image.Pt(p.X+x, p.Y+y).Mul(stride)
			cost := ground.BaseCost(terrain.Ground, cell)
			if cost == terrain.Blocked && ground.BaseCost(terrain.Water, cell) != terrain.Blocked {
				cost = water
			}
			texels[y*p.Width+x] = cost
		}
	}
	f.Patch = p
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
