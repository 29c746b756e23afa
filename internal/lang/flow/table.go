package flow

// table holds the names of a scope. Most have few, which are sooner compared than hashed. A nil table has none.
type table struct {
	slots []slot
	// sketch has the bit of each name, and places is nil while they are few.
	sketch uint64
	places map[string]int32
	first  [3]slot
}

// slot has no binding for a name that is surely bound, to something unknown.
type slot struct {
	name string
	*binding
}

const fewSlots = 16

func bitOf(name string) uint64 {
	if name == "" {
		return 1
	}
	return 1 << ((uint(name[0])*7 + uint(name[len(name)-1])*3 + uint(len(name))) % 64)
}

func (t *table) all() []slot {
	if t == nil {
		return nil
	}
	return t.slots
}

// find returns the slot of a name, or nil. It is good until the next add.
func (t *table) find(name string) *slot {
	switch {
	case t == nil || t.sketch&bitOf(name) == 0:
	case t.places != nil:
		if i, known := t.places[name]; known {
			return &t.slots[i]
		}
	default:
		for i := range t.slots {
			if t.slots[i].name == name {
				return &t.slots[i]
			}
		}
	}
	return nil
}

// add returns the slot for a name that the scope does not have.
func (s *scope) add(name string) *slot {
	if s.names == nil {
		s.names = new(table)
		s.names.slots = s.names.first[:0]
	}
	t := s.names
	if t.slots, t.sketch = append(t.slots, slot{name: name}), t.sketch|bitOf(name); len(t.slots) > fewSlots {
		if t.places == nil {
			t.places = make(map[string]int32, 2*fewSlots)
		}
		for i := len(t.places); i < len(t.slots); i++ {
			t.places[t.slots[i].name] = int32(i)
		}
	}
	return &t.slots[len(t.slots)-1]
}
