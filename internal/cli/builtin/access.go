package builtin

import "github.com/entrain/entrain/manager"

// sandbox lets anyone throw loose bodies, and spawn their own, which are removed when they leave.
func sandbox() manager.Access {
	return manager.Access{Rules: []manager.Rule{
		{Allow: []manager.Action{manager.Grab, manager.Impulse, manager.Spawn}, Bodies: manager.Loose, Temporary: true},
		{Allow: []manager.Action{manager.Edit, manager.Remove}, Bodies: manager.Own},
		{Deny: []manager.Action{manager.Edit, manager.Remove}, Bodies: manager.Controlled},
	}}
}
