package match

import "fmt"

// OnMigrate names the function that brings a match up to date, given the match as another build saved it.
// It must be called before the rules are registered.
func (r *Rules) OnMigrate(migrate func(match, saved *Match) error) { r.migrate = migrate }

// Migrate returns a copy of the match for another build of its game: recast, and then shown to that build's hook.
func (m *Match) Migrate(rules *Rules) (*Match, error) {
	cast, err := m.Recast(m.stage.With(rules))
	if err != nil || rules.migrate == nil {
		return cast, err
	}
	cast.Fail(rules.migrate(cast, m))
	if cast.err != nil {
		return nil, fmt.Errorf("the game %q cannot migrate from version %d: %w", rules.name, m.Rules().version, cast.err)
	}
	return cast, nil
}
