package match

import "fmt"

// OnMigrate sets the function that updates a match which another build of the game saved. It must be called before the
// rules are registered.
func (r *Rules) OnMigrate(migrate func(match, saved *Match) error) { r.migrate = migrate }

// Migrate returns a copy of the match for another build of its game. It converts the state by field name, and then
// calls that build's migration.
func (m *Match) Migrate(rules *Rules) (*Match, error) {
	converted, err := m.ConvertTo(m.stage.With(rules))
	if err != nil || rules.migrate == nil {
		return converted, err
	}
	converted.Fail(rules.migrate(converted, m))
	if converted.err != nil {
		return nil, fmt.Errorf("the game %q cannot migrate from version %d: %w", rules.name, m.Rules().version, converted.err)
	}
	return converted, nil
}
