// Package utility chooses what an agent does by scoring its options.
//
// A [Reasoner] multiplies considerations, each an input through a [Curve]. [Attach] runs one in a World, and a
// [Runner] without. [Needs] instead choose whatever leaves an agent least discontented.
package utility

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/ai/utility/internal/kernels"
	"github.com/throng/throng/geom"
)

// MaxActions is the most that a Definition may have, and also the most inputs, and considerations of one action.
const MaxActions = 1024

// None stands for no action, which is the choice when all score zero.
const None = -1

// Input is a number that agents decide by. NaN counts as a Consideration's From.
// [ai.Input] has the fields.
type Input = ai.Input

// Agent is whom a hook is about.
// [ai.Agent] has the fields.
type Agent = ai.Agent

// Consideration is one factor of an action's score. A factor of zero is a veto.
type Consideration struct {
	Input string
	// From and To are the values of the input that map to 0 and to 1, beyond which it is clamped.
	// From may be the greater. If both are zero, they are 0 and 1.
	From, To float32
	Curve    Curve
}

// Action is something that an agent may choose.
type Action struct {
	Name           string
	Weight         float32 // multiplies the score; zero means 1
	Considerations []Consideration
	// Commitment is the seconds for which the action is kept once chosen, unless its score falls to zero.
	Commitment float32
	// Urgent has the action chosen whenever it has the best score, whatever commitment or luck may say.
	Urgent bool
	// Start and End, if set, are called when the action is chosen and, exactly once, when it stops being so.
	// They run after the thinking, one at a time, and may change the World.
	Start, End func(Agent)
}

// Definition describes a choice.
type Definition struct {
	Inputs  []Input
	Actions []Action
	// Inertia is the share by which the present action's score is raised, such as 0.25.
	Inertia float32
	// Among, if above 1, has agents choose among so many of the best, with odds in proportion to the scores.
	// An agent keeps its random number until a commitment runs out or it is Reset, so it does not dither.
	Among int
}

// Reasoner is a compiled Definition. It never changes, and may be shared by any number of agents and goroutines.
type Reasoner struct {
	inputs  []Input // those that are used
	actions []Action
	modes   []mind.Mode
	scoring kernels.Scoring // without its block of agents
}

// Compile checks a definition.
func Compile(d Definition) (*Reasoner, error) {
	err := cmp.Or(
		check.Range("the number of actions", len(d.Actions), 1, MaxActions),
		check.Range("the number of inputs", len(d.Inputs), 0, MaxActions),
		check.Range("Inertia", d.Inertia, 0, 1e3), check.Range("Among", d.Among, 0, MaxActions),
		check.Names("action", d.Actions, func(a Action) string { return a.Name }), mind.CheckInputs(d.Inputs),
	)
	if err != nil {
		return nil, err
	}
	r := &Reasoner{actions: slices.Clone(d.Actions), scoring: kernels.Scoring{Bonus: 1 + d.Inertia, Among: min(d.Among, len(d.Actions))}}
	for _, action := range d.Actions {
		if err := r.add(action, d.Inputs); err != nil {
			return nil, fmt.Errorf("action %q: %w", action.Name, err)
		}
	}
	return r, nil
}

func (r *Reasoner) add(action Action, inputs []Input) error {
	count := len(action.Considerations)
	err := cmp.Or(
		check.Range("Weight", action.Weight, 0, 1e9), check.Seconds("Commitment", action.Commitment),
		check.Range("the number of considerations", count, 0, MaxActions),
	)
	if err != nil {
		return err
	}
	for _, c := range action.Considerations {
		if err := r.consider(c, inputs); err != nil {
			return fmt.Errorf("the consideration of %q: %w", c.Input, err)
		}
	}
	r.modes = append(r.modes, mind.Mode{Enter: action.Start, Exit: action.End})
	r.scoring.Actions = append(r.scoring.Actions, kernels.Action{
		End: len(r.scoring.Considerations), Weight: cmp.Or(action.Weight, 1), Compensation: 1 - 1/float32(max(count, 1)),
	})
	return nil
}

func (r *Reasoner) consider(c Consideration, inputs []Input) error {
	named := func(in Input) bool { return in.Name == c.Input }
	if !slices.ContainsFunc(r.inputs, named) {
		index := slices.IndexFunc(inputs, named)
		if index < 0 {
			return check.Invalid("there is no such input")
		}
		r.inputs = append(r.inputs, inputs[index])
	}
	if c.From == 0 && c.To == 0 {
		c.To = 1
	}
	span := c.To - c.From
	scale := 1 / span
	if !geom.Finite(scale) || scale == 0 {
		return check.Invalid("From is %v and To is %v, and they must be finite and differ", c.From, c.To)
	}
	if span*scale < 1 { // To must reach 1 exactly, for a Step there, or an inverted curve's veto
		scale *= 1 + 1.0/(1<<23)
	}
	c.Curve.addTo(&r.scoring, kernels.Consideration{Input: kernels.Block * slices.IndexFunc(r.inputs, named), From: c.From, Scale: scale})
	return c.Curve.err
}

// State is all that an agent remembers. It is plain data, and the zero State has chosen nothing yet.
type State struct {
	action int32   // plus one
	since  uint32  // the tick on which its commitment began
	score  float32 // on that tick
	luck   float32 // one less its random number; zero until it has one
}

// Choice returns the index of the chosen action, or None.
func (s *State) Choice() int { return int(s.action) - 1 }
