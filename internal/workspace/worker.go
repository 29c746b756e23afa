package workspace

import (
	"context"
	"errors"
	"fmt"
	"time"

	"vyred/index"
	"vyred/ops"
	"vyred/scan"
)

// worker takes batches of files to their outcomes: it reads them, asks the cache, and scans the rest. It knows
// nothing of the tree, and reuses its slices from batch to batch.
type worker struct {
	reader
	backend ops.Backend
	cache   contentCache
	claims  *claims
	// deliver is given the items that are through with a batch, some maybe without an outcome.
	deliver func([]item, tokenized)

	items  []item
	inputs []scan.Input
	// pending has the index in items of each input.
	pending []int
}

// contentCache is what a worker needs of a cache.
type contentCache interface {
	isOn() bool
	byKey(index.Key) (*record, bool)
	// alias says that a file with a stamp has a content.
	alias(s stamp, r recipe, content index.Key)
	put(index.Key, ops.TokenMap, *record)
}

// item is a file on its way through a batch.
type item struct {
	file   *file
	stamp  stamp
	digest digest
	// torn says that the file changed while it was read.
	settled, torn bool
	err           error
	key           index.Key
	// leads says that the item holds its content's place among the claims, and follows that another does.
	leads, follows bool
	// done says that record is the outcome.
	done, hit bool
	record    *record
	problem   string
}

// tokenized counts source bytes by where they were tokenized.
type tokenized struct{ onGPU, onCPU int64 }

func (t *tokenized) count(result *scan.Result, data []byte) {
	onHost := min(result.HostBytes, len(data))
	t.onCPU += int64(onHost)
	t.onGPU += int64(len(data) - onHost)
}

func (t *tokenized) add(more tokenized) { t.onGPU, t.onCPU = t.onGPU+more.onGPU, t.onCPU+more.onCPU }

// process takes files that share a rule set.
func (w *worker) process(ctx context.Context, files []*file, memory []byte) error {
	rules := files[0].rules
	w.load(files, rules, memory)
	results, err := scanApart(ctx, rules.scanner, w.backend, w.inputs, func(i int, problem string) { w.items[w.pending[i]].problem = problem })
	var bytes tokenized
	for i := range results {
		it, data := &w.items[w.pending[i]], w.inputs[i].Data
		if it.done = it.problem == ""; it.done {
			it.record = newRecord(results[i].Report, data)
			bytes.count(&results[i], data)
		}
	}
	w.deliver(w.items, bytes)
	if w.cache.isOn() {
		// The results are out. The cache has them before the claims end, so that no content is scanned twice.
		for i := range results {
			if it := &w.items[w.pending[i]]; it.done {
				w.cache.put(it.key, results[i].Map, it.record)
			}
		}
		if followers := w.claims.end(w.items); len(followers) > 0 {
			w.deliver(followers, tokenized{})
		}
	}
	clear(w.inputs)
	return err
}

// load makes an item of each file, and an input of each that needs a scan.
func (w *worker) load(files []*file, rules *ruleSet, memory []byte) {
	w.items, w.inputs, w.pending = w.items[:0], w.inputs[:0], w.pending[:0]
	now := time.Now()
	for _, f := range files {
		w.items = append(w.items, item{file: f, stamp: f.stamp})
		it := &w.items[len(w.items)-1]
		data, err := w.read(it, memory)
		if err != nil {
			if !errors.Is(err, errNoRoom) {
				it.err = err
			}
			continue
		}
		if w.keepsStamps && !it.torn {
			if it.settled = it.stamp.settledAt(now, f.folder.path, f.name); !it.settled {
				it.digest = digestOf(data)
			}
		}
		if scan.IsOtherData(f.language, data) {
			it.record, it.done = &record{otherData: true}, true
			continue
		}
		if w.cache.isOn() && w.isKnown(it, rules.recipes[f.language], data) {
			continue
		}
		textRoom, mapRoom := slots(int64(len(data)))
		if textRoom+mapRoom > len(memory) {
			textRoom, mapRoom = 0, 0 // It has outgrown the slab, and has memory of its own.
		}
		w.inputs = append(w.inputs, scan.Input{Language: f.language, Data: data, Into: memory[textRoom : textRoom : textRoom+mapRoom]})
		w.pending = append(w.pending, len(w.items)-1)
		memory = memory[textRoom+mapRoom:]
	}
}

// isKnown reports whether a content needs no scan, because the cache has it or another worker is at it.
func (w *worker) isKnown(it *item, recipe recipe, data []byte) bool {
	it.key = index.NewKey(recipe.content, data)
	if it.settled {
		w.cache.alias(it.stamp, recipe, it.key)
	}
	if w.claims.enter(it); it.follows {
		return true
	}
	it.record, it.hit = w.cache.byKey(it.key)
	it.done = it.hit
	return it.hit
}

// scanApart scans a batch, and each input alone if that crashes. It tells failed of those that crash again.
func scanApart(ctx context.Context, scanner *scan.Scanner, backend ops.Backend, inputs []scan.Input, failed func(input int, problem string)) ([]scan.Result, error) {
	if len(inputs) == 0 {
		return nil, nil
	}
	results, err := scanSafely(ctx, scanner, backend, inputs)
	if !errors.Is(err, errPanic) {
		return results, err
	}
	results = make([]scan.Result, len(inputs))
	for i := range inputs {
		switch alone, err := scanSafely(ctx, scanner, backend, inputs[i:i+1]); {
		case errors.Is(err, errPanic):
			failed(i, err.Error())
		case err != nil:
			return nil, err
		default:
			results[i] = alone[0]
		}
	}
	return results, nil
}

var errPanic = errors.New("the scanner failed")

// scanSafely keeps one file that crashes the scanner from ending the process.
func scanSafely(ctx context.Context, scanner *scan.Scanner, backend ops.Backend, inputs []scan.Input) (results []scan.Result, err error) {
	defer catch(&err)
	return scanner.Scan(ctx, backend, inputs)
}

func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w, which is a bug in vyred: %v", errPanic, cause)
	}
}
