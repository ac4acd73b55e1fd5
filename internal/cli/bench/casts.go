package bench

import (
	"fmt"

	"github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Casts holds the CPU time of a tick's ray casts and of its sphere casts, and how many of each hit in the whole run.
type Casts struct {
	RaySeconds    float64 `json:"ray_seconds"`
	SphereSeconds float64 `json:"sphere_seconds"`
	RayHits       int     `json:"ray_hits"`
	SphereHits    int     `json:"sphere_hits"`
}

func (c *Casts) String() string {
	return fmt.Sprintf("%d rays %.0f µs; %d sphere casts %.0f µs", builtin.RaysPerTick, 1e6*c.RaySeconds, builtin.SphereCastsPerTick, 1e6*c.SphereSeconds)
}

// Least lowers c's times to those of an earlier run, if there was one, and returns c.
func (c *Casts) Least(earlier *Casts) *Casts {
	if earlier != nil {
		c.RaySeconds = min(c.RaySeconds, earlier.RaySeconds)
		c.SphereSeconds = min(c.SphereSeconds, earlier.SphereSeconds)
	}
	return c
}

// caster makes and times the casts of a run, one at a time.
type caster struct {
	world         *physics.World
	ball          *shape.Shape
	rays, spheres [][]builtin.Cast // by tick
	figures       Casts
}

func newCaster(w *physics.World, ticks int) *caster {
	c := &caster{world: w, ball: shape.Sphere(builtin.CastSphereRadius)}
	for tick := range ticks {
		rays, spheres := builtin.Casts(tick)
		c.rays = append(c.rays, rays)
		c.spheres = append(c.spheres, spheres)
	}
	return c
}

func (c *caster) cast(tick int) error {
	start := cpuTime()
	for _, cast := range c.rays[tick] {
		hit, err := c.world.CastRay(cast.Origin, cast.Translation, physics.Query{})
		if err != nil {
			return err
		}
		if hit.Body != 0 {
			c.figures.RayHits++
		}
	}
	between := cpuTime()
	for _, cast := range c.spheres[tick] {
		hit, err := c.world.CastShape(c.ball, vec.At(cast.Origin), cast.Translation, physics.Query{})
		if err != nil {
			return err
		}
		if hit.Body != 0 {
			c.figures.SphereHits++
		}
	}
	ticks := float64(len(c.rays))
	c.figures.RaySeconds += (between - start).Seconds() / ticks
	c.figures.SphereSeconds += (cpuTime() - between).Seconds() / ticks
	return nil
}
