package rule

import (
	"hash/crc32"
	"math"
	"slices"

	"github.com/throng/throng/ai/rule/internal/kernels"
	"github.com/throng/throng/internal/textfile"
)

// program is all tables side by side. A set of columns is a uint64.
type program struct {
	columns []column
	next    []int16 // by state, and then by column
	rows    []row   // by state

	fetched []int             // the inputs that are used
	tests   [2][]kernels.Test // of the first 32 columns, and of the rest
	edition uint32            // a checksum of the tables
}

type column struct {
	condition
	table int
	later uint64 // the columns of later tables
}

// row lets most thinks end after one look.
type row struct {
	filled  uint64  // the columns with a cell
	leaving uint64  // those that lead elsewhere by thresholds alone
	soonest float32 // the shortest timer among them all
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
		m.edition = crc32.Update(m.edition, crc32.IEEETable, []byte(table.plain))
	}
	for state := range v.States {
		for _, table := range tables {
			m.next = append(m.next, table.next[state]...)
		}
		m.rows = append(m.rows, m.summary(state))
	}
	return m, nil
}

func (p *program) addColumn(c column) {
	at := len(p.columns)
	p.columns = append(p.columns, c)
	for _, t := range c.tests {
		if !slices.Contains(p.fetched, t.input) {
			p.fetched = append(p.fetched, t.input)
		}
		p.tests[at/32] = append(p.tests[at/32], t.compile(slices.Index(p.fetched, t.input), int32(1)<<(at%32)))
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

func (p *program) summary(state int) row {
	r := row{soonest: math.MaxFloat32}
	for at, c := range p.columns {
		next := p.cell(state, at)
		if next == blank {
			continue
		}
		if r.filled |= 1 << at; c.timed {
			r.soonest = min(r.soonest, c.after)
		} else if next != state && c.events == 0 {
			r.leaving |= 1 << at
		}
	}
	return r
}
