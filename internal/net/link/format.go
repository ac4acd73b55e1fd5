package link

// Sizes that callers must keep to, in bytes.
const (
	MaxDatagram      = 1200
	MaxPayload       = MaxDatagram - OverheadUp // the unreliable payload of one packet
	MaxServerMessage = 64 << 20
	MaxClientMessage = 64 << 10

	// OverheadDown and OverheadUp are what a packet adds to its payload, from the server and to it.
	OverheadDown = 1 + counterSize + tagSize
	OverheadUp   = OverheadDown + idSize

	// KeySize is the length of the server's private key and of its public key.
	KeySize = 32
)

// The first byte of a datagram. STUN, DTLS and RTP leave 4 to 15 free, so they can share a socket with us.
const (
	kindHello     = 4
	kindCookie    = 5
	kindWelcome   = 6
	kindRefusal   = 7
	kindData      = 8 // to 11, with the flags below
	kindGoodbye   = 12
	kindProof     = 13
	kindChallenge = 14

	flagAck    = 1
	flagChunks = 2
)

// Why a server refuses a hello.
const (
	refusedVersion = 1
	refusedFull    = 2
	refusedAddress = 3
	refusedBusy    = 4 // temporary: the client keeps retrying
)

const (
	idSize      = 3
	counterSize = 2
	tagSize     = 16
	cookieSize  = 16
	echoSize    = 8 // bytes of the client's ephemeral key that a reply echoes, to show that its sender saw the hello
	maxReason   = 256

	helloPrefix = 1 + 2 // kind and protocol; this, the key after it and the refusal are the same in every version
	refusalSize = 1 + echoSize + 1 + 2

	ackHeader   = 2 + 2 + 1 // next chunk, echoed counter, bitmap length
	chunkHeader = 2 + 2     // number, then length with moreChunks
	moreChunks  = 1 << 15
	maxChunk    = MaxPayload - ackHeader - chunkHeader

	maxFirstCounter = 1 << 62 // leaves more nonces than a connection can ever use
)

// IsDatagram reports whether a datagram belongs to the link, and not to STUN or DTLS, by its first byte.
func IsDatagram(datagram []byte) bool {
	return len(datagram) > 0 && datagram[0] >= 4 && datagram[0] <= 15
}

func isSealed(kind byte) bool { return kind >= kindData && kind <= kindProof }

// nearest returns the number closest to reference whose low 16 bits are short. It wraps below zero.
func nearest(reference uint64, short uint16) uint64 {
	return reference + uint64(int16(short-uint16(reference)))
}

// direction holds the limits on reliable data flowing one way.
type direction struct {
	maxMessage int // bytes
	maxQueued  int // bytes waiting at either end
	maxSpan    int // chunks from the oldest unacknowledged to the newest sent
}

var (
	downstream = direction{maxMessage: MaxServerMessage, maxQueued: MaxServerMessage + 8<<20, maxSpan: 512}
	upstream   = direction{maxMessage: MaxClientMessage, maxQueued: 256 << 10, maxSpan: 64}
)
