package tiled

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/terrain"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(text string, options Options) (*Map, error) {
	return LoadFS(fstest.MapFS{"m": {Data: []byte(text)}}, "m", options)
}

// tmx is a map of 4 x 2 tiles of 10 pixels, in which tile 2 collides, 3 costs 5 and 4 is water.
func tmx(layers string) string {
	return `<map orientation="orthogonal" width="4" height="2" tilewidth="10" tileheight="10"><tileset firstgid="1" name="set">
	<tile id="0"><properties><property name="collides" type="bool" value="false"/></properties></tile>
	<tile id="1"><properties><property name="Collides" type="bool" value="true"/></properties></tile>
	<tile id="2"><properties><property name="cost" type="float" value="5.0"/></properties></tile>
	<tile id="3" type="Water"><properties><property name="depth" value="7"/></properties></tile>
	</tileset>` + layers + `</map>`
}

func tmj(layers string) string {
	return `{"type":"map", "orientation":"orthogonal", "width":4.0, "height":2, "tilewidth":10, "tileheight":10, "layers":[` + layers + `],
	"tilesets":[{"firstgid":1, "tiles":[{"id":1, "properties":[{"name":"collides", "value":true}]},
	{"id":2, "properties":[{"name":"cost", "value":5}]}]}]}`
}

func csvLayer(name, gids string) string {
	return fmt.Sprintf(`<layer name=%q><data encoding="csv">%s</data></layer>`, name, gids)
}

func objectLayer(name, objects string) string {
	return fmt.Sprintf(`<objectgroup name=%q>%s</objectgroup>`, name, objects)
}

// rows shows solid cells as #, those that only routes keep out of as +, and costs as digits.
func rows(m *terrain.Map, class terrain.Class) string {
	var text strings.Builder
	for i, cost := range m.Costs(class) {
		if i > 0 && i%m.Width() == 0 {
			text.WriteByte(' ')
		}
		switch {
		case m.SolidCell(class, image.Pt(i%m.Width(), i/m.Width())):
			text.WriteByte('#')
		case cost == terrain.Blocked:
			text.WriteByte('+')
		default:
			text.WriteByte("?.23456789"[cost])
		}
	}
	return text.String()
}

func pack(compression string, gids []uint32) string {
	var packed bytes.Buffer
	var w io.Writer = &packed
	switch compression {
	case "zlib":
		w = zlib.NewWriter(w)
	case "gzip":
		w = gzip.NewWriter(w)
	case "zstd":
		w, _ = zstd.NewWriter(w)
	}
	_ = binary.Write(w, binary.LittleEndian, gids)
	if c, ok := w.(io.Closer); ok {
		c.Close()
	}
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// spellings are one map in every encoding.
func spellings() []string {
	gids := []uint32{1, 2 | flipX | 1<<28, 3 | flipDiagonal, 0, 2 | flipY, 0, 1, 3}
	csv := strings.Trim(strings.ReplaceAll(fmt.Sprint(gids), " ", ",\n"), "[]")
	plain := tmx(csvLayer("a", csv))
	all := []string{
		plain, "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"\xff\xfe" + strings.Join(strings.Split(`<?xml version="1.0" encoding="UTF-16"?>`+plain, ""), "\x00") + "\x00",
		tmx(`<layer><data><tile gid="` + strings.ReplaceAll(csv, ",\n", `"/><tile gid="`) + `"/></data></layer>`),
		tmx(`<imagelayer/><group><future/><group>` + csvLayer("a", csv) + `</group></group>`),
		"\ufeff" + tmj(`{"type":"group", "layers":[{"type":"tilelayer", "data":[`+csv+`]}]}`),
	}
	for _, z := range []string{"", "zlib", "gzip", "zstd"} {
		whole, top, bottom := pack(z, gids), pack(z, append([]uint32{0}, gids[:4]...)), pack(z, gids[4:])
		all = append(all,
			tmx(fmt.Sprintf("<layer><data encoding='base64' compression=%q>\n  %s\n</data></layer>", z, whole)),
			tmj(fmt.Sprintf(`{"type":"tilelayer", "encoding":"base64", "compression":%q, "data":%q}`, z, whole)),
			strings.Replace(tmx(fmt.Sprintf(`<layer><data encoding="base64" compression=%q><chunk x="-17" y="-1" width="5" height="1">%s</chunk>
				<chunk x="-16" y="0" width="4" height="1">%s</chunk></data></layer>`, z, top, bottom)), `width="4"`, `infinite="1"`, 1),
			strings.Replace(tmj(fmt.Sprintf(`{"type":"tilelayer", "encoding":"base64", "compression":%q, "chunks":[
				{"x":99, "y":7, "width":5, "height":1, "data":%q}, {"x":100, "y":8, "width":4, "height":1, "data":%q}]}`, z, top, bottom)),
				`"width":4.0`, `"infinite":true`, 1))
	}
	return all
}

func TestEveryEncodingGivesOneMap(t *testing.T) {
	for _, text := range spellings() {
		m, err := parse(text, Options{})
		if err != nil || rows(m.Terrain, terrain.Ground) != ".#5. #..5" || rows(m.Terrain, terrain.Air) != ".... ...." || m.Warnings != nil {
			t.Errorf("%v, %v from\n%s", m, err, text)
		}
	}
}

func TestRules(t *testing.T) {
	lake, top := csvLayer("Lake", "4,4,4,0,0,0,0,0"), csvLayer("Top", "0,1,0,0,0,1,0,0")
	rules := func(rules ...Rule) Options { return Options{Rules: rules} }
	for _, c := range []struct {
		layers  string
		options Options
		want    string
	}{
		{csvLayer(" COLLISION", "1,0,0,0,0,0,0,1") + top, Options{}, "#... ...#"},
		{`<group name="Walls" offsetx="10">` + top + `</group>`, Options{}, "..#. ..#."},
		{csvLayer("Walls", "1,2,3,0,0,0,0,0"), Options{NoConventions: true}, ".... ...."},
		{csvLayer("Walls", "1,2,0,0,0,0,0,0"), rules(Rule{Layer: "walls", Cost: 3}), "3#.. ...."},
		{lake, rules(Rule{Type: "water"}), "###. ...."},
		{lake, rules(Rule{Type: "water", Classes: terrain.Only(terrain.Hover)}), ".... ...."},
		{lake, rules(Rule{Property: "depth", Value: "7.0", Cost: 2}, Rule{Property: "depth", Value: "8"}), "222. ...."},
		{lake, rules(Rule{CostFrom: "Depth"}), "777. ...."},
		{lake + top, rules(Rule{Layer: "top", Cost: 2}, Rule{Layer: "lake", Cost: 9}), "929. .2.."},
		{lake + top, rules(Rule{Layer: "lake"}, Rule{Layer: "top", Cost: 2}), "###. .2.."},
		{lake + top, rules(Rule{Layer: "lake"}, Rule{Layer: "top", Bridge: true}), "#.#. ...."},
		{top, Options{Rules: []Rule{{Layer: "top", Cost: 1}}, Base: terrain.SoilOf(terrain.Blocked, 0)}, "#.## #.##"},
		{objectLayer("Walls", `<object x="10" y="0" width="20" height="10"/><object x="35" y="15"><point/></object>`), Options{}, ".##. ...#"},
		{objectLayer("a", `<object class="wall" x="20" y="0" width="20" height="10" rotation="90"/>`), Options{}, ".#.. .#.."},
		{objectLayer("a", `<object type="obstacle" x="12" y="2" width="16" height="6"><ellipse/></object>`), Options{}, ".++. ...."},
		{objectLayer("a", `<object name="Fence" x="5" y="5"><polyline points="0,0 0,10 20,10"/></object>`), rules(Rule{Object: "fence"}), "+... +++."},
		{objectLayer("a", `<object x="0" y="0"><properties><property name="cost" value="4"/></properties>
			<polygon points="0,0 20,0 0,20"/></object><object x="30" width="10" height="10"/>`), Options{}, "44.. 4..."},
	} {
		m, err := parse(tmx(c.layers), c.options)
		must(t, err)
		if got := rows(m.Terrain, terrain.Ground); got != c.want {
			t.Errorf("got %q, want %q, from %+v on\n%s", got, c.want, c.options, c.layers)
		}
	}
}

func TestWhatHasNoEffectIsWarnedOf(t *testing.T) {
	for want, rules := range map[string][]Rule{`among the layers ["Grass"]`: nil, `property "dpeth" selects no`: {{Property: "dpeth"}}} {
		m, err := parse(tmx(csvLayer("Grass", "4,1,1,1,1,1,1,1")), Options{Rules: rules})
		if must(t, err); !strings.Contains(fmt.Sprint(m.Warnings), want) {
			t.Errorf("got %v, want %s", m.Warnings, want)
		}
	}
}

// Each tile of shapes.tmx looks like its collision shape, and shapes.png is Tiled's own picture of the
// map, from tmxrasterizer 1.8.2 with templates detached. Tiled also exported shapes.tmj.
func TestShapesLieWhereTiledDrawsThem(t *testing.T) {
	m, err := Load("testdata/shapes.tmx", Options{CellSize: 32})
	must(t, err)
	file, err := os.ReadFile("testdata/shapes.png")
	must(t, err)
	picture, err := png.Decode(bytes.NewReader(file))
	must(t, err)
	for y := 2; y < 32*m.Terrain.Height(); y += 3 {
		for x := 2; x < 32*m.Terrain.Width(); x += 3 {
			p := geom.V(float32(x)+0.5, float32(y)+0.5)
			_, _, _, alpha := picture.At(x, y).RGBA()
			if solid := m.Terrain.Solid(terrain.Ground, p); solid != (alpha > 0x8000) {
				if _, edge := m.Terrain.NearestWall(terrain.Ground, p, 1.5); !edge {
					t.Fatalf("solid is %v at %v, unlike in Tiled's picture", solid, p)
				}
			}
		}
	}
	corner := m.Find("Corner")
	if len(corner) != 2 || len(m.Find("prop")) != 2 || len(m.Find("Props")) != 7 || len(m.Files) != 3 ||
		!reflect.DeepEqual(corner[0].Properties, map[string]string{"hp": "3", "owner": "red"}) {
		t.Errorf("the template gave %+v, from %q", corner, m.Files)
	}
	exported, err := Load("testdata/shapes.tmj", Options{CellSize: 32})
	if must(t, err); exported.Terrain.Checksum() != m.Terrain.Checksum() || !reflect.DeepEqual(exported.Objects, m.Objects) {
		t.Error("the map differs as JSON")
	}
}

func TestFaultsAreNamedBeforeMuchIsAllocated(t *testing.T) {
	one := tmx(csvLayer("a", "1,1,1,1,1,1,1,1"))
	edit := func(old, with string) string { return strings.Replace(one, old, with, 1) }
	packed := func(z, data string) string {
		return tmx(fmt.Sprintf(`<layer name="a"><data encoding="base64" compression=%q>%s</data></layer>`, z, data))
	}
	chunks := func(chunks string) string {
		return strings.Replace(tmx(`<layer><data encoding="csv">`+chunks+`</data></layer>`), "<map", `<map infinite="1"`, 1)
	}
	cut := pack("zlib", make([]uint32, 8))
	for _, c := range [][2]string{
		{edit("orthogonal", "isometric"), `"isometric"`},
		{strings.Replace(tmj(""), "orthogonal", "hexagonal", 1), `"hexagonal"`},
		{edit(`width="4"`, `width="2000000000"`), "too large"},
		{edit(`tilewidth="10"`, `tilewidth="0"`), "empty"},
		{edit(`height="2"`, `height="2,5"`), `m:1: "2,5" is not a whole number`},
		{edit("</tileset>", "</tile>"), "m:6: not valid XML"},
		{"{\n\"width\": 4,,}", "m:2: not valid JSON"},
		{`{"tilesets":[{"tiles":{}}]}`, "before 1.2"},
		{`<tileset/>`, `holds a "tileset"`},
		{"x,y", "XML or JSON"},
		{edit(`name="set"`, `source="gone.tsx"`), "gone.tsx"},
		{edit(`name="set"`, `source="../up.tsx"`), "up.tsx"},
		{tmx(objectLayer("a", `<object id="4" template="m"/>`)), `object 4: template: m: the file holds a "map"`},
		{edit("1,1,1,1,", ""), `layer "a": the data ends after 4 of 4 x 2`},
		{edit("1,1,", "1,x,"), `"x" is not the number of a tile`},
		{strings.Replace(edit("5.0", "1.5"), "1,1,", "3,3,", 1), `tile 2 of "set": the property cost must be`},
		{packed("lzma", ""), `"lzma"`},
		{packed("zlib", cut[:len(cut)-8]+"AAAAAAAA"), "damaged"},
		{packed("gzip", pack("gzip", make([]uint32, 1<<22))), "more than 4 x 2"},
		{packed("zstd", "KLUv/QD4AQAA"), "window"},
		{chunks(`<chunk width="1" height="1">1</chunk><chunk x="99999" width="1" height="1">1</chunk>`), "too large"},
		{chunks(strings.Repeat(`<chunk width="8192" height="8192"/>`, 9)), "cells in all"},
		{tmx(strings.Repeat("<group>", 99) + strings.Repeat("</group>", 99)), "nested"},
		{tmj(strings.Repeat("0,", maxParts) + "0"), "values besides tiles"},
		{tmx(objectLayer("walls", `<object id="2" x="NaN" width="1" height="1"/>`)), "object 2: the point"},
		{tmx(objectLayer("walls", `<object id="2" name="bow"><polygon points="0,0 9,9 9,0 0,9"/></object>`)), `object 2 "bow": the polygon crosses`},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := parse(c[0], Options{})
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; !strings.Contains(fmt.Sprint(err), c[1]) || used > uint64(1<<20+4*len(c[0])) {
			t.Errorf("got %v after %d bytes, want %s", err, used, c[1])
		}
	}
	if _, err := parse(one, Options{Rules: []Rule{{Layer: "b"}}}); !strings.Contains(fmt.Sprint(err), `there are ["a"]`) {
		t.Errorf("a rule for a missing layer gave %v", err)
	}
}

func TestOtherPeoplesMaps(t *testing.T) {
	sums := map[string]uint64{}
	must(t, filepath.WalkDir(testenv.Data(t, "tiled"), func(path string, d fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); ext == ".tmx" || ext == ".tmj" || filepath.Base(path) == "map.json" {
			m, err := Load(path, Options{Rules: []Rule{{Property: "tileset property"}}})
			must(t, err)
			sums[d.Name()] = m.Terrain.Checksum()
			if d.Name() == "island.tmx" && m.Find("exit")[0].Bounds != geom.R(21, 13, 24, 16) {
				t.Errorf("the island's exit is %+v", m.Find("exit"))
			}
		}
		return err
	}))
	open, _ := terrain.New(100, 100, 1)
	if sum := sums["tiled_base64_gzip.tmx"]; len(sums) < 10 || sum == open.Checksum() || sum != sums["tiled_base64_external.tmx"] || sum != sums["tiled_base64_zstandard.tmx"] {
		t.Errorf("the checksums are %v", sums)
	}
}

func FuzzLoad(f *testing.F) {
	for _, text := range spellings() {
		f.Add(text, "")
	}
	file := func(name string) string {
		text, err := os.ReadFile("testdata/" + name)
		must(f, err)
		return string(text)
	}
	f.Add(file("shapes.tmx"), file("ell.tsx"))
	f.Add(file("shapes.tmj"), file("ell.tsx"))
	f.Add(tmx(objectLayer("walls", `<object x="3" width="20" height="9"><capsule/></object><object><polyline points="0,0 9,9"/></object>`)), "")
	template := &fstest.MapFile{Data: []byte(file("ell.tx"))}
	f.Fuzz(func(t *testing.T, text, tileset string) {
		files := fstest.MapFS{"m": {Data: []byte(text)}, "ell.tsx": {Data: []byte(tileset)}, "ell.tx": template}
		const work = 1 << 18 // so that no time goes on maps that are merely large
		if m, err := load(opener(files), "m", Options{}, work); err == nil {
			m.Terrain.Solid(terrain.Ground, geom.Vec2{})
		} else if !strings.HasPrefix(err.Error(), "m:") {
			t.Errorf("an error without a place: %v", err)
		}
	})
}

func ExampleLoad() {
	level, err := Load("testdata/shapes.tmx", Options{Rules: []Rule{{Layer: "Flips", Cost: 4}}})
	if err != nil {
		panic(err)
	}
	fmt.Println(level.Terrain.Cells(), level.Find("corner")[0].Properties["hp"])
	// Output: (0,0)-(18,14) 3
}
