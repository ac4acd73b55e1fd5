//go:build entrain_release

package builder

import "embed"

// These files exist only in the overlay with which internal/release compiles.
// The underscore keeps them out of the embedded source.
//
//go:embed _shipped/*.zip
var releaseEntries embed.FS

func init() { shipped = releaseEntries }
