package replicate

import "time"

const (
	// MaxItems is the most that a frame holds. Every eight points count as one more item.
	MaxItems = 1 << 17
	// MaxPoints is the most points of one item.
	MaxPoints = 16384
	// MinRoom is the least room for a part, in bytes. Less is taken as this much.
	MinRoom = 64
	// MaxAckSize is the longest acknowledgement, in bytes. Without loss it has two.
	MaxAckSize = 2 + window/8
	// Hysteresis is the share by which a region grows for the bodies already in interest.
	Hysteresis = 0.1
)

const (
	pointsPerRecord = 8
	maxRoom         = 1 << 16

	// A sender sends no bodies while this many messages, or MaxItems records,
	// or messages older than patience, await acknowledgement.
	window   = 512
	patience = 3 * time.Second

	// An update can list a whole frame as gone and another as new, on top of a window
	// that is almost full. A receiver refuses to hold more.
	maxHeld = 4 * MaxItems
	// maxMessageSize allows every number of those two frames its longest code.
	maxMessageSize = 2 * MaxItems * 512
)
