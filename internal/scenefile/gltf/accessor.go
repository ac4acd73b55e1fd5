package gltf

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// component is the type of an accessor's numbers.
type component int

const (
	signedByte    component = 5120
	unsignedByte  component = 5121
	signedShort   component = 5122
	unsignedShort component = 5123
	unsignedInt   component = 5125
	float         component = 5126
)

func readComponent(v *value) component {
	c := component(v.integer(int(float)))
	if c < signedByte || c > float || c == 5124 {
		v.fail("is %d, which is no component type", c)
		return float
	}
	return c
}

func (c component) size() int { return [...]int{1, 1, 2, 2, 4, 4, 4}[c-signedByte] }

func (c component) isIndex() bool { return c == unsignedByte || c == unsignedShort || c == unsignedInt }

func (c component) bits(data []byte) uint32 {
	switch c.size() {
	case 1:
		return uint32(data[0])
	case 2:
		return uint32(littleEndian.Uint16(data))
	}
	return littleEndian.Uint32(data)
}

func (c component) number(data []byte, normalized bool) float32 {
	bits := c.bits(data)
	x := float32(bits)
	switch c {
	case float:
		return math.Float32frombits(bits)
	case signedByte:
		x = float32(int8(bits))
	case signedShort:
		x = float32(int16(bits))
	}
	if normalized {
		return vec.Max(float32(x/[...]float32{127, 255, 32767, 65535, 0, math.MaxUint32}[c-signedByte]), -1)
	}
	return x
}

// elementRange is a range of elements whose bounds have been checked. With no data they are all zero.
type elementRange struct {
	data          []byte
	count, stride int
}

func (r elementRange) at(i int) []byte { return r.data[i*r.stride:] }

// accessor is an array whose bounds have been checked.
type accessor struct {
	*value
	elementRange
	component  component
	width      int // components in an element
	compressed bool

	// A sparse accessor replaces the elements at some indices.
	sparseIndices, sparseValues elementRange
	sparseComponent             component
}

func (f *File) readAccessors() {
	for _, v := range f.root.get("accessors").items() {
		a := accessor{value: v, component: readComponent(v.require("componentType"))}
		a.width = [...]int{1, 1, 2, 3, 4, 4, 9, 16}[1+v.require("type").choice("SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4")]
		size := a.width * a.component.size()
		a.elementRange = a.locate(v, v.require("count").integer(0), size)
		if sparse := v.get("sparse"); sparse != nil {
			count, places, replacements := sparse.require("count").integer(0), sparse.require("indices"), sparse.require("values")
			places.require("bufferView")
			replacements.require("bufferView")
			a.sparseComponent = readComponent(places.require("componentType"))
			a.sparseIndices, a.sparseValues = a.locate(places, count, a.sparseComponent.size()), a.locate(replacements, count, size)
		}
		if a.count > maxVertices {
			v.fail("has a count of %d, over the limit of %d", a.count, maxVertices)
		}
		f.accessors = append(f.accessors, a)
	}
}

// locate finds count elements of a size by v's bufferView and byteOffset.
func (a *accessor) locate(v *value, count, size int) elementRange {
	in, stored := a.file.view(v.get("bufferView"))
	a.compressed = a.compressed || in.compressed
	if !stored || in.compressed || count == 0 {
		return elementRange{count: count}
	}
	offset, stride := v.get("byteOffset").integer(0), max(in.stride, size)
	if in.stride != 0 && in.stride < size {
		v.fail("has elements of %d bytes, but its buffer view's byteStride is %d", size, in.stride)
	}
	if end := int64(offset) + int64(count-1)*int64(stride) + int64(size); end > int64(len(in.data)) {
		v.fail("has a count of %d, which needs %d bytes, but its buffer view has %d", count, end, len(in.data))
		return elementRange{}
	}
	return elementRange{in.data[offset:], count, stride}
}

// accessor returns the accessor that v indexes, or nil.
func (f *File) accessor(v *value) *accessor {
	if item := v.pick(f.root.get("accessors"), "accessors"); item != nil {
		return &f.accessors[item.index]
	}
	return nil
}

// elements decodes an accessor that is not compressed.
func elements[T any](a *accessor, decode func([]byte) T) []T {
	if size := MaxBytes - a.file.bytesLeft; a.data == nil && a.count > size {
		a.fail("has a count of %d, but no data, in a file of %d bytes", a.count, size)
	}
	if !a.file.addWork(a.value, a.count+a.sparseIndices.count) {
		return nil
	}
	list := make([]T, a.count)
	for i := 0; i < len(list) && a.data != nil; i++ {
		list[i] = decode(a.elementRange.at(i))
	}
	for i := range a.sparseIndices.count {
		place := a.sparseComponent.bits(a.sparseIndices.at(i))
		if place >= uint32(a.count) {
			a.get("sparse").fail("replaces element %d, but there are only %d", place, a.count)
			return nil
		}
		list[place] = decode(a.sparseValues.at(i))
	}
	return list
}

// holds reports whether an accessor is present, and has the width that its use needs.
func (a *accessor) holds(width int, what string) bool {
	if a != nil && a.width != width {
		a.fail("holds %s", what)
	}
	return a != nil && a.width == width
}

func (a *accessor) vectors() []vec.Vec3 {
	if !a.holds(3, "vectors, so its type must be VEC3") {
		return nil
	}
	c, step, normalized := a.component, a.component.size(), a.get("normalized").flag()
	return elements(a, func(data []byte) vec.Vec3 {
		v := vec.XYZ(c.number(data, normalized), c.number(data[step:], normalized), c.number(data[2*step:], normalized))
		if !v.Finite() {
			a.fail("holds a position that is not a finite number")
		}
		return v
	})
}

func (a *accessor) indices() []uint32 {
	if a.width != 1 || !a.component.isIndex() {
		a.fail("holds indices, so it must be a SCALAR of unsigned integers")
		return nil
	}
	return elements(a, a.component.bits)
}
