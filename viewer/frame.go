package viewer

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// selectedBit is set in the state of an agent that is selected.
const selectedBit = 0x80

// frame is one message to a browser: binary parts, each at a multiple of four bytes, then the
// rest of this struct as JSON, then the length of that. web/protocol.js reads it.
type frame struct {
	data  []byte
	Parts map[string][2]int `json:"parts"` // the offset and the length of each

	Setup    *setup      `json:"setup,omitempty"` // in the first frame of each World
	Tick     uint64      `json:"tick"`
	Agents   int         `json:"agents"`
	Selected int         `json:"selected"`
	Obedient int         `json:"obedient"` // of the selected
	Paused   bool        `json:"paused"`
	Speed    float64     `json:"speed"`
	Times    *stageTimes `json:"times"`
	Cost     float64     `json:"cost"` // the milliseconds that the frame before took to make

	Layers    []string   `json:"layers,omitempty"`
	Patch     *patch     `json:"patch,omitempty"`
	Influence *raster    `json:"influence,omitempty"` // once a tick
	Fog       *raster    `json:"fog,omitempty"`
	Labels    []label    `json:"labels,omitempty"`
	Status    []panelRow `json:"status,omitempty"`
	Banner    string     `json:"banner,omitempty"`
	Notices   []string   `json:"notices,omitempty"`
	Objection string     `json:"objection,omitempty"` // to using the tool in hand where the pointer is
	Subject   *subject   `json:"subject,omitempty"`
}

// setup is what never changes for a World.
type setup struct {
	Title    string      `json:"title"`
	Detail   string      `json:"detail"`
	Dt       float32     `json:"dt"`
	Extent   geom.Rect   `json:"extent"` // what to show at first
	Ground   *raster     `json:"ground,omitempty"`
	CellSize float32     `json:"cellSize"`
	Tools    []toolSetup `json:"tools,omitempty"`
	Overlays []string    `json:"overlays,omitempty"`
	Routes   bool        `json:"routes"`
	FogTeams []int       `json:"fogTeams,omitempty"`
	Paced    bool        `json:"paced"`
	Restart  bool        `json:"restart"`
	Orders   bool        `json:"orders"`
}

type toolSetup struct {
	Name   string `json:"name"`
	Hint   string `json:"hint"`
	Cells  [2]int `json:"cells"`
	Drag   bool   `json:"drag"`
	Button bool   `json:"button"`
}

// told is what a browser has been sent, and keeps.
type told struct {
	setup     bool
	ground    uint64          // the terrain's version
	owed      image.Rectangle // the cells that it still lacks
	walls     []terrain.Wall
	layer     *influence.Layer
	layerTick uint64
}

// reserve adds a part of n values for the caller to fill, before it adds another.
// Browsers, and all the machines that Throng runs on, are little-endian.
func reserve[T any](f *frame, name string, n int) []T {
	var value T
	start, size := (len(f.data)+3)&^3, n*int(unsafe.Sizeof(value))
	// The spare byte keeps the pointer to an empty part inside the buffer.
	f.data = slices.Grow(f.data, start-len(f.data)+size+1)[:start+size]
	f.Parts[name] = [2]int{start, size}
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&f.data[start])), n)
}

func put[T any](f *frame, name string, values []T) []T {
	part := reserve[T](f, name, len(values))
	copy(part, values)
	return part
}

// compose writes a browser's next frame over its last.
func (v *Viewer) compose(s *session, buffer []byte) []byte {
	f := &frame{
		data: buffer[:0], Parts: map[string][2]int{}, Tick: v.world.Tick(), Agents: v.world.Len(),
		Paused: v.paused, Speed: v.speed, Times: &v.times, Cost: millis(s.frameTime), Notices: s.notices,
	}
	s.notices = nil
	if !s.told.setup {
		f.Setup = v.setup()
	}
	v.putAgents(f, s)
	v.putGround(f, s)
	v.putInfluence(f, s)
	v.putFog(f, s)
	s.told.setup = true

	c, area := &s.canvas, s.look.Area
	area = area.Grow(max(area.Size().X, area.Size().Y) / 4)
	if s.look.Pixel == 0 { // It has not said yet where it looks.
		area = geom.Rect{}.Grow(kernel.MaxCoord)
	}
	c.reset(area)
	v.drawBuilt(c, s)
	put(f, "under", c.marks)

	c.reset(area)
	v.drawRoutes(c, s)
	if v.config.Draw != nil {
		v.config.Draw(c)
	}
	var status Panel
	if v.config.Status != nil {
		v.config.Status(&status)
	}
	f.Status, f.Banner, f.Subject = status.rows, status.banner, v.inspect(c, s)
	v.drawPreview(c, s)
	f.Objection, f.Labels = v.drawGhost(c, s), c.labels
	put(f, "over", c.marks)

	text, err := json.Marshal(f)
	if err != nil { // Only a number that is not finite can fail, and each has been checked.
		panic(err)
	}
	return binary.LittleEndian.AppendUint32(append(f.data, text...), uint32(len(text)))
}

// putAgents copies the columns as they are, which costs the simulation less than packing them would.
func (v *Viewer) putAgents(f *frame, s *session) {
	view := v.world.View()
	put(f, "x", view.X)
	put(f, "y", view.Y)
	put(f, "vx", view.VX)
	put(f, "vy", view.VY)
	put(f, "radius", view.Radius)
	states, alive := put(f, "state", view.State), s.selected[:0]
	for _, id := range s.selected {
		if row, ok := v.world.Row(id); ok {
			states[row] |= selectedBit
			if alive = append(alive, id); v.config.Player.Has(view.Team[row]) {
				f.Obedient++
			}
		}
	}
	s.selected, f.Selected = alive, len(alive)
	colors := reserve[color.RGBA](f, "color", len(view.IDs))
	if paint := v.config.Color; paint != nil {
		for row := range colors {
			colors[row] = paint(row)
		}
		return
	}
	for row, team := range view.Team {
		colors[row] = TeamColor(team)
	}
}

func (v *Viewer) setup() *setup {
	c, view := v.world.Config(), v.world.View()
	s := &setup{
		Title:  cmp.Or(v.config.Title, "World"),
		Detail: fmt.Sprintf("%v model · %v · workers: %d", c.Model, c.ISA, c.Workers),
		Dt:     c.Dt, Extent: v.extent(), Overlays: v.config.Overlays,
		Routes: c.Model == kernel.Crowd && !c.Terrain.Endless(),
		Paced:  v.paced, Restart: v.config.Restart != nil, Orders: v.config.Player != 0,
	}
	if !c.Terrain.Endless() {
		ground, _ := groundRaster(c.Terrain)
		s.Ground, s.CellSize = &ground, c.Terrain.CellSize()
	}
	for _, t := range v.config.Tools {
		s.Tools = append(s.Tools, toolSetup{t.Name, t.Hint, [2]int{max(t.Cells.X, 1), max(t.Cells.Y, 1)}, t.Drag, t.Button})
	}
	if v.config.Fog != nil {
		// The player's first team leads, and the others that have agents follow.
		first := bits.TrailingZeros64(uint64(v.config.Player)) % kernel.MaxTeams
		s.FogTeams = []int{first}
		for team, present := 0, kernel.TeamsOf(view.Team...); team < kernel.MaxTeams; team++ {
			if team != first && present.Has(kernel.Team(team)) {
				s.FogTeams = append(s.FogTeams, team)
			}
		}
	}
	return s
}

// extent returns the map, or on the endless plane, where the agents and obstacles are.
func (v *Viewer) extent() geom.Rect {
	ground, view := v.world.Config().Terrain, v.world.View()
	if !ground.Endless() {
		return ground.Bounds()
	}
	if len(view.IDs) == 0 {
		return geom.Rect{}.Grow(50)
	}
	area := geom.Rect{Min: view.Pos(0), Max: view.Pos(0)}
	for row := range view.IDs {
		area = area.Include(view.Pos(row))
	}
	for _, wall := range obstacleWalls(ground) {
		area = area.Include(wall.A).Include(wall.B)
	}
	return area.Grow(20 * view.Radius[0])
}
