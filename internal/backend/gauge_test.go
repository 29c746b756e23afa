package backend

import (
	"testing"
	"time"
)

// costOf returns a known cost of so many nanoseconds a byte.
func costOf(nanoseconds time.Duration) (c cost) {
	c.add(leastMeasured, leastMeasured*nanoseconds)
	return c
}

func TestTheDeviceIsOpenedWhereTheMeasuredSavingRepaysIt(t *testing.T) {
	const rate = 500e6
	for name, c := range map[string]struct {
		gauge
		coming float64
		want   bool
	}{
		"nothing is measured":         {gauge{}, 1e12, false},
		"a gigabyte":                  {gauge{onCPU: costOf(5)}, 1e9, true},
		"an installation":             {gauge{onCPU: costOf(5)}, 100e6, false},
		"done before it would open":   {gauge{onCPU: costOf(500)}, 200e6, false},
		"a faster processor":          {gauge{onCPU: costOf(2)}, 1e9, false},
		"work as cheap as a copy":     {gauge{onCPU: costOf(1)}, 1e12, false},
		"a device that saves nothing": {gauge{onCPU: costOf(5), onDevice: costOf(5)}, 1e12, false},
	} {
		if got := c.repaysOpening(c.coming, rate, 0); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
	if g := (gauge{onCPU: costOf(5)}); g.repaysOpening(1e9, rate, 2*time.Second) {
		t.Error("a gigabyte repays a device that opens slowly")
	}
}

func TestACoreTakesTheBatchOfABusyDevice(t *testing.T) {
	fast, slow := gauge{onCPU: costOf(5), onDevice: costOf(2), waited: costOf(1)}, gauge{onCPU: costOf(5), onDevice: costOf(2), waited: costOf(20)}
	dear := gauge{onCPU: costOf(5), onDevice: costOf(6), waited: costOf(1)}
	if !fast.takesBatch(maxInFlight-1) || fast.takesBatch(maxInFlight) || !slow.takesBatch(0) || slow.takesBatch(1) || dear.takesBatch(0) {
		t.Error("a batch went the wrong way")
	}
}

func TestACostFollowsWhatIsRecent(t *testing.T) {
	c := costOf(100)
	for range 10 * mostMeasured / leastMeasured {
		c.add(leastMeasured, leastMeasured)
	}
	if c.perByte() > 1.01e-9 {
		t.Errorf("%g seconds a byte", c.perByte())
	}
}

func TestOnlyOneSpellOfWorkCounts(t *testing.T) {
	var s spell
	now := time.Now()
	s.note(now, 100, 0)
	if s.note(now.Add(time.Second), 0, 90); s.coming() != 10 || s.rate() != 90 {
		t.Errorf("%+v", s)
	}
	if s.note(now.Add(time.Second+2*spellGap), 0, 60); s.coming() != 30 {
		t.Errorf("after a pause: %+v", s)
	}
}
