package flow

import (
	"math"
	"slices"
	"unsafe"

	"github.com/throng/throng/flow/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
)

// wave solves the eikonal equation by fast marching, on a stencil of eight neighbours. It computes
// each node once, when the first of its neighbours is passed.
type wave struct {
	set     isa.Set
	seeds   []seed
	distant queue // seeds, and nodes on dear ground, by band
	front   kernels.Front
}

// A node depends only on nodes that are lower by 0.7 or more, so all those within 1/bands of each
// other can be dealt with at once, one in each vector lane.
const bands = 1.42

// spread fills blank nodes from the seeds, and returns how many it reached. The slice has width
// nodes to a row. It must hold the eight neighbours of every open node, which are read without
// bounds checks. thinWalls says whether an edge between two open nodes may be closed.
func (w *wave) spread(nodes []node, width int, thinWalls bool) (work int) {
	f := &w.front
	f.Words, f.Width, f.ComingSize = unsafe.Slice((*int32)(unsafe.Pointer(&nodes[0])), 2*len(nodes)), int32(2*width), 0
	f.ThinWalls = int32(bit(thinWalls))
	w.distant.reset()
	for k, s := range w.seeds {
		// Early, so that it is in place when its neighbours lean on it.
		w.distant.push(int64(s.dist*bands)-1, ^int32(k))
	}
	for band := int64(0); ; band++ {
		if f.ComingSize == 0 {
			if !w.distant.ready() {
				return work
			}
			band = w.distant.key()
		}
		w.admit(nodes, band)
		w.makeRoom()
		// A little more, since far out floats are coarser than a band.
		f.End = int32(math.Float32bits(float32(band+1)/bands) + 4)
		f.TakeBand(w.set)
		if f.ComingSize > 4*f.BandSize {
			w.putOff(band + 3)
		}
		work += w.pass()
	}
}

// makeRoom lets each coming node have four fresh neighbours.
func (w *wave) makeRoom() {
	f := &w.front
	if need := 4*f.ComingSize + 2*lanes.MaxWidth; need > len(f.Coming) {
		for _, list := range [...]*[]int32{&f.Coming, &f.ComingDist, &f.Band, &f.Fresh, &f.FreshBits} {
			*list = slices.Grow(*list, 2*need-len(*list))[:2*need]
		}
	}
}

// admit moves what is due from the distant queue to the coming nodes.
func (w *wave) admit(nodes []node, band int64) {
	f := &w.front
	for w.distant.due(band) {
		item := w.distant.pop()
		if item < 0 {
			s := w.seeds[^item]
			n := &nodes[s.index]
			if s.dist >= n.dist {
				continue
			}
			*n.bits(), item = math.Float32bits(s.dist)&^3, 2*s.index
			n.word = uint32(s.bearing) | uint32(n.ways())<<waysShift | uint32(s.mark)<<markShift
		}
		w.makeRoom()
		f.Coming[f.ComingSize], f.ComingDist[f.ComingSize] = item, f.Words[item]
		f.ComingSize++
	}
}

// putOff moves the coming nodes beyond a band to the distant queue, so that those on dear ground
// are not looked at in every band.
func (w *wave) putOff(band int64) {
	f, kept := &w.front, 0
	for k, dist := range f.ComingDist[:f.ComingSize] {
		if key := int64(math.Float32frombits(uint32(dist)) * bands); key > band {
			w.distant.push(key, f.Coming[k])
		} else {
			f.Coming[kept], f.ComingDist[kept] = f.Coming[k], dist
			kept++
		}
	}
	f.ComingSize = kept
}

// pass computes the band's unreached neighbours, and returns how many there were.
func (w *wave) pass() int {
	f := &w.front
	words := f.Words
	f.Claim(w.set)
	fresh, count := f.Fresh[:f.FreshSize], 0
	for _, i := range fresh {
		// Unreached becomes Far, so that the node is kept only once.
		isNew := uint32(words[i]+1<<23) >> 31
		words[i], fresh[count], count = unreached-1, i, count+int(isNew)
	}
	f.FreshSize, fresh = count, fresh[:count]
	f.Evaluate(w.set)
	dists, bits := f.ComingDist[f.ComingSize:][:len(fresh)], f.FreshBits[:len(fresh)]
	for k, i := range fresh {
		words[i], words[i+1] = dists[k], bits[k]
	}
	f.ComingSize += len(fresh)
	return len(fresh)
}
