package cluster

import "sync"

const concurrency = 20

// ForEach calls do for each item, a limited number at a time, and waits for all of them.
func ForEach[T any](items []T, do func(T)) {
	Map(items, func(item T) struct{} {
		do(item)
		return struct{}{}
	})
}

// Map is ForEach with results, which are in the order of the items.
func Map[T, R any](items []T, do func(T) R) []R {
	results := make([]R, len(items))
	var running sync.WaitGroup
	slots := make(chan struct{}, concurrency)
	for i, item := range items {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			results[i] = do(item)
		})
	}
	running.Wait()
	return results
}

// Parallel runs the functions concurrently, and waits for all of them.
func Parallel(functions ...func()) { ForEach(functions, func(f func()) { f() }) }
