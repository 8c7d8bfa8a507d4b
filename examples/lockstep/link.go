package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/throng/throng/kernel"
)

const (
	patience    = 30 * time.Second
	maxTurn     = 1 << 16 // bytes
	maxSnapshot = 1 << 26
)

// packet is a number and some bytes. What they mean follows from the order of packets:
//
//	guest: its simulation version
//	host:  its simulation version; then, if they agree, the game's length and a snapshot
//	both:  for each tick, a hash and orders
type packet struct {
	number uint64
	data   []byte
}

type link struct {
	conn           net.Conn
	sent, received int // bytes
}

const headerSize = 12

func (l *link) send(p packet) error {
	header := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, p.number), uint32(len(p.data)))
	if err := l.conn.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	n, err := l.conn.Write(append(header, p.data...))
	l.sent += n
	return err
}

func (l *link) receive(limit uint32) (packet, error) {
	var header [headerSize]byte
	if err := l.conn.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return packet{}, err
	}
	if _, err := io.ReadFull(l.conn, header[:]); err != nil {
		return packet{}, fmt.Errorf("the other peer has gone: %w", err)
	}
	size := binary.LittleEndian.Uint32(header[8:])
	if size > limit {
		return packet{}, fmt.Errorf("a packet of %d bytes is over the limit of %d", size, limit)
	}
	p := packet{binary.LittleEndian.Uint64(header[:]), make([]byte, size)}
	n, err := io.ReadFull(l.conn, p.data)
	l.received += headerSize + n
	return p, err
}

// greet exchanges simulation versions.
func (l *link) greet(version uint64) error {
	sendErr := l.send(packet{number: version})
	theirs, err := l.receive(0)
	if err := errors.Join(sendErr, err); err != nil {
		return err
	}
	if theirs.number != version {
		return fmt.Errorf("the other peer has simulation version %d, and this one %d", theirs.number, version)
	}
	return nil
}

// ask is the guest's side of joining.
func (l *link) ask(version uint64) (snapshot *kernel.Snapshot, ticks uint64, err error) {
	if err := l.greet(version); err != nil {
		return nil, 0, err
	}
	welcome, err := l.receive(maxSnapshot)
	if err != nil {
		return nil, 0, err
	}
	snapshot = new(kernel.Snapshot)
	return snapshot, welcome.number, snapshot.UnmarshalBinary(welcome.data)
}

// welcome is the host's.
func (l *link) welcome(version uint64, w *kernel.World, ticks uint64) error {
	if err := l.greet(version); err != nil {
		return err
	}
	var snapshot kernel.Snapshot
	if err := w.Save(&snapshot); err != nil {
		return err
	}
	data, err := snapshot.MarshalBinary()
	if err != nil {
		return err
	}
	return l.send(packet{ticks, data})
}

// hangUp lets the other peer read all that was sent: closing a socket with unread bytes would reset it.
func (l *link) hangUp() {
	if tcp, ok := l.conn.(*net.TCPConn); ok && tcp.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, tcp) // until it hangs up too, or the last deadline
	}
	_ = l.conn.Close()
}
