package rule

import (
	"hash/crc32"
	"math"
	"slices"

	"github.com/throng/throng/ai/rule/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/internal/textfile"
)

// program is all tables side by side. A set of columns is a uint64.
type program struct {
	columns []column
	next    []int16  // by state, and then by column
	filled  []uint64 // by state: the columns with a cell
	waiting uint64   // the columns with a timer or an event

	fetched []int           // the inputs that are used
	sifting kernels.Sifting // without its block of agents
	edition uint16          // a checksum of the tables
}

type column struct {
	condition
	table int
	later uint64 // the columns of later tables
}

func (v *vocabulary) link(tables []*sheet) (*Machine, error) {
	m := &Machine{words: v, tables: tables}
	for index, table := range tables {
		end := len(m.columns) + len(table.conditions)
		if end > MaxColumns {
			return nil, textfile.Errorf(table.name, 0, "the tables have more than %d conditions in all", MaxColumns)
		}
		for _, c := range table.conditions {
			m.addColumn(column{c, index, math.MaxUint64 << end})
		}
		m.edition = uint16(crc32.Update(uint32(m.edition), crc32.IEEETable, []byte(table.plain)))
	}
	s, size := &m.sifting, max(len(v.States), lanes.LookupSize)
	s.States, s.LastState = len(v.States), int32(len(v.States)-1)
	s.Columns = len(m.columns)
	s.LeavingLow, s.LeavingHigh, s.Soonest = make([]int32, size), make([]int32, size), make([]float32, size)
	for state := range v.States {
		for _, table := range tables {
			m.next = append(m.next, table.next[state]...)
		}
		m.summarise(state)
	}
	return m, nil
}

func (p *program) addColumn(c column) {
	at := len(p.columns)
	if p.columns = append(p.columns, c); c.timed || c.events != 0 {
		p.waiting |= 1 << at
	}
	for _, t := range c.tests {
		if !slices.Contains(p.fetched, t.input) {
			p.fetched = append(p.fetched, t.input)
		}
		p.sifting.Tests = append(p.sifting.Tests, t.compile(slices.Index(p.fetched, t.input), int32(1)<<(at%32)))
		if at < 32 {
			p.sifting.LowTests++
		}
	}
}

func (t test) compile(input int, column int32) kernels.Test {
	k, far := kernels.Test{Input: input * kernels.Block, Low: t.value, High: t.value, Outside: column}, float32(math.Inf(1))
	switch t.operator {
	case "<":
		k.Low, k.High = -far, math.Nextafter32(t.value, -far)
	case "<=":
		k.Low = -far
	case ">":
		k.Low, k.High = math.Nextafter32(t.value, far), far
	case ">=":
		k.High = far
	case "!=":
		k.Inside, k.Outside = column, 0
	}
	return k
}

func (p *program) cell(state, column int) int { return int(p.next[state*len(p.columns)+column]) }

func (p *program) summarise(state int) {
	var filled, leaving uint64
	soonest := float32(math.MaxFloat32)
	for at, c := range p.columns {
		next := p.cell(state, at)
		if next == blank {
			continue
		}
		if filled |= 1 << at; c.timed {
			soonest = min(soonest, c.after)
		} else if next != state && c.events == 0 {
			leaving |= 1 << at
		}
	}
	p.filled = append(p.filled, filled)
	p.sifting.LeavingLow[state], p.sifting.LeavingHigh[state], p.sifting.Soonest[state] = int32(leaving), int32(leaving>>32), soonest
}
