//go:build !unix

package testenv

import "testing"

// Map skips the test, which needs a shared mapping as Unix has them.
func Map(t testing.TB, _ string) []byte {
	t.Skip("files are mapped only on Unix")
	return nil
}
