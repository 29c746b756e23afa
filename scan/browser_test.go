package scan_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"vyred/internal/testenv"
	"vyred/scan"
)

var (
	browserPages = flag.Int("browser.pages", 300, "how many pages TestWhatChromiumRunsIsReported builds")
	browserSeed  = flag.Uint64("browser.seed", 1, "the seed of those pages")
)

// In a fragment, MARK is a marker, HEAD and TAIL are its halves, and BASE64 is a script element with one, encoded.
var (
	htmlSoup = strings.Split(`<svg>|<svg>|<svg>|</svg>|<math>|<math>|</math>|<svg/>|<svg a=b/>|<foreignObject>|</foreignObject>|<desc>|</desc>|`+
		`<svg><title>|</title>|<mi>|</mi>|<mtext>|<mglyph>|<annotation-xml>|<annotation-xml encoding=TEXT/&#104;tml>|</annotation-xml>|<g>|</g>|`+
		`<p>|</p>|</br>|<div>|</div>|<span>|</span>|<b>|</b>|<i>|</i>|<a>|</a>|<nobr>|<font>|<font color=a>|</font>|<li>|</li>|<ul>|<dd>|<dt>|`+
		`<h1>|</h2>|<button>|</button>|<form>|</form>|<object>|</object>|<ruby>|<rt>|<hr>|<input>|<input type=hidden>|`+
		`<table>|</table>|<tr>|</tr>|<td>|</td>|<tbody>|<caption>|</caption>|<colgroup>|<col>|<select>|</select>|<option>|</option>|`+
		`<template>|</template>|</template>|<template><col>|<frameset>|</body>|</html>|<head>|text| |<|</|</>|<!>|<?a|<!-->|<!--->|<!--a--!>|`+
		"\x00|\r|<tİtle>|<lin\u212A>|<a b='>'>|<a b=\"c\"d=e>|<a =>|<a/b/>|<script/>|</script>|<style/>|</style>|<noscript>|</noscript>|<!DOCTYPE a \">", "|")
	htmlMarkers = []string{
		"<script>MARK</script>", "<img src onerror=MARK>", "<svg onload='MARK'>", "<frame onload=MARK>",
		"<style><!--</style><script>MARK</script>-->", "<style><img src onerror=MARK></style>",
		"<title><a b='</title><img src onerror=MARK>'>", "<textarea><img src onerror=MARK></textarea>",
		"<xmp><!--</xmp><script>MARK</script>-->", "<iframe><!--</iframe><script>MARK</script>-->",
		"<noembed><!--</noembed><script>MARK</script>-->", "<noframes><!--</noframes><script>MARK</script>-->",
		"<noscript><!--</noscript><script>MARK</script>-->", "<style></template><script>MARK</script></style>",
		"<style><frame onload=MARK></style>", "<![CDATA[><!--]]><script>MARK</script>-->", "<![CDATA[><img src onerror=MARK>]]>",
		"<script>HEAD<!---->TAIL</script>", "<script>HEAD<g>'</g>TAIL</script>", "<script>HEAD<![CDATA[TAIL]]></script>",
		"<script><![CDATA['&apos;']]>;MARK</script>", "<script>'&apos;;MARK</script>", "<script>'&apos;';MARK</script>",
		"<script><!--\n'<script></script>';MARK//--></script>", "<script>/*<!--<script>--></script><script>MARK</script>",
		"<script type=&#109;odule>MARK</script>", "<script type=' TEXT/JScript ' type=a>MARK</script>",
		"<script src='data:,MARK' href='data:,MARK'></script>", "<script src=' d&#97;\nta:text/plain,HEAD\tTAIL'></script>",
		`<img src onerror='"&quot=";MARK'>`, "<iframe srcdoc='&lt;svg>&lt;script>HEAD&lt;!>TAIL&lt;/script>'></iframe>",
		"<iframe src='java\tscript:%0\taHEAD&#10;TAIL'></iframe>", `<iframe src='javascript:"<script>MARK<\/script>"'></iframe>`,
		"<iframe src='data:text/html,<script>MARK</script>'></iframe>", "<iframe src='data:text/html; BASE64,BASE64'></iframe>",
		`<iframe src='data:image/svg+xml,<s:script xmlns:s="http://www.w3.org/2000/svg">MARK</s:script>'></iframe>`,
	}

	xmlSoup = []string{
		"<title/>", "<style/>", "<h:textarea/>", "<h:script/>", "<!-->-->", "<!--><a b='-->", "<?a ><!-- ?>", "<![CDATA[><!--]]>", "<![CDATA[<a b=']]>",
		"<a b='>'/>", "<g xmlns='urn:a'/>", "<g xmlns:s='urn:a'><s:script/></g>", "&#60;!--", "&nothing;", "&outside;", "\r\n", "<é/>",
	}
	xmlWrappers = []string{"g", "title", "style", "h:noscript", "h:xmp", "h:p", "_a", "h:select", "o:a"}
	// What comes before a bar goes into the doctype. NAME is new for each marker.
	xmlMarkers = []string{
		"<script>MARK</script>", "<s:script>MARK</s:script>", "<h:script TYPE='a' o:type='a'>MARK</h:script>",
		"<_:script xmlns:_='http://www.w3.org/2000/&#115;vg'>MARK</_:script>", "<script>HEAD<?a '?>TAIL</script>",
		"<script>HEAD<g>'</g>TAIL</script>", "<script><![CDATA['</script>';HEAD]]>TAIL</script>", "<script>HEAD&nothing;TAIL</script>",
		"<script>HEAD&outside;TAIL</script>", "<script>&grave;MARK//&grave;</script>", "<script>&grave;//&grave;;MARK</script>",
		"<h:img src='' onerror='\"\n\";MARK'/>", "<script xmlns:l='http://www.w3.org/1999/xlink' l:href='data:,MARK'/>",
		"<h:iframe srcdoc='&lt;script>MARK&lt;/script>'/>",
		"<!ENTITY NAME 'MARK'>|<script>&NAME;</script>", "<!ENTITY NAME 'HEAD'><!ENTITY NAME '//'>|<script>&NAME;TAIL</script>",
		"<!ENTITY NAME '&#60;h:scr&#105;pt>MARK&#60;/h:script>'>|&NAME;",
		"<!ENTITY NAME '&NAME.b;TAIL'><!-- ]> --><!ENTITY NAME.b 'HEAD'>|<script>&NAME;</script>",
		`<!ENTITY NAME '"]>";MARK'>|<h:img src="" onerror="&NAME;"/>`,
		"<!ENTITY NAME 'http://www.w3.org/1999/xhtml'>|<script xmlns='&NAME;'>MARK</script>",
		`<!ENTITY % NAME "<!ENTITY NAME 'MARK'>">%NAME;|<script>&NAME;</script>`,
		"<!ATTLIST NAME:img a (b|c) #IMPLIED onerror CDATA #FIXED 'MARK'>|<NAME:img xmlns:NAME='http://www.w3.org/1999/xhtml' src=''/>",
		"<!ATTLIST NAME:script xmlns:NAME CDATA 'http://www.w3.org/1999/xhtml'>|<g xmlns:NAME='urn:a'><NAME:script>MARK</NAME:script></g>",
	}
)

// testPage is built from fragments.
type testPage struct {
	name, text string
	markers    []marker
}

// marker is code that tells the top page its number.
type marker struct {
	number   int
	fragment string
	// spans are the parts of the page where a finding counts.
	spans []scan.Span
}

type pageBuilder struct {
	*rand.Rand
	markers int
}

func (b *pageBuilder) pick(from []string) string { return from[b.IntN(len(from))] }

// fill puts a new marker into a fragment. What the marker decodes holds no sink, so only its own call can be reported.
func (b *pageBuilder) fill(fragment string) string {
	b.markers++
	code := "eval(atob(`" + toBase64(fmt.Sprintf("top.postMessage(%6d,'*')", b.markers)) + "`))"
	return strings.NewReplacer(
		"MARK", code, "HEAD", code[:2], "TAIL", code[2:], ",BASE64", ","+toBase64("<script>"+code+"</script>"), "NAME", fmt.Sprint("n", b.markers),
	).Replace(fragment)
}

func (p *testPage) add(text string) scan.Span {
	p.text += text
	return scan.Span{Start: len(p.text) - len(text), End: len(p.text)}
}

func (b *pageBuilder) html() testPage {
	p := testPage{name: "a.html", text: b.pick([]string{"", "<!DOCTYPE html>"})}
	for range 6 {
		for range b.IntN(7) {
			p.add(b.pick(htmlSoup))
		}
		fragment := b.pick(htmlMarkers)
		at := p.add(b.fill(fragment))
		p.markers = append(p.markers, marker{b.markers, fragment, []scan.Span{at}})
	}
	return p
}

func (b *pageBuilder) xml() testPage {
	p := testPage{name: b.pick([]string{"a.svg", "a.xhtml"})}
	p.add("<!DOCTYPE svg " + b.pick([]string{`SYSTEM "a]>.dtd"`, `PUBLIC "-//W3C//DTD XHTML 1.1//EN" "a.dtd"`}) + "[<!ENTITY outside SYSTEM 'a.txt'>")
	var uses []string
	for range 4 {
		fragment := b.pick(xmlMarkers)
		filled := b.fill(fragment)
		bar := strings.LastIndexByte(filled, '|')
		p.markers, uses = append(p.markers, marker{b.markers, fragment, []scan.Span{p.add(filled[:max(0, bar)])}}), append(uses, filled[bar+1:])
	}
	p.add(`]><svg xmlns="http://www.w3.org/2000/svg" xmlns:s="http://www.w3.org/2000/svg" xmlns:h="http://www.w3.org/1999/xhtml" xmlns:o="urn:a">`)
	for i, use := range uses {
		wrapper := b.pick(xmlWrappers)
		p.add(b.pick(xmlSoup) + "<" + wrapper + ">" + b.pick(xmlSoup))
		p.markers[i].spans = append(p.markers[i].spans, p.add(use))
		p.add("</" + wrapper + ">")
	}
	p.add("</svg>")
	return p
}

// driver loads the pages in frames, some at a time, and posts the numbers that they have sent.
const driver = `<!DOCTYPE html><body><script type="module">
const ran = [], count = %d, together = 20;
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
onmessage = (event) => ran.push(event.data);
for (let first = 0; first < count; first += together) {
  const loads = [];
  for (let i = first; i < Math.min(count, first + together); i++) {
    const frame = Object.assign(document.createElement("iframe"), { src: "/page/" + i, hidden: true });
    loads.push(new Promise((done) => (frame.onload = done)));
    document.body.append(frame);
  }
  await Promise.race([Promise.all(loads), pause(10000)]);
  await pause(50);
  document.body.replaceChildren();
}
await fetch("/ran", { method: "POST", body: JSON.stringify(ran) });
</script>`

// runInChromium returns the numbers of the markers that run.
func runInChromium(t *testing.T, pages []testPage) (ran []int) {
	chromium := testenv.Tool(t, "chromium")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute+time.Duration(len(pages))*time.Second/2)
	defer cancel()
	posted := make(chan []byte, 1)
	types := map[string]string{".html": "text/html", ".svg": "image/svg+xml", ".xhtml": "application/xhtml+xml"}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, driver, len(pages)) })
	mux.HandleFunc("GET /page/{i}", func(w http.ResponseWriter, r *http.Request) {
		if i, err := strconv.Atoi(r.PathValue("i")); err == nil {
			w.Header().Set("Content-Type", types[filepath.Ext(pages[i].name)]+"; charset=utf-8")
			fmt.Fprint(w, pages[i].text)
		}
	})
	mux.HandleFunc("POST /ran", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // What is cut short is no JSON.
		posted <- body
		cancel()
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(),
		// Without it, headless Chromium does not wait for a page.
		"--remote-debugging-port=0",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	browser := exec.CommandContext(ctx, chromium, append(args, server.URL)...)
	browser.Cancel, browser.WaitDelay = func() error { return browser.Process.Signal(os.Interrupt) }, 10*time.Second
	// This waits for the browser's children too, which write to its profile.
	log, err := browser.CombinedOutput()
	select {
	case body := <-posted:
		if err := json.Unmarshal(body, &ran); err != nil {
			t.Fatal(err)
		}
	default:
		t.Fatalf("Chromium did not finish: %v\n%s", err, log[max(0, len(log)-2000):])
	}
	return ran
}

func (m marker) isAmong(found []scan.Finding) bool {
	return slices.ContainsFunc(found, func(f scan.Finding) bool {
		return f.Rule == scan.RuleEval && f.Severity == scan.Error &&
			slices.ContainsFunc(m.spans, func(at scan.Span) bool { return f.Start < at.End && at.Start < f.End })
	})
}

func TestWhatChromiumRunsIsReported(t *testing.T) {
	b := pageBuilder{Rand: rand.New(rand.NewPCG(*browserSeed, 14))}
	var pages []testPage
	for i := range *browserPages {
		if i%4 == 0 {
			pages = append(pages, b.xml())
		} else {
			pages = append(pages, b.html())
		}
	}
	ran := map[int]bool{}
	for _, number := range runInChromium(t, pages) {
		ran[number] = true
	}
	reported, live := 0, map[string]bool{}
	for _, p := range pages {
		found := findings(t, p.name, p.text)
		for _, m := range p.markers {
			if live[m.fragment] = live[m.fragment] || ran[m.number]; m.isAmong(found) {
				reported++
			} else if ran[m.number] {
				t.Errorf("the marker of %q runs unreported in %s:\n%q", m.fragment, p.name, p.text)
			}
		}
	}
	for fragment, runs := range live {
		if !runs {
			t.Logf("never runs: %q", fragment)
		}
	}
	t.Logf("%d pages have %d markers, of which %d run and %d are reported", len(pages), b.markers, len(ran), reported)
	// Neither may the browser run nothing, nor the scan report all.
	if 4*len(ran) < b.markers || 2*(reported-len(ran)) > b.markers-len(ran) {
		t.Error("too few markers run, or too many of the others are reported")
	}
}
