package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"
	"time"

	"vyred/internal/archive"
	"vyred/scan"
)

// hunter is a worker of a search. It reads texts into a batch, and searches that when it is full.
type hunter struct {
	*search
	reader
	tally *Result
	task  *task
	// slab holds the batch, of which used bytes are taken.
	slab slab
	used int
	// batch has the origin of each input.
	batch  []quarry
	inputs []scan.SearchInput
	unsent []sighted
}

// quarry says where a text of a batch comes from.
type quarry struct {
	path string
	// file is nil for an entry of an archive or an input. Then packageOf may be set.
	file      *file
	packageOf func() string
	place     archive.Place
	// stamp is the file's, if settled.
	stamp   stamp
	settled bool
	// mapRoom is for its token map.
	mapRoom []byte
}

func (w *hunter) close() {
	w.leaveFolder()
	w.dropSlab()
}

func (w *hunter) dropSlab() {
	if w.slab.bytes != nil {
		w.slab.free(w.slab.bytes)
		w.slab = slab{}
	}
}

func (w *hunter) skip(path, why string) {
	w.tally.Skipped = append(w.tally.Skipped, Skipped{path, why})
}

// do fails only if the backend does or ctx ends.
func (w *hunter) do(ctx context.Context, t *task) (err error) {
	w.task, err = t, ctx.Err()
	for i := 0; i < len(t.files) && err == nil; i++ {
		if f := t.files[i]; isArchive(f.language) {
			err = w.addArchiveFile(ctx, f)
		} else {
			err = w.addFile(ctx, f)
		}
	}
	if t.input != nil && err == nil {
		err = w.addInput(ctx, t.input)
	}
	if err == nil {
		err = w.flush(ctx)
	}
	// One huge file must not leave each worker with room for another.
	if len(w.slab.bytes) > leastBudget {
		w.dropSlab()
	}
	return cmp.Or(err, w.send(ctx))
}

// makeRoom searches the batch if a text does not fit it, and returns memory for the text and its map.
func (w *hunter) makeRoom(ctx context.Context, size int64) ([]byte, error) {
	text, tokens := slots(size)
	full := w.backend.BatchBytes() * 3 / 2
	if w.used+text+tokens > len(w.slab.bytes) || w.used >= full || len(w.batch) >= maxBatchFiles {
		if err := w.flush(ctx); err != nil {
			return nil, err
		}
	}
	if text+tokens > len(w.slab.bytes) {
		w.dropSlab()
		need := (text + tokens + full + smallSlab) / smallSlab * smallSlab
		if w.slab = sharedSlab(w.backend, need); w.slab.bytes == nil {
			w.slab = newSlab(need)
		} else {
			w.onDevice()
		}
	}
	return w.slab.bytes[w.used:], nil
}

// add takes a text that has been read into what makeRoom gave, or that has memory of its own.
func (w *hunter) add(q quarry, language *scan.Language, data []byte) {
	if text, tokens := slots(int64(len(data))); w.used+text+tokens <= len(w.slab.bytes) {
		q.mapRoom, w.used = w.slab.bytes[w.used+text:][:0:tokens], w.used+text+tokens
	}
	if language == plainText || language != nil && scan.IsOtherData(language, data) {
		language = nil
	}
	w.batch, w.inputs = append(w.batch, q), append(w.inputs, scan.SearchInput{Language: language, Data: data})
}

func (w *hunter) addFile(ctx context.Context, f *file) error {
	for it := (item{file: f}); ; {
		memory, err := w.makeRoom(ctx, it.stamp.size)
		if err != nil {
			return err
		}
		now := time.Now()
		switch data, err := w.read(&it, memory); {
		case errors.Is(err, errNoRoom):
			continue
		case err != nil:
			w.skip(f.path(), reason(err))
		default:
			settled := w.cache.isOn() && exactStamps && !it.torn && it.stamp.settledAt(now, f.folder.path, f.name)
			w.add(quarry{path: f.path(), file: f, stamp: it.stamp, settled: settled}, f.language, data)
		}
		return nil
	}
}

func (w *hunter) addInput(ctx context.Context, input *Input) error {
	switch {
	case input.Archive != nil:
		return w.addArchive(ctx, input.Name, input.Archive)
	case len(input.Data) > scan.MaxFileSize:
		w.skip(input.Name, errTooLarge.Error())
	default:
		w.add(quarry{path: input.Name}, cmp.Or(input.Language, scan.Detect(filepath.Base(input.Name), input.Data)), input.Data)
	}
	return nil
}

func (w *hunter) addArchiveFile(ctx context.Context, f *file) error {
	h, err := w.open(f)
	if err != nil {
		w.skip(f.path(), reason(err))
		return nil
	}
	defer h.close()
	it := item{file: f}
	if it.err = restamp(&it, h); errors.Is(it.err, errTooLarge) {
		found, _ := h.stat() // It has just answered.
		it.stamp, it.err = found.stamp, nil
	}
	if it.err != nil {
		w.skip(f.path(), reason(it.err))
		return nil
	}
	return w.addArchive(ctx, f.path(), archive.New(&archiveFile{handle: h, ctx: ctx}, it.stamp.size, archiveKind(f.language)))
}

// addArchive searches all entries before it returns, since their packages may need the archive.
func (w *hunter) addArchive(ctx context.Context, path string, a *archive.Archive) error {
	linker := sync.OnceValue(func() *scan.Linker { return linkManifests(ctx, a) })
	for e, refusal := range a.Entries(ctx) {
		switch {
		case refusal != nil && refusal.Path == "":
			w.skip(path, refusal.Reason)
		case refusal != nil:
			w.skip(path+archive.Separator+refusal.Path, refusal.Reason)
		case e.IsArchive || e.Size == 0:
		case e.Size > scan.MaxFileSize:
			w.skip(path+archive.Separator+e.Path(), errTooLarge.Error())
		default:
			memory, err := w.makeRoom(ctx, e.Size)
			if err != nil {
				return err
			}
			n, _ := io.ReadFull(e, memory[:e.Size]) // The stream reports errors, and what came before one is searched.
			entry, language := e.Path(), cmp.Or(scan.Detect(e.Name, memory[:n]), plainText)
			owner := func() string { return packageOf(ctx, linker(), archiveRoot+entry, language) }
			w.add(quarry{path: path + archive.Separator + entry, packageOf: owner, place: e.Place}, language, memory[:n:n])
		}
	}
	return cmp.Or(ctx.Err(), w.flush(ctx))
}

// flush searches the batch.
func (w *hunter) flush(ctx context.Context) error {
	if len(w.batch) == 0 {
		return nil
	}
	defer func() {
		clear(w.inputs)
		w.batch, w.inputs, w.used = w.batch[:0], w.inputs[:0], 0
	}()
	if err := w.reveal(ctx); err != nil {
		return err
	}
	results, err := w.searcher.Search(ctx, w.backend, w.inputs)
	for i := 0; i < len(results) && err == nil; i++ {
		r, stats := &results[i], &w.tally.Stats
		onHost := int64(min(r.HostBytes, len(r.Data)))
		stats.Files, stats.Bytes = stats.Files+1, stats.Bytes+int64(len(r.Data))
		if stats.CPUBytes += onHost; onHost == 0 {
			stats.GPUBytes += int64(len(r.Data))
		}
		if r.Limit != "" {
			w.skip(w.batch[i].path, r.Limit)
		}
		err = w.tell(ctx, &w.batch[i], r)
	}
	return err
}

func (w *hunter) tell(ctx context.Context, q *quarry, r *scan.SearchResult) error {
	const sentTogether = 256
	purl := ""
	if q.packageOf != nil && r.Len() > 0 {
		purl = q.packageOf()
	}
	for m := range r.Matches() {
		found := Match{
			Path: q.path, Package: purl, Pattern: m.Pattern, Class: m.Class, Chain: m.Chain, From: m.From, FromUTF16: m.FromUTF16, Offset: m.Offset,
			Excerpt: cutExcerpt(m.Within, m.At.Start, m.At.End), Entry: EntryID{q.place, r.Language},
		}
		// Unlike the text, a value outlasts the batch.
		if len(m.Chain) > 0 {
			found.Layer, found.InLayer, found.LayerLanguage = m.Within, m.At, m.Code
		}
		if w.unsent = append(w.unsent, sighted{found, q.file}); len(w.unsent) == sentTogether {
			if err := w.send(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *hunter) send(ctx context.Context) error {
	if len(w.unsent) == 0 {
		return nil
	}
	select {
	case w.task.matches <- w.unsent:
		w.unsent = nil
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
