package movingai_test

import (
	"fmt"
	"image"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
)

const (
	header   = "type octile\nheight 2\nwidth 4\nmap\n"
	pond     = header + ".GS@\nOTW.\n"
	problems = "version 1\n3\tmaps/old place/pond.map\t4\t2\t0\t0\t2\t1\t2.41421\n"
)

func ExampleRead() {
	ground, err := movingai.Read(strings.NewReader("type octile\nheight 1\nwidth 3\nmap\n.T.\n"), "wood.map", 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d\n", ground.Costs(terrain.Ground))
	// Output: [1 255 1]
}

// spellings returns the ways in which one file gets saved.
func spellings(text string) map[string]string {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	return map[string]string{
		"clean":            text,
		"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(text, "\n", "\r"),
		"no final newline": strings.TrimSuffix(text, "\n"),
		"blank lines":      text + "\n \n\n",
		"trailing space":   strings.ReplaceAll(text, "\n", " \t\n"),
		"spaces":           strings.ReplaceAll(text, "\t", "  "),
		"version 1.0":      strings.ReplaceAll(text, "version 1", "version 1.0"),
		"byte order mark":  "\ufeff" + text,
		"UTF-16":           utf16,
	}
}

func TestReadMap(t *testing.T) {
	const o, x = terrain.Open, terrain.Blocked
	want := map[terrain.Class][]uint8{
		terrain.Ground: {o, o, o, x, x, x, x, o},
		terrain.Hover:  {o, o, o, x, x, x, o, o},
		terrain.Water:  {x, x, x, x, x, x, o, x},
		terrain.Air:    {o, o, o, o, o, o, o, o},
	}
	texts := spellings(pond)
	texts["a title"] = "Map of the pond\n\n" + pond
	for name, text := range texts {
		m, err := movingai.Read(strings.NewReader(text), name, 2)
		if err != nil {
			t.Fatal(err)
		}
		for class, costs := range want {
			if got := m.Costs(class); !slices.Equal(got, costs) || m.Width() != 4 || m.CellSize() != 2 {
				t.Errorf("%s: %v pays %v in rows of %d", name, class, got, m.Width())
			}
		}
	}
}

func TestReadProblems(t *testing.T) {
	want := []movingai.Problem{{Line: 2, Bucket: 3, Map: "maps/old place/pond.map", Size: image.Pt(4, 2), Goal: image.Pt(2, 1), Optimal: 2.41421}}
	for name, text := range spellings(problems) {
		if got, err := movingai.ReadProblems(strings.NewReader(text), name); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   `f:1: the file ends before the line "map"`,
		header + "....\n":                    "f:6: the file ends before row 2 of 2",
		header + "....\n..":                  "f:6: the row has 2 cells",
		header + "..é.\n":                    `f:5: cell 3 is "é"`,
		pond + "....\n":                      "f:7: there are more rows",
		header + strings.Repeat(".", 1<<17):  "f:5: ",
		"height two\n":                       `f:1: the height, "two"`,
		"height 2\nheight 3\n":               "f:2: the height is given twice",
		"height 2\nmap\n":                    "f:2: both the height and the width",
		"height 999999\nwidth 999999\nmap\n": "f:3: a map of 999999 x 999999 cells is too large",
		"height -2\nwidth 4\nmap\n":          "f:3: a map of 4 x -2 cells is empty",
		problems:                             "f:1: a Moving AI map starts with",
	} {
		if _, err := movingai.Read(strings.NewReader(text), "f", 1); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for text, want := range map[string]string{
		pond:                               "f:1: a Moving AI scenario starts with",
		problems + "0 m 4 2 0 0 1":         "f:3: the row has 7 of the 9 columns",
		problems + "0 m 4 2 0 0.5 1 1 1":   `f:3: the start y, "0.5"`,
		problems + "0 m 4 2 0 0 1 1 NaN":   `f:3: the length, "NaN"`,
		problems + "\n0 m 4 2 0 0 1 2 1.5": "f:4: the path from (0,0) to (1,2) leaves",
	} {
		if _, err := movingai.ReadProblems(strings.NewReader(text), "f"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBenchmarkMaps(t *testing.T) {
	paths, err := filepath.Glob(testenv.Data(t, "maps/*.map"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no maps found", err)
	}
	for _, path := range paths {
		m, err := movingai.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		rows, err := movingai.LoadProblems(path + ".scen")
		if err != nil || len(rows) == 0 {
			t.Fatal("no problems found", err)
		}
		blocked := 0
		for _, p := range rows {
			if p.Size != m.Cells().Size() {
				t.Fatalf("%s:%d is for a map of %v, not %v", path, p.Line, p.Size, m.Cells().Size())
			}
			if m.SolidCell(terrain.Ground, p.Start) || m.SolidCell(terrain.Ground, p.Goal) {
				blocked++
			}
		}
		if want := map[string]int{"icecrown.map": 3}[filepath.Base(path)]; blocked != want {
			t.Errorf("%s: %d rows start or end on a blocked cell, want %d", path, blocked, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(pond)
	f.Add(problems)
	f.Fuzz(func(t *testing.T, text string) {
		_, mapErr := movingai.Read(strings.NewReader(text), "f", 1)
		_, problemsErr := movingai.ReadProblems(strings.NewReader(text), "f")
		if mapErr == nil && problemsErr == nil {
			t.Error("one file is both a map and a scenario")
		}
		for _, err := range []error{mapErr, problemsErr} {
			if err != nil && !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("%v does not name the file", err)
			}
		}
	})
}
