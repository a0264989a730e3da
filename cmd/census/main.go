// Command census runs the hub side of the census add-on.
package main

import (
	"github.com/cluster-census/census/internal/cli"
	"github.com/cluster-census/census/internal/process"
)

func main() {
	process.Main(cli.NewCommand())
}
