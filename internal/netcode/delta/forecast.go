package delta

import "github.com/entrain/entrain/vec"

// forecast is a prediction of a vector, in steps: a mean and a covariance.
type forecast struct {
	mean       [3]float32
	heading    [3]float32 // the way it is changing; a residual's sign is coded relative to this
	covariance [3][3]float32
}

func components(v vec.Vec3) [3]float32 { return [3]float32{v.X, v.Y, v.Z} }

func newForecast(mean, heading, deviation vec.Vec3) forecast {
	f := forecast{mean: components(mean), heading: components(heading)}
	f.covariance[0][0] = float32(deviation.X * deviation.X)
	f.covariance[1][1] = float32(deviation.Y * deviation.Y)
	f.covariance[2][2] = float32(deviation.Z * deviation.Z)
	return f
}

// addErrorAlong adds an error of one direction, which moves the components together.
func (f *forecast) addErrorAlong(direction vec.Vec3) {
	for i, x := range components(direction) {
		f.covariance[i][0] += float32(x * direction.X)
		f.covariance[i][1] += float32(x * direction.Y)
		f.covariance[i][2] += float32(x * direction.Z)
	}
}

// expectedError is the expected length of the residual.
func (f *forecast) expectedError() float32 {
	return vec.Sqrt(f.covariance[0][0] + f.covariance[1][1] + f.covariance[2][2])
}

// order puts the component of greatest variance first.
func (f *forecast) order() [3]int {
	a, b, c := 0, 2, 1
	if f.covariance[b][b] > f.covariance[a][a] {
		a, b = b, a
	}
	if f.covariance[c][c] > f.covariance[b][b] {
		b, c = c, b
		if f.covariance[b][b] > f.covariance[a][a] {
			a, b = b, a
		}
	}
	return [3]int{a, b, c}
}

// coupling says how much one component's residual tells about the next.
type coupling struct {
	errorGain float32 // the fraction of its error ratio that scales the next deviation
	slack     float32 // steps added to a residual and its deviation before comparing them
	spill     float32 // the fraction of its size that adds to the next deviation
	noise     float32 // the variance that is its own
}

var (
	linearCoupling  = coupling{errorGain: 0.15, slack: 2, spill: 0.08, noise: 1.3}
	angularCoupling = coupling{errorGain: 0.3, slack: 0.9, spill: 0.05, noise: 0.5}
)

// vector codes value against a forecast, which it uses up: as with a normal distribution,
// each component's residual corrects the mean and the covariance of those after it.
func (c *coder) vector(ch channel, value intVec, f *forecast, k *coupling) intVec {
	order, scale, spill := f.order(), float32(1), float32(0)
	for rank, i := range order {
		guess, sign := nearest(float64(f.mean[i])), int32(1)
		if f.heading[i] < 0 {
			sign = -1
		}
		variance := vec.Max(f.covariance[i][i], 0)
		deviation := float32(vec.Sqrt(variance) * scale)
		residual := sign * c.residual(ch+channel(rank), deviation+spill, sign*(value[i]-guess))
		value[i] = guess + residual

		size := vec.Abs(float32(residual))
		errorRatio := float32((size + k.slack) / (deviation + k.slack))
		scale = float32(scale * (1 + float32(k.errorGain*(errorRatio-1))))
		spill = float32(k.spill * size)
		for _, j := range order[rank+1:] {
			part := float32(f.covariance[j][i] / (variance + k.noise))
			f.mean[j] += float32(part * float32(residual))
			for _, l := range order[rank+1:] {
				f.covariance[j][l] -= float32(part * f.covariance[i][l])
			}
		}
	}
	return value
}
