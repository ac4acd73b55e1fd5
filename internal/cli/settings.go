package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
)

const (
	envPrefix       = "ENTRAIN_"
	maxSettingsSize = 1 << 20
)

// settings gives a command's flags two more sources. A flag beats the environment, which beats the file.
type settings struct {
	flags *pflag.FlagSet
	file  string
}

func addSettings(command *cobra.Command) *settings {
	s := &settings{flags: command.Flags()}
	s.flags.Var(fileName(&s.file), "config", "a TOML file with any of these flags as keys; each can also be set as "+envPrefix+"NAME")
	return s
}

// apply sets the flags that were not given. Each of also is a setting that has no flag.
func (s *settings) apply(also ...*pflag.Flag) error {
	flags := also
	s.flags.VisitAll(func(f *pflag.Flag) {
		if f.Name != "help" {
			flags = append(flags, f)
		}
	})
	for _, f := range flags {
		name := envPrefix + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if text := os.Getenv(name); text != "" && !f.Changed {
			if err := f.Value.Set(text); errors.Is(err, strconv.ErrSyntax) && f.Value.Type() == "bool" {
				return fmt.Errorf("invalid %s %q: it must be true or false", name, text)
			} else if err != nil {
				return fmt.Errorf("invalid %s %q: %w", name, text, err)
			}
			f.Changed = true
		}
	}
	if s.file == "" {
		return nil
	}
	file, err := os.Open(s.file)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSettingsSize+1))
	if err == nil && len(data) > maxSettingsSize {
		err = fmt.Errorf("%s is over the limit of 1 MiB", s.file)
	}
	if err != nil {
		return err
	}
	return readSettings(s.file, data, slices.DeleteFunc(flags, func(f *pflag.Flag) bool { return f.Name == "config" }))
}

func readSettings(name string, data []byte, flags []*pflag.Flag) error {
	root, err := tomlfile.Parse(name, data)
	if err != nil {
		return err
	}
	root.Format(formats.SettingsFile)
	for _, f := range flags {
		value := root.Get(strings.ReplaceAll(f.Name, "-", "_"))
		if dashed := root.Get(f.Name); value == nil {
			value = dashed
		} else if dashed != value {
			dashed.Fail("is also set on line %d", value.Line())
		}
		if value == nil || f.Changed {
			continue
		}
		items, set := []*tomlfile.Value{value}, f.Value.Set
		if l, isList := f.Value.(interface{ add(string) error }); isList {
			set = l.add
			if value.Is(tomlfile.Array) {
				items = value.Items()
			}
		}
		for _, item := range items {
			item.Check(set(settingText(item, f.Value.Type(), filepath.Dir(name))))
		}
		f.Changed = true
	}
	return root.Err()
}

// settingText formats a value as a flag's text.
func settingText(value *tomlfile.Value, kind, folder string) string {
	switch {
	case kind == "bool":
		return strconv.FormatBool(value.Bool())
	case kind == "file" || kind == "folder" || kind == "scenes" && filepath.Ext(value.Text()) != "":
		return resolvePath(value.Text(), folder)
	case value.Is(tomlfile.Number) && kind == "int":
		return strconv.Itoa(value.Int(-1<<31, 1<<31-1))
	case value.Is(tomlfile.Number):
		return fmt.Sprint(value.Float())
	}
	return value.Text()
}

// resolvePath resolves a path relative to the settings' folder or, after "~/", to the user's home.
func resolvePath(path, folder string) string {
	if rest, isHome := strings.CutPrefix(path, "~/"); isHome {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
