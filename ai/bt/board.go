package bt

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/mind"
)

// Who is the agent that a tree is run for.
// [ai.Agent] has the fields.
type Who = ai.Agent

// Agent is what a leaf is given. It is valid until the leaf returns.
type Agent struct {
	Who
	// First tells an action's Tick that the action was not running before. It means nothing elsewhere.
	First bool

	at    int // where the agent's words begin
	store *store
}

// store is what the Agents of one caller share.
type store struct {
	tree  *Tree
	words *[]uint32 // a hook may add agents, which moves them
	seed  uint64    // of the leaf that is being called
}

// Random returns a number in [0, 1) that depends only on the seed, the leaf, the tick, the agent and draw.
func (a *Agent) Random(draw int) float32 {
	who := uint64(a.ID)
	if who == 0 {
		who = uint64(a.Row)
	}
	return mind.Random(a.store.seed^uint64(draw)<<32, a.Tick, who)
}

func (a *Agent) place(e *entry) unsafe.Pointer {
	if tree := a.store.tree; e.board != tree.board || e.at >= tree.boardWords {
		panic("bt: the key was not on the tree's Board when that was compiled")
	}
	return unsafe.Pointer(&(*a.store.words)[a.at+e.at])
}

// Board is the layout of a blackboard: each agent has its own value for every key. Set it up on one
// goroutine, and make all keys before compiling the trees that use them.
type Board struct {
	entries []*entry
	byName  map[string]*entry
	words   int
	texts   []string
	textIDs map[string]Text
}

// entry is where a key's value lies.
type entry struct {
	board   *Board
	name    string
	typ     reflect.Type
	at      int    // in words
	size    int    // in bytes
	changed int    // the word that notes changes, which 32 keys share
	bit     uint32 // in that word
}

// NewBoard returns a Board with no keys.
func NewBoard() *Board {
	return &Board{byName: map[string]*entry{}, texts: []string{""}, textIDs: map[string]Text{"": 0}}
}

// Text stands for a string on a blackboard, which holds only plain data. Zero is the empty string.
type Text uint32

// Text returns the Text for a string. Call it only while setting up, in the same order on all peers.
func (b *Board) Text(s string) Text {
	text, known := b.textIDs[s]
	if !known {
		text = Text(len(b.texts))
		b.texts, b.textIDs[s] = append(b.texts, s), text
	}
	return text
}

// Lookup undoes [Board.Text].
func (b *Board) Lookup(text Text) string {
	if uint64(text) >= uint64(len(b.texts)) {
		return ""
	}
	return b.texts[text]
}

// Key names a value of type T on each agent's blackboard. The value starts at zero.
type Key[T any] struct {
	entry *entry // nil for a constant
	fixed T
}

// AnyKey is a Key of any type.
type AnyKey interface{ place() *entry }

func (k Key[T]) place() *entry { return k.entry }

// String returns the key's name, or the value of a port that was given a constant.
func (k Key[T]) String() string {
	if k.entry == nil {
		return fmt.Sprint(k.fixed)
	}
	return k.entry.name
}

func constant[T any](value T) Key[T] { return Key[T]{fixed: value} }

// NewKey returns the key of a name, which it adds to the board if need be. It panics if the name has another
// type, or if T is not plain data without padding.
func NewKey[T any](b *Board, name string) Key[T] {
	e, err := b.entry(name, reflect.TypeFor[T]())
	if err != nil {
		panic("bt: " + err.Error())
	}
	return Key[T]{entry: e}
}

func (b *Board) entry(name string, typ reflect.Type) (*entry, error) {
	if e, known := b.byName[name]; known {
		if e.typ != typ {
			return nil, fmt.Errorf("key %q holds a %v, and cannot also hold a %v", name, e.typ, typ)
		}
		return e, nil
	}
	if !packed(typ) {
		return nil, fmt.Errorf("key %q: %v must be numbers and booleans of fixed size, with no pointer and no padding", name, typ)
	}
	e := &entry{board: b, name: name, typ: typ, size: int(typ.Size()), changed: b.words, bit: 1 << (len(b.entries) % 32)}
	if e.bit == 1 {
		b.words++
	} else {
		e.changed = b.entries[len(b.entries)-1].changed
	}
	e.at = b.words
	b.words += (e.size + 3) / 4
	b.entries, b.byName[name] = append(b.entries, e), e
	return e, nil
}

// packed reports whether every byte of a type is data. Go leaves padding undefined, which would upset the hash.
func packed(typ reflect.Type) bool {
	switch typ.Kind() {
	case reflect.Int, reflect.Uint:
		return true
	case reflect.Pointer, reflect.Slice, reflect.Interface:
		return false
	}
	return typ.Size() > 0 && binary.Size(reflect.Zero(typ).Interface()) == int(typ.Size())
}

// checkpoint returns a function that undoes whatever is added from now on.
func (b *Board) checkpoint() (undo func()) {
	entries, words, texts := len(b.entries), b.words, len(b.texts)
	return func() {
		for _, e := range b.entries[entries:] {
			delete(b.byName, e.name)
		}
		for _, s := range b.texts[texts:] {
			delete(b.textIDs, s)
		}
		b.entries, b.words, b.texts = b.entries[:entries], words, b.texts[:texts]
	}
}

// Get returns an agent's value.
func (k Key[T]) Get(a *Agent) T {
	if k.entry == nil || a == nil {
		return k.fixed
	}
	return *(*T)(a.place(k.entry))
}

// Set changes an agent's value. If that differs from the old one, observers of the key ask again at the next think.
func (k Key[T]) Set(a *Agent, value T) {
	if k.entry != nil && a != nil {
		k.entry.write(a, bytesOf(&value))
	}
}

func (e *entry) bytes(a *Agent) []byte { return unsafe.Slice((*byte)(a.place(e)), e.size) }

func (e *entry) write(a *Agent, value []byte) {
	if own := e.bytes(a); string(own) != string(value) {
		copy(own, value)
		(*a.store.words)[a.at+e.changed] |= e.bit
	}
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}
