package obj_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/nav/mesh/obj"
)

const corners = "v 0 0 0\nv 0 0 9\nv 9 0.5 9\n"

func read(text string) (mesh.Level, error) { return obj.Read(strings.NewReader(text), "level.obj") }

var spellings = []string{
	corners + "f 1 2 3",
	corners + "vt 0 0\nvn 0 1 0\nusemtl stone wall\ns off\nl 1 2\nf 1/1/1 2//1 -1/1\n",
	"\ufeff# made by hand\r\n\r\nmtllib gone.mtl\r\n\tv 0 0 0 1\r\nv\t0  0 9e0 # north\r\nv +9 .5 9. 1 0 0\r\nf 1 2 \\\r\n 3\r\n",
}

func TestSpellingsGiveOneLevel(t *testing.T) {
	want := mesh.Level{Vertices: [][3]float32{{0, 0, 0}, {0, 0, 9}, {9, 0.5, 9}}, Triangles: [][3]int32{{0, 1, 2}}}
	for _, text := range spellings {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		corners:                  "level.obj: the file has no faces",
		"v 1 2":                  "level.obj:1: a vertex needs 3",
		"\nv 1,5 2 3":            `level.obj:2: "1,5" is not a finite number`,
		"v 1 2 nan":              `level.obj:1: "nan"`,
		"v 1 2 1e39":             `level.obj:1: "1e39"`,
		corners + "f 1 2":        "level.obj:4: a face needs",
		corners + "f 1 2 \\":     "level.obj:4: a face needs",
		corners + "f 1 2 4":      `level.obj:4: "4" does not name one of the 3 vertices`,
		corners + "f 0 1 2":      `level.obj:4: "0"`,
		corners + "f 1 2 -4":     `level.obj:4: "-4"`,
		corners + "surf 0 1 0":   "level.obj:4: free-form",
		"solid cube\n" + corners: `level.obj:1: unknown statement "solid"`,
		corners + "f" + strings.Repeat(" 1", obj.MaxFaceCorners+1): "level.obj:4: a face needs",
	} {
		if _, err := read(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.60q: want %q, got %v", text, want, err)
		}
	}
}

func TestAConcaveFaceKeepsItsShapeFromAnyCorner(t *testing.T) {
	const comb = "v 0 0 0\nv 0 0 4\nv 1 0 4\nv 1 0 1\nv 3 0 1\nv 3 0 4\nv 4 0 4\nv 4 0 0\nv 2 0 0\n"
	order := strings.Fields("1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 7 8")
	for first := range 9 {
		level, err := read(comb + "f " + strings.Join(order[first:first+9], " "))
		area := float32(0)
		for _, triangle := range level.Triangles {
			a, b, c := level.Vertices[triangle[0]], level.Vertices[triangle[1]], level.Vertices[triangle[2]]
			area += max(((b[2]-a[2])*(c[0]-a[0])-(b[0]-a[0])*(c[2]-a[2]))/2, 0)
		}
		if err != nil || area != 10 {
			t.Errorf("from corner %d, %v faces up, not 10: %v", first+1, area, err)
		}
	}
}

// FuzzRead bakes and searches whatever it can read.
func FuzzRead(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	f.Add(corners + "v 9 3 0\nv 4 3 4\nv 0 3 9\nv 9 3 9\nf 1 2 3 4 5\nf 6 7 4\n")
	f.Fuzz(func(t *testing.T, text string) {
		level, err := read(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "level.obj") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		size := float32(9) // Larger levels get larger voxels, to keep each run short.
		for _, v := range level.Vertices {
			size = max(size, v[0], -v[0], v[2], -v[2])
		}
		baked, err := mesh.Bake(level, mesh.BakeConfig{VoxelSize: size / 80})
		if err != nil {
			return
		}
		query := baked.NewQuery()
		if path := query.Find(mesh.At(-size, 0), mesh.At(size, size)); len(path.Points) < 2 || len(query.Round(1)) < 2 {
			t.Fatalf("the path is %v", path)
		}
	})
}
