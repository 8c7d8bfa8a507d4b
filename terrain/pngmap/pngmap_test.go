package pngmap_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/pngmap"
)

func ExampleFromImage() {
	picture := image.NewRGBA(image.Rect(0, 0, 5, 1)) // The last pixel stays transparent.
	for x, c := range []color.Color{color.White, color.Gray{Y: 128}, color.Black, color.RGBA{B: 255, A: 255}} {
		picture.Set(x, 0, c)
	}
	level, err := pngmap.FromImage(picture, pngmap.Options{
		MaxCost: 9, Legend: map[pngmap.RGB]terrain.Soil{0x0000ff: terrain.SoilOf(20, terrain.Surface)},
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%d %v\n", level.Terrain.Costs(terrain.Ground), level.Find(0x0000ff))
	// Output: [1 5 255 20 1] [{{3 0} {4 1}}]
}

func encode(picture image.Image) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, picture)
	return file.Bytes()
}

// everyKind returns the 256 greys in each kind of PNG.
func everyKind() (files [][]byte) {
	box := image.Rect(0, 0, 16, 16)
	var palette color.Palette
	for grey := range 256 {
		palette = append(palette, color.Gray{Y: uint8(255 - grey)})
	}
	for _, picture := range []draw.Image{image.NewGray(box), image.NewGray16(box), image.NewNRGBA(box), image.NewNRGBA64(box), image.NewPaletted(box, palette)} {
		for i, c := range palette {
			picture.Set(i%16, i/16, c)
		}
		files = append(files, encode(picture))
	}
	return files
}

func TestEveryKindOfPictureGivesOneMap(t *testing.T) {
	var want []uint8
	for darkness := range 255 {
		want = append(want, uint8(min(1+darkness, 254)))
	}
	for i, file := range everyKind() {
		m, err := pngmap.Read(bytes.NewReader(file), "m.png", pngmap.Options{})
		if err != nil || !slices.Equal(m.Terrain.Costs(terrain.Ground), append(want, terrain.Blocked)) {
			t.Errorf("kind %d: %v, %v", i, m, err)
		}
	}
}

// mendChecksums lets an edited file get past the decoder's first check.
func mendChecksums(file []byte) []byte {
	file = slices.Clone(file)
	for rest := file[min(8, len(file)):]; len(rest) >= 12 && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-12); {
		end := 8 + binary.BigEndian.Uint32(rest)
		binary.BigEndian.PutUint32(rest[end:], crc32.ChecksumIEEE(rest[4:end]))
		rest = rest[end+4:]
	}
	return file
}

func TestFaults(t *testing.T) {
	red := image.NewRGBA(image.Rect(0, 0, 2, 3))
	red.Set(1, 2, color.RGBA{R: 255, A: 255})
	huge := encode(red)
	copy(huge[16:], "\x00\x10\x00\x00\x00\x10\x00\x00")
	for want, file := range map[string][]byte{
		"m.png: pixel (1, 2) is #ff0000": encode(red), "too large": mendChecksums(huge),
		"not a PNG": []byte("\xff\xd8\xff\xe0 JFIF"), "m.png: png": encode(red)[:45],
	} {
		if _, err := pngmap.Read(bytes.NewReader(file), "m.png", pngmap.Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range everyKind() {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		file = mendChecksums(file)
		if c, err := png.DecodeConfig(bytes.NewReader(file)); err == nil && terrain.CheckSize(c.Width, c.Height) == nil && c.Width*c.Height > 1<<20 {
			t.Skip("it is merely large")
		}
		if _, err := pngmap.Read(bytes.NewReader(file), "m.png", pngmap.Options{}); err != nil && !strings.HasPrefix(err.Error(), "m.png: ") {
			t.Errorf("an error without a place: %v", err)
		}
	})
}
