package entrain

import (
	"embed"
	"io/fs"
)

// The globs take in new packages by themselves, and stop short of the depth at
// which web/page/node_modules holds files.
//
//go:embed go.mod go.sum LICENSE *.md docs/*.md docs/spec *.go */*.go */*.s */*/*.go internal examples
//go:embed physics/README.md physics/internal engine/internal web/internal web/page/*.json web/page/*.ts web/page/src
var source embed.FS

// Source returns this module's source as it was compiled into the program. It
// lets an installed binary build its browser page outside the checkout.
func Source() fs.FS { return source }
