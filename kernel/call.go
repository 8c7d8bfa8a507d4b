package kernel

import (
	"fmt"
	"image"
	"reflect"
	"strings"

	"github.com/throng/throng/boids"
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/terrain"
)

// Op names a method that changes a World.
type Op uint8

// The methods, each with the fields of a [Call] that are its arguments, in order.
// The numbers are stored in replays: add new ones at the end.
const (
	OpMove               Op = iota + 1 // IDs, Goal
	OpMoveEach                         // IDs, Points
	OpNewOrder                         // Goal
	OpJoin                             // Order, IDs
	OpRetarget                         // Order, Goal
	OpRelease                          // Order
	OpNote                             // Data: the game's own, such as a build order or chat. The World ignores it
	OpSpawn                            // Agent
	OpRemove                           // ID
	OpTeleport                         // ID, Vec
	OpSuspend                          // ID
	OpResume                           // ID, Vec
	OpSetVelocity                      // ID, Vec
	OpSetRadius                        // ID, Value
	OpSetMaxSpeed                      // ID, Value
	OpSetTeam                          // ID, Team
	OpSetTraits                        // ID, Traits
	OpSetHandling                      // ID, Handling
	OpSetHeading                       // ID, Vec
	OpSetFlock                         // ID, Flock
	OpImpulse                          // ID, Vec
	OpGuide                            // ID, Vec
	OpSetRelation                      // Team, OtherTeam, Relation
	OpSetPushing                       // Relation, Allowed
	OpSetDrag                          // Class, Value
	OpNewFlock                         // Rules
	OpSetFlockRules                    // Flock, Rules
	OpPlace                            // Footprint
	OpLift                             // FootprintID
	OpSetFootprintCost                 // FootprintID, Cost
	OpSetFootprintTarget               // FootprintID, FootprintTarget
	OpAddLink                          // Link
	OpSetLink                          // LinkID, Link
	OpRemoveLink                       // LinkID
	OpNewCostLayer                     // nothing
	OpStampCost                        // Layer, Vec, Radius, Value
	OpSetCosts                         // Layer, Grid
	OpClearCosts                       // Layer
	OpRemoveCostLayer                  // Layer
	OpFill                             // Classes, Cells, Cost
	OpAddObstacle                      // Points, Classes, Value
	OpSetHeight                        // Cells, Value
	OpClearHeight                      // Cells
)

var opNames = []string{
	0:      "Op(0)",
	OpMove: "Move", OpMoveEach: "MoveEach", OpNewOrder: "NewOrder", OpJoin: "Join", OpRetarget: "Retarget",
	OpRelease: "Release", OpNote: "Note", OpSpawn: "Spawn", OpRemove: "Remove", OpTeleport: "Teleport",
	OpSuspend: "Suspend", OpResume: "Resume", OpSetVelocity: "SetVelocity", OpSetRadius: "SetRadius",
	OpSetMaxSpeed: "SetMaxSpeed", OpSetTeam: "SetTeam", OpSetTraits: "SetTraits", OpSetHandling: "SetHandling",
	OpSetHeading: "SetHeading", OpSetFlock: "SetFlock", OpImpulse: "Impulse", OpGuide: "Guide",
	OpSetRelation: "SetRelation", OpSetPushing: "SetPushing", OpSetDrag: "SetDrag", OpNewFlock: "NewFlock",
	OpSetFlockRules: "SetFlockRules", OpPlace: "Place", OpLift: "Lift", OpSetFootprintCost: "SetFootprintCost",
	OpSetFootprintTarget: "SetFootprintTarget", OpAddLink: "AddLink", OpSetLink: "SetLink",
	OpRemoveLink: "RemoveLink", OpNewCostLayer: "NewCostLayer", OpStampCost: "StampCost", OpSetCosts: "SetCosts",
	OpClearCosts: "ClearCosts", OpRemoveCostLayer: "RemoveCostLayer", OpFill: "Fill", OpAddObstacle: "AddObstacle",
	OpSetHeight: "SetHeight", OpClearHeight: "ClearHeight",
}

// String returns the method's name.
func (o Op) String() string { return enum.Name(o, opNames...) }

// Call is a call of a method that changes a World, as a value that can be sent, stored and made later.
// Its [Op] says which of the fields count.
type Call struct {
	Op Op

	ID     ID
	IDs    []ID
	Order  Order
	Goal   Goal
	Points []geom.Vec2
	Data   []byte

	Vec           geom.Vec2
	Radius, Value float32

	Agent    Agent
	Traits   Traits
	Handling Handling
	Flock    Flock
	Rules    boids.Rules

	Team, OtherTeam Team
	Relation        Relation
	Allowed         bool

	FootprintID     terrain.FootprintID
	Footprint       terrain.Footprint
	FootprintTarget FootprintTarget
	Class           terrain.Class
	Classes         terrain.Classes
	Cells           image.Rectangle
	Cost            uint8

	LinkID LinkID
	Link   Link
	Layer  CostLayer
	Grid   flow.Grid
}

// Do makes a call. If the method returns an id or a handle, so does Do.
func (w *World) Do(c Call) (id uint64, err error) {
	if w.observed() {
		return tellFor[uint64](w, c)
	}
	return w.do(&c)
}

func made[T handle](id T, err error) (uint64, error) { return uint64(id), err }

type handle interface{ ~uint8 | ~int32 | ~uint64 }

func (w *World) do(c *Call) (uint64, error) {
	switch c.Op {
	case OpMove:
		return 0, w.Move(c.IDs, c.Goal)
	case OpMoveEach:
		return 0, w.MoveEach(c.IDs, c.Points)
	case OpNewOrder:
		return made(w.NewOrder(c.Goal))
	case OpJoin:
		return 0, w.Join(c.Order, c.IDs...)
	case OpRetarget:
		return 0, w.Retarget(c.Order, c.Goal)
	case OpRelease:
		return 0, w.Release(c.Order)
	case OpNote:
		return 0, w.allow(inSerial)
	case OpSpawn:
		return made(w.Spawn(c.Agent))
	case OpRemove:
		return 0, w.Remove(c.ID)
	case OpTeleport:
		return 0, w.Teleport(c.ID, c.Vec)
	case OpSuspend:
		return 0, w.Suspend(c.ID)
	case OpResume:
		return 0, w.Resume(c.ID, c.Vec)
	case OpSetVelocity:
		return 0, w.SetVelocity(c.ID, c.Vec)
	case OpSetRadius:
		return 0, w.SetRadius(c.ID, c.Value)
	case OpSetMaxSpeed:
		return 0, w.SetMaxSpeed(c.ID, c.Value)
	case OpSetTeam:
		return 0, w.SetTeam(c.ID, c.Team)
	case OpSetTraits:
		return 0, w.SetTraits(c.ID, c.Traits)
	case OpSetHandling:
		return 0, w.SetHandling(c.ID, c.Handling)
	case OpSetHeading:
		return 0, w.SetHeading(c.ID, c.Vec)
	case OpSetFlock:
		return 0, w.SetFlock(c.ID, c.Flock)
	case OpImpulse:
		return 0, w.Impulse(c.ID, c.Vec)
	case OpGuide:
		return 0, w.Guide(c.ID, c.Vec)
	case OpSetRelation:
		return 0, w.SetRelation(c.Team, c.OtherTeam, c.Relation)
	case OpSetPushing:
		return 0, w.SetPushing(c.Relation, c.Allowed)
	case OpSetDrag:
		return 0, w.SetDrag(c.Class, c.Value)
	case OpNewFlock:
		return made(w.NewFlock(c.Rules))
	case OpSetFlockRules:
		return 0, w.SetFlockRules(c.Flock, c.Rules)
	case OpPlace:
		return made(w.Place(c.Footprint))
	case OpLift:
		return 0, w.Lift(c.FootprintID)
	case OpSetFootprintCost:
		return 0, w.SetFootprintCost(c.FootprintID, c.Cost)
	case OpSetFootprintTarget:
		return 0, w.SetFootprintTarget(c.FootprintID, c.FootprintTarget)
	case OpAddLink:
		return made(w.AddLink(c.Link))
	case OpSetLink:
		return 0, w.SetLink(c.LinkID, c.Link)
	case OpRemoveLink:
		return 0, w.RemoveLink(c.LinkID)
	case OpNewCostLayer:
		return made(w.NewCostLayer())
	case OpStampCost:
		return 0, w.StampCost(c.Layer, c.Vec, c.Radius, c.Value)
	case OpSetCosts:
		return 0, w.SetCosts(c.Layer, c.Grid)
	case OpClearCosts:
		return 0, w.ClearCosts(c.Layer)
	case OpRemoveCostLayer:
		return 0, w.RemoveCostLayer(c.Layer)
	case OpFill:
		return 0, w.Fill(c.Classes, c.Cells, c.Cost)
	case OpAddObstacle:
		return 0, w.AddObstacle(c.Points, c.Classes, c.Value)
	case OpSetHeight:
		return 0, w.SetHeight(c.Cells, c.Value)
	case OpClearHeight:
		return 0, w.ClearHeight(c.Cells)
	}
	return 0, invalid("there is no method %v", c.Op)
}

// Only returns the call for those of its IDs that keep accepts. An order takes some ticks to reach all
// peers, and a World refuses it whole if one of its agents has died by then, so each peer first keeps those
// that are alive and the sender's to command. Other fields, ID among them, stay as they are.
func (c Call) Only(keep func(ID) bool) Call {
	ids, points := c.IDs, c.Points
	paired := c.Op == OpMoveEach && len(points) == len(ids)
	if c.IDs = nil; paired {
		c.Points = nil
	}
	for i, id := range ids {
		if !keep(id) {
			continue
		}
		if c.IDs = append(c.IDs, id); paired {
			c.Points = append(c.Points, points[i])
		}
	}
	return c
}

// String names the method and the fields that are not zero. It cuts long lists short.
func (c Call) String() string {
	const longest = 8
	var fields []string
	for field, value := range reflect.ValueOf(c).Fields() {
		if value.IsZero() || field.Name == "Op" {
			continue
		}
		shown, more := value.Interface(), ""
		if goal, ok := shown.(Goal); ok {
			shown = goal.Parts(nil)
		} else if grid, ok := shown.(flow.Grid); ok {
			grid.Values = grid.Values[:min(len(grid.Values), longest)]
			shown = grid
		} else if value.Kind() == reflect.Slice && value.Len() > longest {
			shown, more = value.Slice(0, longest).Interface(), fmt.Sprintf(" and %d more", value.Len()-longest)
		}
		fields = append(fields, fmt.Sprintf("%s: %+v%s", field.Name, shown, more))
	}
	return fmt.Sprintf("%v(%s)", c.Op, strings.Join(fields, ", "))
}
