package escapes

func lines(a, b float32) {
	_ = a * b //entrain:allow only drawn
	_ = a * b // want `may fuse`

	//entrain:allow only drawn
	_ = a * b
	_ = a * b // want `may fuse`

	_ = a * b //entrain:allow // want `give a reason` `may fuse`
	_ = a + b //entrain:allow only drawn // want `excuses nothing`
}

// function is excused as a whole.
//
//entrain:allow only drawn
func function(a, b float32) float32 {
	a *= b
	return a * b
}

func next(a, b float32) float32 { return a * b } // want `may fuse`
