package api

import "strings"

// HasUpgradeStep reports whether the changelog tells users of the last release what to do about a name.
// The name must stand in backquotes, under "Upgrade steps" in the section "Unreleased".
func HasUpgradeStep(changelog, name string) bool {
	_, unreleased, _ := strings.Cut(changelog, "\n## Unreleased")
	unreleased, _, _ = strings.Cut(unreleased, "\n## ")
	_, steps, _ := strings.Cut(unreleased, "\n### Upgrade steps")
	steps, _, _ = strings.Cut(steps, "\n### ")
	return strings.Contains(steps, "`"+name+"`")
}

// NameOf returns what one of the lines from [Breaks] is about, as a program spells it: "sector.Server.Open".
func NameOf(change string) string {
	name, _, _ := strings.Cut(change, ": ")
	name = name[strings.LastIndexByte(name, '/')+1:]
	return strings.NewReplacer("(*", "", ")", "").Replace(name)
}
