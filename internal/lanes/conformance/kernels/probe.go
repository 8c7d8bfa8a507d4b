// Package kernels uses every construct of the kernel language, so that a test can
// hold the generated code against the same source as the Go compiler builds it.
package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Results is how many rows of Out the probe writes.
const Results = 25

// Row has a size that is no multiple of 16 bytes.
type Row struct {
	A, B geom.Vec2
	C    float32
	N    int32
}

// Wide has a size that is a multiple of 32 bytes.
type Wide struct {
	Row
	D geom.Vec2
}

// Probe maps Size inputs to rows of results.
type Probe struct {
	Size, Stride  int
	X, Y          []float32
	N             []int32 // 0 to Size - 1
	Rows          []Row
	Wides, Copies []Wide
	Mirror        []int32 // Size - 1 down to 0, and then zeros
	Out, Kept     []float32
	Count         int
	Least, Most   int
}

func (p *Probe) put(row, i int, v float32) { lanes.Store(p.Out, row*p.Stride+i, v) }

//lanes:kernel
func (p *Probe) probe() {
	count, least, most := 0, float32(1e9), float32(-1e9)
	for i := 0; i < p.Size; i += lanes.Width() {
		x, y, n := lanes.Load(p.X, i), lanes.Load(p.Y, i), lanes.Load(p.N, i)
		exists := lanes.Index(i) < int32(p.Size)
		if exists {
			p.arithmetic(i, x, y, n)
			p.control(i, x, y, n)
			p.memory(i, x, n)
			if float32(n) < least {
				least = float32(n)
			}
			most = lanes.Max(most, float32(n))
		}
		lanes.Prefetch(p.Wides, i+1<<20)
		lanes.PrefetchAt(p.Rows, n-99)
		wide := p.Wides[n]
		wide.D.X = x
		p.Copies[lanes.Load(p.Mirror, i)] = wide
		lanes.Pack(p.Kept, count, exists && x > y, x)
		count += lanes.Count(exists && x > y) * lanes.Some(exists && x > y)
		count += lanes.Some(n < 0)
	}
	p.Count = count
	p.Least, p.Most = lanes.Shared(int32(lanes.Lowest(least))), lanes.Shared(int32(lanes.Highest(most)))
}

func (p *Probe) arithmetic(i int, x, y float32, n int32) {
	p.put(0, i, x+y)
	p.put(1, i, float32(x*y)-x)
	p.put(2, i, -x/y)
	p.put(3, i, geom.Sqrt(geom.Abs(x)))
	p.put(4, i, lanes.Min(x, y))
	p.put(5, i, lanes.Max(x, y))
	p.put(6, i, float32((n*n-7)>>2^n<<3|n&5))
	p.put(7, i, float32(min(n, 9)+max(-n, ^n&^6)))
	p.put(8, i, lanes.FromBits(lanes.Bits(x)&^0xfff))
	p.put(9, i, float32(int32(float32(n)*-0.37)))
	p.put(10, i, bit(x < y, 1)+bit(x <= y, 2)+bit(x == y, 4)+bit(x != y, 8)+bit(x >= y, 16)+bit(!(x > y), 32))
	p.put(11, i, bit(n < 5, 1)+bit(n <= 5, 2)+bit(n == 5, 4)+bit(n != 5, 8)+bit(n > 5 == (x < 0), 16))
}

func bit(set bool, v float32) float32 {
	if set {
		return v
	}
	return 0
}

func (p *Probe) control(i int, x, y float32, n int32) {
	a, b := x, y
	for left := n & 7; left > 0; left-- {
		if left == 3 {
			continue
		}
		a, b = b, a+1
	}
	p.put(12, i, a)
	p.put(13, i, b)
	steps, ended := collatz(n + 1)
	p.put(14, i, float32(steps)+bit(ended, 0.5))
	switch {
	case x < 0 && y < 0:
		p.put(15, i, 1)
	case x < 0 || n&1 == 0:
		p.put(15, i, 2)
	default:
		p.put(16, i, 3)
	}
	if p.Size&1 == 0 {
		a = y
	} else {
		b = x
	}
	p.put(17, i, a-b)
}

func collatz(n int32) (steps int32, ended bool) {
	for round := 0; round < 20; round++ {
		if n == 1 {
			return steps, true
		}
		if n&1 == 0 {
			n >>= 1
		} else {
			n = 3*n + 1
		}
		steps++
	}
	return -steps, false
}

func (p *Probe) memory(i int, x float32, n int32) {
	row := p.Rows[n]
	p.put(18, i, row.A.Cross(row.B))
	p.put(19, i, row.C+float32(p.Rows[n].N))
	p.put(20, i, p.Y[n]+p.Rows[p.Size-1].B.Y)
	p.put(24, i, lanes.Lookup(p.X, p.Size, n))
	var local [4]geom.Vec2
	for j := 0; j < 4; j++ {
		local[j] = row.A
		if n&3 == int32(j) {
			local[j].Y = x
		}
	}
	p.put(21, i, local[p.Size&3].Y)
	// More live values than any back end has registers.
	var many [40]float32
	for j := range 40 {
		many[j] = x + float32(int32(j))
	}
	for round := 0; round < 2; round++ {
		for j := range 39 {
			if many[j] < row.C {
				many[j] += many[j+1]
			}
		}
	}
	for j := range 40 {
		x -= many[j]
	}
	p.put(22, i, x)
	p.put(23, i, geom.V(x, row.C).Limit(2).X)
}
