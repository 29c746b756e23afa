package workspace

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"vyred/internal/cpu"
	"vyred/internal/parallel"
	"vyred/ops"
	"vyred/scan"
)

// Match is a match of a search, with what a front needs to show it without reading the file again.
type Match struct {
	// Path is like File.Path, or like Entry.Path in an archive. Package is the package URL of the file's package, if it has one.
	Path, Package string
	Pattern       string
	Class         ops.Class
	// Chain lists the steps that revealed the match. If there are any, From and Offset are those of the literal that hides it, and
	// Excerpt is taken from what the steps gave.
	Chain             []ops.ID
	From              scan.Position
	FromUTF16, Offset int
	Excerpt           Excerpt
	// Entry is set in an archive. Its language is nil for plain text.
	Entry EntryID
	// Layer is what the steps gave, if there are any. The match lies there at InLayer. LayerLanguage is set if it is code.
	Layer         []byte
	InLayer       scan.Span
	LayerLanguage *scan.Language
}

// plainText stands in for the language of a file that has none, and is searched all the same. No scanner is given it.
var plainText = &scan.Language{Name: "text"}

// Search gives found each match in some files, folders and inputs, in order and as soon as those before it are known, until it returns
// false. It reads what Scan does, and the other files as plain text. Of the result, only Skipped, Links and Stats are filled in.
func Search(ctx context.Context, options Options, searcher *scan.Searcher, paths []string, inputs []Input, found func(*Match) bool) (*Result, error) {
	p, err := policyFor(options, paths)
	if err != nil {
		return nil, err
	}
	return searchUnder(ctx, options, p, searcher, inputs, found)
}

// Search is the function of that name for the daemon's roots and settings. It reads the files, and not their buffers.
func (d *Daemon) Search(ctx context.Context, searcher *scan.Searcher, found func(*Match) bool) (*Result, error) {
	d.mu.Lock()
	options, p := Options{Backend: d.settings.Backend, Index: d.options.Index}, newPolicy(d.roots, d.settings, &projects{}, d.notices)
	d.mu.Unlock()
	return searchUnder(ctx, options, p, searcher, nil, found)
}

func searchUnder(ctx context.Context, options Options, p *policy, searcher *scan.Searcher, inputs []Input, found func(*Match) bool) (*Result, error) {
	s := &search{mirror: newMirror(options, p, nil), searcher: searcher, backend: options.Backend}
	s.survey.intake, s.survey.cache, s.survey.sizesLater, s.survey.takesPlainText = &s.listing, unrecalled{s.cache}, true, true
	var workers sync.WaitGroup
	defer workers.Wait()
	workers.Go(s.warmUp)
	s.survey.walkAll(ctx)
	if err := errors.Join(append(p.mistakes(), ctx.Err())...); err != nil {
		return nil, err
	}

	ctx, stop := context.WithCancelCause(ctx)
	tasks := s.plan(inputs)
	cores := runtime.GOMAXPROCS(0)
	tallies := make([]Result, min(cores+waitingWorkers, len(tasks)))
	hire := func(tallies []Result) {
		for i := range tallies {
			workers.Go(func() { s.hunt(ctx, tasks, &tallies[i], stop) })
		}
	}
	first := min(cores, len(tallies))
	s.onDevice = sync.OnceFunc(func() { hire(tallies[first:]) })
	hire(tallies[:first])
	result := s.result()
	result.Stats = Stats{Excluded: result.Stats.Excluded}
	s.pass(ctx, tasks, found)
	stop(errEnough)
	workers.Wait()
	if err := context.Cause(ctx); !errors.Is(err, errEnough) {
		return nil, err
	}
	for _, t := range tallies {
		result.Skipped = append(result.Skipped, t.Skipped...)
		result.Stats.Files, result.Stats.Bytes, result.Stats.IndexHits = result.Stats.Files+t.Stats.Files, result.Stats.Bytes+t.Stats.Bytes, result.Stats.IndexHits+t.Stats.IndexHits
		result.Stats.addWork(tokenized{t.Stats.GPUBytes, t.Stats.CPUBytes}, s.backend)
	}
	slices.SortStableFunc(result.Skipped, func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
	return result, nil
}

// One task in sampleShare is enough to tell how much there is to tokenize.
const sampleShare = 16

// hunt does tasks until none is left.
func (s *search) hunt(ctx context.Context, tasks []task, tally *Result, stop context.CancelCauseFunc) {
	w := &hunter{search: s, reader: reader{keepsStamps: true}, tally: tally}
	defer w.close()
	afterSample := runtime.GOMAXPROCS(0) + len(tasks)/sampleShare
	for next := int(s.taken.Add(1)); next <= len(tasks); next = int(s.taken.Add(1)) {
		// No size is known beforehand, nor what the index has, so the first tasks stand for the rest.
		if next == afterSample {
			s.backend.Expect(s.revealed.Load() * (sampleShare - 1))
		}
		if err := w.do(ctx, &tasks[next-1]); err != nil {
			stop(err)
		}
		close(tasks[next-1].matches)
	}
}

var errEnough = errors.New("the search has ended")

// search is what the workers of one call share. It has a mirror for its walk and its linker, and scans nothing through it.
type search struct {
	mirror
	listing  listing
	searcher *scan.Searcher
	backend  Backend
	// onDevice is called for each slab that is made for a device.
	onDevice func()
	// taken counts the tasks that have a worker, and revealed the bytes whose values the index did not have.
	taken, revealed atomic.Int64
}

// warmUp does beside the walk what the first batch would keep all workers waiting for: it compiles the patterns, and has the index list its keys.
func (s *search) warmUp() {
	_, _ = s.searcher.Search(context.Background(), cpu.New(), []scan.SearchInput{{}}) // The first batch meets any error again.
	if s.cache.isOn() {
		s.cache.store.Prepare()
	}
}

// listing is an intake that only collects.
type listing []*file

func (l *listing) admit(f *file)   { *l = append(*l, f) }
func (*listing) countCached(int64) {}
func (*listing) tick()             {}

// sort goes by folder and then by name. A walk admits a folder's files in runs, so few paths have to be compared.
func (l listing) sort() {
	var runs []listing
	for rest := l; len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[size].folder == rest[0].folder {
			size++
		}
		runs, rest = append(runs, rest[:size]), rest[size:]
	}
	slices.SortFunc(runs, func(a, b listing) int { return strings.Compare(a[0].folder.path, b[0].folder.path) })
	sorted, ends := make(listing, 0, len(l)), []int{0}
	for i, run := range runs {
		if sorted = append(sorted, run...); i+1 == len(runs) || runs[i+1][0].folder.path != run[0].folder.path {
			ends = append(ends, len(sorted))
		}
	}
	parallel.Each(len(ends)-1, func(i int) {
		slices.SortFunc(sorted[ends[i]:ends[i+1]], func(a, b *file) int { return strings.Compare(a.name, b.name) })
	})
	copy(l, sorted)
}

// unrecalled has a survey admit every file, since each has to be read.
type unrecalled struct{ cache }

func (unrecalled) byStamp(stamp, recipe) (*record, bool) { return nil, false }

// task is some files that follow each other, or an input. A worker sends their matches, and waits if it is far ahead of the reader.
type task struct {
	files   []*file
	input   *Input
	matches chan []sighted
}

// sighted is a match whose package has yet to be looked up, if it has a file.
type sighted struct {
	Match
	file *file
}

// plan shares out the files in the order of their folders.
func (s *search) plan(inputs []Input) (tasks []task) {
	const ahead = 8
	s.listing.sort()
	most := min(s.backend.BatchBytes()/typicalFile, len(s.listing)/(4*runtime.GOMAXPROCS(0))+1)
	for files := range slices.Chunk(s.listing, most) {
		tasks = append(tasks, task{files: files, matches: make(chan []sighted, ahead)})
	}
	for i := range inputs {
		tasks = append(tasks, task{input: &inputs[i], matches: make(chan []sighted, ahead)})
	}
	return tasks
}

// pass hands on the matches of each task in turn.
func (s *search) pass(ctx context.Context, tasks []task, found func(*Match) bool) {
	var last *file
	purl := ""
	for _, t := range tasks {
		for some := range t.matches {
			for i := range some {
				m := &some[i]
				if m.file != nil {
					if last == nil {
						s.enlistManifests(ctx)
					}
					if m.file != last {
						last, purl = m.file, packageOf(ctx, s.tree.linker, m.Path, m.file.language)
					}
					m.Package = purl
				}
				if ctx.Err() != nil || !found(&m.Match) {
					return
				}
			}
		}
	}
}
