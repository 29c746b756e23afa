package lsp

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

// FuzzStream checks that no input ends the reading early, and that all the server writes is well framed.
func FuzzStream(f *testing.F) {
	good := framed(`{"jsonrpc":"2.0","id":1,"method":"m","params":{"a":[1]}}`)
	for _, seed := range []string{
		good, good + good, framed("{"), framed("[]"), framed(""), "Content-Length: -1\r\n\r\n", "\r\n\r\n",
		"content-length:2\nContent-Type: x\n\n{}", framed(`{"id":"x","a":"` + strings.Repeat("a", 600) + `"}`),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		var out bytes.Buffer
		in := strings.NewReader(input)
		s := newStream(in, &out)
		s.limit = 512
		for {
			message, _, err := s.Read(t.Context())
			if err != nil {
				break
			}
			if message == nil {
				t.Fatal("neither a message nor an error")
			}
		}
		if unread := in.Len() + s.in.Buffered(); unread > 0 {
			t.Fatalf("gave up with %d bytes unread", unread)
		}
		s.out.flush(patience)
		var complaints bytes.Buffer
		replies := newStream(&out, &complaints)
		for {
			message, _, err := replies.Read(t.Context())
			if replies.out.flush(patience); errors.Is(err, io.EOF) && complaints.Len() == 0 {
				return
			}
			if reply, ok := message.(*jsonrpc2.Response); err != nil || ok && reply.Err() == nil {
				t.Fatalf("a refusal reads back as %v, %v, %s", message, err, &complaints)
			}
		}
	})
}
