package bt

import (
	"fmt"
	"maps"
	"strings"

	"github.com/throng/throng/internal/textfile"
)

// standardNodes returns those of BehaviorTree.CPP's own nodes that are supported.
func standardNodes() map[string]func(*Ports) Node {
	control := func(build func(...Node) Node) func(*Ports) Node {
		return func(p *Ports) Node { return build(p.Children()...) }
	}
	decorator := func(build func(Node) Node) func(*Ports) Node {
		return func(p *Ports) Node { return build(p.Child()) }
	}
	return map[string]func(*Ports) Node{
		"Sequence":           control(Sequence),
		"SequenceWithMemory": control(PersistentSequence),
		"SequenceStar":       control(PersistentSequence),
		"ReactiveSequence":   control(ReactiveSequence),
		"Fallback":           control(Selector),
		"ReactiveFallback":   control(ReactiveSelector),
		"IfThenElse":         func(p *Ports) Node { return branching(p, If) },
		"WhileDoElse":        func(p *Ports) Node { return branching(p, While) },
		"Parallel": func(p *Ports) Node {
			return Parallel(Constant[int](p, "success_count", "-1"), Constant[int](p, "failure_count", "1"), p.Children()...)
		},
		"ParallelAll": func(p *Ports) Node { return ParallelAll(Constant[int](p, "max_failures", "1"), p.Children()...) },

		"Inverter":                decorator(Invert),
		"ForceSuccess":            decorator(ForceSuccess),
		"ForceFailure":            decorator(ForceFailure),
		"KeepRunningUntilFailure": func(p *Ports) Node { return mapped("", Running, Failure, p.Child()) },
		"Repeat":                  func(p *Ports) Node { return counted(p, "num_cycles", Repeat(0, p.Child())) },
		"RetryUntilSuccessful":    func(p *Ports) Node { return counted(p, "num_attempts", Retry(0, p.Child())) },
		"Timeout":                 func(p *Ports) Node { return timed(p, "msec", Timeout(0, p.Child())) },
		"Delay":                   func(p *Ports) Node { return Sequence(timed(p, "delay_msec", Wait(0)), p.Child()) },

		"Sleep":           func(p *Ports) Node { return timed(p, "msec", Wait(0)) },
		"AlwaysSuccess":   func(*Ports) Node { return always(true) },
		"AlwaysFailure":   func(*Ports) Node { return always(false) },
		"Script":          script,
		"ScriptCondition": scriptCondition,
		"SetBlackboard":   setBlackboard,
	}
}

func builtins() map[string]func(*Ports) Node {
	makers := map[string]func(*Ports) Node{
		"Cooldown": func(p *Ports) Node { return timed(p, "msec", Cooldown(0, p.Child())) },
		"Locked":   func(p *Ports) Node { return Locked(p.word("lock"), p.Child()) },
		"Observe":  observer,
	}
	maps.Copy(makers, standardNodes())
	return makers
}

func always(holds bool) Node { return Condition("Always", func(*Agent) bool { return holds }) }

func branching(p *Ports, build func(condition, then, otherwise Node) Node) Node {
	if children := p.Children(); len(children) == 2 {
		return build(children[0], children[1], always(false).Named("no else"))
	}
	children := p.exactly(3)
	return build(children[0], children[1], children[2])
}

func counted(p *Ports, port string, n Node) Node {
	n.times = Input[int32](p, port)
	return n
}

func timed(p *Ports, port string, n Node) Node {
	n.time.msec = Input[int32](p, port)
	n.time.seconds = float32(n.time.msec.fixed) / 1000
	p.Refuse(n.check())
	return n
}

func observer(p *Ports) Node {
	word, names, children := p.text(port{"abort", "input", "string", "self"}), p.word("keys"), p.exactly(2)
	abort := map[string]Abort{"self": AbortSelf, "lower": AbortLower, "both": AbortBoth}[textfile.Fold(word)]
	if abort == 0 {
		p.fail("abort is %q, and must be self, lower or both", word)
	}
	p.bindKeys = func(n Node) error {
		for name := range strings.SplitSeq(names, ";") {
			to := p.scope.resolve(strings.Trim(name, "{} "))
			key := p.builder.board.byName[to.key]
			if key == nil && to.constant == "" {
				return fmt.Errorf("there is no key %q", name)
			}
			n.keys = append(n.keys, key)
		}
		return nil
	}
	return Observe(abort, children[0], children[1])
}
