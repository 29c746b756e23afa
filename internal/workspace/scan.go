package workspace

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"vyred/scan"
)

// Scan makes one pass over files, folders and inputs. A path that does not exist and a mistake in .vyred.toml
// are errors; whatever goes wrong with a single file is in Result.Skipped.
func Scan(ctx context.Context, options Options, paths []string, inputs ...Input) (*Result, error) {
	p, err := policyFor(options, paths)
	if err != nil {
		return nil, err
	}
	m := newMirror(options, p, nil)
	defer m.scheduler.queue.dropFree()
	progress := &m.scheduler.progress
	progress.begin(false)
	progress.reported = true // The caller is promised a last report.
	defer progress.end()

	m.scheduler.scanAhead(ctx)
	m.survey.walkAll(ctx)
	m.tree.walked = true
	if err := errors.Join(p.mistakes()...); err != nil {
		m.scheduler.vanguard.workers.Wait()
		return nil, err
	}
	if _, err := m.catchUp(ctx, func(int) bool { return false }); cmp.Or(err, ctx.Err()) != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	m.scheduler.queue.dropFree()
	if err := m.linkOnce(ctx); err != nil {
		return nil, err
	}
	result := m.result()
	for _, input := range inputs {
		var err error
		if input.Archive != nil {
			err = scanArchiveInput(ctx, m, input, result)
		} else {
			err = scanInput(ctx, options.Backend, p, input, result)
		}
		if err != nil {
			return nil, err
		}
	}
	p.countUnmatched(&result.Stats)
	slices.SortStableFunc(result.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	slices.SortStableFunc(result.Skipped, func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
	return result, nil
}

// policyFor returns the policy of a single pass.
func policyFor(options Options, paths []string) (*policy, error) {
	roots := make([]root, len(paths))
	for i, path := range paths {
		var err error
		if roots[i], err = newRoot(path); err != nil {
			return nil, err
		}
	}
	p := newPolicy(roots, options.settings(), &projects{}, newNotices(options.OnNotice))
	p.thirdParty, p.standalone, p.without = options.ThirdParty, options.Standalone, options.Without
	return p, nil
}

func scanArchiveInput(ctx context.Context, m mirror, input Input, result *Result) error {
	s, p := m.scheduler, m.survey.policy
	path, in, err := p.placeInput(input)
	if err != nil {
		return err
	}
	batchBytes := s.backend.BatchBytes()
	u := unpacker{scanner: in.project.rules(true).forArchives(), backend: s.backend, queue: s.queue, slab: s.queue.await(batchBytes+batchBytes/2, s.backend)}
	r, err := u.scan(ctx, input.Archive)
	if s.queue.release(u.slab); err != nil {
		return err
	}
	result.Stats.count(&file{scanned: true, record: r})
	result.Stats.addWork(u.tokenized, s.backend)
	shown := File{Path: input.Name}
	p.showArchive(&shown, path, r, in, &result.Stats)
	if result.add(shown, ""); m.withPackages {
		result.Packages = r.contents.appendPackages(result.Packages, input.Name, in.forArchive(), path)
		sortPackages(result.Packages)
	}
	return nil
}

// placeInput returns the path and the scope that a file of an input's name would have.
func (p *policy) placeInput(input Input) (path string, in scope, err error) {
	if path, err = filepath.Abs(cmp.Or(input.Name, "-")); err != nil {
		return "", in, err
	}
	in = p.scopeOf(filepath.Dir(path))
	return path, in, errors.Join(p.mistakes()...)
}

// scanInput treats a text as a file of its name would be treated.
func scanInput(ctx context.Context, backend Backend, p *policy, input Input, result *Result) error {
	if len(input.Data) > scan.MaxFileSize {
		result.add(File{Path: input.Name}, errTooLarge.Error())
		return nil
	}
	path, in, err := p.placeInput(input)
	if err != nil {
		return err
	}
	language := cmp.Or(input.Language, in.sourceLanguageOf(path), scan.LanguageOfHead(input.Data), scan.JavaScript)
	backend.Expect(int64(len(input.Data)))
	thirdParty := in.isThirdParty(path)
	results, err := scanSafely(ctx, in.project.rules(thirdParty).scanner, backend, []scan.Input{{Language: language, Data: input.Data}})
	if errors.Is(err, errPanic) {
		result.add(File{Path: input.Name}, err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	var bytes tokenized
	bytes.count(&results[0], input.Data)
	stats := &result.Stats
	stats.Files++
	stats.Bytes += int64(len(input.Data))
	stats.addWork(bytes, backend)

	shown, problem := File{Path: input.Name, ThirdParty: thirdParty}, ""
	r := newRecord(results[0].Report, input.Data)
	if r != nil && r.binary {
		problem = binaryReason(language)
	}
	// Its name and its own hooks may say that it runs at install.
	linker := scan.NewLinker(scan.LinkOptions{IsThirdParty: func(string) bool { return thirdParty }})
	linker.Put(scan.LinkFile{Path: filepath.ToSlash(path), Language: language, Report: r.report()})
	if _, err := linker.Relink(ctx, nil); err != nil {
		return err
	}
	p.show(&shown, path, r.linked(linker.Outcome(filepath.ToSlash(path), language), thirdParty), in, stats)
	shown.respellRelated(fromFile(input.Name))
	result.add(shown, problem)
	return nil
}
