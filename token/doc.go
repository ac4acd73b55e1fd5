// Package token signs and checks the tokens that say who a client is.
//
// A token is a JSON Web Token, signed with HS256, so a service in any language can issue one. Its
// claims are "sub", the bearer's name; "aud", the sectors allowed, or "*" for all; "exp"; "roles";
// and optionally "server_key", in base64. Whoever holds a token can use it until it expires.
package token
