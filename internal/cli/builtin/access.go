package builtin

import "github.com/entrain/entrain/manager"

// sandbox lets anyone throw loose things about, and make some of their own, which go when they do.
func sandbox() manager.Access {
	return manager.Access{Rules: []manager.Rule{
		{Allow: []manager.Action{manager.Grab, manager.Impulse, manager.Spawn}, Bodies: manager.Loose, Temporary: true},
		{Allow: []manager.Action{manager.Edit, manager.Remove}, Bodies: manager.Own},
		{Deny: []manager.Action{manager.Edit, manager.Remove}, Bodies: manager.Controlled},
	}}
}
