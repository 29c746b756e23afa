package main

import (
	"github.com/spf13/cobra"

	"vyred/internal/backend"
)

func addBackendFlag(command *cobra.Command) *string {
	return addChoice(command, "backend", "where to compute", "auto", "gpu", "cpu")
}

func (c *console) openBackend(name string) (*backend.Router, error) {
	mode, err := backend.ParseMode(name)
	if err != nil {
		return nil, err
	}
	return backend.Open(mode, backend.Options{Notify: c.notify})
}

// workerCommand is the process that loads the GPU driver, so that a crash there ends nothing else.
func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:                backend.WorkerCommand,
		Hidden:             true,
		DisableFlagParsing: true,
		RunE:               func(*cobra.Command, []string) error { return backend.RunWorker() },
	}
}
