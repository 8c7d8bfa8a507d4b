// Lockstep is a battle between two processes that send each other only their orders. The guest joins late,
// from a snapshot. Both compare hashes at every tick.
//
//	go run ./examples/lockstep                         # a host, which starts its own guest
//	go run ./examples/lockstep -listen 127.0.0.1:7777  # or each by hand
//	go run ./examples/lockstep -join 127.0.0.1:7777
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"time"

	"github.com/throng/throng/kernel"
)

type options struct {
	ticks, joinAt, meddleAt uint64
	pace                    time.Duration
	workers                 int
	version                 uint
	record                  string
	out                     io.Writer
}

func main() {
	o := options{out: os.Stdout}
	listen := flag.String("listen", "", "host a game at this `address`")
	join := flag.String("join", "", "join the game at this `address`")
	flag.Uint64Var(&o.ticks, "ticks", 400, "the host's length of the game")
	flag.Uint64Var(&o.joinAt, "join-at", 100, "the `tick` at which the host waits for its guest")
	flag.DurationVar(&o.pace, "pace", 0, "the least time for a tick, such as 50ms")
	flag.IntVar(&o.workers, "workers", 0, "threads; the peers need not agree")
	flag.StringVar(&o.record, "record", "", "write a replay to this new `file`")
	flag.UintVar(&o.version, "claim-version", kernel.SimulationVersion, "claim this simulation version, to see a refusal")
	flag.Uint64Var(&o.meddleAt, "meddle-at", 0, "heal a unit on this peer alone at this `tick`, to see a desync")
	flag.Parse()

	var err error
	switch {
	case *join != "":
		err = o.guest(*join)
	case *listen != "":
		err = o.host(*listen, func(net.Addr) error { return nil })
	default:
		err = o.both()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "lockstep:", err)
		os.Exit(1)
	}
}

func (o options) both() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	guest := exec.Command(self, "-workers", "1", "-join")
	guest.Stdout, guest.Stderr = o.out, os.Stderr
	err = o.host("127.0.0.1:0", func(address net.Addr) error {
		guest.Args = append(guest.Args, address.String())
		return guest.Start()
	})
	if guest.Process != nil {
		err = errors.Join(err, guest.Wait())
	}
	return err
}

func (o options) host(address string, listening func(net.Addr) error) error {
	if o.joinAt > o.ticks {
		return fmt.Errorf("a guest cannot join at tick %d of %d", o.joinAt, o.ticks)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	fmt.Fprintln(o.out, "host: listening on", listener.Addr())
	if err := listening(listener.Addr()); err != nil {
		return err
	}
	g, err := newGame(o.workers)
	if err != nil {
		return err
	}
	return o.run(g, hostTeam, func(p *peer) error {
		if err := p.playUntil(o.joinAt); err != nil {
			return err
		}
		if err := p.admit(listener); err != nil {
			return err
		}
		return p.finish(o.ticks)
	})
}

func (o options) guest(address string) error {
	conn, err := net.DialTimeout("tcp", address, patience)
	if err != nil {
		return err
	}
	defer conn.Close()
	host := &link{conn: conn}
	snapshot, ticks, err := host.ask(uint64(o.version))
	if err != nil {
		return err
	}
	g, err := openGame(snapshot, o.workers)
	if err != nil {
		return err
	}
	fmt.Fprintf(o.out, "guest: joined at tick %d, from a snapshot of %d bytes\n", g.Tick(), host.received)
	return o.run(g, guestTeam, func(p *peer) error {
		if err := p.connect(host); err != nil {
			return err
		}
		return p.finish(ticks)
	})
}
