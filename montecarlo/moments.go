package montecarlo

import "math"

// The quantities that each path gives.
const (
	value = iota
	control
	delta
	vega
	gamma
	quantities
)

// samples holds the quantities of a block's paths.
type samples [quantities][width]float64

// wanted returns which quantities the settings ask for.
func (s *Config) wanted() [quantities]bool {
	return [...]bool{true, s.Control, s.Greeks, s.Greeks, s.Greeks}
}

// moments sum up the quantities over some paths, around their means so that no digits cancel.
type moments struct {
	count, gammaCount int64
	means, squares    [quantities]float64
	cross             float64
}

// join adds the paths of o, by the formulas of Chan, Golub and LeVeque (1979).
func (m *moments) join(o *moments) {
	if o.count == 0 {
		return
	}
	share := float64(o.count) / float64(m.count+o.count)
	weight := float64(m.count) * share
	m.cross += o.cross + weight*(o.means[value]-m.means[value])*(o.means[control]-m.means[control])
	for q := range gamma {
		m.joinQuantity(q, o, share, weight)
	}
	if o.gammaCount > 0 {
		share = float64(o.gammaCount) / float64(m.gammaCount+o.gammaCount)
		m.joinQuantity(gamma, o, share, float64(m.gammaCount)*share)
	}
	m.count, m.gammaCount = m.count+o.count, m.gammaCount+o.gammaCount
}

func (m *moments) joinQuantity(q int, o *moments, share, weight float64) {
	gap := o.means[q] - m.means[q]
	m.means[q] += share * gap
	m.squares[q] += o.squares[q] + weight*gap*gap
}

// momentsOf returns the moments of the first n samples. It sums their distances from the first sample, which is near
// enough the mean that few digits cancel, and makes the sums of equal samples exact.
func (s *Config) momentsOf(all *samples, n int) (m moments) {
	if m.count = int64(n); s.Greeks {
		m.gammaCount = m.count
	}
	for q, wanted := range s.wanted() {
		if !wanted {
			continue
		}
		var sum, squares float64
		for _, x := range all[q][:n] {
			x -= all[q][0]
			sum += x
			squares += x * x
		}
		shift := sum / float64(n)
		m.means[q], m.squares[q] = all[q][0]+shift, squares-sum*shift
	}
	if s.Control {
		for i := range n {
			m.cross += (all[value][i] - m.means[value]) * (all[control][i] - m.means[control])
		}
	}
	return m
}

// scrambledSums sum up the quantities over the paths of each of Sobol's scramblings.
type scrambledSums struct {
	counts [scramblings]int64
	sums   [quantities][scramblings]float64
}

// add adds the first n samples of a block that starts at the given path.
func (s *scrambledSums) add(all *samples, wanted [quantities]bool, first uint64, n int) {
	for i := range uint(n) {
		s.counts[(uint(first)+i)%scramblings]++
	}
	for q := range all {
		for i := uint(0); wanted[q] && i < uint(n); i++ {
			s.sums[q][(uint(first)+i)%scramblings] += all[q][i]
		}
	}
}

// addMoments adds paths of one scrambling.
func (s *scrambledSums) addMoments(scrambling int, m *moments) {
	s.counts[scrambling] += m.count
	for q, mean := range m.means {
		s.sums[q][scrambling] += mean * float64(m.count)
	}
}

func (s *scrambledSums) join(o *scrambledSums) {
	for r, count := range o.counts {
		s.counts[r] += count
		for q := range quantities {
			s.sums[q][r] += o.sums[q][r]
		}
	}
}

// moments returns the moments that the paths would have if each had its scrambling's mean, and how many scramblings
// have any.
func (s *scrambledSums) moments() (m moments, used int64) {
	for r, count := range s.counts {
		if count > 0 {
			one := moments{count: count, gammaCount: count}
			for q := range quantities {
				one.means[q] = s.sums[q][r] / float64(count)
			}
			m.join(&one)
			used++
		}
	}
	return m, used
}

// skewness returns that of the scramblings' means of a quantity, less slope times the control's. m is their moments.
func (s *scrambledSums) skewness(m *moments, q int, slope float64) float64 {
	var squares, cubes float64
	for r, count := range s.counts {
		if n := float64(count); count > 0 {
			gap := s.sums[q][r]/n - m.means[q] - slope*(s.sums[control][r]/n-m.means[control])
			squares, cubes = squares+n*gap*gap, cubes+n*gap*gap*gap
		}
	}
	if skewness := cubes / squares / math.Sqrt(squares/float64(m.count)); skewness-skewness == 0 {
		return skewness
	}
	return 0
}
