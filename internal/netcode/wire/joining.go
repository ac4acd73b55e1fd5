package wire

import "time"

// JoinTimeout is how long a client tries to reach a server at first, unless it is set otherwise.
const JoinTimeout = 30 * time.Second

// ShuttingDown is the reason for a goodbye after which only a client that has yet to play tries again.
const ShuttingDown = "the server is shutting down"
