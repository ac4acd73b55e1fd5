// Command entrain serves, simulates and measures the built-in scenes. Run it with --help.
package main

import "github.com/entrain/entrain"

func main() { entrain.Main() }
