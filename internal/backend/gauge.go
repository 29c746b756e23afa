package backend

import (
	"cmp"
	"time"
)

// gauge holds what Auto has measured on this machine, for one kind of batch, and decides by it.
type gauge struct {
	// onCPU is what batches take of a core. onDevice is what those of the device take of the host's cores, and waited how long they last.
	onCPU, onDevice, waited cost
	spell                   spell
}

// cost is the time that some bytes took. Older ones count for less.
type cost struct{ bytes, seconds float64 }

const (
	// A cost is known after leastMeasured bytes, and halved each time it has mostMeasured.
	leastMeasured, mostMeasured = 16 << 20, 512 << 20
	// The first batches of a device pay for all of its memory, and say nothing of the rest.
	settlingBytes = 256 << 20
	// Until they are measured, opening is taken to last so long, and the device to leave the host so much of a batch's work.
	usualOpening, usualShareLeft = 500 * time.Millisecond, 0.4
	// leastLeft is the seconds that any byte takes to copy and to submit, however little a core would do with it.
	leastLeft = 1e-9
	// Opening also takes a core while it lasts, and as much again goes into the first batches.
	openingCores = 2
	// A device that keeps a batch for so many times what a core would need is busy.
	busyFactor = 2
)

func (c *cost) add(bytes int, took time.Duration) {
	if c.bytes > mostMeasured {
		c.bytes, c.seconds = c.bytes/2, c.seconds/2
	}
	c.bytes, c.seconds = c.bytes+float64(bytes), c.seconds+took.Seconds()
}

func (c cost) isKnown() bool { return c.bytes >= leastMeasured }

func (c cost) perByte() float64 { return c.seconds / c.bytes }

// saving returns the seconds of a core that the device saves for each byte.
func (g *gauge) saving() float64 {
	switch {
	case !g.onCPU.isKnown():
		return 0
	case !g.onDevice.isKnown():
		return g.onCPU.perByte() - max(usualShareLeft*g.onCPU.perByte(), leastLeft)
	}
	return g.onCPU.perByte() - g.onDevice.perByte()
}

// repaysOpening takes the bytes that are likely to come, how many go by in a second, and how long the device last took to open, or 0.
func (g *gauge) repaysOpening(coming, rate float64, took time.Duration) bool {
	opening := cmp.Or(took, usualOpening).Seconds()
	return (coming-rate*opening)*g.saving() > openingCores*opening
}

// takesBatch reports whether an open device that has some batches should get another. If not, the caller's core is better used than idle.
func (g *gauge) takesBatch(has int) bool {
	if !g.onCPU.isKnown() {
		return has < maxInFlight
	}
	isBusy := has >= maxInFlight || has > 0 && g.waited.isKnown() && g.waited.perByte() > busyFactor*g.onCPU.perByte()
	return !isBusy && g.saving() > 0
}

// spell is a stretch of work with no long pause in it.
type spell struct {
	// expected counts the bytes that have been announced and have not come.
	expected, done int64
	began, last    time.Time
}

// spellGap is the pause that ends one.
const spellGap = 2 * time.Second

func (s *spell) note(now time.Time, expected, arrived int64) {
	if now.Sub(s.last) > spellGap {
		*s = spell{began: now}
	}
	s.expected, s.done, s.last = max(s.expected+expected-arrived, 0), s.done+arrived, now
}

// coming guesses that work which nobody has announced is half done.
func (s *spell) coming() float64 {
	if s.expected > 0 {
		return float64(s.expected)
	}
	return float64(s.done) / 2
}

func (s *spell) rate() float64 {
	return float64(s.done) / max(s.last.Sub(s.began), time.Millisecond).Seconds()
}
