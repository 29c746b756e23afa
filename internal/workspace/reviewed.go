package workspace

import (
	"fmt"
	"path/filepath"
	"slices"

	"vyred/internal/archive"
	"vyred/internal/baseline"
	"vyred/internal/config"
	"vyred/scan"
)

// reviews is what a project has accepted: its [[accept]] entries, and its baseline. The zero value accepts nothing.
type reviews struct {
	// file is the configuration, and today the date on which it was loaded.
	file, today string
	byRule      map[string][]*config.Acceptance
	baseline    *baseline.Baseline
	// baselineFolder is where that lies.
	baselineFolder string
}

func reviewsOf(file string, accepted []config.Acceptance, today string) reviews {
	r := reviews{file: file, today: today, byRule: map[string][]*config.Acceptance{}}
	for i := range accepted {
		r.byRule[accepted[i].Rule] = append(r.byRule[accepted[i].Rule], &accepted[i])
	}
	return r
}

// loadBaseline gives a project the baseline that its file names, if any. It needs mu.
func (p *policy) loadBaseline(in *project, file string) error {
	if in.config.Baseline == "" || p.given.noBaseline {
		return nil
	}
	path := filepath.FromSlash(in.config.Baseline)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	p.digests[path], in.baselineFolder = digestOfPolicyFile(path), filepath.Dir(path)
	data, err := readFile(path, scan.MaxFileSize)
	if isGone(err) {
		return fmt.Errorf("%s: its baseline %s does not exist; make it with --write-baseline", file, path)
	} else if err != nil {
		return fmt.Errorf("%s: its baseline %s %s", file, path, reason(err))
	}
	if in.baseline, err = baseline.Parse(data); err != nil {
		return fmt.Errorf("%s: its baseline %s: %w", file, path, err)
	}
	return nil
}

// today is config.Today. Tests replace it.
var today = config.Today

// subject is the file that some findings are in.
type subject struct {
	// path is absolute. It is empty for a text that has no file.
	path       string
	thirdParty bool
	// unlinked says that its package is not known.
	unlinked bool
}

// matches holds the entries that have matched in a scan.
type matches struct {
	accepted  map[*config.Acceptance]bool
	baselined map[*baseline.Baseline]baseline.Tally
}

func (m *matches) note(a *config.Acceptance) {
	if m.accepted == nil {
		m.accepted = map[*config.Acceptance]bool{}
	}
	m.accepted[a] = true
}

func (m *matches) tally(b *baseline.Baseline) baseline.Tally {
	if m.baselined == nil {
		m.baselined = map[*baseline.Baseline]baseline.Tally{}
	}
	if m.baselined[b] == nil {
		m.baselined[b] = baseline.Tally{}
	}
	return m.baselined[b]
}

// hasReviews reports whether the evidence of a finding can matter.
func (p *project) hasReviews() bool { return len(p.byRule) > 0 || p.baseline != nil }

// dropReviewed returns the findings of a file that no entry covers, and counts the others. One whose entry has lapsed says why.
func (p *project) dropReviewed(findings []scan.Finding, of subject, stats *Stats) []scan.Finding {
	if len(findings) == 0 || !p.hasReviews() {
		return findings
	}
	var matcher *baseline.Matcher
	if p.baseline != nil {
		paths := [2]string{archive.Relative(p.base, of.path), archive.Relative(p.baselineFolder, of.path)}
		matcher = p.baseline.Match(paths, of.thirdParty, stats.matches.tally(p.baseline))
	}
	present := evidenceOf(findings)
	kept := findings[:0]
	for _, f := range findings {
		entry, lapse := p.entryFor(&f, of, present)
		switch {
		case entry != nil:
			stats.matches.note(entry)
			stats.Accepted++
		case matcher != nil && matcher.Covers(&f):
			stats.Baselined++
		default:
			if lapse != "" {
				f.Message += "; " + lapse
			}
			kept = append(kept, f)
		}
	}
	return kept
}

func evidenceOf(findings []scan.Finding) map[scan.Evidence]bool {
	present := map[scan.Evidence]bool{}
	for i := range findings {
		present[findings[i].Evidence] = true
	}
	return present
}

// entryFor returns the entry that covers a finding, or else says why one that was about it has lapsed. An entry is about
// another finding if its evidence is present in the file, or if it names another file that is still there.
func (p *project) entryFor(f *scan.Finding, of subject, present map[scan.Evidence]bool) (entry *config.Acceptance, lapse string) {
	name := scan.PackageName(f.Package)
	var expired *config.Acceptance
	var others []*config.Acceptance
	for _, a := range slices.Backward(p.byRule[f.Rule]) {
		switch {
		case a.Package != name && !of.unlinked && (a.Package != "" || of.thirdParty):
		case a.Evidence == f.Evidence && !a.HasExpired(p.today):
			return a, ""
		case a.Evidence == f.Evidence && expired == nil:
			expired = a
		case !present[a.Evidence]:
			others = append(others, a)
		}
	}
	lapsed := func(a *config.Acceptance, why string) string {
		return fmt.Sprintf("the acceptance at %s:%d has lapsed: %s", filepath.Base(p.file), a.Line, why)
	}
	if expired != nil {
		return nil, lapsed(expired, "it held until "+expired.Until)
	}
	here := archive.Relative(p.base, of.path)
	if i := slices.IndexFunc(others, func(a *config.Acceptance) bool { return a.Path == here }); i >= 0 {
		others = others[i:]
	}
	for _, a := range others[:min(len(others), maxMoved)] {
		file, _ := archive.Split(a.Path)
		if a.Path == here || !of.unlinked && (a.Path == "" || !exists(filepath.Join(p.base, file))) {
			return nil, lapsed(a, "the evidence has changed")
		}
	}
	return nil, ""
}

// maxMoved bounds the entries that are tried, for one finding, as being about a file that has since moved.
const maxMoved = 16

// countUnmatched counts the entries of the configurations in force that nothing has matched, and ends the tally.
func (p *policy) countUnmatched(stats *Stats) {
	p.mu.Lock()
	defer p.mu.Unlock()
	seen := map[*config.Config]bool{}
	for _, in := range p.loaded {
		if seen[in.config] {
			continue
		}
		seen[in.config] = true
		for _, entries := range in.byRule {
			for _, a := range entries {
				stats.Unmatched += bit(!stats.matches.accepted[a])
			}
		}
		if in.baseline != nil {
			stats.Unmatched += in.baseline.Unmatched(stats.matches.baselined[in.baseline])
		}
	}
	stats.matches = matches{}
}
