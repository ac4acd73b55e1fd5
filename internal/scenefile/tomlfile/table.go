package tomlfile

import (
	"math"
	"slices"

	"github.com/entrain/entrain/internal/formats"
)

func (v *Value) find(key string) *Value {
	for _, child := range v.items {
		if child.key == key {
			return child
		}
	}
	return nil
}

// Get returns a table's value for a key, or nil, and makes that key a known one.
func (v *Value) Get(key string) *Value {
	if !v.expect(Table) {
		return nil
	}
	if !slices.Contains(v.knownKeys, key) {
		v.knownKeys = append(v.knownKeys, key)
	}
	return v.find(key)
}

// Require is like Get for a key that must be present.
func (v *Value) Require(key string) *Value {
	child := v.Get(key)
	if child == nil && v.Is(Table) && v.file.err == nil {
		for _, other := range v.items {
			if !slices.Contains(v.knownKeys, other.key) && nearest(other.key, []string{key}) != "" {
				v.failUnknownKey(other)
			}
		}
		v.Fail("needs the key %q", key)
	}
	return child
}

// Format reads a file's key "format", which is 1 if it is absent, and refuses a newer one.
// Call it first, since such a file may have any other fault.
func (v *Value) Format(newest int) {
	if format := v.Get("format"); format != nil {
		if found := format.Int(1, math.MaxInt32); found > newest {
			format.Fail("is %d, and this release reads up to %d: %v", found, newest, formats.ErrNewer)
		}
	}
}

// Keys returns a table's keys in the file's order.
func (v *Value) Keys() []string {
	if !v.expect(Table) {
		return nil
	}
	keys := make([]string, len(v.items))
	for i, child := range v.items {
		keys[i] = child.key
	}
	return keys
}

// Done says that all of the value has been read, so any other key in it is
// unknown. It reports whether the value is present and the file has no fault.
// Call it before validating the value as a whole: a misspelt key is the better message.
func (v *Value) Done() bool {
	if v == nil {
		return false
	}
	for _, child := range v.items {
		if v.file.err != nil {
			break
		}
		if v.kind == Table && !slices.Contains(v.knownKeys, child.key) {
			v.failUnknownKey(child)
		}
		child.Done()
	}
	return v.file.err == nil
}

// Err calls Done, and returns the file's first fault.
func (v *Value) Err() error {
	v.Done()
	return v.file.err
}
