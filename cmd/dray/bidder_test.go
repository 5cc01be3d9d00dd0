package main

import (
	"bufio"
	"fmt"
	"os"
)

// bidder is an outside program for the scripts. It gives its argument as every answer.
func bidder() {
	in := bufio.NewScanner(os.Stdin)
	in.Scan()
	fmt.Fprintln(os.Stderr, "bidder is ready")
	fmt.Println(`{"hello":{"version":1,"scope":{"urgent":4}}}`)
	for in.Scan() {
		fmt.Println(os.Args[1])
	}
}
