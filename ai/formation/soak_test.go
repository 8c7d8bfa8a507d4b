package formation_test

import (
	"errors"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// Whatever a game has done, the formations that are left come to rest once it stops.
func TestSettlesAfterRandomCalls(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 9))
		d := newDrill(t, kernel.Config{Terrain: walled(t, 96, 96, image.Rect(46, 0, 49, 70)), Dt: []float32{0.05, 0.1, 0.03}[seed%3]})
		point := func() geom.Vec2 { return geom.V(random.Float32(), random.Float32()).Scale(96) }
		var formations []formation.ID
		for range 120 {
			d.block(point().Scale(0.9).Add(geom.V(4, 4)), 1, 1, 0.4+float32(random.IntN(2))/2, 4+float32(random.IntN(3)))
			some := d.ids[random.IntN(len(d.ids)):]
			shapes := []formation.Shape{{}, formation.Line(9), formation.Wedge(), formation.Ring(0), formation.Column(1)}
			plan := formation.Plan{At: point().Scale(1.1), Shape: shapes[random.IntN(len(shapes))], Hurry: random.IntN(3) == 0}
			var id formation.ID
			if len(formations) > 0 {
				id = formations[random.IntN(len(formations))]
			}
			var err error
			switch random.IntN(12) {
			case 0:
				err = d.Redirect(id, plan)
			case 1:
				err = d.Join(id, some[0])
			case 2:
				err = d.Disband(id)
			case 3:
				err = d.world.Remove(some[0])
			case 4:
				err = d.world.Suspend(some[0])
			case 5:
				err = d.world.Resume(some[0], point())
			case 6:
				err = d.world.Move(some[:1], kernel.Stop())
			case 7:
				_, err = d.world.Place(terrain.Footprint{Cells: image.Rect(0, 0, 3, 3).Add(image.Pt(random.IntN(90), random.IntN(90)))})
			default:
				id, err = d.Move(some[:min(len(some), 12)], plan)
				formations = append(formations, id)
			}
			if err != nil && !errors.Is(err, kernel.ErrStale) && !errors.Is(err, kernel.ErrInvalid) {
				t.Fatal(err)
			}
			d.run(float32(random.IntN(4)) / 10)
		}
		for _, d.id = range formations {
			d.until("at rest", 200, func() bool {
				status, err := d.Status(d.id)
				return err != nil || status.Phase == formation.Formed
			})
		}
	}
}
