package scenario

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/throng/throng/internal/gauntlet"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
)

const goldenHashes = "golden/hashes.json"

// everything is the golden scenario that uses every subsystem. It is written in Go, since files have no ai.
const everything = "everything"

// Verdict compares the hashes of one golden scenario on one back end with the recorded one.
type Verdict struct {
	Scenario string
	Options
	Got, Want string
}

// Verify runs each golden scenario on every back end that this CPU has, with up to
// 8 workers, and reports each run. A machine that gets every hash can play in lockstep with any other.
func Verify(ctx context.Context, report func(Verdict)) error {
	var want map[string]string
	text, err := embedded.ReadFile(goldenHashes)
	if err := cmp.Or(err, json.Unmarshal(text, &want)); err != nil {
		return err
	}
	for _, name := range append(embeddedNames("golden"), everything) {
		for _, set := range isa.Available() {
			for _, workers := range []int{1, 2, 3, 8} {
				if name == everything && workers%2 == 0 { // It takes as long as all the others.
					continue
				}
				options := Options{Workers: workers, ISA: set}
				got, err := goldenHash(ctx, name, options)
				if err != nil {
					return err
				}
				report(Verdict{name, options, got, want[name]})
			}
		}
	}
	return nil
}

func goldenHash(ctx context.Context, name string, options Options) (string, error) {
	if name == everything {
		hash, err := gauntlet.Play(kernel.Config{Workers: options.Workers, ISA: options.ISA})
		return fmt.Sprintf("%016x", hash), cmp.Or(err, ctx.Err())
	}
	s, err := loadEmbedded("golden", name)
	if err != nil {
		return "", err
	}
	run, err := s.Start(options)
	if err != nil {
		return "", err
	}
	defer run.Close()
	for range s.Ticks {
		if err := cmp.Or(ctx.Err(), run.Step()); err != nil {
			return "", err
		}
	}
	return run.Hash(), nil
}

// Hash returns the hash of the whole simulation state, in hex.
func (r *Run) Hash() string { return fmt.Sprintf("%016x", r.World.Hash()) }
