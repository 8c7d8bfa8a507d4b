package bt

// result is what a node has come to. The rest of those who ran it have failed.
type result struct{ success, running lanes }

// with returns those of who whose result is Success, or is Failure.
func (r result) with(status Status, who lanes) lanes {
	if status == Success {
		return r.success
	}
	return who &^ (r.success | r.running)
}

func (r *result) add(status Status, who lanes) {
	switch status {
	case Success:
		r.success |= who
	case Running:
		r.running |= who
	}
}

func (r result) or(other result) result {
	return result{r.success | other.success, r.running | other.running}
}

// tick runs a node for some agents. A node that has ended leaves nothing running below it.
func (b *block) tick(index int, who lanes) (r result) {
	if who == 0 {
		return r
	}
	n, was := &b.nodes[index], who&b.running(index)
	switch n.kind {
	case kindCondition:
		r.success = b.condition(index, who)
	case kindAction:
		r = b.action(index, who, was)
	case kindWait:
		b.stamp(n, who&^was)
		r.success = b.expired(n, who)
		r.running = who &^ r.success
	case kindList:
		r = b.list(n, who, was)
	default:
		r = b.composite(n, who, was)
		for _, child := range n.children {
			b.halt(child, who&^r.running)
		}
	}
	b.forget(index, who)
	b.flags[2*index] |= r.success | r.running
	b.flags[2*index+1] |= who &^ r.success
	return r
}

func (b *block) composite(n *node, who, was lanes) (r result) {
	child := n.children[0]
	switch n.kind {
	case kindPersistent:
		return b.persistent(n, who)
	case kindParallel:
		return b.parallel(n, who, was)
	case kindBranch:
		return b.branch(n, who, was)
	case kindLoop:
		return b.loop(n, who, was)
	case kindObserve:
		ask := who &^ was
		if n.abort&AbortSelf != 0 {
			ask |= b.alerted(n, was)
		}
		holds := b.tick(child, ask).success
		b.halt(child, ask)
		return b.gate(n.children[1], who, who&^ask|holds)
	case kindCooldown:
		r = b.gate(child, who, was|b.expired(n, who&^was))
		b.stamp(n, r.success|was&^r.running)
	case kindTimeout:
		b.stamp(n, who&^was)
		r = b.gate(child, who, who&^b.expired(n, was))
	case kindLocked:
		r = b.gate(child, who, who*bit(b.open&n.lockBit != 0))
	default:
		inner := b.tick(child, who)
		r.running = inner.running
		r.add(n.onSuccess, inner.success)
		r.add(n.onFailure, inner.with(Failure, who))
	}
	return r
}

// halt interrupts a node and all below it, for those of who that are running it.
func (b *block) halt(index int, who lanes) {
	if who &= b.running(index); who == 0 {
		return
	}
	n := &b.nodes[index]
	for _, child := range n.children {
		b.halt(child, who)
	}
	if n.kind == kindCooldown {
		b.stamp(n, who)
	}
	b.end(index, who, Halted)
	b.forget(index, who)
}

func (b *block) end(index int, who lanes, how Status) {
	if n := &b.nodes[index]; who != 0 && (n.End != nil || n.Start != nil) {
		b.ends = b.appendCalls(b.ends, index, who, how)
	}
}

// gate runs a child for those who are admitted. The others fail, and their child shows as not tried.
func (b *block) gate(child int, who, admitted lanes) result {
	b.halt(child, who&^admitted)
	b.forget(child, who&^admitted)
	return b.tick(child, admitted)
}

func (b *block) condition(index int, who lanes) (holds lanes) {
	test := b.nodes[index].test
	b.store.seed = b.seed + uint64(index)
	for ; who != 0; who &= who - 1 {
		holds |= who & -who & -bit(test(&b.agents[who.first()]))
	}
	return holds
}

func (b *block) action(index int, who, was lanes) (r result) {
	n, due := &b.nodes[index], who
	if n.Start != nil {
		r.running = who &^ was
		b.starting[n.held-2*len(b.nodes)] |= r.running
		due = was & b.flags[n.held] // without hold, Start has refused
	}
	if n.Tick == nil {
		r.running |= due
		return r
	}
	b.store.seed = b.seed + uint64(index)
	for left := due; left != 0; left &= left - 1 {
		a, lane := &b.agents[left.first()], left&-left
		a.First = was&lane == 0
		status := n.Tick(a)
		r.success |= lane & -bit(status == Success)
		r.running |= lane & -bit(status == Running)
	}
	b.end(index, was&r.success, Success)
	b.end(index, was&r.with(Failure, due), Failure)
	return r
}

// list is the sequences and the selectors.
func (b *block) list(n *node, who, was lanes) (r result) {
	var waiting, settled lanes // for the child that they were running; on an earlier child
	if !n.reactive {
		waiting = was
	}
	going := who &^ waiting
	for _, child := range n.children {
		if going|was == 0 { // no one goes on, and no later child is running
			break
		}
		running := b.running(child)
		if was &^= running; running&settled != 0 {
			b.halt(child, settled)
		}
		going, waiting = going|waiting&running, waiting&^running
		trying := going
		if rival := b.nodes[child].rival; rival != nil {
			trying |= b.alerted(rival, waiting)
		}
		inner := b.tick(child, trying)
		stopped := trying &^ inner.with(n.goOn, trying)
		r = r.or(result{inner.success & stopped, inner.running})
		going, waiting, settled = going&^stopped, waiting&^stopped, settled|stopped
	}
	r.add(n.goOn, going)
	return r
}

// persistent keeps its place in the successes of its children.
func (b *block) persistent(n *node, who lanes) (r result) {
	complete := who & b.succeeded(n.children[len(n.children)-1])
	for _, child := range n.children {
		b.forget(child, complete)
		done := who & b.succeeded(child)
		inner := b.tick(child, who&^done)
		r.running |= inner.running
		who = done | inner.success
	}
	r.success = who
	return r
}

func (b *block) parallel(n *node, who, was lanes) (r result) {
	var successes, failures [blockSize]int16
	for _, child := range n.children {
		b.forget(child, who&^was)
		for lane := range (who & b.succeeded(child)).each() {
			successes[lane]++
		}
		for lane := range (who & b.failed(child)).each() {
			failures[lane]++
		}
	}
	r.running = who
	for _, child := range n.children {
		due := r.running &^ (b.succeeded(child) | b.failed(child))
		inner := b.tick(child, due)
		for lane := range (due &^ inner.running).each() {
			if inner.success>>lane&1 != 0 {
				successes[lane]++
			} else {
				failures[lane]++
			}
			if status := n.verdict(int(successes[lane]), int(failures[lane])); status != Running {
				r.running &^= 1 << lane
				r.add(status, 1<<lane)
			}
		}
	}
	return r
}

func (n *node) verdict(successes, failures int) Status {
	all := len(n.children)
	switch {
	case n.successes == 0 && successes+failures < all:
		return Running
	case n.successes > 0 && successes >= n.successes:
		return Success
	case failures >= n.failures || all-failures < n.successes:
		return Failure
	case n.successes == 0:
		return Success
	}
	return Running
}

func (b *block) branch(n *node, who, was lanes) result {
	then, otherwise := n.children[1], n.children[2]
	ask := who
	if !n.reactive {
		ask &^= was & (b.running(then) | b.running(otherwise))
	}
	answer := b.tick(n.children[0], ask)
	yes, no := answer.success|who&^ask&b.running(then), answer.with(Failure, ask)|who&^ask&b.running(otherwise)
	b.gate(otherwise, yes, 0)
	r := b.gate(then, yes|no, yes).or(b.tick(otherwise, no))
	r.running |= answer.running
	return r
}

// loop is Repeat and Retry. A round that ends in a later think than it began is followed by the next at once.
func (b *block) loop(n *node, who, was lanes) (r result) {
	child := n.children[0]
	for lane := range (who &^ was).each() {
		*b.word(n, lane) = 0
	}
	spent := b.spent(n, who, 0)
	for going := who &^ spent; going != 0; {
		resumed := b.running(child)
		inner := b.tick(child, going)
		again := inner.with(n.goOn, going)
		spent |= b.spent(n, again, 1)
		r = r.or(result{inner.success &^ again, inner.running | again&^spent&^resumed})
		going = again &^ spent & resumed
	}
	r.add(n.goOn, spent)
	return r
}

// spent counts some more rounds, and returns those who have had all theirs.
func (b *block) spent(n *node, who lanes, rounds uint32) (spent lanes) {
	for lane := range who.each() {
		if times, count := n.times.Get(&b.agents[lane]), b.word(n, lane); times != Forever {
			*count += rounds
			spent |= bit(int64(*count) >= int64(times)) << lane
		}
	}
	return spent
}
