package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/manager"
)

const ctlHelp = `Talks to a sector's manager, without joining the game.

  describe                              how the sector works, and what you may do in it
  get PATH                              a property, or all those under a path
  watch PATH...                         each new value, a line at a time; with --json, an object a line
  set PATH VALUE                        writes a property
  request ACTION [BODY] [KEY=VALUE...]  teleport, impulse, force, add-force, remove-force, spawn or remove
  grant BODY PLAYER [scheme=NAME]       gives a player control of a body
  revoke BODY                           takes it away

A PATH is sector, sector/gravity, players, bodies, bodies/BODY or bodies/BODY/PROPERTY.
A BODY or a PLAYER is a name or an id. A vector is written 1,2,3.
The command fails if the manager refuses, and says why.`

// ctlArguments gives the fewest and most arguments of each verb.
var ctlArguments = map[string][2]int{
	"describe": {0, 0}, "get": {1, 1}, "watch": {1, 16}, "set": {2, 2}, "request": {1, 16}, "grant": {2, 3}, "revoke": {1, 1},
}

// ctl is a run of the ctl command.
type ctl struct {
	Program
	config  client.Config
	asJSON  bool
	seconds float64
}

func (p Program) ctlCommand() *cobra.Command {
	name := "  " + p.Name + " ctl 127.0.0.1:7777 "
	command := &cobra.Command{
		Use:   "ctl ADDR describe|get|watch|set|request|grant|revoke ...",
		Short: "Read and change a running sector",
		Long:  ctlHelp,
		Example: name + "describe\n" + name + "set sector/gravity 0,-1.6,0 --token $TOKEN\n" +
			name + "request spawn name=ball shape=sphere position=0,5,0 or_above=true\n" + name + "request impulse ball vector=0,200,0",
		DisableFlagParsing: true, // see parseAroundNumbers
	}
	c, flags := &ctl{Program: p, config: client.Config{Console: true, JoinTimeout: wire.Timeout}}, command.Flags()
	flags.StringVar(&c.config.Sector, "sector", "", "the sector (default: the first)")
	flags.StringVar(&c.config.Token, "token", "", "who you are, from the token command (default: $ENTRAIN_TOKEN, or a guest)")
	flags.Var(number(&c.seconds, 0.001, maxSeconds), "seconds", "how long to watch (default: until interrupted)")
	addJSONFlag(command, &c.asJSON)

	command.RunE = func(command *cobra.Command, args []string) error {
		args, err := parseAroundNumbers(command, args)
		if err != nil {
			return err
		}
		if help, _ := flags.GetBool("help"); help {
			return command.Help()
		}
		c.config.Token = strings.TrimSpace(cmp.Or(c.config.Token, os.Getenv("ENTRAIN_TOKEN")))
		request, err := parseCtlArgs(command, args)
		if err != nil {
			return err
		}
		if flags.Changed("seconds") && request.Action != "" {
			return errors.New("--seconds is for watch; a lasting force takes seconds=S")
		}
		return action(func(ctx context.Context, args []string) error { return c.run(ctx, args, request) })(command, args)
	}
	return command
}

// parseAroundNumbers parses the flags, and returns the other arguments. A negative number is no flag.
func parseAroundNumbers(command *cobra.Command, args []string) ([]string, error) {
	const mask = "\x00" // which no argument can hold
	masked := make([]string, len(args))
	for i, arg := range args {
		masked[i] = arg
		if len(arg) > 1 && arg[0] == '-' && strings.ContainsRune(".0123456789", rune(arg[1])) {
			masked[i] = mask + arg
		}
	}
	err := command.Flags().Parse(masked)
	rest := command.Flags().Args()
	for i := range rest {
		rest[i] = strings.TrimPrefix(rest[i], mask)
	}
	return rest, err
}

// parseCtlArgs checks the arguments, and returns the request that they make. Watching makes none.
func parseCtlArgs(command *cobra.Command, args []string) (r manager.Request, err error) {
	if err := oneServer(command, args[:min(len(args), 1)]); err != nil {
		return r, err
	}
	verb := strings.Join(args[1:min(len(args), 2)], "")
	count, known := ctlArguments[verb]
	if !known {
		return r, fmt.Errorf("after the address comes describe, get, watch, set, request, grant or revoke, not %q", verb)
	}
	args = args[2:]
	if len(args) < count[0] || len(args) > count[1] {
		_, usage, _ := strings.Cut(ctlHelp, "\n  "+verb)
		usage, _, _ = strings.Cut(usage, "  ")
		return r, fmt.Errorf("the form is %s%s", verb, usage)
	}
	switch verb {
	case "watch":
		return r, nil
	case "describe":
		r.Action = manager.Describe
	case "get":
		r = manager.Request{Action: manager.Read, Path: args[0]}
	case "set":
		r = manager.Request{Action: manager.Set, Path: args[0], Value: looseJSON(args[1])}
	case "revoke":
		return parseRequest(manager.Revoke, args)
	case "grant":
		player := "name=" + args[1]
		if _, err := strconv.ParseUint(args[1], 10, 16); err == nil {
			player = "player=" + args[1]
		}
		return parseRequest(manager.Grant, append([]string{args[0], player}, args[2:]...))
	case "request":
		return parseRequest(manager.Action(args[0]), args[1:])
	}
	return r, r.Check()
}

// requestKeys lists the keys that ctl takes for an action, with a ! on those that it needs.
var requestKeys = map[manager.Action]string{
	manager.Teleport: "position! rotation or_above", manager.Impulse: "vector! at", manager.Force: "vector! at",
	manager.AddForce: "name! vector! at local seconds", manager.RemoveForce: "name!",
	manager.Spawn: "position! rotation or_above name shape size mass", manager.Remove: "",
	manager.Grant: "name player scheme", manager.Revoke: "",
}

// parseRequest reads [BODY] [KEY=VALUE...], whose keys are those of a request's JSON.
func parseRequest(action manager.Action, args []string) (r manager.Request, err error) {
	list, known := requestKeys[action]
	if !known {
		return r, fmt.Errorf("the action %q is not teleport, impulse, force, add-force, remove-force, spawn or remove; only a player can grab or fly", action)
	}
	fields, keys := map[string]any{"action": action}, strings.ReplaceAll(list, "!", "")
	if len(args) > 0 && !strings.Contains(args[0], "=") {
		fields["path"], args = "bodies/"+strings.TrimPrefix(args[0], "bodies/"), args[1:]
	} else if action != manager.Spawn {
		return r, fmt.Errorf("%s needs a body", action)
	}
	for _, arg := range args {
		switch key, value, _ := strings.Cut(arg, "="); {
		case value == "" || key == "" || !strings.Contains(" "+keys+" ", " "+key+" "):
			return r, fmt.Errorf("%q is not KEY=VALUE with a key of %s, which are [%s]", arg, action, keys)
		case key == "name" || key == "shape" || key == "scheme":
			fields[key] = value
		default:
			fields[key] = looseJSON(value)
		}
	}
	for key := range strings.FieldsSeq(list) {
		if key, needed := strings.CutSuffix(key, "!"); needed && fields[key] == nil {
			return r, fmt.Errorf("%s needs %s=VALUE", action, key)
		}
	}
	text, _ := json.Marshal(fields) // all of it is JSON already, or text
	if err := json.Unmarshal(text, &r); err != nil {
		return r, err
	}
	return r, r.Check()
}

// looseJSON takes a value as people type it: a list needs no brackets, a word no quotes, and a fraction no leading zero.
func looseJSON(text string) json.RawMessage {
	if json.Valid([]byte(text)) {
		return []byte(text)
	}
	var value any = text
	var numbers []float64
	for _, part := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[(, )]", r) }) {
		x, err := strconv.ParseFloat(part, 64)
		numbers = append(numbers, x)
		if err != nil {
			numbers = nil
			break
		}
	}
	if len(numbers) == 1 {
		value = numbers[0]
	} else if numbers != nil {
		value = numbers
	}
	data, err := json.Marshal(value)
	if err != nil { // an infinity
		data, _ = json.Marshal(text)
	}
	return data
}
