package main

import (
	"archive/tar"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"vyred/internal/testenv"
)

// capped scans under the system's limits on writable memory, in MiB, and on processor time. Past either, vyred dies.
func (p *project) capped(mebibytes int, args ...string) scanReport {
	p.t.Helper()
	command := p.command(append([]string{"scan", "--format", "json", "--backend", "cpu", "--no-index"}, args...)...)
	shell, err := exec.LookPath("sh")
	check(p.t, err)
	script := fmt.Sprintf(`ulimit -d %d && ulimit -t 30 && exec "$@"`, mebibytes<<10)
	command.Path, command.Args = shell, append([]string{"sh", "-c", script, "sh"}, command.Args...)
	var stderr strings.Builder
	command.Env, command.Stdin, command.Stderr = append(command.Env, "GOMAXPROCS=2"), strings.NewReader(p.stdin), &stderr
	stdout, err := command.Output()
	if len(stdout) == 0 {
		p.t.Fatalf("%v\n%.2000s", err, stderr.String())
	}
	return parse[scanReport](p.t, string(stdout))
}

// unended is a tar without the mark of its end.
func unended(namesAndTexts ...string) string {
	data := testenv.Tar(namesAndTexts...)
	return data[:len(data)-1024]
}

func tarHeader(h tar.Header) string {
	var out strings.Builder
	_ = tar.NewWriter(&out).WriteHeader(&h) // If this fails, so does the test.
	return out.String()
}

// sparse returns a GNU tar header for a file that is one hole.
func sparse(name string, size int64) string {
	header := []byte(tarHeader(tar.Header{Name: name, Typeflag: tar.TypeGNUSparse, Format: tar.FormatGNU}))
	copy(header[483:], fmt.Sprintf("%011o", size))
	copy(header[148:], "        ")
	sum := 0
	for _, b := range header {
		sum += int(b)
	}
	copy(header[148:], fmt.Sprintf("%06o\x00", sum))
	return string(header)
}

// overlapping returns a zip whose directory lists its last entry many times.
func overlapping(times int, namesAndTexts ...string) string {
	data := testenv.Zip(namesAndTexts...)
	directory, last, end := strings.Index(data, "PK\x01\x02"), strings.LastIndex(data, "PK\x01\x02"), len(data)-22
	records, tail := data[directory:last]+strings.Repeat(data[last:end], times), []byte(data[end:])
	binary.LittleEndian.PutUint16(tail[10:], uint16(len(namesAndTexts)/2-1+times))
	binary.LittleEndian.PutUint32(tail[12:], uint32(len(records)))
	return data[:directory] + records + string(tail)
}

func TestEachLimitOfArchives(t *testing.T) {
	const mebibyte = 1 << 20
	first, zeros := testenv.Gzip(unended("a.js", hiddenWrite)), testenv.Gzip(strings.Repeat("\x00", mebibyte))
	filled := func(name string, mebibytes int) string {
		return testenv.Gzip(tarHeader(tar.Header{Name: name, Size: int64(mebibytes) * mebibyte})) + strings.Repeat(zeros, mebibytes)
	}
	// What follows a gzip stream adds to the packed size, and so to what it may unpack to.
	ballast := strings.Repeat("x", 2*mebibyte)
	deep := testenv.Zip("a.js", "")
	for range 4 {
		deep = testenv.Zip("a.zip", deep)
	}
	xzBlock := []byte("\x02\x00\x21\x01\x28\x00\x00\x00") // LZMA2 with a dictionary of 4 GiB.
	xzBlock = binary.LittleEndian.AppendUint32(xzBlock, crc32.ChecksumIEEE(xzBlock))
	siblings := []string{"a.js", hiddenWrite}
	for i := range 200 {
		siblings = append(siblings, fmt.Sprint(i, ".tgz"), strings.Repeat(zeros, 60))
	}
	// Each pattern is compared with each name.
	patterns, matched := make([]string, 5000), []string{"a.js", hiddenWrite}
	for i := range patterns {
		patterns[i], matched = fmt.Sprintf(`"./b/*.x%d"`, i), append(matched, fmt.Sprint("b/", i), "x")
	}
	matched = append(matched, "package.json", `{"exports":[`+strings.Join(patterns, ",")+"]}")
	for _, c := range []struct {
		name, data, path, reason string
		mebibytes                int
	}{
		{"size", first + filled("b.bin", 4096)[:100_000], "bomb", "unpacks to more than the limit", 200},
		{"size, by holes", unended("a.js", hiddenWrite) + sparse("b.js", 200*mebibyte), "bomb", "unpacks to more than the limit", 200},
		{"size, by overlap", overlapping(5000, "a.js", hiddenWrite, "b.bin", strings.Repeat("\x00", mebibyte)), "bomb!/b.bin", "unpacks to more than the limit", 200},
		{"size, by many inside", testenv.Zip(siblings...), "bomb!/199.tgz", "unpacks to more than the limit", 200},
		{"size of an entry", filled("b.js", 257) + first + ballast, "bomb!/b.js", "larger than the limit of 256 MiB", 200},
		{"depth", testenv.Tar("a.js", hiddenWrite, "a.zip", deep), "bomb!/a.zip!/a.zip!/a.zip!/a.zip", "nested 4 deep", 200},
		{"entries", first + strings.Repeat(testenv.Gzip(strings.Repeat(unended("b", ""), 1000)), 500) + ballast, "bomb", "more entries than the limit of 500,000", 200},
		{"entries of a zip", overlapping(600_000, "a.js", hiddenWrite, "b", ""), "bomb", "more entries than the limit of 500,000", 400},
		{"names", first + strings.Repeat(testenv.Gzip(strings.Repeat(unended(strings.Repeat("b", 4000), "x"), 100)), 400) + ballast, "bomb", "so many names", 400},
		{"names compared", testenv.Tar(matched...), "bomb", "so many names", 200},
		{"directory of a zip", overlapping(4200, "a.js", hiddenWrite, strings.Repeat("b", 65_000), ""), "bomb", "directory larger than the limit of 256 MiB", 900},
		{"size, by starting many decompressors", first + strings.Repeat(testenv.Gzip(strings.Repeat(unended("b.tzst", "\x28\xb5\x2f\xfd\x00\x88\x09\x00\x00\x00"), 1000)), 30), "bomb", "unpacks to more than the limit", 600},
		{"window of zstd", testenv.Tar("a.js", hiddenWrite, "b.tzst", "\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00"), "bomb!/b.tzst", "window larger", 200},
		{"window of xz", testenv.Tar("a.js", hiddenWrite, "b.txz", "\xfd7zXZ\x00\x00\x01\x69\x22\xde\x36"+string(xzBlock)), "bomb!/b.txz", "window larger", 200},
		{"a zip to be held", first + filled("b.zip", 257) + ballast, "bomb!/b.zip", "larger than the limit of 256 MiB", 900},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newProject(t, files{"bomb": c.data}).capped(c.mebibytes, "bomb")
			r.expect(t, "bomb!/a.js:1 document-write error")
			for _, skipped := range r.Skipped {
				if skipped.Path == c.path && strings.Contains(skipped.Reason, c.reason) {
					return
				}
			}
			t.Errorf("skipped %.500s", fmt.Sprint(r.Skipped))
		})
	}
}

func TestAVideoInAnArchiveMayBeLargerThanSource(t *testing.T) {
	packets := testenv.Gzip(strings.Repeat("\x47\x01\x00\x10"+strings.Repeat("\x00", 184), 1<<13))
	video := testenv.Gzip(tarHeader(tar.Header{Name: "a.ts", Size: 180 * 188 << 13})) + strings.Repeat(packets, 180)
	if r := newProject(t, files{"a.tgz": video + strings.Repeat("x", 2<<20)}).capped(200); len(r.Skipped) > 0 {
		t.Errorf("skipped %v", r.Skipped)
	}
}

func TestAnArchiveOfFindingsIsCounted(t *testing.T) {
	flood := testenv.Gzip(unended("b.js", strings.Repeat("eval(x)\n", 1000)))
	r := newProject(t, files{"a.tgz": strings.Repeat(flood, 300) + testenv.Tgz("z.js", hiddenWrite)}).capped(300, "--all")
	if n := len(r.Findings); n != 20_001 || r.Findings[n-1].Severity != "error" || fmt.Sprint(r.Omitted) != "[{a.tgz eval warning 280000}]" {
		t.Errorf("%d findings, and %v omitted", n, r.Omitted)
	}
}

func TestMemoryDoesNotGrowWithAnArchive(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // It never fails.
	part := testenv.Gzip(unended("p/noise.bin", string(noise), "p/a.js", "//"+strings.Repeat(" ", 7<<20)))
	large := strings.Repeat(part, 48) + testenv.Tgz("p/z.js", hiddenWrite, "p/x.txt", hiddenWrite, "p/b.js", `require("./x.txt")`)
	p := newProject(t, files{"a.tgz": large})
	p.capped(250, "a.tgz").expect(t, "a.tgz!/p/x.txt:1 document-write error", "a.tgz!/p/z.js:1 document-write error")
	piped := p.withInput(large).capped(300, "-")
	if piped.expect(t, "<stdin>!/p/z.js:1 document-write error"); len(piped.Skipped) != 1 || !strings.Contains(piped.Skipped[0].Reason, "too large to read twice") {
		t.Errorf("skipped %v", piped.Skipped)
	}
	redirected := p.command("scan", "--backend", "cpu", "-")
	file, err := os.Open(p.path("a.tgz"))
	check(t, err)
	defer file.Close()
	redirected.Stdin = file
	output, _ := redirected.Output() // It exits 1.
	contains(t, string(output), "<stdin>!/p/x.txt:1:")
}
