package flow

import (
	"slices"

	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
)

// These follow where values come from. Data from the network passes through any call. A secret passes only through
// what is known to keep it, and a part that is picked out of one is none.

const (
	// moving holds the origins for which calls and fields are followed.
	moving = value.Network | value.Secret | value.CredentialPath
	// entire holds those that no part of a value has.
	entire = value.WholeEnvironment | value.Credential
)

func (v Value) origins() value.Origins {
	switch {
	case v.Kind == List:
		return v.list.residue.Origins()
	case v.Data == nil || v.Kind == Ref || v.Kind == Command:
		return 0
	}
	return v.Data.Trail.Origins()
}

// carries reports whether the value is one that a behaviour is about.
func (v Value) carries() bool {
	return v.origins().Has(moving) || v.Decoded() && !v.numeric || v.Kind == Unknown && v.Data != nil && v.Data.Trail.Decoded()
}

// only returns the sources that some values have of some origins.
func only(origins value.Origins, values ...Value) (trail *value.Trail) {
	for i := range values {
		if values[i].origins().Has(origins) {
			trail = trail.Or(values[i].residue().Only(origins))
		}
	}
	return trail
}

// with returns a value that also has the sources of a trail, if it is of a kind that has any.
func (r *Reader) with(v Value, trail *value.Trail) Value {
	switch {
	case trail == nil:
	case v.Kind == List:
		if v.list.residue.Or(trail) != v.list.residue {
			v = r.Copied(v)
			v.list.residue = v.list.residue.Or(trail)
		}
	case v.Kind == Text, v.Kind == Each, v.Kind == Unknown && v.Data != nil:
		v.Data = v.Data.Traced(trail)
	case v.Kind <= Truth:
		v.Kind, v.Data = Unknown, value.Unknown(trail)
	}
	return v
}

// IsEntire reports whether the value holds the whole environment or the text of a credential file.
func (v Value) IsEntire() bool { return v.origins().Has(entire) }

// Yield notes that the function gives a value among others.
func (r *Reader) Yield(v Value) {
	if trail := only(moving, v); trail != nil {
		r.returned.Add(r, traced(trail))
	}
}

// Part returns what is known of some part of a value that is no list.
func Part(v Value) Value {
	if v.Kind != List && v.IsEntire() {
		v.Data = value.Unknown(v.Data.Trail.Without(entire))
	}
	return v
}

// through returns what a call gives, with the call on the path of its sources.
func through(v Value, call lex.Span) Value {
	if v.Kind != List && v.origins().Has(moving) && !v.Data.Varies() {
		passed := *v.Data
		passed.Trail, v.Data = passed.Trail.Through(call), &passed
	}
	return v
}

// read returns what a source gives, and any other value as it is.
func (r *Reader) read(v Value, name lex.Span) Value {
	if v.Kind != Ref || v.Ref.origin == 0 {
		return v
	}
	origins, row := v.Ref.origin, v.Ref.secret
	if row == nil || origins.Has(value.WholeEnvironment) && isPicked(r.Unit, r.checker.Dialect, name) {
		return traced(value.From(origins &^ value.Secret))
	}
	at := lex.Span{Start: chainStart(r.Unit, r.checker.Dialect, name.Start), End: name.End}
	// environ = os.environ has yet to take more than one variable.
	if before := r.Prev(at.Start).Text; before != "=" && before != "or" && before != "else" || !r.LineEnded() && r.Tok.Text != "if" || r.Bracketed() {
		r.Report(rules.Fact{Row: row, Span: at, OwnCargo: true})
	}
	return traced(r.source(origins&value.Secret, at).Or(value.From(origins)))
}

// usesWhole notes a call of code that is not the file's, if that is given the whole environment.
func (r *Reader) usesWhole(call lex.Span, values ...Value) {
	if slices.ContainsFunc(values, func(v Value) bool { return v.origins().Has(value.WholeEnvironment) }) && !r.Stored() {
		r.Can(rules.CanEnvironment, call)
	}
}

func (r *Reader) source(origin value.Origins, at lex.Span) *value.Trail {
	r.cargo |= rules.Secrets
	return value.FromSource(&value.Source{Origin: origin, At: at})
}

// chainStart returns where the names start that a member at an offset is selected from.
func chainStart(u *engine.Unit, d *Dialect, member int) int {
	if dot := u.Prev(member); slices.Contains(d.Members, dot.Text) && u.Prev(dot.Start).IsName() {
		return u.Prev(dot.Start).Start
	}
	return member
}

var pickers = engine.WordSet(`get pop setdefault update clear keys has_key __getitem__ __setitem__ __contains__
	containsKey getOrDefault keySet filter filter_map find any`)

// isPicked reports whether the code around a mention of the environment goes for single variables.
func isPicked(u *engine.Unit, d *Dialect, name lex.Span) bool {
	next := u.Next(name.End)
	// getenv("A"), or else getenv().get("A")
	if next.Text == "(" {
		if next = u.Next(next.End()); next.Text != ")" {
			return true
		}
		next = u.Next(next.End())
	}
	if slices.Contains(d.Members, next.Text) {
		return pickers[u.Next(next.End()).Text]
	}
	// "A" in os.environ
	before := u.Prev(chainStart(u, d, name.Start))
	return next.Text == "[" || before.Text == "in" && d.Indented && u.Prev(u.Prev(before.Start).Start).Text != "for"
}

var identityVariables = engine.WordSet("USER USERNAME LOGNAME HOSTNAME COMPUTERNAME USERDOMAIN username computername")

var identityFields = engine.WordSet("node nodename pw_name Username Name")

// entryOf returns the sources that an entry has beside those of the unknown value that it is taken from.
func (r *Reader) entryOf(v, key Value) *value.Trail {
	if v.origins().Has(value.Environment) && identityVariables[r.Word(key)] {
		return r.source(value.Identity, key.Span)
	}
	// for name in os.environ: all[name] = os.environ[name]
	if v.origins().Has(value.Environment) {
		return only(value.WholeEnvironment, key)
	}
	return nil
}

// passedBy returns what the result of a call that is not followed keeps of its arguments.
func (r *Reader) passedBy(callee Value, arguments []Value) (trail *value.Trail) {
	if callee.Kind == Ref && callee.Ref.keeps || callee.origins().Has(value.Encoded) {
		for _, argument := range arguments {
			trail = trail.Or(argument.residue().Undecoded())
		}
		return trail
	}
	if len(arguments) > 0 {
		trail = r.entryOf(callee, arguments[0])
	}
	return trail.Or(only(value.Network, arguments...))
}

// fillWith notes that what a variable or a field holds has been given some values to keep.
func (r *Reader) fillWith(target Value, values ...Value) {
	trail := only(moving, values...)
	switch {
	case trail == nil:
	case target.Kind == List:
		target.list.residue = target.list.residue.Or(trail)
		if s, _, _ := r.owner(target.Var); target.Var != "" && (s == nil || s.parent == nil) {
			r.notice(noticing{name: trimField(target.Var), stale: r.pastTop})
		}
	case target.Kind <= Text && !target.element:
		r.Assign(target.Var, r.with(target.Doubted(), trail))
	}
}

func trimField(name string) string {
	if name[0] == '.' {
		return name[1:]
	}
	return name
}
