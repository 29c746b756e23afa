package workspace

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"vyred/internal/archive"
	"vyred/internal/config"
	"vyred/scan"
)

// look holds what system calls said of an entry. They are made without the tree's lock.
type look struct {
	info
	err      error
	language *scan.Language
	note
	isLink             bool
	noSource, compiled bool
	// settled says that any write after the look will move the stamp.
	settled bool
	// digest is set for a policy file whose stamp is not settled.
	digest digest
}

// visitFile brings an entry that is no folder in line with what stat said of it.
func (w *walker) visitFile(in *folder, d *dir, name string, why cause, found info, err error) {
	named := w.isNamed(in, name)
	l := look{info: found, err: err, language: in.scope.languageOf(in.path, name)}
	if err == nil && found.kind == fs.ModeSymlink {
		w.follow(&l, join(in.path, name), named)
	}
	f, known := in.files[name]
	if !known {
		f = &file{name: name, folder: in}
	}
	f.chooseRules(l.source)
	now := time.Now()
	if w.tree.isLive() && l.err == nil {
		l.settled = l.kind != 0 || l.settledAt(now, in.path, name)
		in.hasShared, in.hasYoung = in.hasShared || l.names > 1 && l.kind == 0, in.hasYoung || !l.settled
	}
	unmoved := known && f.stamp == l.stamp && f.source() == l.source && f.byName == l.language
	same := unmoved && why == listed
	// Only a deep walk follows a change in which files are named.
	if unmoved && l.err == nil && (!named || !w.deep) && (!l.isLink || l.source != "") {
		// The policy was read before this digest was, so an event for one of its files always counts.
		if same && (f.isUpToDate() || w.trustsYoung && !l.settled) || (same || !isPolicyFile(name)) && f.confirm(d, name) {
			return
		}
	}
	if w.tree.isLive() && isPolicyFile(name) && !l.settled && l.age(now) > 0 && l.size <= maxIgnoreSize {
		l.digest = digestOfFile(d, name, l.size)
	}
	f.byName = l.language
	l.classify(d, in.path, name, named)
	if w.takesPlainText && (l.noSource || l.problem == ErrUnknownLanguage.Error()) {
		l.language, l.noSource, l.problem = plainText, false, ""
	}
	stored, hit := w.recall(f, &l, why == listed)
	w.seen = append(w.seen, visited{f, l, stored, why, known, same, hit})
}

// visited is a look at a file that the tree has yet to be told of.
type visited struct {
	file   *file
	look   look
	stored *record
	why    cause
	// same says that a known file is listed as it was.
	known, same, hit bool
}

// enter tells the tree of the entries that have been visited.
func (w *walker) enter() {
	if len(w.seen) == 0 {
		return
	}
	w.tree.Lock()
	defer w.tree.Unlock()
	w.intake.tick()
	for i := range w.seen {
		w.enterFile(&w.seen[i])
	}
	clear(w.seen)
	w.seen = w.seen[:0]
}

func (w *walker) enterFile(v *visited) {
	f, l, in, name, why, same := v.file, &v.look, v.file.folder, v.file.name, v.why, v.same
	if !v.known {
		w.tree.dropOther(in, name)
		if w.tree.isLive() {
			in.files[name] = f
		}
		w.tree.noteName(f, 1)
	} else if f.language != l.language {
		w.tree.references.stale = true
	}
	if wasLink := w.tree.links[f]; l.isLink || wasLink {
		w.tree.references.stale = w.tree.references.stale || !same || l.isLink != wasLink
		if w.tree.links[f] = true; !l.isLink {
			delete(w.tree.links, f)
		}
	}
	if why != listed && l.names > 1 {
		w.tree.shared[l.identity] = true
	}
	// A plain file comes this far with the same stamp only if that was too young to trust, and no digest vouches for it.
	if !same || f.note == nil && !l.isLink {
		w.tree.notePolicyFile(f)
	}
	w.update(f, l, v.stored, v.hit)
}

// classify decides whether an entry is to be scanned, and in which language, or why it cannot be.
func (l *look) classify(d *dir, folder, name string, named bool) {
	// An unreadable key or image is no news, but a file that may be code must not go unmentioned.
	mayBeCode := l.language != nil || named || filepath.Ext(name) == ""
	switch {
	case l.isLink && l.source == "":
		l.language = nil
		return
	case l.err != nil:
		// It may be a folder, unless it is gone.
		mayBeCode = mayBeCode || !isGone(l.err)
	case l.kind != 0:
		if l.language != nil || named {
			l.problem = notRegular(l.kind)
		}
		l.language = nil
	case l.language == nil && l.size != 0:
		var room [scan.HeadLen]byte
		head := l.head(d, name, room[:])
		// A hashbang comes first, or after a byte order mark.
		if len(head) > 0 && (head[0] == '#' || head[0] >= 0xEF) {
			l.language = scan.LanguageOfHead(bytes.Clone(head))
		}
		if l.language == nil && named {
			l.language = archiveLanguages[archive.KindOfHead(l.head(d, name, make([]byte, archive.HeadLen)))]
		}
		l.compiled = l.language == nil && isCompiled(filepath.ToSlash(join(folder, name)), head, exists)
	// A video or a checkpoint can be larger than any source.
	case l.size > scan.MaxFileSize && !isArchive(l.language) && scan.IsOtherData(l.language, l.head(d, name, make([]byte, scan.DataHeadLen))):
		l.language, named = nil, false
	}
	defer func() { l.noSource = l.language == nil && l.err == nil && l.kind == 0 && l.problem == "" }()
	switch {
	case l.err != nil && !mayBeCode && !isExhaustion(l.err):
		l.err = nil
	case l.err == nil && l.language == nil && l.problem == "" && named:
		l.problem = ErrUnknownLanguage.Error()
	}
}

// head reads the start of the file into some room, and leaves any error in the look.
func (l *look) head(d *dir, name string, room []byte) []byte {
	if l.source != "" {
		d, name = &anywhere, l.source
	}
	h, err := d.open(name, false)
	if l.err = err; err != nil {
		return nil
	}
	defer h.close()
	n, err := h.read(room)
	l.err = err
	return room[:n]
}

// follow replaces what a look says of a link with what it says of the target, if that is to be scanned.
func (s *survey) follow(l *look, path string, named bool) {
	l.isLink = true
	target, err := anywhere.stat(path, true)
	var real string
	if err == nil {
		real, err = filepath.EvalSymlinks(path)
	}
	spelled, inside := s.policy.spell(real)
	l.leadsTo = spelled
	switch {
	case isGone(err) && named:
		l.problem = "a link that " + LinkDangles
	case isGone(err):
		text, _ := os.Readlink(path) // The link is listed even if it has gone too.
		if l.unfollowed, l.leadsTo = (Link{path, text, LinkDangles}), text; !filepath.IsAbs(text) {
			l.leadsTo = filepath.Join(filepath.Dir(path), text)
		}
	case errors.Is(err, syscall.ELOOP):
		l.problem = "a loop of symbolic links"
	case err != nil:
		l.problem = reason(err)
	case named:
		l.info, l.source = target, real
	case isPolicyFile(filepath.Base(path)):
		l.stamp = target.stamp // It is read through the link, so it changes with its target.
	case s.policy.isRoot(path):
	case !inside:
		l.unfollowed = Link{path, real, LinkLeaves}
	case target.kind == fs.ModeDir && within(real, realPath(filepath.Dir(path))):
		l.unfollowed = Link{path, real, LinkLoops}
	case target.kind == fs.ModeDir && throughGit(real):
		l.unfollowed = Link{path, real, LinkLeaves}
	case target.kind != fs.ModeDir && (l.language != nil || throughGit(real)):
		l.info, l.source = target, real
	}
	// In the cases left, the target is scanned under its own name, and the link's name adds nothing.
}

// recall finishes a look at a file that is to be scanned: it asks the index by stamp, if the stamp is to be trusted.
func (s *survey) recall(f *file, l *look, trustStamp bool) (stored *record, hit bool) {
	if l.err != nil || l.language == nil {
		return nil, false
	}
	if l.size > scan.MaxFileSize && !isArchive(l.language) {
		l.err = errTooLarge
	} else if trustStamp {
		return s.cache.byStamp(l.stamp, f.rules.recipes[l.language])
	}
	return nil, false
}

// update gives a file what a look found: a problem, a record from the index, or a place in the queue. It needs the
// tree's lock.
func (s *survey) update(f *file, l *look, stored *record, hit bool) {
	if f.note != nil || l.isLink {
		var before note
		if f.note != nil {
			before = *f.note
		}
		after := note{source: l.source, unfollowed: l.unfollowed, leadsTo: l.leadsTo, problem: before.problem}
		if after.leadsTo != before.leadsTo {
			s.tree.linker.Alias(filepath.ToSlash(f.path()), filepath.ToSlash(l.leadsTo))
		}
		s.tree.references.stale = s.tree.references.stale || after != before
		if f.note = &after; after == (note{}) {
			f.note = nil
		}
	}
	wasQueued, waitingSince := f.queued, s.tree.growing[f]
	delete(s.tree.growing, f)
	f.digest, f.noSource, f.compiled, f.headIsOld = l.digest, l.noSource, l.compiled, false
	f.stamp, f.language, f.indexHit, f.queued, f.cancelled = l.stamp, l.language, hit, false, false
	switch {
	case l.err != nil:
		s.tree.fail(f, l.err)
	case l.language == nil:
		f.current = l.settled
		s.tree.settle(f, false, nil, l.problem)
	case hit:
		f.current = true
		s.tree.settle(f, true, stored, "")
		s.intake.countCached(l.size)
	case s.postpones(f, waitingSince):
		f.current = false
	default:
		if f.current, f.queued = false, true; !wasQueued {
			s.intake.admit(f)
		}
	}
}

func isPolicyFile(name string) bool { return name == ignoreFileName || name == config.FileName }
