package mind

import "fmt"

// Passed reports whether some ticks of dt make up a time, to the nearest tick. Any time above zero takes a tick.
func Passed(ticks uint32, dt, seconds float32) bool {
	return seconds <= 0 || ticks > 0 && (float32(ticks)+0.5)*dt > seconds
}

// MustBeTick panics unless dt can be the length of a tick.
func MustBeTick(dt float32) {
	if !(dt > 0) {
		panic(fmt.Sprintf("a tick cannot last %v seconds", dt))
	}
}
