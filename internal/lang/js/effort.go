package js

// effort says how far the evaluator follows what is unknown. None depends on the size of anything.
type effort uint8

const (
	// shallow is for what may be a sink or a disguise, which honest code is full of. It works out constants.
	shallow effort = iota + 1
	// deep is for what a sink is given. It also follows unknown values into and out of the local functions and
	// properties that something decoded can reach.
	deep
	// thorough is for what the name of a sink is a member of. It also follows any name that is passed as an argument.
	thorough
)

// efforts holds an effort, or zero, for each offset of a text. It takes memory only around those that are set.
type efforts struct {
	pages []*[effortsPerPage / effortsPerByte]uint8
}

const effortBits, effortsPerByte, effortsPerPage = 2, 4, 1 << 10

func (e *efforts) at(offset int) effort {
	if i := offset / effortsPerPage; i < len(e.pages) && e.pages[i] != nil {
		return effort(e.pages[i][offset%effortsPerPage/effortsPerByte]>>(offset%effortsPerByte*effortBits)) & thorough
	}
	return 0
}

func (e *efforts) set(offset int, level effort) {
	i := offset / effortsPerPage
	if i >= len(e.pages) {
		e.pages = append(e.pages, make([]*[effortsPerPage / effortsPerByte]uint8, i+1-len(e.pages))...)
	}
	if e.pages[i] == nil {
		e.pages[i] = new([effortsPerPage / effortsPerByte]uint8)
	}
	e.pages[i][offset%effortsPerPage/effortsPerByte] ^= uint8(e.at(offset)^level) << (offset % effortsPerByte * effortBits)
}

// some reports whether a test holds for any offset with an effort.
func (e *efforts) some(holds func(offset int) bool) bool {
	for i, page := range e.pages {
		for offset := i * effortsPerPage; page != nil && offset < (i+1)*effortsPerPage; offset++ {
			if e.at(offset) != 0 && holds(offset) {
				return true
			}
		}
	}
	return false
}

func (e *efforts) clear() {
	clear(e.pages)
	e.pages = e.pages[:0]
}
