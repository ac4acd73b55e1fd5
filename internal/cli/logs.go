package cli

import (
	"log/slog"

	"github.com/spf13/cobra"
)

// addLogFlags returns a function that gives the log, once the flags are parsed.
func (p Program) addLogFlags(command *cobra.Command) func() *slog.Logger {
	format, levelName := "text", "info"
	command.Flags().Var(oneOf(&format, "log format", "text", "json"), "log-format", "text, or json for one object a line")
	command.Flags().Var(oneOf(&levelName, "log level", "debug", "info", "warn", "error"), "log-level", "debug, info, warn or error")
	return func() *slog.Logger {
		var level slog.Level
		_ = level.UnmarshalText([]byte(levelName)) // the flag has checked it
		if format == "json" {
			return slog.New(slog.NewJSONHandler(p.Stderr, &slog.HandlerOptions{Level: level}))
		}
		return slog.New(slog.NewTextHandler(p.Stderr, &slog.HandlerOptions{Level: level}))
	}
}
