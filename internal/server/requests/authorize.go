package requests

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
)

// baseReadRule is the index of the rule that lets anyone read what is in their area of interest.
const baseReadRule = 0

// baseRules returns the rules that come before a scene's own: anyone reads, and a grant can be passed on or given up.
func baseRules(access manager.Access) []manager.Rule {
	rules := []manager.Rule{
		baseReadRule: {Allow: []manager.Action{manager.Read}},
		{Allow: []manager.Action{manager.Grant, manager.Revoke}, Bodies: manager.Granted},
	}
	if access.Unenforced {
		rules = append(rules, manager.Rule{Allow: []manager.Action{manager.Teleport, manager.SetState}, Bodies: manager.Controlled})
	}
	return rules
}

// authorizeChange is authorize, except that a drag or a release rests on an earlier grab or flight.
func (c *Client) authorizeChange(cmd *match.Command) error {
	if action := cmd.Request.Action; action != manager.Drag && action != manager.Release {
		return c.authorize(cmd)
	}
	if player := c.conn.Player(); player == nil || !player.hasHeld {
		return errors.New("you are not holding a body")
	}
	return nil
}

func (c *Client) authorizeRead(body physics.BodyID, path string) error {
	return c.authorize(c.newCommand(manager.Request{Action: manager.Read, Body: body, Path: path}))
}

// authorize applies the scene's rules and then the server's policy. It sets the command's Scope,
// which the match checks again on the command's tick.
func (c *Client) authorize(cmd *match.Command) error {
	m := c.manager
	scope, verdict := c.applyRules(cmd)
	cmd.Scope = scope
	if m.config.Policy == nil {
		return verdict
	}
	return m.config.Policy((*game.Match)(m.match()), manager.Case{
		Sector: m.sector.Name(), Who: c.who(), Player: physics.PlayerID(cmd.Player), Request: cmd.Request, Verdict: verdict,
	})
}

func (c *Client) applyRules(cmd *match.Command) (manager.Scope, error) {
	if c.isSuperuser() {
		return "", nil
	}
	var (
		action    = cmd.Request.Action
		scope     manager.Scope
		allowed   bool
		elsewhere []manager.Rule // those that allow the action, but on other bodies
	)
	for i, rule := range c.manager.access.Rules {
		allows := slices.Contains(rule.Allow, action)
		denies := slices.Contains(rule.Deny, action)
		if !allows && !denies || !c.isSubjectTo(rule) {
			continue
		}
		switch covers := c.manager.covers(rule, cmd); {
		case covers && denies:
			return "", fmt.Errorf("this sector denies you %s here", action)
		case i == baseReadRule && c.isHidden(cmd.Request.Body):
		case covers && (!allowed || rule.Bodies == ""):
			allowed = true
			scope = rule.Bodies
		case allows:
			elsewhere = append(elsewhere, rule)
		}
	}
	if allowed {
		return scope, c.checkPlace(cmd)
	}
	return "", c.explainRefusal(action, elsewhere)
}

func (c *Client) isSuperuser() bool { return c.who().HasRole(c.manager.access.Superusers...) }

func (c *Client) isSubjectTo(rule manager.Rule) bool {
	return rule.Roles == nil || c.who().HasRole(rule.Roles...)
}

// covers reports whether a rule applies to a command's body.
func (m *Manager) covers(rule manager.Rule, cmd *match.Command) bool {
	id := cmd.Request.Body
	if id == 0 {
		return rule.Kinds == nil && rule.Names == nil && (rule.Bodies == "" || cmd.Request.Action == manager.Spawn)
	}
	body, _ := m.world().Body(id)
	return m.match().InScope(cmd, id, rule.Bodies) &&
		(rule.Kinds == nil || slices.Contains(rule.Kinds, body.Kind)) &&
		(rule.Names == nil || slices.Contains(rule.Names, body.Name))
}

var scopeDescriptions = map[manager.Scope]string{
	"":                 "bodies",
	manager.Loose:      "loose bodies",
	manager.Own:        "your own bodies",
	manager.Controlled: "bodies that you control",
	manager.Granted:    "bodies that were granted to you",
}

// explainRefusal words the refusal of an action that no rule allows on the body.
func (c *Client) explainRefusal(action manager.Action, elsewhere []manager.Rule) error {
	if action == manager.Read {
		return errors.New("the body is out of your sight")
	}
	who := "a guest"
	if c.token != "" {
		who = fmt.Sprintf("%q, with the roles %.32q,", c.identity.Name, c.identity.Roles)
	}
	if len(elsewhere) == 0 {
		return fmt.Errorf("%s has no right to %s in this sector", who, action)
	}
	var where []string
	for _, rule := range elsewhere {
		words := scopeDescriptions[rule.Bodies]
		if rule.Kinds != nil {
			words += fmt.Sprintf(" of the kinds %q", rule.Kinds)
		}
		if rule.Names != nil {
			words += fmt.Sprintf(" named %q", rule.Names)
		}
		where = append(where, words)
	}
	return fmt.Errorf("%s has the right to %s only for %s", who, action, strings.Join(where, ", and "))
}
