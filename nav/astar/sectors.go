package astar

import (
	"cmp"
	"image"
	"slices"
	"sync"

	"github.com/throng/throng/flow"
)

// Sectors is the graph between the sectors of a Router, for one body. It follows the map, the links
// and the layers as of the Router's last Update, which must not run during a search's Start or Run.
type Sectors struct {
	portals *flow.Portals

	mutex sync.Mutex
	// hops is sorted by where they come out. Each has a twin that runs backwards and admits no one,
	// so that landmarks can measure both ways.
	hops      []flow.Hop
	landmarks landmarks
}

// NewSectors returns the graph for portals from [flow.Router.NewPortals], which it takes over.
func NewSectors(portals *flow.Portals) *Sectors { return &Sectors{portals: portals} }

// Portals returns what the Sectors were made from.
func (s *Sectors) Portals() *flow.Portals { return s.portals }

// Prepare takes in the Router's changes, as Start does too.
func (s *Sectors) Prepare() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.renumber(); s.landmarks.digest != s.portals.Digest() {
		s.landmarks.carryOver(s)
	}
}

func (s *Sectors) renumber() {
	if s.portals.Current() || !s.portals.Renumber() {
		return
	}
	s.hops = s.hops[:0]
	for _, h := range s.portals.Hops() {
		s.hops = append(s.hops, h, flow.Hop{From: h.To, To: h.From, Cost: h.Cost})
	}
	slices.SortStableFunc(s.hops, func(a, b flow.Hop) int { return cmp.Compare(a.To, b.To) })
}

func (s *Sectors) hopsInto(portal int32) []flow.Hop {
	if len(s.hops) == 0 {
		return nil
	}
	first, _ := slices.BinarySearchFunc(s.hops, portal, func(h flow.Hop, to int32) int { return cmp.Compare(h.To, to) })
	end := first
	for end < len(s.hops) && s.hops[end].To == portal {
		end++
	}
	return s.hops[first:end]
}

func distance(a, b image.Point) float32 { return vec(a.Sub(b)).Len() }
