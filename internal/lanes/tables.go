package lanes

// Tables holds the constants that generated code reads.
type Tables struct {
	Index [MaxWidth]int32 // the number of each lane
	Bit   [4]int32        // 1 << lane, as NEON has no instruction that turns a mask into bits
	Pack4 [16][16]uint8   // for each mask of 4 lanes, the byte shuffle that Pack needs
	Pack8 [256][8]uint8   // for each mask of 8 lanes, the lane shuffle that Pack needs
}

// NewTables fills the tables.
func NewTables() *Tables {
	t := &Tables{Bit: [4]int32{1, 2, 4, 8}}
	for lane := range t.Index {
		t.Index[lane] = int32(lane)
	}
	for mask := range t.Pack8 {
		kept := t.Pack8[mask][:0]
		for lane := range uint8(8) {
			if mask>>lane&1 != 0 {
				kept = append(kept, lane)
			}
		}
	}
	for mask := range t.Pack4 {
		for i := range uint8(16) {
			t.Pack4[mask][i] = 4*t.Pack8[mask][i/4] + i%4
		}
	}
	return t
}
