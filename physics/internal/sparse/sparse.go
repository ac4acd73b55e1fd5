// Package sparse solves sparse symmetric linear systems by an L·D·Lᵀ factorization.
//
// A matrix must be quasi-definite: [P Bᵀ; B -N], with P and N diagonal and positive, and its rows in any
// order. Such a matrix needs no pivoting, so its pattern is analyzed once and serves any values.
package sparse

import "slices"

// Matrix is a matrix and its factors. It reuses its memory.
type Matrix struct {
	Diagonal []float64
	Values   []float64 // off the diagonal, in the order of the calls to Add

	entries []entry
	rows    []row
	columns []int32 // the pattern of L by rows, each ascending
	// L by columns.
	lowerRows []int32
	lower     []float64
	work      []float64
}

// entry is a value below the diagonal, in a linked list for its row.
type entry struct{ column, next int32 }

const none = -1

// row describes a row of the matrix, and the row and column of L with the same index.
type row struct {
	firstEntry int32
	parent     int32 // in the elimination tree
	visitor    int32 // the last row whose pattern included this column
	patternEnd int32 // in columns
	start, end int32 // of the column, in lower
	invPivot   float64
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Reset makes a matrix of n rows, with nothing off the diagonal.
func (m *Matrix) Reset(n int) {
	m.Diagonal = resize(m.Diagonal, n)
	m.work = resize(m.work, n)
	m.rows = resize(m.rows, n)
	m.entries = m.entries[:0]
	clear(m.work)
	for i := range m.rows {
		m.rows[i] = row{firstEntry: none, parent: none}
	}
}

// Add makes room for a value at (i, j) and (j, i). Add each pair at most once.
func (m *Matrix) Add(i, j int32) {
	r := &m.rows[max(i, j)]
	m.entries = append(m.entries, entry{min(i, j), r.firstEntry})
	r.firstEntry = int32(len(m.entries) - 1)
}

// Analyze finds the pattern of L. It gives up, and reports false, if L has more than most values.
func (m *Matrix) Analyze(most int) bool {
	m.columns = m.columns[:0]
	for k := range int32(len(m.rows)) {
		m.appendPattern(k)
		if len(m.columns) > most {
			return false
		}
	}
	var start int32
	for i := range m.rows {
		r := &m.rows[i]
		r.start = start
		start += r.end
	}
	m.Values = resize(m.Values, len(m.entries))
	m.lower = resize(m.lower, len(m.columns))
	m.lowerRows = resize(m.lowerRows, len(m.columns))
	return true
}

// appendPattern lists the columns of row k of L: the paths in the elimination tree from its entries up
// to k. It counts each column's values in end.
func (m *Matrix) appendPattern(k int32) {
	from := len(m.columns)
	m.rows[k].visitor = k
	for e := m.rows[k].firstEntry; e != none; e = m.entries[e].next {
		for i := m.entries[e].column; m.rows[i].visitor != k; i = m.rows[i].parent {
			r := &m.rows[i]
			if r.parent == none {
				r.parent = k
			}
			r.visitor = k
			r.end++
			m.columns = append(m.columns, i)
		}
	}
	slices.Sort(m.columns[from:])
	m.rows[k].patternEnd = int32(len(m.columns))
}

// Factor computes the factors of the present values, one row at a time.
func (m *Matrix) Factor() {
	work := m.work
	var from int32
	for k := range m.rows {
		r := &m.rows[k]
		for e := r.firstEntry; e != none; e = m.entries[e].next {
			work[m.entries[e].column] = m.Values[e]
		}
		pivot := m.Diagonal[k]
		for _, i := range m.columns[from:r.patternEnd] {
			column := &m.rows[i]
			x := work[i]
			work[i] = 0
			m.subtractColumn(work, column, x)
			factor := float64(x * column.invPivot)
			pivot -= float64(factor * x)
			m.lower[column.end] = factor
			m.lowerRows[column.end] = int32(k)
			column.end++
		}
		// Only rounding can bring a pivot nearer to zero than its diagonal.
		if pivot/m.Diagonal[k] < 1 {
			pivot = m.Diagonal[k]
		}
		r.invPivot = float64(1 / pivot)
		r.end = r.start
		from = r.patternEnd
	}
}

func (m *Matrix) subtractColumn(x []float64, column *row, scale float64) {
	values := m.lower[column.start:column.end]
	for p, i := range m.lowerRows[column.start:column.end] {
		x[i] -= float64(values[p] * scale)
	}
}

// Solve replaces a right-hand side by the solution.
func (m *Matrix) Solve(x []float64) {
	for k := range m.rows {
		m.subtractColumn(x, &m.rows[k], x[k])
	}
	for k := len(m.rows) - 1; k >= 0; k-- {
		column := &m.rows[k]
		sum := float64(x[k] * column.invPivot)
		values := m.lower[column.start:column.end]
		for p, i := range m.lowerRows[column.start:column.end] {
			sum -= float64(values[p] * x[i])
		}
		x[k] = sum
	}
}
