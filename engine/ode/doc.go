// Package ode registers ODE as the engine "ode". Import it for that effect.
//
// It needs cgo, the library (Debian's libode-dev) and the build tag ode.
// Without the tag it is empty. The entrain command imports it already.
package ode
