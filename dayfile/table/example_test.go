package table_test

import (
	"fmt"
	"strings"

	"github.com/dray-fleet/dray/dayfile/table"
)

func Example() {
	t, err := table.Read(strings.NewReader("Week 11\n\nStop;Weight (kg)\nOss;1.250\nUden;870,5\n"), table.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	column, _ := t.Column("weight kg")
	weights := t.Parser(column)
	for _, row := range t.Rows {
		kg, err := weights.Number(row.Cell(column))
		fmt.Println(row.Number, kg, err)
	}
	// Output:
	// 4 1250 <nil>
	// 5 870.5 <nil>
}
