package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"vyred/index"
	"vyred/internal/report"
)

func indexCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "index",
		Short: "Inspect or empty the index",
		Long: `The index keeps token maps and findings by content, so that no file is scanned twice.
It lies in the user's cache folder, or in VYRED_CACHE_DIR. Emptying it is always safe.`,
	}
	stats := &cobra.Command{Use: "stats", Short: "Say where the index is and what it holds", Args: atMost(0), ValidArgsFunction: cobra.NoFileCompletions}
	format := addChoice(stats, "format", "what to write", "text", "json")
	stats.RunE = func(*cobra.Command, []string) error {
		s, err := c.withIndex(nil)
		if err != nil {
			return err
		}
		if *format == "json" {
			return report.WriteJSON(c.out, map[string]any{
				"version": 1, "path": s.Path, "indexVersion": s.Version, "entries": s.Entries,
				"sourceBytes": s.SourceBytes, "bytes": s.Bytes, "maxBytes": s.MaxBytes,
			})
		}
		_, err = fmt.Fprintf(c.out, "Path     %s\nVersion  %d\nHolds    %s, %s of source\nSize     %s of at most %s\n",
			report.Escape(s.Path), s.Version, report.Count(s.Entries, "distinct file"), report.Size(s.SourceBytes),
			report.Size(s.Bytes), report.Size(s.MaxBytes))
		return err
	}
	clean := &cobra.Command{Use: "clean", Short: "Empty the index", Args: atMost(0), ValidArgsFunction: cobra.NoFileCompletions}
	clean.RunE = func(*cobra.Command, []string) error {
		before, err := c.withIndex((*index.Store).Clean)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(c.out, "Removed %s from %s\n", report.Count(before.Entries, "file"), report.Escape(before.Path))
		return err
	}
	command.AddCommand(stats, clean)
	return command
}

// withIndex describes the index, and then changes it unless change is nil.
func (c *console) withIndex(change func(*index.Store) error) (index.Stats, error) {
	store, err := index.Open(index.Options{Notify: c.notify})
	if err != nil {
		return index.Stats{}, err
	}
	defer store.Close()
	stats, err := store.Stats()
	if change != nil {
		// A change may be the cure for whatever kept the index from being described.
		err = change(store)
	}
	return stats, err
}
