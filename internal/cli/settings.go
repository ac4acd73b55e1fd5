package cli

import (
	"cmp"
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
	"github.com/entrain/entrain/internal/tomlfile"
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
			if err := f.Value.Set(text); err != nil {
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
		value := cmp.Or(root.Get(strings.ReplaceAll(f.Name, "-", "_")), root.Get(f.Name))
		items := []*tomlfile.Value{value}
		if _, isList := f.Value.(interface{ isList() }); isList && value.Is(tomlfile.Array) {
			items = value.Items()
		}
		if value == nil || f.Changed {
			continue
		}
		for _, item := range items {
			item.Check(f.Value.Set(settingText(item, f.Value.Type(), filepath.Dir(name))))
		}
		f.Changed = true
	}
	return root.Err()
}

// settingText spells a value as a flag would have it. Files are found from the settings' own folder.
func settingText(value *tomlfile.Value, kind, folder string) string {
	switch {
	case value.Is(tomlfile.Bool):
		return strconv.FormatBool(value.Bool())
	case value.Is(tomlfile.Number) && kind == "int":
		return strconv.Itoa(value.Int(-1<<31, 1<<31-1))
	case value.Is(tomlfile.Number):
		return fmt.Sprint(value.Float())
	}
	text := value.Text()
	if isFile := kind == "file" || kind == "folder" || kind == "scenes" && filepath.Ext(text) != ""; isFile && text != "" && !filepath.IsAbs(text) {
		return filepath.Join(folder, text)
	}
	return text
}

// list is a flag that may be repeated, or given several values with commas between.
type list[T any] struct {
	values *[]T
	kind   string
	parse  func(string) (T, error)
}

func (list[T]) isList()        {}
func (l list[T]) Type() string { return l.kind }
func (list[T]) String() string { return "" }

func (l list[T]) Set(text string) error {
	for item := range strings.SplitSeq(text, ",") {
		value, err := l.parse(strings.TrimSpace(item))
		if err != nil {
			return err
		}
		*l.values = append(*l.values, value)
	}
	return nil
}
