package viewer

import (
	"image/color"

	"github.com/throng/throng/kernel"
)

// Colours that suit the page's dark ground. Throughout this package, A is opacity and is not multiplied into R, G and B.
var (
	Blue   = color.RGBA{77, 181, 255, 255}
	Red    = color.RGBA{255, 107, 94, 255}
	Yellow = color.RGBA{255, 205, 74, 255}
	Green  = color.RGBA{98, 224, 146, 255}
	Violet = color.RGBA{199, 139, 255, 255}
	Orange = color.RGBA{255, 154, 60, 255}
	Cyan   = color.RGBA{74, 228, 225, 255}
	Pink   = color.RGBA{255, 133, 196, 255}
	White  = color.RGBA{240, 244, 250, 255}
	Grey   = color.RGBA{139, 151, 174, 255}
)

var teamColors = [...]color.RGBA{Blue, Red, Yellow, Green, Violet, Orange, Cyan, Pink}

// TeamColor returns the colour that a team has by default. Colours repeat after eight teams.
func TeamColor(team kernel.Team) color.RGBA { return teamColors[int(team)%len(teamColors)] }

// Mix returns a at t = 0, b at t = 1, and a blend in between.
func Mix(a, b color.RGBA, t float32) color.RGBA {
	t = share(t)
	mix := func(a, b uint8) uint8 { return uint8(float32(a) + float32(t*(float32(b)-float32(a))) + 0.5) }
	return color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), mix(a.A, b.A)}
}

// Fade returns a colour with an opacity from 0 to 1.
func Fade(c color.RGBA, opacity float32) color.RGBA {
	c.A = uint8(float32(255*share(opacity)) + 0.5)
	return c
}

// share holds t between 0 and 1. NaN counts as 0.
func share(t float32) float32 {
	if t > 0 {
		return min(t, 1)
	}
	return 0
}
