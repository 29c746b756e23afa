package shell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"vyred/ops"
)

var (
	address    = regexp.MustCompile(`(?i)^(/i:)?(https?|ftp)://`)
	decodeFlag = regexp.MustCompile(`^(-[a-z]*[dD][a-z]*|--d[a-z]*)$`)
	revertFlag = regexp.MustCompile(`^-[a-z]*r`)
	executable = regexp.MustCompile(`^([ugoa]*[+=]\w*x\w*|0?[57]\d\d)$`)
	// An escape for a character that needs none, unlike the \033 of colours.
	needlessEscape = regexp.MustCompile(`\\(x[2-7][[:xdigit:]]|0?1[0-7]{2}|0[4-7][0-7])`)
	formatVerb     = regexp.MustCompile(`%[sb]`)
)

// tool reads a program that runs no code, but may fetch, decode or move it.
func (r *reader) tool(name string, c call) string {
	arguments := c.words[1:]
	last := c.words[len(c.words)-1]
	has := func(flag *regexp.Regexp) bool { return slices.ContainsFunc(arguments, flag.MatchString) }
	switch {
	case oneOf("curl wget fetch iwr irm invoke-webrequest invoke-restmethod start-bitstransfer", name):
		return r.download(name, c)
	case name == "bitsadmin", name == "certutil" && c.has("-urlcache /urlcache"):
		r.save(last, r.mark(origin{downloaded: true}))
	case oneOf("nc ncat netcat", name):
		r.RunsDownload = r.RunsDownload || IsShell(c.value("-e -c --exec --sh-exec"))
		return r.mark(origin{downloaded: true})
	case oneOf("mshta regsvr32", name):
		r.RunsDownload = r.RunsDownload || slices.ContainsFunc(arguments, func(word string) bool {
			return strings.Contains(word, "http:") || strings.Contains(word, "https:")
		})
		r.run(r.content(last))

	case name == "base64" && has(decodeFlag):
		return r.write(c.value("-o --output"), r.decode(r.read(c), ops.DecodeBase64JS))
	case name == "base32" && has(decodeFlag):
		return r.decode(r.read(c), ops.DecodeBase32)
	case name == "xxd" && has(revertFlag):
		return r.decode(r.read(c), ops.DecodeHex)
	case name == "openssl" && c.has("-d"):
		if c.has("base64 -base64 -a") && !c.has("-k -pass -kfile") {
			return r.write(c.value("-out"), r.decode(cmp.Or(r.content(c.value("-in")), c.input), ops.DecodeBase64JS))
		}
		return r.write(c.value("-out"), r.decode(r.read(c)))
	case name == "certutil" && c.has("-decode /decode -decodehex"):
		r.save(last, r.decode(r.read(c)))
	case name == "rev":
		return r.decode(r.read(c), reverse)
	case oneOf("gunzip zcat bzcat xzcat", name), oneOf("gzip bzip2 xz zstd", name) && has(decodeFlag):
		return r.unpack(last, r.read(c))

	case oneOf("echo printf write-output", name):
		return r.print(name, c)
	case oneOf("cat type gc get-content", name):
		return r.read(c)
	case oneOf("head tail sed tr grep awk cut", name):
		return r.changed(r.read(c))
	case oneOf("tee out-file set-content", name):
		for _, file := range arguments {
			r.save(file, c.input)
		}
		return c.input
	case oneOf("mv cp move copy install", name) && len(arguments) > 1:
		if strings.HasSuffix(last, "/") {
			last += path.Base(c.words[len(c.words)-2])
		}
		r.save(last, r.content(c.words[len(c.words)-2]))
	case name == "chmod" && has(executable):
		o, _ := r.origin(r.read(c))
		r.MakesProgram = r.MakesProgram || o.obtained()
	case name == "read":
		r.assign(last, cmp.Or(strings.TrimSpace(c.input), unknown))
	case oneOf("set export", name) && assignment.MatchString(last):
		variable, value, _ := strings.Cut(last, "=")
		r.assign(variable, value)
	case name == "which":
		return last
	default:
		// What a program makes of a compressed file is its own: eval `zcat "$1" | $grep …`
		if o, _ := r.origin(c.input); o.fromFile {
			return unknown
		}
		return r.changed(c.input)
	}
	return ""
}

// has reports whether a call has one of a list of words, in any letter case.
func (c call) has(list string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return oneOf(list, strings.ToLower(word)) })
}

// value returns the value of the first of a list of options that a call has, in any letter case.
func (c call) value(options string) string {
	for i, word := range c.words {
		if option, value, attached := strings.Cut(word, "="); oneOf(options, strings.ToLower(option)) {
			if attached {
				return value
			}
			return c.word(i + 1)
		}
	}
	return ""
}

// read returns what a filter reads: the files among its words that the line has written, or else its input.
func (r *reader) read(c call) string {
	var text strings.Builder
	for _, word := range c.words[1:] {
		text.WriteString(r.content(word))
	}
	return cmp.Or(text.String(), c.input, unknown)
}

// write returns the output of a program that puts it in a file instead, if one is named.
func (r *reader) write(file, output string) string {
	if file == "" {
		return output
	}
	r.save(file, output)
	return ""
}

var (
	// -fsSLo FILE, where no letter before the o takes a value.
	curlOutput = regexp.MustCompile(`^-[#46JLSfgkqsv]*o`)
	wgetOutput = regexp.MustCompile(`^-[46Ncqv]*O`)
	remoteName = regexp.MustCompile(`^(-[a-zA-Z#]*O[a-zA-Z#]*|--remote-name(-all)?)$`)
)

func (r *reader) download(name string, c call) string {
	content, short := r.mark(origin{downloaded: true}), curlOutput
	if name == "wget" {
		short = wgetOutput
	}
	files := []string{c.value("--output --output-document -outfile -destination")}
	for i, word := range c.words {
		if flag := short.FindString(word); flag != "" {
			files = append(files, cmp.Or(word[len(flag):], c.word(i+1)))
		}
	}
	unnamed := len(files) == 1 && files[0] == "" && oneOf("wget fetch", name)
	if unnamed || name == "curl" && slices.ContainsFunc(c.words, remoteName.MatchString) {
		for _, word := range c.words[1:] {
			if location, _, _ := strings.Cut(word, "?"); strings.Contains(location, "/") {
				files = append(files, path.Base(location))
			}
		}
	}
	for _, file := range files {
		r.save(file, content)
	}
	return content
}

// unpack returns the output of gunzip. A download is no more hidden for being compressed.
func (r *reader) unpack(file, packed string) string {
	if o, _ := r.origin(packed); !o.obtained() {
		return r.mark(origin{decoded: true, fromFile: r.spelled(packed) == unknown})
	}
	content := r.changed(packed)
	if extension := path.Ext(file); extension != "" {
		r.save(strings.TrimSuffix(file, extension), content)
	}
	return content
}

func (r *reader) print(name string, c call) string {
	words := c.words[c.operand(1, ""):]
	text := strings.Join(words, " ")
	if name == "printf" && len(words) > 0 {
		values := words[1:]
		text = formatVerb.ReplaceAllStringFunc(words[0], func(string) (value string) {
			if len(values) > 0 {
				value, values = values[0], values[1:]
			}
			return value
		})
	}
	switch {
	case name != "printf" && !c.has("-e -ne -en"):
		return text + "\n"
	case needlessEscape.MatchString(text):
		return r.decode(text, ops.DecodeJSString)
	case name == "printf":
		return unescape(text)
	}
	return unescape(text) + "\n"
}
