// Package fusing holds two planted faults, which the checks must find.
package fusing

func Direct(a, b, c float32) float32 { return a*b + c }

func ThroughCall(a, b, c float64) float64 { return product(a, b) + c }

func product(a, b float64) float64 { return a * b }
