package fields_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/entrain/entrain/internal/encoding/fields"
	"github.com/entrain/entrain/physics"
)

func TestConvertKeepsIntegersExact(t *testing.T) {
	for _, c := range []struct{ from, want any }{
		{int64(1<<62 + 1), physics.BodyID(1<<62 + 1)},
		{uint64(1<<53 + 1), int64(1<<53 + 1)},
		{uint64(math.MaxUint64), int64(math.MaxInt64)},
		{uint64(math.MaxUint64), uint64(math.MaxUint64)},
		{int64(math.MinInt64), int64(math.MinInt64)},
		{int64(math.MinInt64), int8(-128)},
		{int8(-3), int64(-3)},
		{int8(-3), uint64(0)},
		{int32(300), uint8(255)},
		{float32(-2.6), int16(-3)},
	} {
		from, _ := fields.Of(reflect.TypeOf(c.from))
		to, _ := fields.Of(reflect.TypeOf(c.want))
		packed, err := from.PackAny(c.from)
		if got := to.UnpackAny(string(to.Convert(from, packed))); got != c.want {
			t.Errorf("%T %[1]v becomes %v (%v), want %T %[4]v", c.from, got, err, c.want)
		}
	}
}
