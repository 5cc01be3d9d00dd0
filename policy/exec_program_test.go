package policy_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"
)

// outsideWord, as its first argument, turns the test binary into an outside program.
const outsideWord = "outside-program"

const closestHello = `{"hello":{"version":1,"scope":{"urgent":-1,"others":3},"columns":{"orders":["approach"]}}}`

func init() {
	if len(os.Args) > 2 && os.Args[1] == outsideWord {
		actOutside(os.Args[2], os.Args[3:])
		os.Exit(0)
	}
}

// outside returns the command of a program that behaves as [actOutside] says.
func outside(words ...string) string {
	return "'" + strings.Join(append([]string{os.Args[0], outsideWord}, words...), "' '") + "'"
}

func actOutside(behaviour string, args []string) {
	switch behaviour {
	case "closest": // answers with scores or values, as args[0] says
		bidClosest(args[0])
	case "say": // prints args, and exits
		fmt.Println(strings.Join(args, "\n"))
		os.Exit(3)
	case "stall": // prints args, and ignores the end of its input
		fmt.Println(strings.Join(args, "\n"))
		time.Sleep(time.Minute)
	case "flood": // never ends its line
		for {
			fmt.Print(strings.Repeat("x", 1<<16))
		}
	case "parent": // stalls, with a child that holds a connection
		if exec.Command(os.Args[0], outsideWord, "hold", args[0]).Start() == nil {
			actOutside("stall", []string{closestHello})
		}
	case "hold": // keeps a connection to args[0] open for as long as it lives
		if connection, err := net.Dial("tcp", args[0]); err == nil {
			_, _ = connection.Read(make([]byte, 1))
		}
	}
}

func bidClosest(key string) {
	fmt.Println(closestHello)
	for in := json.NewDecoder(os.Stdin); ; {
		var call struct {
			Observation struct{ Orders [][]float64 }
		}
		if in.Decode(&call) != nil {
			return
		}
		var scores []float64
		for _, row := range call.Observation.Orders {
			scores = append(scores, -row[0])
		}
		if scores != nil && json.NewEncoder(os.Stdout).Encode(map[string]any{key: scores}) != nil {
			return
		}
	}
}
