package goap

// answer is a plan as plain data. An agent plans again at the end of one that was cut short.
type answer struct {
	steps   [29]uint16
	length  uint8
	outcome Outcome
}

func answerOf(plan Plan) answer {
	a := answer{outcome: plan.Outcome}
	a.length = uint8(min(len(plan.Actions), len(a.steps)))
	for i := range a.length {
		a.steps[i] = uint16(plan.Actions[i])
	}
	return a
}

type entry struct {
	question question
	answer   answer
}

// cache keeps answers in buckets, each newest first. A hit changes nothing, so many goroutines may look at once.
type cache []entry

const (
	ways       = 4
	usualCache = 4096
)

func newCache(entries int) cache { return make(cache, (entries+ways-1)/ways*ways) }

func (c cache) bucket(q *question) []entry {
	hash := uint64(q.goal)
	for _, action := range q.banned {
		hash = hash<<12 ^ uint64(action)
	}
	for i := 0; i < len(q.facts); i += 2 {
		hash = (hash*golden ^ hash>>32) + (uint64(q.facts[i]) | uint64(q.facts[i+1])<<32)
	}
	hash = (hash ^ hash>>32) * golden
	return c[(hash>>32*uint64(len(c)/ways))>>32*ways:][:ways]
}

func (c cache) find(q *question) *answer {
	bucket := c.bucket(q)
	for i := range bucket {
		if bucket[i].question == *q {
			return &bucket[i].answer
		}
	}
	return nil
}

func (c cache) add(e *entry) {
	bucket := c.bucket(&e.question)
	copy(bucket[1:], bucket)
	bucket[0] = *e
}
