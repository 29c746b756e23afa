package flow

// keywords tells most names from a language's keywords without hashing them.
type keywords struct {
	all map[string]bool
	// lengths has, for the first and the last byte of each, a bit for its length.
	lengths [2][256]uint32
}

func newKeywords(all map[string]bool) *keywords {
	k := &keywords{all: all}
	for word := range all {
		k.lengths[0][word[0]] |= 1 << (len(word) % 32)
		k.lengths[1][word[len(word)-1]] |= 1 << (len(word) % 32)
	}
	return k
}

func (k *keywords) has(name string) bool {
	return name != "" && k.lengths[0][name[0]]&k.lengths[1][name[len(name)-1]]>>(len(name)%32)&1 != 0 && k.all[name]
}
