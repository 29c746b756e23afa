//go:build cpuonly

package gpu

var errCPUOnly = &Error{ErrWrongLibrary, "this build of vyred is static, and loads no library", "for the GPU, use the build that is not static"}

// Open fails in this build.
func Open(Options) (*Backend, error) { return nil, errCPUOnly }

// FindLibrary fails in this build.
func FindLibrary() (string, error) { return "", errCPUOnly }
