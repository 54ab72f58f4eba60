package hook

import "rulec/runtime/client"

// conclude returns what the client is told of a ruling.
func (c *call) conclude(r ruling) client.Answer { return r.Answer }
