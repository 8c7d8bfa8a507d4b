package mind

import (
	"fmt"

	"github.com/throng/throng/kernel"
)

// Mark notes in snapshots something that gives the state its meaning, such as which action has a number.
// A World that lacks one of a snapshot's marks refuses it by that name. The text is part of the file format.
func (s *Stage) Mark(format string, args ...any) {
	kernel.AddState(s.World, s.Name+"."+fmt.Sprintf(format, args...), new([]byte))
}

// CheckRestored refuses a snapshot unless fits holds for it. slots is one more than the highest slot of a member.
func (s *Stage) CheckRestored(what string, fits func(slots int) bool) {
	s.World.CheckRestored(func() error {
		slots := len(s.owners)
		for slots > 0 && s.owners[slots-1] == 0 {
			slots--
		}
		if !fits(slots) {
			return fmt.Errorf("%s: %s do not fit the definition, which may have changed since the snapshot", s.Name, what)
		}
		return nil
	})
}

func (s *Stage) membersAgree(int) bool {
	var count int64
	for slot, id := range s.owners {
		if id != 0 && int(id.Slot()) != slot {
			return false
		} else if id != 0 {
			count++
		}
	}
	for row, id := range s.member.Table().IDs() {
		owner := int(id.Slot()) < len(s.owners) && s.owners[id.Slot()] == id
		if member := s.member.Rows()[row]; member > 1 || (member == 1) != owner {
			return false
		}
	}
	return len(s.count) == 1 && s.count[0] == count
}
