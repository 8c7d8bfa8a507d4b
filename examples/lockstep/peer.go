package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/replay"
	"github.com/throng/throng/wire"
)

// delay is how many ticks after it was given an order is carried out, which gives it time to travel.
const delay = 3

// peer plays one side. A turn is a packet of the hash when it was made, and of the orders given then.
type peer struct {
	options
	*game
	team   kernel.Team
	turns  []packet // its own that are not yet carried out, oldest first
	other  *link    // nil while the host is alone
	joined uint64   // the tick
}

var names = [...]string{hostTeam: "host", guestTeam: "guest"}

// run plays a game, records it if asked to, and closes it.
func (o options) run(g *game, team kernel.Team, play func(*peer) error) (err error) {
	defer g.Close()
	if o.record != "" {
		file, openErr := os.OpenFile(o.record, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		recorder, recordErr := replay.Record(g.World, file, replay.Options{Label: "lockstep " + names[team]})
		if recordErr != nil {
			return recordErr
		}
		defer func() { err = errors.Join(err, recorder.Close()) }()
	}
	return play(&peer{options: o, game: g, team: team, turns: make([]packet, delay)})
}

// admit waits for a guest that it can play with.
func (p *peer) admit(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		guest := &link{conn: conn}
		if err = guest.welcome(uint64(p.version), p.World, p.ticks); err == nil {
			return p.connect(guest)
		}
		fmt.Fprintln(p.out, "host: refused a guest:", err)
		_ = conn.Close() // there is no more to say to it
	}
}

// connect sends the turns under way, which are not in the snapshot.
func (p *peer) connect(other *link) (err error) {
	p.other, p.joined, other.sent = other, p.Tick(), 0
	for _, turn := range p.turns {
		err = errors.Join(err, other.send(turn))
	}
	return err
}

func (p *peer) playUntil(tick uint64) error {
	for p.Tick() < tick {
		due := time.After(p.pace)
		if p.meddleAt > 0 && p.Tick() == p.meddleAt {
			p.health.Rows()[0] += 100
		}
		if err := p.give(p.input(p.team)); err != nil {
			return err
		}
		orders, err := p.take(p.Tick())
		if err != nil {
			return err
		}
		for team, message := range orders {
			if err := p.obey(kernel.Team(team), message); err != nil {
				return err
			}
		}
		p.Step()
		<-due
	}
	return nil
}

// give makes this tick's turn.
func (p *peer) give(calls []kernel.Call) error {
	message, err := wire.Append(nil, calls...)
	if err != nil {
		return err
	}
	turn := packet{p.Hash(), message}
	if p.turns = append(p.turns, turn); p.other == nil {
		return nil
	}
	return p.other.send(turn)
}

// take waits for the other peer's turn for a tick, and returns the orders of both, by team.
func (p *peer) take(tick uint64) (orders [2][]byte, err error) {
	own := p.turns[0]
	if p.turns, orders[p.team] = p.turns[1:], own.data; p.other == nil {
		return orders, nil
	}
	theirs, err := p.other.receive(maxTurn)
	if err == nil && tick >= p.joined+delay && theirs.number != own.number {
		err = fmt.Errorf("desync at tick %d: the hash is %016x here and %016x there", tick-delay, own.number, theirs.number)
	}
	orders[1-p.team] = theirs.data
	return orders, err
}

// obey takes a peer's own orders from the same bytes as the other's, so that both do exactly the same.
func (p *peer) obey(team kernel.Team, message []byte) error {
	calls, err := wire.Decode(message)
	if err != nil {
		return fmt.Errorf("the %s's orders: %w", names[team], err)
	}
	for _, call := range calls {
		_, _ = p.Do(call.Only(p.commands(team))) // what one World refuses, so does the other
	}
	return nil
}

// finish plays to the end, and checks the hashes that are still under way.
func (p *peer) finish(ticks uint64) error {
	defer p.other.hangUp()
	err := p.playUntil(ticks)
	if err == nil {
		err = p.give(nil)
	}
	for tick := ticks; err == nil && len(p.turns) > 0; tick++ {
		_, err = p.take(tick)
	}
	if err == nil {
		fmt.Fprintf(p.out, "%s: in step at tick %d with %d units left, hash %016x; sent %d bytes of turns\n",
			names[p.team], p.Tick(), p.Len(), p.Hash(), p.other.sent)
	}
	return err
}
