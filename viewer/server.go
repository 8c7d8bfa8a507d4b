package viewer

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const (
	defaultAddr = "127.0.0.1:7117"
	maxBrowsers = 16
)

//go:embed web
var embedded embed.FS

// server is the side of a Viewer that runs on other goroutines. It never sees the World.
type server struct {
	url      string
	hostname string // as the game gave it
	http     http.Server
	files    http.Handler
	ctx      context.Context
	stop     context.CancelCauseFunc

	inbox chan message
	wake  chan struct{} // there is a message, or a spare buffer
	seats chan struct{} // holds one for each browser
}

// link is the connection to one browser. Its one buffer goes from spare through frames to the socket,
// and back once the browser has drawn it. So no frame is made for a browser that is behind.
type link struct{ spare, frames chan []byte }

type event uint8

const (
	joined event = iota
	commanded
	left
)

type message struct {
	event   event
	from    *link
	command *command
}

func listen(addr string) (*server, error) {
	host, port, err := net.SplitHostPort(cmp.Or(addr, defaultAddr))
	if err != nil {
		return nil, fmt.Errorf("viewer: %w; write it like %s", err, defaultAddr)
	}
	host = cmp.Or(host, "127.0.0.1")
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil && addr == "" {
		listener, err = net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	if err != nil {
		return nil, fmt.Errorf("viewer: %w", err)
	}
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	web, _ := fs.Sub(embedded, "web")
	s := &server{
		url: "http://" + net.JoinHostPort(host, port) + "/", hostname: host, files: http.FileServerFS(web),
		inbox: make(chan message, 256), wake: make(chan struct{}, 1), seats: make(chan struct{}, maxBrowsers),
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.http.Handler, s.http.ReadHeaderTimeout = s, 10*time.Second
	go func() { s.stop(s.http.Serve(listener)) }()
	return s, nil
}

func (s *server) close() error {
	s.stop(nil)
	return s.http.Close()
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !s.isOwnHost(r):
		http.Error(w, "the viewer does not answer to this host name; open "+s.url, http.StatusForbidden)
	case isFromOtherOrigin(r):
		http.Error(w, "the viewer does not answer other sites", http.StatusForbidden)
	case r.URL.Path == "/stream":
		s.stream(w, r)
	default:
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'")
		h.Set("Cache-Control", "no-cache")
		s.files.ServeHTTP(w, r)
	}
}

// isOwnHost defeats a site that points its own name at this machine. Any port will do, for tunnels.
func (s *server) isOwnHost(r *http.Request) bool {
	name := (&url.URL{Host: r.Host}).Hostname()
	if ip := net.ParseIP(name); ip != nil {
		local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		return ip.IsLoopback() || ok && ip.Equal(local.IP)
	}
	return strings.EqualFold(name, "localhost") || strings.EqualFold(name, s.hostname)
}

// isFromOtherOrigin lets another site link to the page, but not read or use it.
func isFromOtherOrigin(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		return !strings.EqualFold(origin, "http://"+r.Host)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}

// stream serves a browser until it leaves.
func (s *server) stream(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered.
	}
	defer func() { _ = conn.CloseNow() }()
	select {
	case s.seats <- struct{}{}:
		defer func() { <-s.seats }()
	default:
		_ = conn.Close(websocket.StatusTryAgainLater, fmt.Sprintf("%d browsers are watching already", maxBrowsers))
		return
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	l, drawn := &link{spare: make(chan []byte, 1), frames: make(chan []byte, 1)}, make(chan struct{}, 1)
	l.spare <- nil
	go func() {
		defer cancel()
		s.sendFrames(ctx, conn, l, drawn)
	}()
	s.post(message{event: joined, from: l})
	defer s.post(message{event: left, from: l})
	for {
		c := new(command)
		if wsjson.Read(ctx, conn, c) != nil {
			return
		}
		if c.Do == "drawn" {
			notify(drawn)
		} else {
			s.post(message{commanded, l, c})
		}
	}
}

func (s *server) sendFrames(ctx context.Context, conn *websocket.Conn, l *link, drawn <-chan struct{}) {
	for {
		var frame []byte
		select {
		case frame = <-l.frames:
		case <-ctx.Done():
			return
		}
		if conn.Write(ctx, websocket.MessageBinary, frame) != nil {
			return
		}
		select {
		case <-drawn:
		case <-ctx.Done():
			return
		}
		l.spare <- frame
		notify(s.wake)
	}
}

func (s *server) post(m message) {
	select {
	case s.inbox <- m:
		notify(s.wake)
	case <-s.ctx.Done():
	}
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
