package mesh

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh/internal/voxel"
	"github.com/throng/throng/terrain"
)

// Level is the triangles of a 3D scene. One can walk on the side from which a triangle runs anticlockwise.
type Level struct {
	Vertices  [][3]float32 // x, y, z
	Triangles [][3]int32   // indices into Vertices
}

// BakeConfig describes a body and the voxels, in world units. A zero field means its default, which suits
// a person and metres. The other lengths scale with Height.
type BakeConfig struct {
	Height      float32 // the headroom that the body needs: 2
	Radius      float32 // 0.6; it is rounded up to whole voxels
	MaxStep     float32 // the highest step, less than Height: 0.9
	MaxSlope    float32 // in degrees, below 90: 45
	VoxelSize   float32 // half the radius
	VoxelHeight float32 // 0.2
	// ZUp makes z the height, and (x, y) the plane. Without it y is the height, and a Point's Y is the level's z.
	ZUp bool
}

// rounding keeps a length that is a whole number of voxels, such as 0.6 in 0.3, from counting as one more or less.
const rounding = 1e-4

func (c *BakeConfig) complete() error {
	c.Height = cmp.Or(c.Height, 2)
	c.Radius, c.MaxStep, c.MaxSlope = cmp.Or(c.Radius, c.Height*0.3), cmp.Or(c.MaxStep, c.Height*0.45), cmp.Or(c.MaxSlope, 45)
	c.VoxelSize, c.VoxelHeight = cmp.Or(c.VoxelSize, c.Radius/2), cmp.Or(c.VoxelHeight, c.Height/10)
	names := [...]string{"Height", "Radius", "MaxStep", "MaxSlope", "VoxelSize", "VoxelHeight"}
	for i, value := range [...]float32{c.Height, c.Radius, c.MaxStep, c.MaxSlope, c.VoxelSize, c.VoxelHeight} {
		if !geom.Finite(value) || value <= 0 {
			return fmt.Errorf("%s must be finite and positive, not %v", names[i], value)
		}
	}
	switch {
	case c.MaxSlope >= 90:
		return fmt.Errorf("MaxSlope must be below 90 degrees, not %v", c.MaxSlope)
	case c.MaxStep >= c.Height:
		return fmt.Errorf("MaxStep, %v, must be less than Height, %v", c.MaxStep, c.Height)
	case c.Radius/c.VoxelSize > MaxRadiusCells:
		return fmt.Errorf("a radius of %v is more than %d voxels of %v", c.Radius, MaxRadiusCells, c.VoxelSize)
	case c.VoxelHeight > c.MaxStep:
		return fmt.Errorf("VoxelHeight, %v, must be at most MaxStep, %v, or no slope could be climbed", c.VoxelHeight, c.MaxStep)
	case c.Height/c.VoxelHeight > voxel.MaxHeight:
		return fmt.Errorf("a height of %v is more than %d voxels of %v", c.Height, voxel.MaxHeight, c.VoxelHeight)
	}
	return nil
}

func (c *BakeConfig) body() voxel.Body {
	up := func(voxels float32) int32 { return max(int32(math.Ceil(float64(voxels)-rounding)), 1) }
	return voxel.Body{Radius: up(c.Radius / c.VoxelSize), Height: up(c.Height / c.VoxelHeight), Climb: int32(c.MaxStep/c.VoxelHeight + rounding)}
}

func (c *BakeConfig) point(v [3]float32) Point {
	if c.ZUp {
		return Point{geom.V(v[0], v[1]), v[2]}
	}
	return Point{geom.V(v[0], v[2]), v[1]}
}

// Bake returns the mesh of where a body can walk in a level.
func Bake(level Level, config BakeConfig) (*Mesh, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	low, high, err := level.bounds(&config)
	if err != nil {
		return nil, err
	}
	count := func(from, to, size float32) int {
		return int(min(max(math.Ceil((float64(to)-float64(from))/float64(size)), 1), math.MaxInt32))
	}
	width, depth := count(low.X, high.X, config.VoxelSize), count(low.Y, high.Y, config.VoxelSize)
	if err := terrain.CheckSize(width, depth); err != nil {
		return nil, fmt.Errorf("the level measures %v x %v, which is too much for voxels of %v: %w", high.X-low.X, high.Y-low.Y, config.VoxelSize, err)
	}
	if count(low.Height, high.Height, config.VoxelHeight) > voxel.MaxHeight {
		return nil, fmt.Errorf("the level is %v high, which is more than %d voxels of %v", high.Height-low.Height, voxel.MaxHeight, config.VoxelHeight)
	}
	scene := level.inVoxels(&config, low, width, depth)

	m := &Mesh{climb: config.MaxStep, tolerance: config.VoxelHeight}
	m.reset(frame{widen(low.Vec2), float64(config.VoxelSize) / cellSteps, tilesFor(width, depth, tileCells)}, config.Radius)
	source := levelSource{Floors: scene.Floors(config.body()), mesh: m, width: width, depth: depth, base: low.Height, voxelHeight: config.VoxelHeight}
	if err := source.separateLayers(); err != nil {
		return nil, err
	}
	if m.rebuild(source.cutTile); m.polys == 0 {
		return nil, fmt.Errorf("a body of radius %v and height %v can stand nowhere in the level: check its scale, which axis is up, and that floors face up", config.Radius, config.Height)
	}
	return m, nil
}

// bounds checks the level, and returns the box round its triangles.
func (l *Level) bounds(config *BakeConfig) (low, high Point, err error) {
	if len(l.Triangles) == 0 {
		return low, high, errors.New("the level has no triangles")
	}
	used := make([]bool, len(l.Vertices))
	for i, triangle := range l.Triangles {
		for _, index := range triangle {
			if index < 0 || int(index) >= len(used) {
				return low, high, fmt.Errorf("triangle %d names vertex %d, and there are %d", i, index, len(used))
			}
			used[index] = true
		}
	}
	low = config.point(l.Vertices[l.Triangles[0][0]])
	box, bottom, top := geom.Rect{Min: low.Vec2, Max: low.Vec2}, low.Height, low.Height
	for i, v := range l.Vertices {
		if p := config.point(v); used[i] && !p.finite() {
			return low, high, fmt.Errorf("vertex %d is not finite: %v", i, v)
		} else if used[i] {
			box, bottom, top = box.Include(p.Vec2), min(bottom, p.Height), max(top, p.Height)
		}
	}
	return Point{box.Min, bottom}, Point{box.Max, top}, nil
}

func (l *Level) inVoxels(config *BakeConfig, low Point, width, depth int) *voxel.Scene {
	scene := &voxel.Scene{Width: width, Depth: depth, Triangles: l.Triangles,
		Vertices: make([]voxel.Vertex, len(l.Vertices)), Walkable: make([]bool, len(l.Triangles))}
	for i, v := range l.Vertices {
		p := config.point(v)
		scene.Vertices[i] = voxel.Vertex{X: (p.X - low.X) / config.VoxelSize, Y: (p.Y - low.Y) / config.VoxelSize, H: (p.Height - low.Height) / config.VoxelHeight}
	}
	slope := widen(geom.Direction(config.MaxSlope * (math.Pi / 180)))
	upwards := -1.0 // With y up, (x, z) is seen from below.
	if config.ZUp {
		upwards = 1
	}
	for i, triangle := range l.Triangles {
		a, b, c := config.point(l.Vertices[triangle[0]]), config.point(l.Vertices[triangle[1]]), config.point(l.Vertices[triangle[2]])
		u, v := widen(b.Sub(a.Vec2)), widen(c.Sub(a.Vec2))
		up, aside := upwards*u.cross(v), u.scale(float64(c.Height-a.Height)).sub(v.scale(float64(b.Height-a.Height))).length()
		scene.Walkable[i] = up > 0 && aside*slope.x <= up*slope.y*(1+rounding)
	}
	return scene
}
