package delta

import (
	"time"

	"github.com/entrain/entrain/internal/limits"
)

const (
	// MaxFrameItems is the most that a frame holds, which is any world. Every eight points count as one more item.
	MaxFrameItems = limits.MaxBodies + limits.MaxSofts + limits.MaxWorldSoftPoints/pointsPerRecord
	// MaxItems is the most in one client's interest that a receiver is sure to accept, counted likewise.
	MaxItems = 1 << 17
	// MaxPoints is the most points of one item.
	MaxPoints = 16384
	// MinRoom is the least room for a part, in bytes. Less is taken as this much.
	MinRoom = 64
	// MaxAckSize is the longest acknowledgement, in bytes. Without loss it has two.
	MaxAckSize = 2 + window/8
	// Hysteresis is the fraction by which a region grows for the bodies already in interest.
	Hysteresis = 0.1
)

const (
	pointsPerRecord = 8
	maxRoom         = 1 << 16

	// A sender sends no bodies while this many messages, or MaxItems records,
	// or messages older than maxAckWait, await acknowledgement.
	window     = 512
	maxAckWait = 3 * time.Second

	// An update can list a whole interest as gone and another as new, on top of a window
	// that is almost full. A receiver refuses to hold more.
	maxHeld = 4 * MaxItems
	// maxMessageSize allows every number of those two lists its longest code.
	maxMessageSize = 2 * MaxItems * 512
)
