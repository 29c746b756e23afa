package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"vyred/internal/rules"
)

// observed collects the Facts of a file, or of each module of a joined text. Its spans are offsets into the text.
type observed struct {
	conditional findings
	uses        map[useKey]Span
	hooks       []Hook
	// commands holds the lines that hooks run, each with whether it is run only from source.
	commands map[Span]bool
	// imports holds the place of each in imported.
	imports  map[importKey]int
	imported []moduleImport
	isSorted bool
	// importAt holds the imports that a sink may ask for, by where they start.
	importAt map[int]importKey
	// asksIfPayload holds those that are asked for only if there is a payload.
	asksIfPayload map[int]bool
	cargo         map[int]cargo
	// behind holds, by module, the functions that give what it exports. An empty one stands for any other way.
	behind   map[int][]string
	manifest *Manifest
}

// Each key starts with the offset of its module.
type (
	useKey struct {
		module int
		can    rules.Capability
		host   string
	}
	importKey struct {
		module int
		target rules.Target
	}
)

// maxHosts bounds the uses of a file, and so its hosts.
const maxHosts = 1000

func (f *file) observe() *observed {
	if f.observed == nil {
		f.observed = &observed{}
	}
	return f.observed
}

func set[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// cargo is what a module may exchange with others. What it holds may go anywhere, and what it exports goes to its importers.
type cargo struct{ holds, exports, takes rules.Cargo }

// Gives notes that the unit has, at a span, a value that it may hand to another file.
func (u *Unit) Gives(kinds rules.Cargo, at Span) { u.carry(cargo{holds: kinds}, at) }

// Exports notes that a value was traced to an export at a span. Unless function is empty, only a call of the one at that path gives it.
func (u *Unit) Exports(kinds rules.Cargo, function string, at Span) {
	const maxFunctions, maxPath = 64, 256
	if kinds == 0 || u.layer != nil || u.Language.Joined == nil {
		return
	}
	u.file.carry(cargo{exports: kinds}, u.placed(at))
	o, module := u.file.observe(), u.file.moduleAt(u.placed(at).Start).Start
	if known := o.behind[module]; len(known) > maxFunctions || len(function) > maxPath {
		set(&o.behind, module, []string{""})
	} else if !slices.Contains(known, function) {
		set(&o.behind, module, append(known, strings.Clone(function)))
	}
}

// Takes notes that a value from another file could make a finding at a span.
func (u *Unit) Takes(kinds rules.Cargo, at Span) { u.carry(cargo{takes: kinds}, at) }

func (u *Unit) carry(c cargo, at Span) {
	if c != (cargo{}) && u.layer == nil && u.Language.Joined != nil {
		u.file.carry(c, u.inFile(at))
	}
}

func (f *file) carry(c cargo, at Span) {
	o, module := f.observe(), f.moduleAt(at.Start).Start
	known := o.cargo[module]
	set(&o.cargo, module, cargo{known.holds | c.holds, known.exports | c.exports, known.takes | c.takes})
}

// runByHook notes that a hook runs the command at a span, and so all that it starts or loads.
func (u *Unit) runByHook(at Span, fromSource bool) {
	o := u.file.observe()
	known, seen := o.commands[u.inFile(at)]
	set(&o.commands, u.inFile(at), fromSource && (known || !seen))
}

// Hook records a command that a package manager runs unasked. Unless that is only from source, it shows CanInstallHook.
func (u *Unit) Hook(name, command string, fromSource bool, at Span) {
	if !fromSource {
		u.Can(rules.CanInstallHook, at)
	}
	u.addHook(Hook{Place{Span: u.inFile(at)}, name, command, fromSource, false})
}

// CalledByHook records a script that is no hook, and that one runs by its name.
func (u *Unit) CalledByHook(name, command string, fromSource bool, at Span) {
	u.addHook(Hook{Place{Span: u.inFile(at)}, name, command, fromSource, true})
}

// addHook keeps a digest of what there is no room for, so that a change to that is still one.
func (u *Unit) addHook(h Hook) {
	const maxCommand, maxHooks = 4096, 64
	o := u.file.observe()
	shortened := func(text string) string {
		if len(text) > maxCommand {
			tail := fmt.Sprintf("… %x", sha256.Sum256([]byte(text)))
			text = text[:maxCommand-len(tail)] + tail
		}
		return strings.Clone(strings.ToValidUTF8(text, "\uFFFD"))
	}
	if len(o.hooks) < maxHooks {
		h.Name, h.Command = shortened(h.Name), shortened(h.Command)
		o.hooks = append(o.hooks, h)
		return
	}
	last := &o.hooks[maxHooks-1]
	// It is copied twice, checked and hashed.
	u.Work += 2 * len(last.Command) / bytesPerStep
	last.Command, last.FromSource = shortened(last.Command+"\n"+h.Name+": "+h.Command), last.FromSource && h.FromSource
}

// Can records that the unit shows some capabilities at a span.
func (u *Unit) Can(can rules.Capability, at Span) {
	for _, one := range can.Each() {
		u.use(one, "", at)
	}
}

// Shown reports whether the module around a span is already known to have some capabilities.
func (u *Unit) Shown(can rules.Capability, at Span) bool {
	if u.file.consulted |= can; u.file.observed == nil {
		return false
	}
	_, shown := u.file.observed.uses[useKey{u.file.moduleAt(u.inFile(at).Start).Start, can, ""}]
	return shown
}

func (u *Unit) use(can rules.Capability, host string, at Span) {
	at = u.inFile(at)
	u.file.use(useKey{u.file.moduleAt(at.Start).Start, can, host}, at)
}

func (f *file) use(key useKey, at Span) {
	o := f.observe()
	if first, seen := o.uses[key]; seen && at.Start < first.Start || !seen && (key.host == "" || len(o.uses) < maxHosts) {
		key.host = strings.Clone(key.host)
		set(&o.uses, key, at)
	}
}

// observe records what a verdict tells beside its own finding.
func (u *Unit) observe(fact *rules.Fact, v *rules.Verdict) {
	if fact.OwnCargo {
		v.Gives, v.Takes, v.Asks = 0, 0, nil
	}
	// What a string spells out, and nothing is seen to run, is no more than text.
	if fact.Exposure == rules.InStoredString || u.Stored() && !fact.Row.IsFinding() {
		return
	}
	if !u.Stored() || v.Severity == rules.Error {
		u.Can(v.Can, fact.Whole)
	}
	for _, host := range v.Hosts {
		u.use(rules.CanNetwork, host, fact.Whole)
	}
	if u.Takes(v.Takes, fact.Span); v.Gives != 0 && !u.Language.Traces {
		u.Gives(v.Gives, fact.Span)
	}
	for _, at := range v.Asks {
		// Pages are full of markup that a helper makes, and only a constant that it decodes can make an error of that.
		if fact.Row.Use == rules.ParsesMarkup && u.layer == nil {
			set(&u.file.observe().asksIfPayload, u.inFile(at).Start, true)
		} else {
			u.Ask(at)
		}
	}
	u.reportBehaviours(fact, v.Behaviours)
	if len(v.Drops)+len(v.Starts) > 0 && u.layer == nil {
		u.matchDrops(fact, v)
	}
}

// matchDrops reports the files that are both dropped and run, whichever the traversal meets first.
func (u *Unit) matchDrops(fact *rules.Fact, v *rules.Verdict) {
	const entrySize = 512
	if u.drops == nil {
		u.drops = &drops{}
	}
	for _, drop := range v.Drops {
		if _, seen := u.drops.written[drop.File]; !seen {
			u.Held += entrySize
			set(&u.drops.written, drop.File, drop.Findings)
			if start, ok := u.drops.started[drop.File]; ok {
				u.reportBehaviours(&rules.Fact{Span: start[0], Whole: start[1], Evidence: start[1]}, drop.Findings)
			}
		}
	}
	for _, file := range v.Starts {
		if found, ok := u.drops.written[file]; ok {
			u.reportBehaviours(fact, found)
		} else if _, seen := u.drops.started[file]; !seen {
			u.Held += entrySize / 4
			set(&u.drops.started, file, [2]Span{fact.Span, fact.Whole})
		}
	}
}

// drops holds, by file, the findings for running one that has been written, and the name and call that first run one.
type drops struct {
	written map[string][]rules.Behaviour
	started map[string][2]Span
}

func (u *Unit) reportBehaviours(fact *rules.Fact, all []rules.Behaviour) {
	for _, b := range all {
		u.reportBehaviour(fact, b)
	}
}

func (u *Unit) reportBehaviour(fact *rules.Fact, b rules.Behaviour) {
	const maxPath = 16
	list := &u.file.findings
	if b.When != rules.Always {
		list = &u.file.observe().conditional
	}
	if b.When == rules.AtInstall {
		b.Message += ", at install"
	}
	f := finding{hidden: u.layer != nil}
	f.Rule, f.Severity, f.When, f.Span = b.Rule, b.Severity, b.When, u.inFile(fact.Span)
	if u.Work += findingWork; !list.admits(&f) {
		return
	}
	plain := rules.Fact{Row: rules.Seen(b.Rule), Span: fact.Span, Evidence: fact.Evidence, Whole: fact.Whole}
	u.describe(&f, &plain, rules.Verdict{Message: fact.Exposure.Prefix() + b.Message, Data: b.Data})
	for _, host := range b.Hosts {
		f.Hosts = append(f.Hosts, strings.Clone(host))
	}
	path := make([]Span, min(len(b.Path), maxBasis))
	for i := range path {
		path[i] = b.Path[i].Span
	}
	f.basis = u.basisOf(f.Rule, &rules.Fact{Row: cmp.Or(fact.Row, plain.Row), Span: fact.Span, Whole: fact.Whole.Union(fact.Span), Evidence: fact.Evidence, Via: fact.Via}, b.Data, path)
	if len(b.Path) > maxPath {
		b.Path = slices.Concat(b.Path[:maxPath/2], b.Path[len(b.Path)-maxPath/2:])
	}
	for _, w := range b.Path {
		if at := u.inFile(w.Span); u.layer == nil && !at.Empty() && at != u.inFile(fact.Whole) && at.End <= len(u.file.text) {
			f.Related = append(f.Related, Place{Span: at, Message: w.Message})
		}
	}
	if b.Data != nil {
		u.Can(rules.CanConcealment, fact.Whole)
	}
	if f.Seed = seed(f.Rule, u.evidence(&plain), []byte(strings.Join(f.Hosts, " "))); u.layer != nil {
		f.Seed = seed(f.Rule, nil, u.layer.hash(u.Bytes))
	} else if b.Data != nil {
		f.Seed = seed(f.Rule, u.evidence(&plain), b.Data.Hash())
	}
	list.add(f)
}

// within returns the facts of a module of a text, or nil if it has none. Their places are yet to be located.
func (o *observed) within(part Span, traced bool) *Facts {
	if o == nil {
		return nil
	}
	c := o.cargo[part.Start]
	if c.holds&rules.Payload != 0 {
		for offset := range o.asksIfPayload {
			o.amend(offset, true, 0)
		}
		o.asksIfPayload = nil
	}
	facts := &Facts{Conditional: o.conditional.within(part), Hooks: o.hooks, Gives: c.holds | c.exports, Takes: c.takes, Traced: traced, Manifest: o.manifest}
	if functions := o.behind[part.Start]; c.holds == 0 && !slices.Contains(functions, "") {
		facts.Behind = slices.Sorted(slices.Values(functions))
	}
	for key, at := range o.uses {
		if key.module == part.Start {
			facts.Uses = append(facts.Uses, Use{Place{Span: clip(at, part)}, key.can, key.host})
		}
	}
	slices.SortFunc(facts.Uses, func(a, b Use) int { return cmp.Or(cmp.Compare(a.Can, b.Can), strings.Compare(a.Host, b.Host)) })
	imports := o.importsOf(part.Start)
	facts.Imports = slices.Grow(facts.Imports, len(imports))
	for _, i := range imports {
		if traced && !i.Idle {
			i.Handed |= c.holds
		}
		facts.Imports = append(facts.Imports, i.Import)
	}
	if len(facts.Conditional)+len(facts.Uses)+len(facts.Hooks)+len(facts.Imports) == 0 && c == (cargo{}) && facts.Manifest == nil {
		return nil
	}
	return facts
}
