package pipeline

type matcherCache struct{}
