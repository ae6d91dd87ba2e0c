// Package tombstone says how long every back end remembers a deletion.
package tombstone

import "time"

// Life is how late an older write may arrive without bringing a deleted document back.
const Life = 7 * 24 * time.Hour
