// Package vec is float32 math that gives the same bits on every target.
//
// Go fuses a*b+c into one rounding on some processors, and its math.Sin and
// kin differ between them. Everything here rounds each product and quotient on
// its own, and computes its own trigonometry. Code that feeds a simulation
// must do the same: use these functions, and write float32(a*b) elsewhere.
//
// Units are metres and radians. Axes are right-handed, with Y up.
package vec
