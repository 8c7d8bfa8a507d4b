package textmap_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/textmap"
)

func ExampleParse() {
	level, err := textmap.Parse(`
		SS.#.
		SS4~S`, textmap.Options{Marks: "S#~", Legend: map[rune]terrain.Soil{'~': {terrain.Ground: terrain.Blocked, terrain.Hover: 2}}})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%d\n%d\n", level.Terrain.Costs(terrain.Ground), level.Terrain.Costs(terrain.Hover))
	fmt.Println(level.Find('S'))
	// Output:
	// [1 1 1 255 1 1 1 4 255 1]
	// [1 1 1 255 1 1 1 4 2 1]
	// [{{0 0} {2 2}} {{4 1} {5 2}}]
}

func TestRowsAsPeopleSaveThem(t *testing.T) {
	options := textmap.Options{Legend: map[rune]terrain.Soil{'█': terrain.SoilOf(terrain.Blocked, terrain.Surface)}}
	for _, text := range []string{".#\n9.", "# Level 1\n.#\n9.", "\ufeff.#\r\n\r\n9.\r\n", "\t.█ \r9.", "\xff\xfe.\x00#\x00\n\x009\x00.\x00"} {
		m, err := textmap.Parse(text, options)
		if err != nil || !slices.Equal(m.Terrain.Costs(terrain.Water), []uint8{1, 255, 9, 1}) ||
			!m.Terrain.Shares(terrain.Ground, terrain.Water) || slices.Max(m.Terrain.Costs(terrain.Air)) != 1 {
			t.Errorf("%q: %v, %v", text, m, err)
		}
	}
}

func TestASpaceInTheLegendIsACellEverywhere(t *testing.T) {
	m, err := textmap.Parse("\n\t  #\r\n\t   \n\t#  \n\t", textmap.Options{Marks: " "})
	if err != nil || !slices.Equal(m.Terrain.Costs(terrain.Ground), []uint8{1, 1, 255, 1, 1, 1, 255, 1, 1}) {
		t.Errorf("%v, %v", m, err)
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"..\n\n...":                   "rows:3: the row has 3 cells",
		"..\n.O":                      "rows:2: cell 2 is 'O'",
		"XX\n..":                      "rows:1: cell 1 is 'X'",
		"Arena":                       "rows:1: cell 1 is 'A'",
		"# #":                         "rows:1: cell 2 is ' '",
		"\n":                          "empty",
		strings.Repeat(".", 20000):    "too large",
		strings.Repeat(".\n", 20000):  "rows:16385: a map of",
		strings.Repeat(".", 1<<20+10): "longer than the limit",
	} {
		if _, err := textmap.Parse(text, textmap.Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(".#\r\n9#\n")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := textmap.Parse(text, textmap.Options{})
		if err != nil {
			return
		}
		var found float32
		for _, area := range m.Find('#') {
			found += area.Size().X * area.Size().Y
		}
		if want := strings.Count(string(m.Terrain.Costs(terrain.Ground)), "\xff"); int(found) != want {
			t.Errorf("found %v blocked cells of %d", found, want)
		}
	})
}
