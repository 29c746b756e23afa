package workspace

import (
	"path/filepath"

	"vyred/scan"
)

type folder struct {
	path  string
	scope scope
	pass  int
	files map[string]*file
	// others maps the names that are no files to whether they are excluded. The rest are subfolders.
	others map[string]bool
	// partial is set if only named files in the folder are scanned.
	partial bool
	// inThirdParty says that the folder above is third-party.
	inThirdParty bool
	// hasShared says that a file in it has several names, and hasYoung that one has a stamp too young to trust.
	hasShared, hasYoung bool
	problem             string
}

// file is any entry that is not a folder.
type file struct {
	name   string
	folder *folder
	stamp  stamp
	// digest is that of the content which was read while the stamp was too young to trust.
	digest digest
	// language is nil for a file that is not scanned.
	language *scan.Language
	// byName is the language that its name gave it, under the policy of the time.
	byName *scan.Language
	// linkedAs is the language in which the linker knows it, if isLinked.
	linkedAs *scan.Language
	// rules are those that the file was scanned by, or is to be.
	rules  *ruleSet
	record *record
	// note is nil for a regular file that has no problem.
	note *note
	// current says that the file needs no new look while its stamp stays the same.
	current bool
	// scanned says that record is the file's, though maybe of an older content while it is queued.
	scanned, queued, cancelled, indexHit, isLinked bool
	// headIsOld says that the file has changed since a look read its hashbang, so that the next must read it again.
	headIsOld bool
	// isAhead says that the vanguard has a copy of the queued file, so that the queue must not hand it out.
	isAhead bool
	// isTarget is set for a file that is scanned because code points at it.
	isTarget bool
	// noSource is set for a regular file that is not scanned and need not be, and compiled for one that is code all the same.
	noSource, compiled bool
}

type note struct {
	// source is the file that a link stands for.
	source  string
	problem string
	// leadsTo is where in the roots a link leads, or would if that were there.
	leadsTo string
	// unfollowed has no Reason for a link that needs no mention.
	unfollowed Link
}

func (f *file) path() string { return join(f.folder.path, f.name) }

// isThirdParty is given the file that f stands for if it is a link.
func (f *file) isThirdParty(source string) bool {
	return f.folder.scope.isThirdParty(f.path()) || source != "" && f.folder.scope.inDependencies(filepath.Dir(source))
}

// chooseRules gives a file the rules for its scope and its source. It needs a new look if they have changed.
func (f *file) chooseRules(source string) {
	in := f.folder.scope.project
	// Whose file it is takes time to find out, and matters only to a project with sanitizers.
	if rules := in.rules(in.ownRules != in.thirdPartyRules && f.isThirdParty(source)); rules != f.rules {
		f.rules, f.current, f.digest = rules, false, 0
	}
}

// isUpToDate reports whether a file whose stamp has not moved can be left alone.
func (f *file) isUpToDate() bool { return f.current || f.cancelled || f.queued }

// scannedFiles counts the file if it was scanned, or an archive's entries that were.
func (f *file) scannedFiles() int {
	if f.record != nil && f.record.contents != nil {
		return f.record.contents.files
	}
	return bit(f.scanned && (f.record == nil || !f.record.otherData))
}

func (f *file) source() string {
	if f.note == nil {
		return ""
	}
	return f.note.source
}

func (f *file) problem() string {
	switch {
	case f.note != nil && f.note.problem != "":
		return f.note.problem
	case f.record != nil && f.record.binary && !f.isTarget:
		return binaryReason(f.language)
	}
	return ""
}

func binaryReason(language *scan.Language) string {
	return "binary data or UTF-16 without a byte order mark, so scanning it as " + language.Name + " proves little"
}

func (f *file) visible() bool { return f.record.visible() || f.note != nil && f.note.problem != "" }
