package kernel_test

import (
	"errors"
	"testing"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func TestAMapServesOneWorldAtATime(t *testing.T) {
	config := kernel.Config{Terrain: must(terrain.New(8, 8, 1)), Workers: 1}
	first := newWorld(t, config)
	if _, err := kernel.New(config); !errors.Is(err, kernel.ErrInvalid) {
		t.Fatalf("a second World on the map: %v", err)
	}
	first.Close()
	newWorld(t, config)
	first.Close()
	if _, err := kernel.New(config); err == nil {
		t.Error("closing the first World again has freed the second one's map")
	}
}
