package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// Status is the outcome of a check.
type Status string

// A check is Noted when vyred works, but could work better.
const (
	Passed Status = "ok"
	Noted  Status = "note"
	Failed Status = "fail"
)

var statusStyles = map[Status]Style{Passed: Green, Noted: Yellow, Failed: Red}

// Check is one fact about the machine.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Status returns the first column of a table of outcomes.
func (t Terminal) Status(status Status) string {
	return t.Paint(statusStyles[status], fmt.Sprintf("%-6s", status))
}

// Checks writes a table of checks.
func (t Terminal) Checks(w io.Writer, checks []Check) error {
	const indent = len("note  Backend  ")
	out := bufio.NewWriter(w)
	for _, check := range checks {
		margin := t.Status(check.Status) + t.Paint(Bold, fmt.Sprintf("%-9s", check.Name))
		write := func(style Style, text string) {
			for _, line := range wrap(strings.Fields(text), " ", t.width()-indent) {
				fmt.Fprintln(out, margin+t.Paint(style, line))
				margin = strings.Repeat(" ", indent)
			}
		}
		write(Plain, check.Detail)
		if check.Remedy != "" {
			write(Cyan, "Remedy: "+check.Remedy)
		}
	}
	return out.Flush()
}
