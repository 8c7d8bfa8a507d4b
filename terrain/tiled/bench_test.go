package tiled

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func BenchmarkLoad(b *testing.B) {
	for _, side := range []int{1024, 4096} {
		gids, random := make([]uint32, side*side), rand.New(rand.NewPCG(1, 2))
		for i := range gids {
			if gids[i] = gids[max(i-1, 0)]; i%4 == 0 {
				gids[i] = 1 + random.Uint32N(3)
			}
		}
		text := tmx(fmt.Sprintf(`<layer><data encoding="base64" compression="zlib">%s</data></layer>`, pack("zlib", gids)))
		text = strings.Replace(text, `width="4" height="2"`, fmt.Sprintf(`width="%d" height="%[1]d"`, side), 1)
		b.Run(fmt.Sprint(side), func(b *testing.B) {
			for b.Loop() {
				_, err := parse(text, Options{})
				must(b, err)
			}
		})
	}
}
