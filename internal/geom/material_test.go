package geom

import "testing"

func TestEarlierCombineRuleWins(t *testing.T) {
	for _, c := range []struct {
		a, b Combine
		want float32
	}{
		{CombineAny, CombineAny, 0.5},
		{CombineAny, CombineMultiply, 0.1875},
		{CombineMaximum, CombineMultiply, 0.75},
		{CombineMaximum, CombineMinimum, 0.25},
		{CombineAverage, CombineMinimum, 0.5},
	} {
		a := Material{Friction: 0.25, Restitution: 0.25, FrictionCombine: c.a, RestitutionCombine: c.a}
		b := Material{Friction: 0.75, Restitution: 0.75, FrictionCombine: c.b, RestitutionCombine: c.b, RollingResistance: 0.1}
		got := a.Mix(b)
		if got != b.Mix(a) || got.Friction != c.want || got.StaticFriction != c.want || got.Restitution != c.want || got.RollingResistance != 0.1 {
			t.Errorf("rules %d and %d give %+v, want %g", c.a, c.b, got, c.want)
		}
	}
}

func TestBothFiltersMustAgree(t *testing.T) {
	for _, c := range []struct {
		a, b Filter
		want bool
	}{
		{Filter{}, Filter{}, true},
		{Filter{}, Filter{Groups: 8}, true},
		{Filter{Mask: 1}, Filter{}, true},
		{Filter{Mask: 2}, Filter{}, false},
		{Filter{Mask: 6}, Filter{Groups: 12}, true},
		{Filter{Mask: 6}, Filter{Groups: 12, Mask: 2}, false},
		{Filter{Ignore: 8}, Filter{Groups: 12}, false},
	} {
		if c.a.Collides(c.b) != c.want || c.b.Collides(c.a) != c.want {
			t.Errorf("%+v and %+v: want %t both ways", c.a, c.b, c.want)
		}
	}
}
