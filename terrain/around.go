package terrain

import (
	"image"
	"unsafe"
)

// AllOpen reports whether some cells are all on the map, and a class may enter each.
func (m *Map) AllOpen(class Class, cells image.Rectangle) bool {
	return cells.In(m.Cells()) && (cells.Empty() || m.layers[class].rows.allSet(cells.Min, cells.Max.Sub(image.Pt(1, 1))))
}

// OpenAround replaces each cell, given as row<<16 | column, with nine bits: which of the three by three cells round it
// a class may enter, row by row from the lowest bit. It leaves a cell that is off the map as it is.
func (m *Map) OpenAround(class Class, cells []int32) {
	open := &m.layers[class].rows
	first, perLine, columns, rows := unsafe.Pointer(&open.words[0]), uint(8*open.stride), uint(m.size.X), uint(m.size.Y)
	for i, cell := range cells {
		if column, row := uint(uint16(cell)), uint(uint32(cell)>>16); column < columns && row < rows {
			bit := wordBits + column - 1 // the line above the first starts after one word
			at := unsafe.Add(first, row*perLine+bit/8)
			lines := pairAt(at, 0) | pairAt(at, perLine)<<16 | pairAt(at, 2*perLine)<<32
			lines = lines >> (bit % 8) & 0x7_0007_0007
			cells[i] = int32(lines|lines>>13|lines>>26) & 0x1ff
		}
	}
}

func pairAt(p unsafe.Pointer, offset uint) uint64 {
	bytes := (*[2]byte)(unsafe.Add(p, offset))
	return uint64(bytes[0]) | uint64(bytes[1])<<8
}
