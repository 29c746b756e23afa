package workspace

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"vyred/index"
	"vyred/ops"
	"vyred/scan"
)

const (
	// mostStored bounds the values that the index keeps of one file, since it reads a whole pack for any of its entries.
	mostStored = 16 << 20
	// A stored map comes with its whole pack, so a text that is shorter than largeMap is sooner tokenized again.
	largeMap = 256 << 10
)

// valueRecipes has, for each language, the recipe of the values that a file hides.
var valueRecipes = sync.OnceValue(func() map[*scan.Language]recipe {
	all := map[*scan.Language]recipe{}
	for _, l := range scan.Languages {
		name := fmt.Sprintf("%s values %s", buildID(), l.Name)
		all[l] = recipe{"content " + name, "stamp " + name}
	}
	return all
})

// reveal gives each text of the batch its values, from the index or else afresh, and the means to its classes.
func (w *hunter) reveal(ctx context.Context) error {
	var fresh []scan.Input
	var places []int
	var keys []index.Key
	for i := range w.inputs {
		in, q := &w.inputs[i], &w.batch[i]
		if in.Language == nil {
			continue
		}
		key, known := w.recall(q, in)
		if !known {
			fresh, places, keys = append(fresh, scan.Input{Language: in.Language, Data: in.Data, Into: q.mapRoom}), append(places, i), append(keys, key)
			w.revealed.Add(int64(len(in.Data)))
			continue
		}
		if w.tally.Stats.IndexHits++; q.file != nil && len(in.Data) >= largeMap {
			in.Map = func() (ops.TokenMap, bool) {
				return w.cache.tokenMap(index.NewKey(q.file.rules.recipes[in.Language].content, in.Data))
			}
		}
	}
	// After a crash the texts go one at a time, so that only the one that causes it is lost.
	for size := len(fresh); len(fresh) > 0; fresh, places, keys = fresh[size:], places[size:], keys[size:] {
		values, maps, err := revealSafely(ctx, w.backend, fresh[:size])
		if errors.Is(err, errPanic) && size > 1 {
			size = 1
			values, maps, err = revealSafely(ctx, w.backend, fresh[:size])
		}
		if errors.Is(err, errPanic) {
			w.skip(w.batch[places[0]].path, err.Error())
		} else if err != nil {
			return err
		}
		for i := range values {
			in := &w.inputs[places[i]]
			in.Revealed, in.Map = values[i], func() (ops.TokenMap, bool) { return maps[i], true }
			if w.cache.isOn() && len(values[i].Text) <= mostStored {
				stored, _ := values[i].AppendBinary(nil) // It never fails.
				w.cache.store.Put(keys[i], ops.TokenMap{}, stored)
			}
		}
	}
	return nil
}

// recall asks the index for a text's values, by its stamp and then by its content. If it has none, they belong under the key.
func (w *hunter) recall(q *quarry, in *scan.SearchInput) (key index.Key, known bool) {
	if !w.cache.isOn() {
		return key, false
	}
	ask := func(key index.Key) bool {
		stored, ok := w.cache.store.Findings(key)
		if ok {
			in.Revealed, ok = scan.ParseRevealed(stored)
		}
		return ok
	}
	r := valueRecipes()[in.Language]
	if q.settled && ask(q.stamp.key(r.stamp)) {
		return key, true
	}
	if key = index.NewKey(r.content, in.Data); q.settled {
		w.cache.alias(q.stamp, r, key)
	}
	return key, ask(key)
}

func revealSafely(ctx context.Context, backend ops.Backend, inputs []scan.Input) (values []scan.Revealed, maps []ops.TokenMap, err error) {
	defer catch(&err)
	return scan.Reveal(ctx, backend, inputs)
}
