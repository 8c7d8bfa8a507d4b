package utility

import (
	"fmt"
	"strings"

	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/ai/utility/internal/kernels"
)

// Breakdown is an agent's choice, and every action's score from the inputs as they are now.
type Breakdown struct {
	Choice    int     // an index into Actions, or None
	Seconds   float32 // since it was chosen
	Score     float32 // that it had then
	Committed bool    // its Commitment has yet to run out
	Actions   []ActionScore
}

// ActionScore is Weight times Bonus times each Compensated factor.
type ActionScore struct {
	Name                 string
	Score, Weight, Bonus float32 // Bonus is 1, plus the Inertia for the present action
	Factors              []Factor
}

// Factor is what has come of a Consideration.
type Factor struct {
	Input                        string
	Value, Response, Compensated float32
}

func (r *Reasoner) why(s *State, row int, dt float32, tick uint64) Breakdown {
	why := Breakdown{Choice: s.Choice(), Seconds: float32(uint32(tick)-s.since) * dt, Score: s.score, Committed: r.committed(s, dt, tick)}
	c := 0
	for index, action := range r.scoring.Actions {
		scored := ActionScore{Name: r.actions[index].Name, Score: action.Weight, Weight: action.Weight, Bonus: 1}
		for ; c < action.End; c++ {
			input, value := &r.inputs[r.scoring.Considerations[c].Input/kernels.Block], []float32{0}
			mind.Fetch(input, []int{row}, value)
			response := r.scoring.Respond(c, value[0])
			factor := Factor{input.Name, value[0], response, kernels.Compensated(response, action.Compensation)}
			scored.Score, scored.Factors = scored.Score*factor.Compensated, append(scored.Factors, factor)
		}
		if index == why.Choice {
			scored.Score, scored.Bonus = scored.Score*r.scoring.Bonus, r.scoring.Bonus
		}
		why.Actions = append(why.Actions, scored)
	}
	return why
}

// String writes each action on a line, with its factors below it.
func (b Breakdown) String() string {
	var text strings.Builder
	for index, action := range b.Actions {
		fmt.Fprintf(&text, "%s: %.3g", action.Name, action.Score)
		if action.Weight != 1 {
			fmt.Fprintf(&text, ", weight %.3g", action.Weight)
		}
		if action.Bonus != 1 {
			fmt.Fprintf(&text, ", inertia x %.3g", action.Bonus)
		}
		if index == b.Choice {
			fmt.Fprintf(&text, ", chosen %.3g s ago at %.3g", b.Seconds, b.Score)
			if b.Committed {
				text.WriteString(", committed")
			}
		}
		text.WriteString("\n")
		for _, f := range action.Factors {
			fmt.Fprintf(&text, "  %s %.4g gives %.3g, compensated %.3g\n", f.Input, f.Value, f.Response, f.Compensated)
		}
	}
	return text.String()
}
