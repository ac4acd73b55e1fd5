package scene

import (
	"math"

	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/shape"
)

const (
	defaultGroup = "default" // the lowest bit: the group of whatever names none
	maxGroups    = 31        // besides that one
)

// readGroups gives each collision group the next bit.
func (r *reader) readGroups(list *tomlfile.Value) {
	r.groups.define(defaultGroup, nil, 1)
	for i, v := range list.Items() {
		switch name := readName(v, maxNameSize); {
		case i >= maxGroups:
			v.Fail("has more than the limit of %d", maxGroups)
		case name == defaultGroup:
			v.Fail("lists %q, which always exists", name)
		default:
			r.groups.define(name, v, 2<<i)
		}
	}
}

func (r *reader) readFilter(v *tomlfile.Value) shape.Filter {
	groups, mask := v.Get("groups"), v.Get("mask")
	f := shape.Filter{Groups: r.readGroupSet(groups), Mask: r.readGroupSet(mask), Ignore: r.readGroupSet(v.Get("ignore"))}
	if f.Groups == 0 {
		groups.Fail("is empty, but must name a group")
	}
	if mask != nil && f.Mask == 0 { // A Mask of 0 would mean the opposite.
		f.Ignore = math.MaxUint32
	}
	return f
}

// readGroupSet reads one group's name, or an array of them.
func (r *reader) readGroupSet(v *tomlfile.Value) (set uint32) {
	for _, name := range oneOrMore(v) {
		set |= r.groups.find("group", name)
	}
	return set
}
