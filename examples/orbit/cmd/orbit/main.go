// Orbit is the entrain command, with the example's engine, game and scene.
package main

import (
	"github.com/entrain/entrain"
	_ "github.com/entrain/entrain/examples/orbit"
)

func main() { entrain.Main() }
