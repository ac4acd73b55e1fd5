package engine

type walker struct{ none }
