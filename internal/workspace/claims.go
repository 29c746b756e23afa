package workspace

import (
	"sync"

	"vyred/index"
)

// claims lets one worker scan a content for all the files that have it.
type claims struct {
	mu sync.Mutex
	// waiting holds the contents that are being scanned, with the other files that wait for each.
	waiting map[index.Key][]item
}

func newClaims() *claims { return &claims{waiting: map[index.Key][]item{}} }

// enter makes an item lead for its content, or follow the one that does.
func (c *claims) enter(it *item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	followers, taken := c.waiting[it.key]
	if taken {
		followers = append(followers, *it)
	}
	it.leads, it.follows = !taken, taken
	c.waiting[it.key] = followers
}

// end gives up the claims of those items that lead. It returns the items that waited, each with its leader's outcome.
func (c *claims) end(items []item) (followers []item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range items {
		if leader := &items[i]; leader.leads {
			for _, it := range c.waiting[leader.key] {
				it.done, it.hit, it.record, it.problem = leader.done, leader.done, leader.record, leader.problem
				followers = append(followers, it)
			}
			delete(c.waiting, leader.key)
		}
	}
	return followers
}
