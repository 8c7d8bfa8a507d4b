package scenario

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t testing.TB, text string) *Scenario {
	t.Helper()
	s, err := Parse("s.toml", text)
	must(t, err)
	return s
}

func start(t testing.TB, s *Scenario, options Options) *Run {
	t.Helper()
	run, err := s.Start(options)
	must(t, err)
	t.Cleanup(run.Close)
	return run
}

// loadFiles loads s.toml from a new folder of files.
func loadFiles(t *testing.T, files map[string]string) (*Scenario, error) {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return Load(filepath.Join(dir, "s.toml"))
}

func wantFault(t *testing.T, err error, file string, line int, cause string) {
	t.Helper()
	fault, ok := errors.AsType[*Error](err)
	if !ok || filepath.Base(fault.File) != file || fault.Line != line || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v\nwant %s:%d: ...%s...", err, file, line, cause)
	}
}

const oneAgent = "[[group]]\nat = [[1, 1]]\n"

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	const room = "[terrain]\nsize = [9, 9]\n"
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{"", 0, "no [[group]]"},
		{"dt = 1\ndt = 2\n" + oneAgent, 2, "already defined"},
		{"dt = 1\nticks = \n", 2, "not valid TOML"},
		{"dt\u00a0= 1\n", 1, `in "dt\u00a0= 1"`},
		{"tick = 5\n" + oneAgent, 1, `unknown key "tick"`},
		{"[[group]]\ncuont = 5\narea = [0, 0, 9, 9]", 2, `unknown key "cuont" in [[group]]`},
		{oneAgent + oneAgent + "[group.expect]\nvia = [\n{ rect = [0, 0, 1, 1] },\n{ rect = [0, 0, 1, 1], most = 1 }]", 8, `unknown key "most"`},
		{oneAgent + "[expectations]\n", 3, `unknown key "expectations"`},
		{oneAgent + "expect.arive_by = 3", 3, `unknown key "arive_by"`},
		{"[group]\nat = [[1, 1]]", 1, "written [[group]]"},
		{"[[terrain]]\n" + oneAgent, 1, "written [terrain]"},
		{"dt = 0\n" + oneAgent, 1, "dt must be"},
		{"dt = '0.1'\n" + oneAgent, 1, `not the text "0.1"`},
		{"ticks = 1.5\n" + oneAgent, 1, "whole number"},
		{oneAgent + "radius = nan", 3, "radius must be a finite number"},
		{oneAgent + "radius = 0", 3, "radius must be"},
		{oneAgent + "max_speed = -inf", 3, "not -inf"},
		{oneAgent + "goal = [1e39, 0]", 3, "not 1e39"},
		{oneAgent + "goal = [1, 2, 3]", 3, "[x, y], not a list of 3"},
		{"[[group]]\nat = [\n[1, 1],\n[2, inf],\n]", 4, "not inf"},
		{"[[group]]\nat = [\n[1, 1],\n[2],\n]", 4, "not a list of 1"},
		{oneAgent + "exit = [5, 5, 2, 2]", 3, "x0 <= x1"},
		{oneAgent + "hold = true\ngoal = [1, 1]", 4, "hold conflicts with goal"},
		{oneAgent + "count = 3", 3, "at conflicts with count"},
		{"[[group]]\nname = 'a'", 1, "where its agents start"},
		{"[[group]]\ncount = 3", 1, "area is missing"},
		{"[[group]]\ncount = 99999999999\narea = [0, 0, 1e6, 1e6]", 2, "from 0 to 16777216"},
		{strings.Repeat("[[group]]\ncount = 1e7\narea = [0, 0, 1e6, 1e6]\n", 2), 5, "at most 16777216 agents"},
		{"[[group]]\ncount = 500\narea = [0, 0, 9, 9]", 2, "too small for count = 500"},
		{room + "[[block]]\nrect = [0, 0, 9, 9]\n[[group]]\ncount = 1\narea = [0, 0, 9, 9]", 6, "about 0 fit"},
		{"[[group]]\ncount = 5\narea = [0, 0, 2, 2]\nspacing = 2", 2, "4 fit at spacing 2"},
		{"[[group]]\nfile = 'absent.csv'", 2, "absent.csv"},
		{"[terrain]\nfile = 'absent.map'\n" + oneAgent, 2, "absent.map"},
		{"[terrain]\nsize = [1000000, 9]\n" + oneAgent, 2, "from 1 to 16384"},
		{room + "file = 'a.map'\n" + oneAgent, 3, "conflicts"},
		{room + "[[group]]\nat = [[1, 1],\n[10, 1]]", 5, "outside the terrain"},
		{"[[block]]\nrect = [0, 0, 1, 1]\n" + oneAgent, 1, "needs a [terrain]"},
		{room + "[[block]]\nrect = [0, 0, 1, 1]\nfrom = 2\nuntil = 1\n" + oneAgent, 6, "later than from"},
		{"[[obstacle]]\npoints = [[0, 0]]\n" + oneAgent, 2, "2 or more points"},
		{"[[obstacle]]\npoints = [[0, 0], [0, 0]]\n" + oneAgent, 2, ""},
		{oneAgent + "class = 'boat'", 3, `"hover"`},
		{"[routing]\ncache_bytes = 9\n" + oneAgent, 2, "from 131072"},
		{oneAgent + "near = 'keep'", 3, `exactly one block, and "keep"`},
		{oneAgent + "name = 'a'\nchase = 'a'", 4, "chase itself"},
		{oneAgent + "goal = [1, 1]\nreach = 2", 4, "near or chase"},
		{oneAgent + "any = [{}]", 3, "must list places"},
		{oneAgent + "any = [\n{ shift = [1, 1] }]", 4, `unknown key "shift"`},
		{oneAgent + "breach = true", 3, "need an order"},
		{oneAgent + "goal = [1, 1]\navoid.fire = 2", 4, `layer named "fire"`},
		{room + "[[block]]\nrect = [4, 4, 5, 5]\nbreachable = true\n" + oneAgent, 3, "cost is missing"},
		{room + "[[link]]\npoints = [[1, 1], [5, 5]]\nteams = [64]\n" + oneAgent, 5, "from 0 to 63"},
		{"[[link]]\npoints = [[1, 1], [5, 5]]\n" + oneAgent, 1, "route"},
		{"[avoidance]\nmodel = 'rvo'\n" + oneAgent, 2, `["crowd" "orca" "boids"]`},
	} {
		s, err := Parse("s.toml", c.text)
		if err == nil {
			_, err = s.Start(Options{Workers: 1})
		}
		wantFault(t, err, "s.toml", c.line, c.cause)
	}
}

func TestFloatsAreRoundedOnce(t *testing.T) {
	// Just above the midpoint of two float32s, and exactly on it as a float64.
	const digits = "1.00000005960464477539062500001"
	want := math.Nextafter32(1, 2)
	s, err := loadFiles(t, map[string]string{
		"s.toml": "[[group]]\nat = [[" + digits + ", 0]]\n[[group]]\nfile = 'a.csv'",
		"a.csv":  "x,y\n" + digits + ",5",
	})
	must(t, err)
	if x := start(t, s, Options{}).World.View().X; x[0] != want || x[1] != want {
		t.Errorf("x = %v, want %v", x, want)
	}
}

func TestSpellingsOfOneScenario(t *testing.T) {
	const plain = "ticks = 1000\n[[group]]\nradius = 1.0\nat = [[16.0, 2.0]]\n[group.expect]\nwithin = 2.0\n"
	want := start(t, parse(t, plain), Options{}).Hash()
	utf16 := "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00"
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		utf16,
		"ticks = 1e3\ngroup = [{ radius = 1, at = [[0x10, +2]], hold = false, expect.within = 2 }]",
		"ticks = 1_000\n[[ 'group' ]] # one\nexpect = { within = 2 }\nradius = 1\nat = [ # here\n[1_6.0, 2], # and no more\n]",
	} {
		s, err := loadFiles(t, map[string]string{"s.toml": text})
		must(t, err)
		if start(t, s, Options{}).Hash() != want || s.Ticks != 1000 || *s.groups[0].expect.within != 2 {
			t.Errorf("misread: %q", text)
		}
	}
}

func loadTable(t *testing.T, table string) (*Scenario, error) {
	return loadFiles(t, map[string]string{"s.toml": "[[group]]\nradius = 0.25\nfile = 'a.csv'", "a.csv": table})
}

func TestAgentFilesAsPeopleSaveThem(t *testing.T) {
	want := []agent{
		{pos: geom.V(1.5, -2), radius: 0.25, maxSpeed: 3},
		{pos: geom.V(1.125, 4), radius: 0.25, maxSpeed: 2},
	}
	for _, table := range []string{
		"x,y,max_speed\n1.5,-2,3\n1.125,4,\n",
		"\ufeffX ; Y ; Max Speed\r\n1,5;-2;3\r\n;;\r\n1,125;4;\r\n",
		"Agents, \"week 1\r\ry\tname\tmax_speed\tx\r−2\ta\t3.0\t15e-1\r  \r4\t\t\t1.125",
		"sep=,\n\"x\",\"y\",\"max_speed\",\n\"1,5\", \"-2\",3,\n\"1,125\",4,,\n",
	} {
		s, err := loadTable(t, table)
		must(t, err)
		if got := changed(s.groups[0].listed, func(a *agent) { a.line = 0 }); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v", table, got)
		}
	}
}

func TestFaultyAgentFiles(t *testing.T) {
	for _, c := range []struct {
		table string
		line  int
		cause string
	}{
		{"", 1, "no header"},
		{"1,2\n3,4", 1, "no header"},
		{"x,y\n", 1, "no agents"},
		{"title\nx,y,X\n1,2,3", 2, "two columns named x"},
		{"x,y,goal_x\n1,2,3", 1, "both"},
		{"x,y,goal_x,goal_y\n1,2,3,", 2, "both"},
		{"title\nx,y\n1,2\n\nNaN,2", 5, `x must be a finite number`},
		{"x,y\n1,", 2, `y must be`},
		{"x,y,radius\n1,2,-1", 2, "radius must be"},
		{"x,y,radius\n1,2", 2, "2 fields and the header 3"},
		{"x,y\n1,5,2,5", 2, "semicolons"},
		{"x,y\n1,2\n\"3,4", 3, "quote"},
		{"x;y\n1,5;2\n1.234;2", 3, "one decimal mark"},
		{"x,y\n1,2\n\"1,234\",2", 3, "decimals or thousands"},
	} {
		_, err := loadTable(t, c.table)
		wantFault(t, err, "a.csv", c.line, c.cause)
	}
	_, err := loadFiles(t, map[string]string{"s.toml": "[[group]]\nfile = 'a.csv'\nshift = [1, 1]", "a.csv": "x,y,goal_x,goal_y\n1,2,3,4"})
	wantFault(t, err, "s.toml", 3, "conflicts with the goals")
}

func TestWhatHasNoEffectIsWarnedOf(t *testing.T) {
	s, err := loadFiles(t, map[string]string{
		"s.toml": "[terrain]\nsize = [9, 9]\n[[block]]\nrect = [1, 1, 1.2, 5]\n[[group]]\nfile = 'a.csv'",
		"a.csv":  "x,y,raduis\n1,2,3",
	})
	must(t, err)
	wantFault(t, s.Warnings[0], "s.toml", 3, "no cell's centre")
	wantFault(t, s.Warnings[1], "a.csv", 1, "raduis")
}

func TestBuiltinsStart(t *testing.T) {
	for _, name := range Builtins() {
		s, err := Builtin(name)
		must(t, err)
		if n := start(t, s, Options{}).World.Len(); n == 0 || name == Demo && n != 50_000 || s.Warnings != nil {
			t.Errorf("%s has %d agents, and warns of %v", name, n, s.Warnings)
		}
	}
}

var largeMap = regexp.MustCompile(`\bsize\W*=[^\]]*(\d{4}|[eExX_])`)

func stepTwice(s *Scenario) error {
	run, err := s.Start(Options{Workers: 1})
	if err != nil {
		return err
	}
	defer run.Close()
	return errors.Join(run.Step(), run.Step())
}

func FuzzParse(f *testing.F) {
	for _, name := range embeddedNames("golden") {
		text, err := embedded.ReadFile("golden/" + name + ".toml")
		must(f, err)
		f.Add(regexp.MustCompile(`count = \d+`).ReplaceAllString(string(text), "count = 9"))
	}
	f.Add("[terrain]\nrows = '''\n" + yardRows + "'''" + letters + "\n[[group]]\ncount = 3\narea = 'S'\nexit = 'E'")
	f.Add("x;y;radius\n1,5;2;1\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "file") {
			t.Skip("it could name any file of this machine")
		}
		if largeMap.MatchString(text) {
			t.Skip("it is merely large")
		}
		s, scenarioErr := Parse("s.toml", text)
		if scenarioErr == nil && !slices.ContainsFunc(s.groups, func(g group) bool { return g.count > 200 }) {
			scenarioErr = stepTwice(s)
		}
		table, tableErr := openAgentFile("a.csv", text)
		if tableErr == nil {
			_, tableErr = table.read(agent{})
		}
		for _, err := range []error{scenarioErr, tableErr} {
			if _, located := errors.AsType[*Error](err); err != nil && !located {
				t.Errorf("an error without a place: %v", err)
			}
		}
	})
}
