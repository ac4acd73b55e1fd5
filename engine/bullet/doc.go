// Package bullet registers Bullet as the engine "bullet". Import it for that effect.
//
// It needs cgo, the library (Debian's libbullet-dev) and the build tag bullet.
// Without the tag it is empty. The entrain command imports it already.
package bullet
