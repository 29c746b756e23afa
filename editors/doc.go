// Package editors holds no code, only the tests that run the editor plugins beside it against the server.
package editors
