package sense

import (
	"cmp"
	"errors"

	"github.com/throng/throng/kernel"
)

func (s *Senses) checkRestored() (err error) {
	for _, l := range s.looks.Rows() {
		err = cmp.Or(err, within("a profile", int(l.profile), 0, len(s.config.Profiles)-1), within("a posture", int(l.posture), 0, len(s.config.Postures)-1))
	}
	for _, m := range s.minds.Rows() {
		err = cmp.Or(err, within("the length of a facing", m.facing.Len(), 0, huge))
	}
	for _, noise := range s.noises {
		err = cmp.Or(err, s.checkNoise(noise))
	}
	return err
}

func (f *Fog) checkRestored() error {
	if n := len(f.visible); n != len(f.explored) || n%f.planeWords() != 0 || n > kernel.MaxTeams*f.planeWords() {
		return errors.New("the fog has another size")
	}
	return nil
}
