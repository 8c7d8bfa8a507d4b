package viewer

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// Config says how a World is shown and played. The zero Config works.
//
// Its functions are called between steps, on the goroutine that calls [Viewer.Run] or [Viewer.Update].
// Those that draw or describe are called only while a browser is watching, so they must change nothing.
type Config struct {
	Title string
	// Addr is where to listen. The default is 127.0.0.1:7117, or any free port if that is taken.
	// Without a host it means loopback. Whoever can reach it can play: there is no password.
	Addr string
	// Step makes one tick of the game for Run. The default is the World's Step.
	Step   func()
	Paused bool // at the start
	// Restart, if set, gives the page a button that puts a new game in this one's place.
	// It should close the old World. The new Addr is ignored.
	Restart func() (*kernel.World, Config, error)

	Player   kernel.Teams // the teams that take the player's orders; zero means all
	NoOrders bool         // none does
	// Ordered is told of the agents that the player has just given an order.
	Ordered func(ids []kernel.ID)
	// Formations makes the formations that the player draws march in shape. Without it each agent walks to its place.
	Formations *formation.Manager
	// Tools are what else the player can do. Nil means [BuildTools].
	Tools []Tool

	// Color is the colour of the agent in a row. The default is its [TeamColor].
	Color          func(row int) color.RGBA
	FootprintColor func(terrain.FootprintID) color.RGBA
	Draw           func(*Canvas)           // the game's own marks, over the agents
	Status         func(*Panel)            // the game's figures
	Inspect        func(kernel.ID, *Panel) // what the game knows of the selected agent
	Fog            *sense.Fog              // for the overlay. The World's influence maps are found without help
	// Overlays are on when the page opens: any of flow, sectors, density, influence and fog.
	Overlays []string
}

var overlayNames = []string{"flow", "sectors", "density", "influence", "fog"}

func (c Config) resolve(world *kernel.World) (Config, error) {
	if world == nil {
		return c, errors.New("viewer: the World is nil")
	}
	if c.Step == nil {
		c.Step = world.Step
	}
	if c.Tools == nil {
		c.Tools = BuildTools(world)
	}
	if c.NoOrders {
		c.Player = 0
	} else if c.Player == 0 {
		c.Player = ^kernel.Teams(0)
	}
	for _, name := range c.Overlays {
		if !slices.Contains(overlayNames, name) {
			return c, fmt.Errorf("viewer: no overlay is named %q; there are: %s", name, strings.Join(overlayNames, ", "))
		}
	}
	for _, t := range c.Tools {
		if t.Use == nil {
			return c, fmt.Errorf("viewer: the tool %q has no Use", t.Name)
		}
		if t.Cells.X < 0 || t.Cells.Y < 0 {
			return c, fmt.Errorf("viewer: the tool %q has the negative size %v", t.Name, t.Cells)
		}
	}
	return c, nil
}

// Tool is something that the player can do with a click.
type Tool struct {
	Name, Hint string
	Cells      image.Point // the size of the ghost under the pointer; zero means one cell
	Range      float32     // of a circle round the ghost
	Drag       bool        // dragging repeats it, as for a wall
	Button     bool        // it acts as soon as it is chosen, and needs no place
	// Use does it. An error is shown to the player as the reason for refusing.
	Use func(Click) error
	// Check, if set, tells what Use would say, while the pointer hovers. It must change nothing.
	Check func(Click) error
}

// Click is where a Tool is used.
type Click struct {
	Pos      geom.Vec2       // the pointer
	Cells    image.Rectangle // the ghost, which may be partly off the map
	Selected []kernel.ID     // those of the selection that take the player's orders
}

// BuildTools returns tools that place buildings and walls and take them away, or none for a World without cells.
func BuildTools(world *kernel.World) []Tool {
	ground := world.Config().Terrain
	if ground.Endless() {
		return []Tool{}
	}
	vacant := func(c Click) error {
		if !c.Cells.In(ground.Cells()) {
			return errors.New("that is off the map")
		}
		for y := c.Cells.Min.Y; y < c.Cells.Max.Y; y++ {
			for x := c.Cells.Min.X; x < c.Cells.Max.X; x++ {
				if !ground.SolidCell(terrain.Ground, image.Pt(x, y)) {
					return nil
				}
			}
		}
		return errors.New("there is no open ground there")
	}
	build := func(c Click) error {
		err := vacant(c)
		if err == nil {
			_, err = world.Place(terrain.Footprint{Cells: c.Cells})
		}
		return err
	}
	standing := func(c Click) (terrain.FootprintID, error) {
		for class := range terrain.Class(terrain.NumClasses) {
			if id, ok := ground.FootprintAt(class, c.Cells.Min); ok {
				return id, nil
			}
		}
		return 0, errors.New("nothing is built there")
	}
	return []Tool{
		{Name: "Build", Hint: "Click to place a building", Cells: image.Pt(6, 6), Use: build, Check: vacant},
		{Name: "Wall", Hint: "Drag to draw a wall", Cells: image.Pt(2, 2), Drag: true, Use: build, Check: vacant},
		{Name: "Demolish", Hint: "Click or drag over what is built", Drag: true, Use: func(c Click) error {
			id, err := standing(c)
			if err != nil {
				return err
			}
			return world.Lift(id)
		}},
	}
}
