package scenario

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"strconv"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
)

const yardRows = "SSSS.#..\nSSSS.#.E\nSSSS44.E\n"

func yardPicture(t *testing.T) string {
	colours := map[rune]color.Color{
		'S': color.RGBA{G: 255, A: 255}, 'E': color.RGBA{R: 255, A: 255}, '.': color.White, '#': color.Black, '4': color.Gray{Y: 252},
	}
	picture := image.NewRGBA(image.Rect(0, 0, 8, 3))
	for i, char := range strings.ReplaceAll(yardRows, "\n", "") {
		picture.Set(i%8, i/8, colours[char])
	}
	var file bytes.Buffer
	must(t, png.Encode(&file, picture))
	return file.String()
}

const yardTMX = `<map orientation="orthogonal" width="8" height="3" tilewidth="16" tileheight="16">
<layer name="Rock"><data encoding="csv">0,0,0,0,0,1,0,0, 0,0,0,0,0,1,0,0, 0,0,0,0,0,0,0,0</data></layer>
<objectgroup><object name="Mud" x="64" y="32" width="32" height="16"/><object name="Camp" width="64" height="48"/>
<object type="exit" x="112" y="16" width="16" height="32"/><object name="flag" x="32" y="24"><point/></object>
<object name="wedge"><polygon points="0,0 48,0 0,48"/></object></objectgroup></map>`

func loadYard(t *testing.T, ground, group string) (*Scenario, error) {
	return loadFiles(t, map[string]string{
		"s.toml": "[terrain]\ncell_size = 2\n" + ground + "\n[[group]]\n" + group,
		"y.txt":  yardRows, "y.PNG": yardPicture(t), "y.tmx": yardTMX,
	})
}

const (
	letters    = "\nlegend = { S = 'open', E = { hover = 1 } }"
	tiledRules = "file = 'y.tmx'\nrule = [{ layer = 'rock' }, { object = 'mud', cost = 4 }]"
)

func TestEveryMapFormatGivesOneRun(t *testing.T) {
	var want string
	for i, c := range [][3]string{
		{"rows = ['.....#..', '.....#..', '....44..']", "[0, 0, 8, 6]", "[14, 2, 16, 6]"},
		{"rows = '''\r\n" + strings.ReplaceAll(yardRows, "\n", "\r\n  ") + "'''" + letters, "'S'", "'E'"},
		{"file = 'y.txt'" + letters, "'S'", "'E'"},
		{"file = 'y.PNG'\nlegend = { '#00FF00' = 1, ff0000 = 1 }", "'#00ff00'", "'#FF0000'"},
		{tiledRules, "'camp'", "'Exit'"},
	} {
		s, err := loadYard(t, c[0], "count = 10\narea = "+c[1]+"\nexit = "+c[2])
		must(t, err)
		run := start(t, s, Options{Workers: 1})
		for range 100 {
			must(t, run.Step())
		}
		if i == 0 {
			want = run.Hash()
		}
		if run.Hash() != want || run.World.Len() == 10 || s.Warnings != nil {
			t.Errorf("%q: %d agents are left, with hash %x and warnings %v", c, run.World.Len(), run.Hash(), s.Warnings)
		}
	}
}

func TestAgentsStartInTheShapeThatIsNamed(t *testing.T) {
	for group, inside := range map[string]func(geom.Vec2) bool{
		"count = 30\nradius = 0.2\narea = 'wedge'": func(p geom.Vec2) bool { return p.X+p.Y <= 6 },
		"count = 16\nradius = 0.1\narea = 'flag'":  geom.R(3, 2, 5, 4).Contains,
		"at = 'flag'\ngoal = 'mud'":                geom.R(4, 3, 4, 3).Contains,
	} {
		s, err := loadYard(t, tiledRules, group)
		must(t, err)
		view := start(t, s, Options{Workers: 1}).World.View()
		for i := range view.X {
			if p := geom.V(view.X[i], view.Y[i]); !inside(p) {
				t.Errorf("%q: an agent starts at %v", group, p)
			}
		}
	}
}

func TestAMirroredMapKeepsItsShapes(t *testing.T) {
	for rule, group := range map[string]string{"wedge": "at = [[9, 1]]", "mud": "count = 9\nradius = 0.2\narea = 'wedge'"} {
		s, err := loadYard(t, "file = 'y.tmx'\nrule = [{ object = '"+rule+"' }]", group)
		must(t, err)
		mirrored, err := s.Vary(Variation{Mirror: true})
		must(t, err)
		run := start(t, mirrored, Options{Workers: 1})
		if view := run.World.View(); rule == "mud" && 16-view.X[0]+view.Y[0] > 6 {
			t.Errorf("an agent starts at %v", view.Pos(0))
		}
		for i := range 32 * 12 {
			p := geom.V(float32(i%32)/2+0.1, float32(i/32)/2+0.2)
			if s.config.Terrain.Solid(0, p) != run.ground.Solid(0, geom.V(16-p.X, p.Y)) {
				t.Fatalf("the maps differ at %v", p)
			}
		}
	}
}

func TestFaultyMaps(t *testing.T) {
	legend := "rows = '.'"
	for i := range maxKeys + 1 {
		legend += "\nlegend.k" + strconv.Itoa(i) + " = 1"
	}
	for _, c := range []struct {
		ground, group string
		line          int
		cause         string
	}{
		{"rows = '''\n..\n\n.x\n'''", "at = 'S'", 6, "cell 2 is 'x'"},
		{"rows = [\n'..',\n'.']", "at = [[1, 1]]", 5, "the row has 1 cells"},
		{"rows = '.'\nlegend = { ab = 1 }", "at = [[1, 1]]", 4, "not one character"},
		{"rows = '.'\nlegend = { a = 0 }", "at = [[1, 1]]", 4, `"open" or "blocked"`},
		{"rows = '.'\nrule = []", "at = [[1, 1]]", 4, `unknown key "rule"`},
		{legend, "at = [[1, 1]]", maxKeys + 4, "limit of 1024 keys"},
		{"rows = '.'", "at = 'S'", 5, "not in the legend"},
		{"file = 'y.PNG'", "at = [[1, 1]]", 3, "pixel (0, 0) is #00ff00"},
		{"file = 'y.tmx'\nrule = [{ layer = 'rocks' }]", "at = 'camp'", 3, `no layer is named "rocks"`},
		{tiledRules, "at = 'base'", 6, `the map has ["Mud" "Camp"`},
		{tiledRules, "at = 'camp'\nexit = 'flag'", 7, "use goal"},
	} {
		_, err := loadYard(t, c.ground, c.group)
		wantFault(t, err, "s.toml", c.line, c.cause)
	}
}
