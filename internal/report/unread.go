package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// unread returns the line that counts the files which are no source, by their commonest extensions.
func (r *Report) unread(t Terminal) string {
	const listed = 4
	counts, total := r.Stats.Unread, 0
	extensions := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	var parts []string
	for i, extension := range extensions {
		if total += counts[extension]; i < listed {
			parts = append(parts, grouped(int64(counts[extension]))+" "+cmp.Or(Escape(extension), "without an extension"))
		}
	}
	if len(extensions) > listed {
		parts = append(parts, "…")
	}
	if total == 0 {
		return ""
	}
	line := t.Paint(Dim, "Did not read "+Count(total, "other file")+" ("+strings.Join(parts, ", ")+")")
	if r.Stats.Compiled > 0 {
		line += t.Paint(Dim, "; ") + t.Paint(Yellow, grouped(int64(r.Stats.Compiled))+" of them compiled code")
	}
	return line + "\n"
}

// downloads returns the line that names the folders which were not trusted.
func (r *Report) downloads(t Terminal) string {
	if len(r.Untrusted) == 0 {
		return ""
	}
	names := Escape(r.Untrusted[0])
	if more := len(r.Untrusted) - 1; more > 0 {
		names += " and " + Count(more, "other folder")
	}
	return t.Paint(Dim, "Scanned "+names+" as a download, as under --untrusted. To trust it, scan from inside it.") + "\n"
}
