package gauntlet

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/internal/snapedit"
	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/kernel"
)

const fixture = "testdata/version1.snap.gz"

var create = flag.Bool("create", false, "write the fixture, if there is none")

// givenUp matches the fields, as "scope name path", that a later release may drop: so far only route and path work,
// which is done again. Before you add one, make sure that an old game goes on well without it.
var givenUp = regexp.MustCompile(`^(planner|router (cache|route|search|ground|tolls|busy|vacant|behind|asked|debt|stats))`)

// TestVersion1SaveLosesNothing holds every package to the names that players' files have. Never write the file again.
func TestVersion1SaveLosesNothing(t *testing.T) {
	if *create {
		writeFixture()
	}
	file := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(fixture)))))))
	body := snapedit.Body(file)
	g := must(resume(must(kernel.ReadSnapshot(bytes.NewReader(snapedit.Seal(1, 0, body)))), alone)) // as a later release sees it
	defer g.Close()

	again := g.file()
	known := snapedit.Fields(snapedit.Body(again))
	for _, field := range snapedit.Fields(body) {
		if !slices.Contains(known, field) && !givenUp.MatchString(field) {
			t.Errorf("%q is dropped", field)
		}
	}
	now := setOf(again)
	for _, e := range setOf(file).Entries() {
		if d := state.Compare(e, now.Entry(e.Key)); d != nil && isGames(e.Scope+" "+e.Name) {
			t.Errorf("%v has changed: %v", e.Key, *d)
		}
	}

	for g.Tick() < Ticks {
		g.step()
	}
	if slices.Contains(g.tally, 0) {
		t.Errorf("some subsystem did nothing: the deeds are %d", g.tally)
	}
}

// isGames reports whether an entry, as "scope name", is the game's or that of a package under ai.
func isGames(name string) bool {
	return strings.HasPrefix(name, "state ") || strings.HasPrefix(name, "column ") && !strings.Contains(name, "kernel.")
}

func setOf(file []byte) *state.Set {
	set, _, err := state.Read(bytes.NewReader(file))
	check(err)
	return set
}

func writeFixture() {
	g := must(start(alone))
	defer g.Close()
	for range Ticks / 4 {
		g.step()
	}
	file := must(os.OpenFile(fixture, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666))
	packer := must(gzip.NewWriterLevel(file, gzip.BestCompression))
	must(packer.Write(g.file()))
	check(errors.Join(packer.Close(), file.Close()))
}
