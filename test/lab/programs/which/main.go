// Command which prints the path of helm or promtool, and installs it first if need be.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/unpend/unpend/test/lab/programs"
)

func main() {
	path, err := programs.Tool(context.Background(), strings.Join(os.Args[1:], " "), os.Stderr)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	fmt.Println(path)
}
