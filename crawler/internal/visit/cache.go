package visit

import "sync"

// A Cache keeps results that cannot be used yet, so that their pages are not fetched
// twice. The zero value is ready, and safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	results map[string]func() *Result
	bytes   int64
}

// Get returns the result for a key, from fetch unless there is one. It is kept if
// all kept results together stay within limit.
func (c *Cache) Get(key string, limit int64, fetch func() (r *Result, size int64)) *Result {
	c.mu.Lock()
	if c.results == nil {
		c.results = map[string]func() *Result{}
	}
	if c.results[key] == nil {
		c.results[key] = sync.OnceValue(func() *Result {
			result, size := fetch()
			c.mu.Lock()
			defer c.mu.Unlock()
			c.bytes += size
			if c.bytes > limit && size > 0 {
				delete(c.results, key)
			}
			return result
		})
	}
	once := c.results[key]
	c.mu.Unlock()
	return once()
}

// Peek returns the result for a key; nil if there is none.
func (c *Cache) Peek(key string) *Result {
	c.mu.Lock()
	once := c.results[key]
	c.mu.Unlock()
	if once == nil {
		return nil
	}
	return once()
}

// Forget drops the result for a key, and closes its sitemap.
func (c *Cache) Forget(key string) {
	if result := c.Peek(key); result != nil {
		result.Sitemap.Close()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.results, key)
}

// Empty reports whether nothing is kept.
func (c *Cache) Empty() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.results) == 0
}

// Close closes the sitemaps that are left. No other call may be under way.
func (c *Cache) Close() {
	for _, once := range c.results {
		once().Sitemap.Close()
	}
}
