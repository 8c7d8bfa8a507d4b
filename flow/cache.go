package flow

import (
	"math/bits"
	"slices"

	"github.com/throng/throng/internal/state"
)

// fieldBytes is the memory of one cached field, with its share of the index.
const fieldBytes = tileSize*8 + 96

// cache holds the fields of sectors, by a digest of all that they depend on. So routes whose
// paths have merged share fields, and an edit costs only the fields that it really changes.
type cache struct {
	fields    []cached
	buckets   []int32             // chains of fields by key, as indices plus 1
	tiles     []state.Block[tile] // allocated, and not yet given to a field
	made      int                 // tiles
	limit     int
	firstSlab int
	hand      int // where the search for a field to drop goes on
}

type cached struct {
	fieldState
	nodes  *tile // those of block
	block  *state.Block[tile]
	links  []linkEntry
	next   int32
	hollow bool // a snapshot left its nodes out
}

type fieldState struct {
	key      uint64
	used     uint64 // the update in which it was last known to be in use
	born     uint64
	tolled   bool // it has the costs of a layer
	stranded bool // some of it leads to a stand-in
}

// tilePool takes back the nodes that snapshots have kept for longer than the cache.
var tilePool state.Pool[tile]

func (c *cache) bucket(key uint64) *int32 { return &c.buckets[key>>1&uint64(len(c.buckets)-1)] }

// held returns a slot's field, or nil if it has none.
func (c *cache) held(sl *slot) *cached {
	if sl != nil && int(sl.field) < len(c.fields) && c.fields[sl.field].key == sl.key {
		return &c.fields[sl.field]
	}
	return nil
}

// claim returns the field for a key, and whether it is yet to be solved. It returns -1 if there
// is no room.
func (c *cache) claim(key, now uint64) (index int32, blank bool) {
	if len(c.fields) > 0 {
		for k := *c.bucket(key); k != 0; k = c.fields[k-1].next {
			if c.fields[k-1].key == key {
				c.fields[k-1].used = now
				return k - 1, false
			}
		}
	}
	full := len(c.fields) == c.limit
	if index = c.evict(now, full); index < 0 && !full {
		index = c.grow()
	} else if index < 0 {
		return -1, false
	}
	f := &c.fields[index]
	f.key, f.used, f.born = key, now, now
	c.chain(index)
	return index, true
}

func (c *cache) chain(index int32) {
	head := c.bucket(c.fields[index].key)
	c.fields[index].next, *head = *head, index+1
}

func (c *cache) rechain() {
	c.buckets = resize(c.buckets, 1<<bits.Len(uint(cap(c.fields))))
	for i := range c.fields {
		c.chain(int32(i))
	}
}

// slab returns how many to add to n fields or tiles. Memory doubles, so that few updates allocate.
func (c *cache) slab(n int) int { return max(min(max(n, c.firstSlab), c.limit-n), 1) }

// grow adds a field.
func (c *cache) grow() int32 {
	n := len(c.fields)
	if n == cap(c.fields) {
		c.fields = slices.Grow(c.fields, c.slab(n))
		c.rechain()
	}
	c.fields = c.fields[:n+1]
	return int32(n)
}

// writable returns a field's nodes, to be solved.
func (c *cache) writable(f *cached) *tile {
	if f.block == nil || f.block.Shared() {
		f.block.Release()
		f.block = tilePool.Recycled()
	}
	if f.block == nil {
		if len(c.tiles) == 0 {
			c.tiles = make([]state.Block[tile], c.slab(c.made))
			c.made += len(c.tiles)
		}
		f.block, c.tiles = tilePool.Adopt(&c.tiles[0]), c.tiles[1:]
	}
	f.nodes, f.hollow = &f.block.Value, false
	return f.nodes
}

// evict drops the longest unused of the next few fields. One that is in use is safe for a while,
// so that a cache too small for its users lets each get somewhere in turn.
// While there is room, it drops only idle fields of layers, which are unlikely to come again.
func (c *cache) evict(now uint64, full bool) int32 {
	const candidates, lease = 16, 128
	victim, oldest := int32(-1), now
	for seen := 0; seen < len(c.fields) && (seen < candidates || full && victim < 0); seen++ {
		c.hand = (c.hand + 1) % len(c.fields)
		f := &c.fields[c.hand]
		if idle := f.used+2*touchEvery < now; f.used < oldest && (idle && f.tolled || full && (idle || f.born+lease < now)) {
			victim, oldest = int32(c.hand), f.used
		}
	}
	if victim >= 0 {
		link := c.bucket(c.fields[victim].key)
		for *link != victim+1 {
			link = &c.fields[*link-1].next
		}
		*link = c.fields[victim].next
	}
	return victim
}

func (c *cache) clear() {
	c.fields, c.hand = c.fields[:0], 0
	clear(c.buckets)
}

// bytes is the memory that a search holds, counted from its state and not from the allocator's.
func (x *search) bytes() int {
	if x.queue == nil {
		return 0
	}
	return x.peak + 4*len(x.pages) + 12*queueWindow + 4096
}

func (x *search) notePeak() {
	const perLabel, perHome = 24, 8 * perimeter // with slack, and the queue's entries
	x.peak = max(x.peak, len(x.labels)*perLabel+len(x.homes)*perHome)
}

func (r *Router) searchBytes() (total int) {
	for _, rt := range r.routes {
		total += rt.search.bytes()
	}
	return total
}

// trimSearches drops the searches that have been idle longest, down to their share of the cache.
// Their routes keep their fields, and search again when they need another.
func (r *Router) trimSearches() {
	excess := r.searchBytes() - r.config.CacheBytes/4
	if excess <= 0 {
		return
	}
	idle := r.jobs.routes[:0]
	for _, rt := range r.routes {
		if rt.search.queue != nil && !rt.draining {
			idle = append(idle, rt)
		}
	}
	slices.SortStableFunc(idle, func(a, b *route) int { return int(int64(a.servedAt - b.servedAt)) })
	for _, rt := range idle {
		if excess > 0 {
			excess -= rt.search.bytes()
			rt.search = search{searchState: searchState{round: rt.search.round}, targets: rt.search.targets}
		}
	}
	r.jobs.routes = idle
}
