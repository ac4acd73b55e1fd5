//entrain:allow only drawn

package escapes

func file(a, b float32) float32 { return a * b }
