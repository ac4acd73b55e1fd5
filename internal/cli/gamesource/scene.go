package gamesource

import "slices"

// Scene is the name of a scene, and the import path of the package that registered it.
type Scene struct{ Name, Package string }

var scenes []Scene

// AddScene does what AddPackage does, and records which scene is being registered.
func AddScene(name string) {
	if p, ok := initializingPackage(); ok {
		mutex.Lock()
		defer mutex.Unlock()
		packages[p.Path] = p
		scenes = append(scenes, Scene{name, p.Path})
	}
}

// Scenes returns those recorded, in the order of their registration.
func Scenes() []Scene {
	mutex.Lock()
	defer mutex.Unlock()
	return slices.Clone(scenes)
}
