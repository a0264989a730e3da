// Command census-agent publishes what one managed cluster is.
package main

import "github.com/cluster-census/census/internal/process"

func main() {
	process.Main(newCommand())
}
