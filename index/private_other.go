//go:build !unix

package index

// makePrivate has nothing to do: a file takes the access list of the user's cache folder.
func makePrivate(string) error { return nil }
