package tiled

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// These types mirror the files. TMX and JSON have nearly the same shape, so each serves both.

// Each of these tells its kind by its element in TMX, and by its type in JSON.
func (d *mapDoc) kind() string   { return d.XMLName.Local + d.Type }
func (l *layer) kind() string    { return l.XMLName.Local + l.Type }
func (s *tileset) kind() string  { return s.XMLName.Local + s.Type }
func (t *template) kind() string { return t.XMLName.Local + t.Type }

type mapDoc struct {
	XMLName     xml.Name  `json:"-"`
	Type        string    `xml:"-"`
	Orientation string    `xml:"orientation,attr"`
	Width       whole     `xml:"width,attr"`
	Height      whole     `xml:"height,attr"`
	TileWidth   whole     `xml:"tilewidth,attr"`
	TileHeight  whole     `xml:"tileheight,attr"`
	Infinite    bool      `xml:"infinite,attr"`
	Tilesets    []tileset `xml:"tileset"`
	Layers      []layer   `xml:",any"`
}

type layer struct {
	XMLName    xml.Name   `json:"-"`
	Type       string     `xml:"-"`
	Name       string     `xml:"name,attr"`
	Class      string     `xml:"class,attr"`
	Width      whole      `xml:"width,attr"`
	Height     whole      `xml:"height,attr"`
	OffsetX    float64    `xml:"offsetx,attr"`
	OffsetY    float64    `xml:"offsety,attr"`
	Properties []property `xml:"properties>property"`
	Objects    []object   `xml:"object"`
	Layers     []layer    `xml:",any"`

	// TMX keeps these in an element, and JSON in the layer itself.
	XMLData  *tileData `xml:"data" json:"-"`
	tileData `xml:"-"`
}

type tileData struct {
	Encoding    string  `xml:"encoding,attr"`
	Compression string  `xml:"compression,attr"`
	Chunks      []chunk `xml:"chunk"`
	content
}

type chunk struct {
	X      whole `xml:"x,attr"`
	Y      whole `xml:"y,attr"`
	Width  whole `xml:"width,attr"`
	Height whole `xml:"height,attr"`
	content
}

// content is the tiles of a layer or a chunk, still encoded.
type content struct {
	Data  encoded `xml:",chardata"`
	Tiles []struct {
		GID uint32 `xml:"gid,attr"`
	} `xml:"tile" json:"-"`
}

// encoded is base64, or numbers and commas.
type encoded string

func (e *encoded) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		*e = encoded(text[1 : len(text)-1])
		return nil
	}
	return json.Unmarshal(text, (*string)(e))
}

type tileset struct {
	XMLName         xml.Name   `json:"-"`
	Type            string     `xml:"-"`
	FirstGID        whole      `xml:"firstgid,attr"`
	Source          string     `xml:"source,attr"`
	Name            string     `xml:"name,attr"`
	TileWidth       float64    `xml:"tilewidth,attr"`
	TileHeight      float64    `xml:"tileheight,attr"`
	ObjectAlignment string     `xml:"objectalignment,attr"`
	TileRenderSize  string     `xml:"tilerendersize,attr"`
	FillMode        string     `xml:"fillmode,attr"`
	TileOffset      point      `xml:"tileoffset"`
	Properties      []property `xml:"properties>property"`
	Tiles           []tile     `xml:"tile"`

	byID map[whole]*tile
}

// classed has a class, which Tiled 1.9 saves as class, and other versions as type.
type classed struct {
	Type       string     `xml:"type,attr"`
	Class      string     `xml:"class,attr"`
	Properties []property `xml:"properties>property"`
}

type size struct {
	Width  float64 `xml:"width,attr"`
	Height float64 `xml:"height,attr"`
}

type tile struct {
	ID whole `xml:"id,attr"`
	classed
	size
	Image                   size    `xml:"image" json:"-"`
	ImageWidth, ImageHeight float64 `xml:"-"`
	ObjectGroup             struct {
		Objects []object `xml:"object"`
	} `xml:"objectgroup"`
}

type object struct {
	ID   whole  `xml:"id,attr"`
	Name string `xml:"name,attr"`
	classed
	point
	size
	Rotation *float64 `xml:"rotation,attr"`
	GID      whole    `xml:"gid,attr"`
	Template string   `xml:"template,attr"`
	form
}

// form is what an object has instead of being a rectangle.
type form struct {
	Ellipse  mark `xml:"ellipse"`
	Capsule  mark `xml:"capsule"`
	Point    mark `xml:"point"`
	Polygon  path `xml:"polygon"`
	Polyline path `xml:"polyline"`
}

type template struct {
	XMLName xml.Name `json:"-"`
	Type    string   `xml:"-"`
	Tileset *tileset `xml:"tileset"`
	Object  object   `xml:"object"`
}

type property struct {
	Name  string `xml:"name,attr"`
	Value scalar `xml:"value,attr"`
	Lines string `xml:",chardata" json:"-"` // TMX's place for a text of several lines
}

// scalar is a value as TMX writes it. A class or a list has none.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	switch text[0] {
	case '"':
		return json.Unmarshal(text, (*string)(s))
	case '{', '[', 'n':
	default:
		*s = scalar(text)
	}
	return nil
}

// whole is an integer of 32 bits, signed or not. Scripts also write it as 16.0.
type whole int64

func (w *whole) UnmarshalText(text []byte) error {
	x, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if err != nil || x != math.Floor(x) || x < math.MinInt32 || x > math.MaxUint32 {
		return fmt.Errorf("%.40q is not a whole number of 32 bits", text)
	}
	*w = whole(x)
	return nil
}

func (w *whole) UnmarshalJSON(text []byte) error { return w.UnmarshalText(text) }

// mark is an empty element in TMX.
type mark bool

func (m *mark) UnmarshalXML(d *xml.Decoder, _ xml.StartElement) error {
	*m = true
	return d.Skip()
}

// path is an attribute of pairs in TMX.
type path []point

func (p *path) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var element struct {
		Points string `xml:"points,attr"`
	}
	if err := d.DecodeElement(&element, &start); err != nil {
		return err
	}
	*p = path{}
	for pair := range strings.FieldsSeq(element.Points) {
		first, second, _ := strings.Cut(pair, ",")
		x, errX := strconv.ParseFloat(first, 64)
		y, errY := strconv.ParseFloat(second, 64)
		if errX != nil || errY != nil {
			return fmt.Errorf("%.40q is not a point such as 4.5,-2", pair)
		}
		*p = append(*p, point{x, y})
	}
	return nil
}
