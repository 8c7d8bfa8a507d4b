package scenario

import (
	"bufio"
	"io"
	"strconv"
)

// TraceHeader is the first line of a trace.
const TraceHeader = "tick,id,x,y,vx,vy,radius,state\n"

// WriteTrace writes a CSV row for each live agent, in file order. Floats read back exactly as float32.
func (r *Run) WriteTrace(w io.Writer) error {
	out, view := bufio.NewWriterSize(w, 1<<16), r.World.View()
	for _, members := range r.members {
		for _, id := range members {
			row, alive := r.World.Row(id)
			if !alive {
				continue
			}
			line := strconv.AppendInt(out.AvailableBuffer(), int64(r.Tick()), 10)
			line = strconv.AppendInt(append(line, ','), int64(id.Slot()), 10)
			for _, x := range []float32{view.X[row], view.Y[row], view.VX[row], view.VY[row], view.Radius[row]} {
				line = strconv.AppendFloat(append(line, ','), float64(x), 'g', -1, 32)
			}
			line = append(append(line, ','), view.State[row].String()...)
			if _, err := out.Write(append(line, '\n')); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}
