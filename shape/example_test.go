package shape_test

import (
	"fmt"

	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func Example() {
	rubber := &shape.Material{Friction: 1, Restitution: 0.7}
	mallet := shape.Compound(
		shape.Part{Shape: shape.Cylinder(0.02, 0.15)},
		shape.Part{Shape: shape.Box(vec.XYZ(0.2, 0.1, 0.1)), Position: vec.XYZ(0, 0.2, 0), Material: rubber},
	)
	fmt.Printf("%v of %.1f litres, balanced at y = %.2f\n", mallet.Kind(), 1000*mallet.Volume(), mallet.CenterOfMass().Y)
	// Output: compound of 2.4 litres, balanced at y = 0.17
}

func ExampleShape_Err() {
	fmt.Println(shape.Sphere(0).Err())
	// Output: sphere: radius is 0, but must be from 0.0001 to 100000 m
}
