package soa_test

import (
	"fmt"

	"github.com/throng/throng/soa"
)

func Example() {
	table := soa.NewTable()
	health := soa.AddColumn[float32](table, "health")
	scout, _ := table.Add()
	knight, _ := table.Add()
	*health.Of(scout), *health.Of(knight) = 20, 90

	table.Remove(scout)
	for row := range health.Rows() {
		health.Rows()[row] += 5
	}
	fmt.Println(*health.Of(knight), health.Of(scout))
	// Output: 95 <nil>
}
