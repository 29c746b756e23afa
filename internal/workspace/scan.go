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
	roots := make([]root, len(paths))
	for i, path := range paths {
		var err error
		if roots[i], err = newRoot(path); err != nil {
			return nil, err
		}
	}
	t := newTree(options, newNotices(options.OnNotice))
	t.policy = newPolicy(roots, Settings{Untrusted: options.Untrusted, All: options.All}, &projects{}, t.notices)
	t.sizesLater = t.store == nil && batchBytes(t.backend) <= smallSlab/4
	return t.scanOnce(ctx, inputs)
}

func (t *tree) scanOnce(ctx context.Context, inputs []Input) (*Result, error) {
	defer t.queue.dropFree()
	t.progress.begin(false)
	t.progress.reported = true // The caller is promised a last report.
	defer t.progress.end()

	t.walkAll(ctx)
	t.walked = true
	if err := errors.Join(t.policy.mistakes()...); err != nil {
		return nil, err
	}
	if _, err := t.catchUp(ctx, func(int) bool { return false }); cmp.Or(err, ctx.Err()) != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	result := t.result()
	for _, input := range inputs {
		if err := t.scanInput(ctx, input, result); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(result.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	slices.SortStableFunc(result.Skipped, func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
	return result, nil
}

// scanInput treats a text as a file of its name would be treated.
func (t *tree) scanInput(ctx context.Context, input Input, result *Result) error {
	if len(input.Data) > scan.MaxFileSize {
		result.add(File{Path: input.Name}, errTooLarge.Error())
		return nil
	}
	path, err := filepath.Abs(cmp.Or(input.Name, "-"))
	if err != nil {
		return err
	}
	in := t.policy.scopeOf(filepath.Dir(path))
	if err := errors.Join(t.policy.mistakes()...); err != nil {
		return err
	}
	language := cmp.Or(input.Language, scan.Detect(input.Name, input.Data), scan.JavaScript)
	if r, ok := t.backend.(router); ok {
		r.Expect(int64(len(input.Data)))
	}
	results, err := scanSafely(ctx, in.project.rules.scanner, t.backend, []scan.Input{{Language: language, Data: input.Data}})
	if errors.Is(err, errPanic) {
		result.add(File{Path: input.Name}, err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	stats, onHost := &result.Stats, min(results[0].HostBytes, len(input.Data))
	stats.Files++
	stats.Bytes += int64(len(input.Data))
	stats.CPUBytes += int64(onHost)
	stats.GPUBytes += int64(len(input.Data) - onHost)
	stats.Adapter = t.backend.Adapter()

	shown, problem := File{Path: input.Name, ThirdParty: in.isThirdParty(path)}, ""
	r := newRecord(results[0].Report, input.Data)
	if r != nil && r.binary {
		problem = binaryReason(language)
	}
	t.policy.show(&shown, r, in.project, stats)
	result.add(shown, problem)
	return nil
}
