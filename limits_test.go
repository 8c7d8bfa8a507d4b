package throng_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/command"
	"github.com/throng/throng/ai/formation/match"
	"github.com/throng/throng/ai/goap"
	"github.com/throng/throng/ai/htn"
	"github.com/throng/throng/ai/rule"
	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/ai/smart"
	"github.com/throng/throng/ai/token"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/boids"
	"github.com/throng/throng/flow"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/nav/mesh/obj"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/wire"
)

var limits = map[string]float64{
	"kernel.MaxAgents": kernel.MaxAgents, "kernel.MaxCoord": kernel.MaxCoord, "kernel.MinTime": kernel.MinTime,
	"kernel.MaxTime": kernel.MaxTime, "kernel.MaxTeams": kernel.MaxTeams, "kernel.MaxWorkers": kernel.MaxWorkers,
	"kernel.MaxNeighbors": kernel.MaxNeighbors, "kernel.MaxPlaces": kernel.MaxPlaces, "kernel.MinRadius": kernel.MinRadius,
	"kernel.MaxRadius": kernel.MaxRadius, "kernel.MaxSpeed": kernel.MaxSpeed, "kernel.MinMass": kernel.MinMass,
	"kernel.MaxMass": kernel.MaxMass, "kernel.MaxPriority": kernel.MaxPriority, "kernel.MinAccel": kernel.MinAccel,
	"kernel.MaxAccel": kernel.MaxAccel, "kernel.MinTurnRate": kernel.MinTurnRate, "kernel.MaxTurnRate": kernel.MaxTurnRate,
	"boids.MaxFlocks": boids.MaxFlocks,
	"flow.MaxRadius":  flow.MaxRadius, "flow.MaxRoutes": flow.MaxRoutes, "flow.MaxLinks": flow.MaxLinks,
	"flow.MaxExtraCost": flow.MaxExtraCost, "flow.MinCacheBytes": flow.MinCacheBytes,
	"terrain.MaxSide": terrain.MaxSide, "terrain.MaxCells": terrain.MaxCells, "terrain.MinCellSize": terrain.MinCellSize,
	"terrain.MaxCellSize": terrain.MaxCellSize, "terrain.MaxCost": float64(terrain.MaxCost), "terrain.NumClasses": terrain.NumClasses,
	"terrain.MaxPolygonPoints": terrain.MaxPolygonPoints, "terrain.MaxObstaclePoints": terrain.MaxObstaclePoints, "terrain.MaxCoordinate": terrain.MaxCoordinate,
	"astar.MaxWeight": astar.MaxWeight, "astar.MaxLandmarks": astar.MaxLandmarks,
	"mesh.MaxRadiusCells": mesh.MaxRadiusCells, "mesh.MaxLinks": mesh.MaxLinks,
	"influence.MaxSide": influence.MaxSide, "influence.MaxCells": influence.MaxCells, "influence.MaxScale": influence.MaxScale,
	"influence.MaxReach": influence.MaxReach, "influence.MaxLayers": influence.MaxLayers, "influence.MaxSteps": influence.MaxSteps,
	"influence.MaxEvery": influence.MaxEvery, "influence.MaxValue": influence.MaxValue,
	"sense.MaxProfiles": sense.MaxProfiles, "sense.MaxPostures": sense.MaxPostures, "sense.MaxPoints": sense.MaxPoints,
	"sense.MaxContacts": sense.MaxContacts, "sense.MaxLoudness": sense.MaxLoudness, "sense.MaxFogSide": sense.MaxFogSide,
	"match.MaxUnits": match.MaxUnits, "match.MaxCoord": match.MaxCoord,
	"command.MaxCommands": command.MaxCommands,
	"token.MaxFighters":   token.MaxFighters, "token.MaxAttacks": token.MaxAttacks, "token.MaxPool": token.MaxPool,
	"token.MaxWeight": token.MaxWeight,
	"rule.MaxStates":  rule.MaxStates, "rule.MaxEvents": rule.MaxEvents, "rule.MaxColumns": rule.MaxColumns,
	"bt.MaxNodes": bt.MaxNodes, "bt.MaxDepth": bt.MaxDepth, "bt.MaxLocks": bt.MaxLocks,
	"utility.MaxActions": utility.MaxActions, "utility.MaxNeeds": utility.MaxNeeds,
	"goap.MaxFacts": goap.MaxFacts, "goap.MaxActions": goap.MaxActions, "goap.MaxGoals": goap.MaxGoals,
	"goap.MaxCost": goap.MaxCost, "goap.MaxBudget": goap.MaxBudget,
	"htn.MaxArgs": htn.MaxArgs, "htn.MaxConditions": htn.MaxConditions, "htn.MaxRules": htn.MaxRules,
	"htn.MaxMembers": htn.MaxMembers, "htn.MaxBudget": htn.MaxBudget,
	"smart.MaxObjects": smart.MaxObjects, "smart.MaxKinds": smart.MaxKinds, "smart.MaxSteps": smart.MaxSteps,
	"smart.MaxStates": smart.MaxStates, "smart.MaxSlots": smart.MaxSlots, "smart.MaxOffers": smart.MaxOffers,
	"wire.MaxCalls":   wire.MaxCalls,
	"obj.MaxVertices": obj.MaxVertices, "obj.MaxTriangles": obj.MaxTriangles, "obj.MaxFaceCorners": obj.MaxFaceCorners,
}

// A row of the table gives its figures in the order of its constants.
func TestTheTableOfLimitsAgreesWithTheConstants(t *testing.T) {
	figure, checked := regexp.MustCompile(`\d[\d,]*(e-?\d+)?`), map[string]bool{}
	for row := range strings.Lines(read(t, "docs/limits.md")) {
		cells := strings.Split(row, "|")
		if len(cells) < 5 {
			continue
		}
		figures, names := figure.FindAllString(cells[3], -1), inline.FindAllString(cells[4], -1)
		if len(names) > 0 && len(names) != len(figures) {
			t.Fatalf("the figures and the constants do not pair up in %s", row)
		}
		for i, name := range names {
			name = strings.Trim(name, "`")
			checked[name] = true
			if stated, _ := strconv.ParseFloat(strings.ReplaceAll(figures[i], ",", ""), 64); stated != limits[name] {
				t.Errorf("%s is stated as %s, and is %v here", name, figures[i], limits[name])
			}
		}
	}
	if len(checked) != len(limits) {
		t.Errorf("the table has %d of %d constants", len(checked), len(limits))
	}
}
