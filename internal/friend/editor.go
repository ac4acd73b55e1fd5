package friend

// Editor returns the calls with which package merge rewrites a *physics.World: the methods of physics' type editor.
var Editor func(world any) any
