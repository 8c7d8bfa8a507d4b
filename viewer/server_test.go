package viewer

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
)

func TestOnlyItsOwnPageIsAnswered(t *testing.T) {
	v := must(New(field(t), Config{Addr: ":0"}))
	defer v.Close()
	if !strings.HasPrefix(v.URL(), "http://127.0.0.1:") {
		t.Fatalf("without a host it listens at %s", v.URL())
	}
	own := strings.TrimSuffix(v.URL(), "/")
	for _, c := range []struct {
		host, origin, site, dest string
		allowed                  bool
	}{
		{allowed: true},
		{origin: own, site: "same-origin", allowed: true},
		{host: "LocalHost:9000", origin: "http://localhost:9000", allowed: true},
		{host: "[::1]:9000", allowed: true},
		{site: "cross-site", dest: "document", allowed: true},
		{site: "cross-site", dest: "script"},
		{site: "same-site", dest: "iframe"},
		{origin: "http://other.example"},
		{origin: "http://127.0.0.1:1"},
		{origin: "null"},
		{host: "other.example", origin: "http://other.example"},
		{host: "localhost.other.example"},
		{host: "192.0.2.1"},
	} {
		header := http.Header{"Origin": {c.origin}, "Sec-Fetch-Site": {c.site}, "Sec-Fetch-Dest": {c.dest}}
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, v.URL(), nil))
		request.Header, request.Host = header, c.host
		response, err := http.DefaultClient.Do(request)
		check(err)
		page := string(must(io.ReadAll(response.Body)))
		check(response.Body.Close())
		conn, _, err := websocket.Dial(t.Context(), v.URL()+"stream", &websocket.DialOptions{Host: c.host, HTTPHeader: header}) //nolint:bodyclose // Dial does
		if strings.Contains(page, "<canvas") != c.allowed || (response.StatusCode == http.StatusForbidden) == c.allowed || (err == nil) != c.allowed {
			t.Errorf("%+v: the page gave %s, and the stream %v", c, response.Status, err)
		}
		if err == nil {
			_ = conn.CloseNow()
		}
	}
}

func TestBrowsersAreLimitedAndForgotten(t *testing.T) {
	v := start(t, field(t), Config{})
	first, _ := watch(t, v)
	for range maxBrowsers - 1 {
		watch(t, v)
	}
	extra := dial(t, v)
	if _, _, err := extra.conn.Read(extra.ctx); websocket.CloseStatus(err) != websocket.StatusTryAgainLater {
		t.Errorf("one browser too many got %v", err)
	}
	check(first.conn.Write(first.ctx, websocket.MessageText, []byte("not JSON")))
	for len(v.sessions) == maxBrowsers && first.ctx.Err() == nil {
		v.Update()
		time.Sleep(time.Millisecond)
	}
	if len(v.sessions) != maxBrowsers-1 {
		t.Errorf("%d browsers are left", len(v.sessions))
	}
}
