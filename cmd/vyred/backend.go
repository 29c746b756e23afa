package main

import (
	"errors"

	"github.com/spf13/cobra"

	"vyred/internal/cpu"
)

func addBackendFlag(command *cobra.Command) *string {
	return addChoice(command, "backend", "where to compute", "auto", "gpu", "cpu")
}

type cpuOnly struct{ *cpu.Backend }

func (cpuOnly) BatchBytes() int { return 1 << 20 }

func (c *console) openBackend(name string) (cpuOnly, error) {
	if name == "gpu" {
		return cpuOnly{}, errors.New("this build has no GPU backend")
	}
	return cpuOnly{cpu.New()}, nil
}
