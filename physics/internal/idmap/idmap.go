// Package idmap is an ordered map from ids to immutable records, whose copies share memory. Copying
// one takes constant time, and comparing two takes time in proportion to their difference, so
// snapshots cost nothing for unchanged records.
package idmap

import (
	"iter"
	"math/bits"
)

// Map is a persistent binary trie. The zero Map is empty; assignment copies it.
type Map[T any] struct{ root *node[T] }

// node is a leaf if bit is 0. Otherwise the keys below it agree with key above
// bit, and differ at it.
type node[T any] struct {
	key, bit uint64
	child    [2]*node[T]
	value    *T
}

func (n *node[T]) covers(key uint64) bool {
	if n.bit == 0 {
		return key == n.key
	}
	return (key^n.key)&^(n.bit|(n.bit-1)) == 0
}

func (n *node[T]) side(key uint64) int {
	if key&n.bit != 0 {
		return 1
	}
	return 0
}

// Get returns the record for key, or nil.
func (m Map[T]) Get(key uint64) *T {
	n := m.root
	for n != nil && n.bit != 0 {
		n = n.child[n.side(key)]
	}
	if n == nil || n.key != key {
		return nil
	}
	return n.value
}

// With returns a map in which key has value. A nil value removes the key.
func (m Map[T]) With(key uint64, value *T) Map[T] { return Map[T]{m.root.with(key, value)} }

func (n *node[T]) with(key uint64, value *T) *node[T] {
	if n != nil && n.bit != 0 && n.covers(key) {
		branch, side := *n, n.side(key)
		branch.child[side] = n.child[side].with(key, value)
		if branch.child[side] == nil {
			return n.child[1-side]
		}
		return &branch
	}
	replaces := n == nil || n.covers(key)
	switch {
	case value == nil && replaces:
		return nil
	case value == nil:
		return n
	case replaces:
		return &node[T]{key: key, value: value}
	}
	branch := &node[T]{key: key, bit: 1 << (bits.Len64(key^n.key) - 1)}
	side := branch.side(key)
	branch.child[side], branch.child[1-side] = &node[T]{key: key, value: value}, n
	return branch
}

// Values yields the records in key order.
func (m Map[T]) Values() iter.Seq[*T] {
	return func(yield func(*T) bool) { m.root.walk(yield) }
}

func (n *node[T]) walk(yield func(*T) bool) bool {
	switch {
	case n == nil:
		return true
	case n.bit == 0:
		return yield(n.value)
	}
	return n.child[0].walk(yield) && n.child[1].walk(yield)
}

// AppendMissing appends what [Map.EachMissing] visits.
func (m Map[T]) AppendMissing(dst []*T, other Map[T]) []*T {
	m.EachMissing(other, func(record *T) { dst = append(dst, record) })
	return dst
}

// EachMissing visits, in key order, the records of m that other does not hold
// under the same key. Records are compared by address.
func (m Map[T]) EachMissing(other Map[T], visit func(*T)) { m.root.eachMissing(other.root, visit) }

func (n *node[T]) eachMissing(other *node[T], visit func(*T)) {
	if n == nil {
		return
	}
	for other != nil && other.bit > n.bit {
		other = other.child[other.side(n.key)]
	}
	switch {
	case n == other:
	case n.bit != 0:
		n.child[0].eachMissing(other, visit)
		n.child[1].eachMissing(other, visit)
	case other == nil || other.key != n.key || other.value != n.value:
		visit(n.value)
	}
}
