package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"vyred/index"
	"vyred/internal/parallel"
	"vyred/ops"
	"vyred/scan"
)

// jointNote is what is kept beside the report of a file that was scanned with others.
type jointNote struct {
	places   []place
	minified bool
	// sum is that of the content, and text is the content if it is a buffer's.
	sum  [sha256.Size]byte
	text []byte
}

func noteOf(o scan.Outcome) *jointNote {
	if o.Joint == nil {
		return nil
	}
	note, _ := o.Joint.Note.(*jointNote)
	return note
}

// largeGroup is the size from which only one group is scanned at a time, to bound memory.
const largeGroup = 8 << 20

// readMember is replaced by tests.
var readMember = readFile

// groupReader scans groups of files on disk, or recalls their outcomes.
type groupReader struct {
	*survey
	cache cache
	large sync.Mutex
}

func (m mirror) readGroups(ctx context.Context, groups []*scan.Group) error {
	reader := groupReader{survey: m.survey, cache: m.cache}
	parallel.Each(len(groups), func(i int) {
		if ctx.Err() != nil {
			return
		}
		// In a tree that is kept up to date, word of the file that has gone is on its way.
		if err := reader.read(ctx, groups[i]); err != nil && (!m.tree.isLive() || !isGone(err)) {
			groups[i].Problem = "one " + reason(err)
		}
	})
	return ctx.Err()
}

func (r *groupReader) read(ctx context.Context, group *scan.Group) error {
	var (
		now, size       = time.Now(), int64(0)
		data, covered   = make([][]byte, len(group.Members)), make([]bool, len(group.Members))
		shape           = group.AppendShape(nil)
		stamps, settled = slices.Clone(shape), exactStamps
	)
	for i, member := range group.Members {
		path := filepath.FromSlash(member.Path)
		if c := r.tree.covers[path]; c != nil {
			data[i], covered[i] = c.text, true
			continue
		}
		found, err := anywhere.stat(path, true)
		if err != nil {
			return err
		}
		stamps, size = found.appendTo(stamps), size+found.size
		settled = settled && r.cache.isOn() && found.settledAt(now, filepath.Dir(path), filepath.Base(path))
	}
	rules := r.rulesOf(group)
	// Each keystroke makes another content.
	isKept := r.cache.isOn() && !slices.Contains(covered, true)
	byStamps := index.NewKey(rules.together.stamp, stamps)
	if isKept && exactStamps && r.cache.recallGroup(byStamps, group) {
		return nil
	}
	if size > scan.MaxFileSize {
		group.Problem = "together they are " + errTooLarge.Error()
		return nil
	}
	if size >= largeGroup {
		r.large.Lock()
		defer r.large.Unlock()
	}
	for i, member := range group.Members {
		var err error
		if !covered[i] {
			if data[i], err = readMember(filepath.FromSlash(member.Path), scan.MaxFileSize); err != nil {
				return err
			}
		}
	}
	if !isKept {
		scanGroup(ctx, rules.scanner, group, data)
		for i, joint := range group.Joints {
			if covered[i] {
				joint.Note.(*jointNote).text = data[i]
			}
		}
		return nil
	}
	for _, content := range data {
		sum := sha256.Sum256(content)
		shape = append(shape, sum[:]...)
	}
	key := index.NewKey(rules.together.content, shape)
	if !r.cache.recallGroup(key, group) {
		if scanGroup(ctx, rules.scanner, group, data); group.Joints == nil {
			return nil
		}
		r.cache.store.Put(key, ops.TokenMap{}, appendJoints(nil, group.Joints))
	}
	if settled {
		r.cache.store.Alias(byStamps, key)
	}
	return nil
}

// rulesOf gives a group the user's sanitizers only if all of it is the user's own.
func (r *groupReader) rulesOf(group *scan.Group) *ruleSet {
	in := r.scopeAt(filepath.Dir(filepath.FromSlash(group.Members[0].Path))).project
	thirdParty := false
	for i := 0; in.ownRules != in.thirdPartyRules && i < len(group.Members); i++ {
		thirdParty = thirdParty || r.isThirdParty(group.Members[i].Path)
	}
	return in.rules(thirdParty)
}

// scanGroup works on the CPU. It gives each joint a note, and leaves the group as it is if ctx ends.
func scanGroup(ctx context.Context, scanner *scan.Scanner, group *scan.Group, data [][]byte) {
	err := func() (err error) {
		defer catch(&err)
		return scanner.ScanGroup(ctx, nil, group, data)
	}()
	if errors.Is(err, errPanic) {
		group.Problem = err.Error()
	}
	for i := range group.Joints {
		joint, note := &group.Joints[i], &jointNote{}
		if r := newRecord(joint.Report, data[i]); r != nil && len(r.places) > 0 {
			note.places, note.minified, note.sum = r.places, r.minified, sha256.Sum256(data[i])
		}
		joint.Note = note
	}
}

// appendJoints appends, for each, the length of a record, the record, and the sum if that has places.
func appendJoints(dst []byte, joints []scan.Joint) []byte {
	for _, joint := range joints {
		note := joint.Note.(*jointNote)
		stored := (&record{Report: joint.Report, places: note.places, minified: note.minified}).appendTo(nil)
		if dst = append(binary.AppendUvarint(dst, uint64(len(stored))), stored...); len(note.places) > 0 {
			dst = append(dst, note.sum[:]...)
		}
	}
	return dst
}

// recallGroup fills in a group's joints, and reports whether the index has them.
func (c cache) recallGroup(key index.Key, group *scan.Group) bool {
	stored, _ := c.store.Findings(key)
	joints := make([]scan.Joint, len(group.Members))
	for i := range joints {
		size, n := binary.Uvarint(stored)
		if n <= 0 || size > uint64(len(stored)-n) {
			return false
		}
		r, _ := parseRecord(stored[n:][:size])
		if stored = stored[n:][size:]; r == nil {
			return false
		}
		note := &jointNote{places: r.places, minified: r.minified}
		if len(r.places) > 0 {
			stored = stored[copy(note.sum[:], stored):]
		}
		joints[i] = scan.Joint{Report: r.Report, Note: note}
	}
	group.Joints = joints
	return true
}
