package escapes

func inTest(a, b float32) float32 { return a * b }
