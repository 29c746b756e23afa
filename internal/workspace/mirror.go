package workspace

import (
	"context"

	"vyred/internal/parallel"
	"vyred/scan"
)

// mirror joins the parts that keep a tree like the roots on disk. One goroutine drives it through phases: a survey, which
// changes the tree's folders and admits files, and a drain, which only fills in the admitted files. Both run many workers,
// and only a vanguard's overlap the two. A relink follows, which reads the tree.
type mirror struct {
	tree         *tree
	survey       *survey
	scheduler    *scheduler
	cache        cache
	withPackages bool
}

// newMirror takes a nil observer for a single pass.
func newMirror(options Options, p *policy, o observer) mirror {
	t, c := newTree(o), cache{options.Index}
	s := &scheduler{
		ledger: t, backend: options.Backend, cache: c, keepsStamps: c.isOn() || t.isLive(),
		queue: newQueue(), claims: newClaims(), board: parallel.NewBoard(), progress: meter{report: options.OnProgress},
	}
	sizesLater := !s.keepsStamps && options.Backend.BatchBytes() <= smallSlab/4
	walk := &survey{tree: t, policy: p, cache: c, intake: s, notices: p.notices, sizesLater: sizesLater}
	linking := scan.LinkOptions{Packages: options.Packages || t.isLive(), IsThirdParty: walk.isThirdParty}
	// Nothing would watch a named file's neighbours, and a few of them do not tell what a package can do.
	if len(p.files) > 0 && !linking.Packages {
		t.neighbours = newNeighbours(p)
		linking.Seek = t.neighbours.seek
	}
	t.linker = scan.NewLinker(linking)
	return mirror{t, walk, s, c, options.Packages}
}

// catchUp scans what has been admitted, and then what the scanned code points at. It reports whether nothing is
// left: see scheduler.drain.
func (m mirror) catchUp(ctx context.Context, yield func(worker int) bool) (bool, error) {
	for first := true; ; first = false {
		if done, err := m.scheduler.drain(ctx, yield); !done || !first && !m.tree.references.stale {
			return done, err
		}
		m.survey.pursueTargets(first)
	}
}

func (m mirror) presenter() presenter { return presenter{m.tree, m.survey.policy} }

func (m mirror) result() *Result {
	r := m.presenter().result(m.survey.outside, m.withPackages)
	r.Stats.addWork(m.scheduler.tokenized, m.scheduler.backend)
	return r
}

func (s *Stats) addWork(bytes tokenized, backend Backend) {
	s.GPUBytes += bytes.onGPU
	s.CPUBytes += bytes.onCPU
	s.Adapter = backend.Adapter()
}
