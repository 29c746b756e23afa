// Package cpuref is the plain, slow reference for every op. It takes only constants and value types
// from ops, never its tables or programs, so that agreement with it cannot hide a shared mistake.
package cpuref
