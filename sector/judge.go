package sector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
)

// baseReadRule is the index of the rule by which anyone reads what is in their interest.
const baseReadRule = 0

// scopeWords finish the phrase "you may do so only to".
var scopeWords = map[manager.Scope]string{
	manager.Loose:      "loose bodies",
	manager.Own:        "your own bodies",
	manager.Controlled: "bodies that you control",
	manager.Granted:    "bodies that were granted to you",
}

func (ses *session) superuser() bool { return ses.who().HasRole(ses.sector.desk.access.Superusers...) }

func (ses *session) quota() manager.Quota {
	if ses.superuser() {
		return manager.MaxQuota()
	}
	return ses.sector.desk.access.Quota
}

func (ses *session) bindsMe(rule manager.Rule) bool {
	return rule.Roles == nil || ses.who().HasRole(rule.Roles...)
}

func (ses *session) newOrder(r manager.Request) *match.Command {
	o := &match.Command{Request: r, Player: ses.playerID(), TokenName: ses.identity.Name}
	if ses.player == nil && ses.caller != nil {
		o.Console = ses.caller.number
	}
	return o
}

// judge decides whether the client may make a request, and notes in the order the scope that this rests on.
func (ses *session) judge(o *match.Command) error {
	s := ses.sector
	scope, verdict := ses.applyRules(o)
	o.Scope = scope
	if policy := s.server.config.Policy; policy != nil {
		return policy(s.Match(), manager.Case{Sector: s.Name(), Who: ses.who(), Player: physics.PlayerID(o.Player), Request: o.Request, Verdict: verdict})
	}
	return verdict
}

func (ses *session) applyRules(o *match.Command) (manager.Scope, error) {
	if ses.superuser() {
		return "", nil
	}
	var (
		action  = o.Request.Action
		scope   manager.Scope
		allowed bool
		missed  []manager.Rule // those that allow the action, but on other bodies
	)
	for i, rule := range ses.sector.desk.access.Rules {
		allows, denies := slices.Contains(rule.Allow, action), slices.Contains(rule.Deny, action)
		if !allows && !denies || !ses.bindsMe(rule) {
			continue
		}
		switch covers := ses.covers(rule, o); {
		case covers && denies:
			return "", fmt.Errorf("this sector denies you %s here", action)
		case i == baseReadRule && ses.hidden(o.Request.Body):
		case covers && (!allowed || rule.Bodies == ""):
			allowed, scope = true, rule.Bodies
		case allows:
			missed = append(missed, rule)
		}
	}
	if allowed {
		return scope, ses.checkPlace(o)
	}
	return "", ses.explain(action, missed)
}

func (ses *session) covers(rule manager.Rule, o *match.Command) bool {
	match, id := ses.sector.netcode.Match(), o.Request.Body
	if id == 0 {
		return rule.Kinds == nil && rule.Names == nil && (rule.Bodies == "" || o.Request.Action == manager.Spawn)
	}
	body, _ := match.World().Body(id)
	return match.InScope(o, id, rule.Bodies) &&
		(rule.Kinds == nil || slices.Contains(rule.Kinds, body.Kind)) && (rule.Names == nil || slices.Contains(rule.Names, body.Name))
}

func (ses *session) explain(action manager.Action, missed []manager.Rule) error {
	if action == manager.Read {
		return errors.New("the body is out of your sight")
	}
	who := "a guest"
	if ses.token != "" {
		who = fmt.Sprintf("%q, with the roles %.32q,", ses.identity.Name, ses.identity.Roles)
	}
	var where []string
	for _, rule := range missed {
		words := "bodies"
		if rule.Bodies != "" {
			words = scopeWords[rule.Bodies]
		}
		if rule.Kinds != nil {
			words += fmt.Sprintf(" of the kinds %q", rule.Kinds)
		}
		if rule.Names != nil {
			words += fmt.Sprintf(" named %q", rule.Names)
		}
		where = append(where, words)
	}
	if where == nil {
		return fmt.Errorf("%s has no right to %s in this sector", who, action)
	}
	return fmt.Errorf("%s has the right to %s only for %s", who, action, strings.Join(where, ", and "))
}

// baseRules returns the rules that come before a sector's own: anyone reads, and a grant can be handed on or given up.
func baseRules(a manager.Access) []manager.Rule {
	rules := []manager.Rule{{Allow: []manager.Action{manager.Read}}, {Allow: []manager.Action{manager.Grant, manager.Revoke}, Bodies: manager.Granted}}
	if a.Unenforced {
		rules = append(rules, manager.Rule{Allow: []manager.Action{manager.Teleport, manager.SetState}, Bodies: manager.Controlled})
	}
	return rules
}
