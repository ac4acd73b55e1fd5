// Package cengine runs worlds on C++ libraries. It is empty without the build tag bullet or ode.
//
// A backend world is a library's copy of a world. The Go half finds what has changed
// since the last step and turns joints into rows. The C++ half, one class for
// each library behind library.h, makes the library's calls.
package cengine
