// Command probe plays the other parts in the end-to-end tests, from inside the cluster: a client, a webhook, a slow
// link.
package main

import (
	"fmt"
	"os"
)

func main() {
	commands := map[string]func(args []string) error{
		"write": write, "record": record, "fill": fill, "churn": churn,
		"post": post, "put": put, "dial": dial, "webhook": webhook, "throttle": throttle,
	}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: probe write|record|fill|churn|post|put|dial|webhook|throttle ARGS")
		os.Exit(2)
	}
	if err := commands[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
