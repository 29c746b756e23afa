package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"vyred/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fromText(data string, kind Kind) *Archive {
	return New(strings.NewReader(data), int64(len(data)), kind)
}

// list gives "path=content" for a file, "path -> name" for a link, and "path: reason" for a refusal.
func list(ctx context.Context, a *Archive) (lines []string) {
	for e, refusal := range a.Entries(ctx) {
		switch {
		case refusal != nil:
			lines = append(lines, refusal.Path+": "+refusal.Reason)
		case e.Link != "":
			lines = append(lines, e.Path()+" -> "+e.Link)
		case !e.IsArchive:
			content, _ := io.ReadAll(e)
			lines = append(lines, fmt.Sprintf("%s=%.20s", e.Path(), content))
		}
	}
	return lines
}

func compressed(text string, open func(io.Writer) io.WriteCloser) string {
	var out strings.Builder
	w := open(&out)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return out.String()
}

func asXZ(text string) string {
	return compressed(text, func(w io.Writer) io.WriteCloser { return must(xz.WriterConfig{DictCap: 4096}.NewWriter(w)) })
}

func asZstd(text string) string {
	return compressed(text, func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))) })
}

// block returns a tar header as no library would write it, and a body.
func block(name string, flag byte, link, body string) string {
	header := make([]byte, blockLen)
	copy(header, name)
	copy(header[124:], fmt.Sprintf("%011o", len(body)))
	copy(header[148:], "        "+string(flag)+link)
	copy(header[257:], "ustar\x0000")
	sum := 0
	for _, b := range header {
		sum += int(b)
	}
	copy(header[148:], fmt.Sprintf("%06o\x00", sum))
	return string(header) + body + string(zeroBlock[:-len(body)&(blockLen-1)])
}

func file(name, body string) string { return block(name, tar.TypeReg, "", body) }

// rawZip stores each text under a header as it is given. Sizes and checksums that are left out are the true ones.
func rawZip(entries ...any) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for pair := range slices.Chunk(entries, 2) {
		header, text := pair[0].(zip.FileHeader), pair[1].(string)
		if header.CompressedSize64 = uint64(len(text)); header.CRC32 == 0 {
			header.UncompressedSize64, header.CRC32 = uint64(len(text)), crc32.ChecksumIEEE([]byte(text))
		}
		must(io.WriteString(must(w.CreateRaw(&header)), text))
	}
	must(0, w.Close())
	return out.String()
}

func withoutDirectory(data string) string { return data[:strings.Index(data, directoryMagic)] }

type sample struct {
	name string
	kind Kind
	data string
	want []string
}

func samples() []sample {
	plain, zipped := testenv.Tar("p/a.js", "one"), testenv.Zip("p/a.js", "one")
	one, zeros := []string{"p/a.js=one"}, string(zeroBlock[:])
	nest := func(depth int) (data string) {
		for data = zipped; depth > 1; depth-- {
			data = testenv.Tgz("in.jar", data)
		}
		return data
	}
	var symlink zip.FileHeader
	symlink.Name = "p/b.js"
	symlink.SetMode(fs.ModeSymlink | 0o777)
	const doubted = ": programs unpack it in different ways"
	return []sample{
		{"tar", Tar, plain, one},
		{"gzip", Tar, testenv.Gzip(plain), one},
		{"bzip2", Tar, string(must(os.ReadFile("testdata/sample.tar.bz2"))), one},
		{"xz", Tar, asXZ(plain), one},
		{"zstd", Tar, asZstd(plain), one},
		{"zstd after a frame to skip", Tar, "\x50\x2a\x4d\x18\x01\x00\x00\x00x" + asZstd(plain), one},
		{"zip", Zip, zipped, one},
		{"a zip named as a tar", Tar, zipped, one},
		{"a tar named as a zip", Zip, testenv.Gzip(plain), one},
		{"a zip after a script", Zip, "#!/bin/sh\nexec java -jar $0\n" + zipped, one},
		{"a zip after a tar", Zip, testenv.Tar("decoy", "") + zipped, one},
		{"zstd in a zip", Zip, rawZip(zip.FileHeader{Name: "p/a.js", Method: 93, UncompressedSize64: 3, CRC32: crc32.ChecksumIEEE([]byte("one"))}, asZstd("one")), one},
		{"an empty file", Zip, "", nil},
		{"an empty tar", Tar, testenv.Tgz(), nil},
		{"an empty zip", Zip, testenv.Zip(), nil},
		{"macOS's attributes", Zip, appleDoubleMagic + "\x00\x02\x00\x00Mac OS X", nil},
		{"text", Zip, "version https://example.com/spec/v1\n", []string{": neither a tar nor a zip"}},
		{"compressed text", Tar, testenv.Gzip(strings.Repeat("eval(x)\n", 100)), []string{": neither a tar nor a zip"}},

		{"a name twice", Tar, testenv.Tar("a", "1", "./a", "2"), []string{"a=1", "a=2"}},
		{"a name twice in a zip", Zip, testenv.Zip("a", "1", "a", "2"), []string{"a=1", "a=2"}},
		{"names that leave", Tar, testenv.Tar("p/../../a", "1", "/etc/b", "2"), []string{"../a=1", "etc/b=2"}},
		{"odd names in a zip", Zip, testenv.Zip(`..\a`, "1", "b.py\x00.txt", "2", "c/", ""), []string{"../a=1", "b.py=2"}},
		{"a long name", Tar, testenv.Tar(strings.Repeat("d/", 100)+"a", "1"), []string{strings.Repeat("d/", 100) + "a=1"}},
		{"links", Tar, block("p/b", tar.TypeSymlink, "../q/a", "") + block("p/c", tar.TypeLink, "./q/a", ""), []string{"p/b -> q/a", "p/c -> q/a"}},
		{"a link in a zip", Zip, rawZip(symlink, "a.txt"), []string{"p/b.js -> p/a.txt"}},

		{"entries after one block of zeros", Tar, file("a", "1") + zeros + file("b", "2"), []string{"a=1", "b=2"}},
		{"entries after the end", Tar, plain + file("b", "2"), []string{"p/a.js=one", "b=2"}},
		{"rubbish after the end", Tar, testenv.Gzip(plain+"rubbish") + "rubbish", one},
		{"members of gzip", Tar, testenv.Gzip(file("a", "1")) + "\x00\x00" + testenv.Gzip("") + testenv.Gzip(file("b", "2")), []string{"a=1", "b=2"}},
		{"entries after a bad header", Tar, file("a", "1") + strings.Repeat("x", blockLen) + file("b", "2"), []string{"a=1", "b=2", ": damaged: a header"}},
		{"a link with a body", Tar, block("a", tar.TypeSymlink, "b", file("c", "1")), []string{"a" + doubted, "a -> b", "c=1"}},
		{"a file with a link's target", Tar, block("a", tar.TypeReg, "b", "1"), []string{"a" + doubted, "a=1"}},
		{"a folder with a body", Tar, file("a/", "1"), []string{"a" + doubted, "a=1"}},
		{"a size for all", Tar, block("g", tar.TypeXGlobalHeader, "", "10 size=0\n"), []string{"g" + doubted}},
		{"git's comment", Tar, block("g", tar.TypeXGlobalHeader, "", "13 comment=x\n") + plain, one},
		{
			"a name that the next header drops", Tar,
			block("x", tar.TypeXHeader, "", "13 path=a.js\n") + block("x", tar.TypeXHeader, "", "13 comment=x\n") + file("a.txt", "1"),
			[]string{"a.txt" + doubted, "a.txt=1"},
		},

		{"an entry that the directory lacks", Zip, withoutDirectory(testenv.Zip("hidden", "1")) + zipped, []string{"hidden=1", "p/a.js=one"}},
		{"another name in the entry's own header", Zip, strings.Replace(zipped, "p/a.js", "p/b.js", 1), []string{"p/a.js=one", "p/b.js=one"}},
		{"another name in Unicode", Zip, rawZip(zip.FileHeader{Name: "a.txt", Extra: []byte("up\x09\x00\x01sum.a.py")}, "1"), []string{"a.txt=1", "a.py=1"}},
		{"an encrypted entry", Zip, rawZip(zip.FileHeader{Name: "a", Flags: flagEncrypted}, "1", zip.FileHeader{Name: "b"}, "2"), []string{"a: encrypted", "b=2"}},
		{"an unknown method", Zip, rawZip(zip.FileHeader{Name: "a", Method: 9}, "1"), []string{"a: compressed by method 9"}},
		{"a wrong checksum", Zip, rawZip(zip.FileHeader{Name: "a", CRC32: 1, UncompressedSize64: 1}, "1"), []string{"a=1", "a: damaged"}},
		{"more than it claims", Zip, rawZip(zip.FileHeader{Name: "a", CRC32: 1}, "1"), []string{"a=", "a: damaged"}},
		{"a size past the limit", Zip, rawZip(zip.FileHeader{Name: "a", CRC32: 1, UncompressedSize64: 1 << 63}, "1", zip.FileHeader{Name: "b"}, "2"), []string{"a: unpacks to more", "b=2"}},

		{"a cut tar", Tar, (file("a", "1") + file("b", "2345"))[:3*blockLen+2], []string{"a=1", "b=23", ": damaged: it ends in the middle of b"}},
		{"a cut header", Tar, (file("a", "1") + file("b", "2"))[:2*blockLen+100], []string{"a=1", ": damaged: it ends too soon"}},
		{"a cut gzip", Tar, testenv.Gzip(plain)[:len(testenv.Gzip(plain))-4], []string{"p/a.js=one", ": damaged: it ends too soon"}},
		{"a cut zip", Zip, withoutDirectory(testenv.Zip("a", "1", "d/", "", "b", "2")), []string{": damaged: its directory", "a=1", "b=2"}},
		{"a cut zip with sizes", Zip, withoutDirectory(rawZip(zip.FileHeader{Name: "a"}, "1")), []string{": damaged: its directory", "a=1"}},

		{"stored in a zip", Zip, rawZip(zip.FileHeader{Name: "lib/in.jar"}, zipped), []string{"lib/in.jar!/p/a.js=one"}},
		{"damage inside", Tar, testenv.Tar("in.tgz", "text", "b", "2"), []string{"in.tgz: neither", "b=2"}},
		{"as deep as may be", Tar, nest(MaxDepth), []string{"in.jar!/in.jar!/in.jar!/p/a.js=one"}},
		{"too deep", Tar, nest(MaxDepth + 1), []string{"in.jar!/in.jar!/in.jar!/in.jar: past the limit of archives nested 4 deep"}},
	}
}

func TestEntries(t *testing.T) {
	matches := func(got, want string) bool {
		return got == want || strings.Contains(want, ": ") && strings.HasPrefix(got, want)
	}
	for _, s := range samples() {
		piped := &Archive{kind: s.kind, stream: struct{ io.Reader }{strings.NewReader(s.data)}}
		for _, a := range []*Archive{fromText(s.data, s.kind), piped} {
			if got := list(t.Context(), a); !slices.EqualFunc(got, s.want, matches) {
				t.Errorf("%s (piped: %v): got %q, want %q", s.name, a == piped, got, s.want)
			}
		}
	}
}

func TestAReaderMayStopAnywhere(t *testing.T) {
	for _, s := range samples() {
		for stop := range s.want {
			ctx, cancel := context.WithCancel(t.Context())
			var untilBreak, untilCancel int
			for range fromText(s.data, s.kind).Entries(ctx) {
				if untilBreak++; untilBreak > stop {
					break
				}
			}
			for range fromText(s.data, s.kind).Entries(ctx) {
				if untilCancel++; untilCancel > stop {
					cancel()
				}
			}
			if cancel(); untilCancel != untilBreak {
				t.Errorf("%s: %d entries came though the context ended after %d", s.name, untilCancel, untilBreak)
			}
		}
	}
}

func TestKindOf(t *testing.T) {
	for name, want := range map[string]Kind{
		"a.tgz": Tar, "a.TAR.GZ": Tar, "a.tar.zst": Tar, "a.crate": Tar, "d/a.whl": Zip, "a.Jar": Zip,
		"a.js.gz": None, "tar.gz": None, "a.zip/b": None, "zip": None,
	} {
		if got := KindOf(name); got != want {
			t.Errorf("%s: got kind %d, want %d", name, got, want)
		}
	}
}

// FuzzEntries checks what callers rely on, and that reading some entries does not change the places of the others.
func FuzzEntries(f *testing.F) {
	for _, s := range samples() {
		f.Add([]byte(s.data), s.kind == Zip)
	}
	f.Fuzz(func(t *testing.T, data []byte, isZip bool) {
		a := New(bytes.NewReader(data), int64(len(data)), map[bool]Kind{false: Tar, true: Zip}[isZip])
		KindOfHead(data)
		paths, total, isWhole := map[Place]string{}, int64(0), true
		for e, refusal := range a.Entries(t.Context()) {
			if refusal != nil {
				isWhole = false
				continue
			}
			if _, again := paths[e.Place]; again || e.Name == "" || e.Name[0] == '/' || e.Size < 0 {
				t.Fatalf("%+v", e)
			}
			if paths[e.Place] = e.Path(); e.IsArchive {
				continue
			}
			size, _ := io.Copy(io.Discard, e)
			if total += size; size > e.Size || total > 2*max(LeastAllowance, MaxRatio*int64(len(data))) {
				t.Fatalf("read %d bytes of %+v, and %d in all", size, e, total)
			}
		}
		for e := range a.Entries(t.Context()) {
			if isWhole && (e == nil || paths[e.Place] != e.Path()) {
				t.Fatalf("the second reading gave %+v", e)
			}
		}
	})
}
