package physics

import (
	"encoding/binary"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Hash returns a checksum of the state: worlds with the same hash have the same future. Its
// cost grows only with what is awake.
func (w *World) Hash() uint64 {
	w.digest = w.digest[:0]
	w.digest.addState(&w.state)
	return w.digest.sum()
}

// digest gathers bytes to hash.
type digest []byte

func (d *digest) sum() uint64 { return xxh3.Hash(*d) }

func (d *digest) add(v uint64) { *d = binary.LittleEndian.AppendUint64(*d, v) }

// addMemory adds a value that has no pointers and no padding. Every supported target is little-endian.
func addMemory[T any](d *digest, v *T) {
	*d = append(*d, bytesOf(v, 1)...)
}

// hashMemory hashes a value that has no pointers and no padding.
func hashMemory[T any](v *T) uint64 { return xxh3.Hash(bytesOf(v, 1)) }

// bytesOf returns the memory of consecutive values.
func bytesOf[T any](first *T, count int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(first)), count*int(unsafe.Sizeof(*first))) //nolint:gosec // covers exactly those
}

// addSlice adds a length, and values as [addMemory] does.
func addSlice[T any](d *digest, items []T) {
	d.add(uint64(len(items)))
	d.add(xxh3.Hash(bytesOf(unsafe.SliceData(items), len(items))))
}

func (d *digest) addState(s *state) {
	d.add(uint64(s.settings.tickRate))
	addMemory(d, &s.settings.gravity)
	addMemory(d, &s.settings.noSleep)
	d.add(uint64(s.tick))
	addSlice(d, s.spawns)
	d.addBodies(s.awake)
	d.addContacts(&s.contacts)
	d.add(s.restingHash)
	for _, f := range s.features.all() {
		f.hash(d)
	}
}

func (d *digest) addBodies(bodies []body) {
	d.add(uint64(len(bodies)))
	for i := range bodies {
		d.add(bodies[i].def.hash + bodies[i].label.hash)
		addMemory(d, &bodies[i].bodyState)
	}
}

func (d *digest) addContacts(c *contactSet) {
	addSlice(d, c.pairs)
	addSlice(d, c.manifolds)
	addSlice(d, c.points)
}
