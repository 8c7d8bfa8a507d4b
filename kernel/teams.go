package kernel

import (
	"cmp"

	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/steer"
)

// Team is a side, from 0 to MaxTeams-1.
type Team = steer.Team

// Relation is how two teams stand to each other.
type Relation uint8

// The relations. At first each team is its own ally, and the enemy of all others.
const (
	Enemy Relation = iota
	Neutral
	Ally
)

var relationNames = []string{Enemy: "enemy", Neutral: "neutral", Ally: "ally"}

// String returns the relation's name in lower case.
func (r Relation) String() string { return enum.Name(r, relationNames...) }

// Teams is a set of teams: team t is the bit 1<<t.
type Teams uint64

// TeamsOf returns the set of the given teams.
func TeamsOf(teams ...Team) (set Teams) {
	for _, team := range teams {
		set |= 1 << team
	}
	return set
}

// Has reports whether a team is in the set.
func (s Teams) Has(team Team) bool { return s>>team&1 != 0 }

// relations holds, for each team and relation, the teams that stand so to it.
type relations [MaxTeams][Ally + 1]Teams

func defaultRelations() (r relations) {
	for team := range Team(MaxTeams) {
		r[team][Ally], r[team][Enemy] = TeamsOf(team), ^TeamsOf(team)
	}
	return r
}

func (r *relations) set(from, to Team, relation Relation) {
	for i := range r[from] {
		r[from][i] &^= TeamsOf(to)
	}
	r[from][relation] |= TeamsOf(to)
}

// SetRelation sets how two teams stand to each other, both ways. A team may be its own enemy.
func (w *World) SetRelation(a, b Team, relation Relation) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetRelation, Team: a, OtherTeam: b, Relation: relation})
	}
	err := cmp.Or(w.allow(inSerial), checkTeam(a), checkTeam(b), checkRange("relation", relation, Enemy, Ally))
	if err != nil {
		return err
	}
	w.relations.set(a, b, relation)
	w.relations.set(b, a, relation)
	w.refreshGates(TeamsOf(a, b))
	return nil
}

// Relation returns how two teams stand to each other. A team beyond MaxTeams is neutral.
func (w *World) Relation(a, b Team) Relation {
	switch {
	case w.Related(a, Ally).Has(b):
		return Ally
	case w.Related(a, Enemy).Has(b):
		return Enemy
	}
	return Neutral
}

// Related returns the teams that stand in a relation to a team, for filtering many agents at once.
func (w *World) Related(team Team, relation Relation) Teams {
	if team >= MaxTeams || relation > Ally {
		return 0
	}
	return w.relations[team][relation]
}

func checkTeam(team Team) error { return checkRange("team", team, 0, MaxTeams-1) }
