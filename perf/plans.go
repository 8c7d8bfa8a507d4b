package perf

import (
	"cmp"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/director"
	"github.com/throng/throng/ai/goap"
	"github.com/throng/throng/ai/htn"
	"github.com/throng/throng/ai/smart"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/gripper"
	"github.com/throng/throng/kernel"
)

// attachGOAP has each agent carry four balls, which every redraw scatters again, so that its plan breaks.
func attachGOAP(w *kernel.World, config bt.Config) (func(...kernel.ID) error, func(*kernel.Batch, int), error) {
	def, start := gripper.New(4)
	domain, err := goap.Compile(def)
	if err != nil {
		return nil, nil, err
	}
	m, err := goap.Attach(w, domain, goap.Config{Name: config.Name})
	add := func(ids ...kernel.ID) error { return cmp.Or(m.Add(ids...), m.SetGoal(0, ids...)) }
	return add, func(b *kernel.Batch, row int) {
		agent, facts := m.Agent(b.IDs[row]), gripper.Scatter(start, 4, b.Rand(row).Uint64())
		for fact := range goap.Fact(len(def.Facts)) {
			agent.Set(fact, facts.Has(fact))
		}
	}, err
}

// attachHTN has teams of four capture and guard four of eight points, which every redraw changes.
func attachHTN(w *kernel.World, config bt.Config) (func(...kernel.ID) error, func(*kernel.Batch, int), error) {
	const size = 4
	wanted := kernel.AddColumn[uint8](w, "facts")
	domain, err := htn.Compile(htn.Definition{
		Predicates: []string{"wanted(?point)", "guarded(?point)", "free(?bot)"}, Notes: []string{"guarded", "free"},
		Sense: func(s *htn.Situation) {
			for i, bot := range s.Members {
				s.Add(0, htn.Value(int(wanted.Rows()[s.Members[0].Row])+i)%8)
				s.Add(2, htn.Value(bot.ID))
			}
		},
		Operators: []htn.Operator{
			{Task: "capture(?bot, ?point)", By: "?bot", If: "wanted(?point)", Effects: "not free(?bot)"},
			{Task: "guard(?bot, ?point)", By: "?bot", If: "wanted(?point)", Effects: "guarded(?point)", Tick: func(htn.Who, htn.Task) htn.Status { return htn.Running }},
		},
		Methods: []htn.Method{
			{Name: "one more", Task: "hold", If: "free(?bot), wanted(?point), not guarded(?point)", Do: "capture(?bot, ?point), guard(?bot, ?point), hold"},
			{Name: "all busy", Task: "hold"},
		},
	})
	if err != nil {
		return nil, nil, err
	}
	m, err := htn.Attach(w, domain, htn.Config{Name: config.Name})
	return func(ids ...kernel.ID) error {
		hold, err := domain.Task("hold")
		for i := 0; i < len(ids) && err == nil; i += size {
			err = m.Form(hold, ids[i:min(i+size, len(ids))]...)
		}
		return err
	}, func(b *kernel.Batch, row int) { wanted.Rows()[row] = uint8(b.Rand(row).Uint32()) }, err
}

// attachDirector makes one agent in ten a subject, whom the next nine hunt. Every redraw is a fright.
func attachDirector(w *kernel.World, config bt.Config) (func(...kernel.ID) error, func(*kernel.Batch, int), error) {
	const size = 10
	d, err := director.Compile(director.Definition{})
	if err != nil {
		return nil, nil, err
	}
	m, err := director.Attach(w, d, director.Config{Name: config.Name, Advise: true})
	add := func(ids ...kernel.ID) (err error) {
		for i := 0; i < len(ids) && err == nil; i += size {
			err = cmp.Or(m.Add(ids[i]), m.Hunt(ids[i], ids[i+1:min(i+size, len(ids))]...))
		}
		return err
	}
	return add, func(b *kernel.Batch, row int) {
		if s := m.State(b.IDs[row]); s != nil {
			s.Stress(b.Rand(row).Float32() - 0.5)
		}
	}, err
}

// smartObjects times agents with four needs, who think in every tick, among an object of two slots for every two of them.
func (s *session) smartObjects(setup Setup) error {
	return s.timeStages(setup, func() (trial, error) {
		world, err := kernel.New(kernel.Config{Workers: setup.Workers, ISA: setup.ISA, Capacity: setup.Agents})
		if err != nil {
			return trial{}, err
		}
		return trial{world: world, warmup: 100, ticks: usualTicks}, furnish(world, setup.Agents)
	}, "smart")
}

func furnish(world *kernel.World, agents int) error {
	var def smart.Definition
	var list []utility.Need
	for i, name := range []string{"food", "water", "rest", "work"} {
		list = append(list, utility.Need{Name: name, Growth: 0.02})
		def.Kinds = append(def.Kinds, smart.Kind{Name: name, Slots: []smart.Slot{{At: geom.V(0, 1)}, {At: geom.V(0, -1)}}, Offers: []smart.Offer{{
			Name: "use", Effects: map[string]float32{name: -1}, Steps: []smart.Step{{Name: "begin", Seconds: 1}, {Name: "go on", Seconds: float32(i + 1)}},
		}}})
	}
	def.Needs, _ = utility.NewNeeds(list...) // Compile refuses none
	catalog, err := smart.Compile(def)
	if err != nil {
		return err
	}
	needs, err := utility.AttachNeeds(world, def.Needs, utility.Config{Every: 10})
	if err != nil {
		return err
	}
	m, err := smart.Attach(world, catalog, needs, smart.Config{})
	places, _ := lattice(agents, 3)
	for i := 0; i < agents && err == nil; i++ {
		var id kernel.ID
		id, err = world.Spawn(kernel.Agent{Pos: places[i], Radius: Radius, MaxSpeed: 4})
		if err = cmp.Or(err, m.Add(id)); err == nil && i%2 == 0 {
			needs.Levels(id)[i/2%3] = 1
			_, err = m.Objects().Add(list[i/2%4].Name, places[i], geom.Vec2{})
		}
	}
	return err
}
