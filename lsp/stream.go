package lsp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

const (
	// maxMessage is the size of the largest message body that is read.
	maxMessage = 256 << 20
	// keptBuffer bounds the storage that one large message leaves behind.
	keptBuffer = 256 << 10
)

// stream frames messages. Unlike the library's own, it answers a bad frame with the protocol's error and
// reads on, so Read fails only when the input does.
type stream struct {
	in    *bufio.Reader
	body  bytes.Buffer
	limit int64

	out *output
}

func newStream(in io.Reader, out io.Writer) *stream {
	return &stream{in: bufio.NewReaderSize(in, 64<<10), out: newOutput(out), limit: maxMessage}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	message, size, err := s.next(ctx)
	if err != nil {
		s.out.endInput()
	}
	return message, size, err
}

func (s *stream) next(ctx context.Context) (jsonrpc2.Message, int64, error) {
	// The last message has often woken a scan. This thread is running, and starts it sooner than one that sleeps.
	if s.in.Buffered() == 0 {
		runtime.Gosched()
	}
	for {
		if s.body.Cap() > keptBuffer {
			s.body = bytes.Buffer{}
		}
		size, err := s.readHeader(ctx)
		if err != nil {
			return nil, 0, err
		}
		if size > s.limit {
			if err := s.skipOversized(ctx, size); err != nil {
				return nil, 0, err
			}
			continue
		}
		body, err := s.readBody(size)
		if err != nil {
			return nil, 0, err
		}
		// The envelope scanner only matches brackets inside params, so it passes some malformed JSON.
		if !jsontext.Value(body).IsValid(lenientJSON...) {
			s.refuse(ctx, jsonrpc2.ID{}, jsonrpc2.ParseError, "the message is not valid JSON")
			continue
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err != nil {
			s.refuse(ctx, requestID(body), jsonrpc2.InvalidRequest, "the message is not a JSON-RPC 2.0 request, notification or response")
			continue
		}
		return message, size, nil
	}
}

// lenientJSON lets through the lone surrogates and stray bytes that a buffer can hold.
var lenientJSON = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// lengthIn reads the field at the end of a line. After a frame with a wrong length, the rest of that frame's
// body comes before the next header on the same line.
func lengthIn(line []byte) (size int64, ok bool) {
	const name, tooLarge = "content-length", 1e18
	colon := bytes.LastIndexByte(line, ':')
	value, err := strconv.ParseUint(string(bytes.TrimSpace(line[colon+1:])), 10, 63)
	return int64(value), err == nil && value < tooLarge && colon >= len(name) && bytes.EqualFold(line[colon-len(name):colon], []byte(name))
}

// readHeader returns the length of the next body, skipping whatever lies before a usable header.
func (s *stream) readHeader(ctx context.Context) (int64, error) {
	size, sawField := int64(-1), false
	for {
		line, err := s.readLineEnd()
		if err != nil {
			return 0, err
		}
		switch {
		case len(bytes.TrimSpace(line)) > 0:
			sawField = true
			if length, ok := lengthIn(line); ok {
				size = length
			}
		case size >= 0:
			return size, nil
		case sawField:
			sawField = false
			s.refuse(ctx, jsonrpc2.ID{}, jsonrpc2.ParseError, "the message has no valid Content-Length header")
		}
	}
}

// readLineEnd reads one line, and returns as much of its end as can hold a header field.
func (s *stream) readLineEnd() ([]byte, error) {
	const kept = 128
	var before []byte
	for {
		line, err := s.in.ReadSlice('\n')
		if before != nil {
			line = append(before, line...)
		}
		line = line[max(0, len(line)-kept):]
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
		before = bytes.Clone(line)
	}
}

// readBody grows its buffer as bytes arrive, so that a header alone reserves little memory.
func (s *stream) readBody(size int64) ([]byte, error) {
	s.body.Reset()
	s.body.Grow(int(min(size, 16<<20)) + bytes.MinRead)
	_, err := io.CopyN(&s.body, s.in, size)
	return s.body.Bytes(), err
}

// skipOversized refuses a message as soon as its start is in, then drops the rest without storing it.
func (s *stream) skipOversized(ctx context.Context, size int64) error {
	_, _ = s.in.Peek(1) // A failure comes back from the copy below.
	head, _ := s.in.Peek(int(min(int64(s.in.Buffered()), size)))
	message := "a message of " + strconv.FormatInt(size, 10) + " bytes is over the limit of 256 MiB"
	s.refuse(ctx, requestID(head), jsonrpc2.InvalidRequest, message)
	// Editors only log an error that answers no request, and the message was most likely a file's text.
	if params, err := protocol.Marshal(&protocol.ShowMessageParams{
		Type: protocol.MessageTypeWarning, Message: "vyred: " + message + ", so its text is not scanned.",
	}); err == nil {
		_, _ = s.Write(ctx, jsonrpc2.NewNotification("window/showMessage", params))
	}
	_, err := io.CopyN(io.Discard, s.in, size)
	return err
}

// requestID finds the ID in the start of a message that cannot be decoded as a whole.
func requestID(head []byte) jsonrpc2.ID {
	decoder := jsontext.NewDecoder(bytes.NewReader(head), lenientJSON...)
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return jsonrpc2.ID{}
	}
	for {
		name, err := decoder.ReadToken()
		if err != nil || name.Kind() != '"' {
			return jsonrpc2.ID{}
		}
		isID := name.String() == "id"
		value, err := decoder.ReadValue()
		if err != nil {
			return jsonrpc2.ID{}
		}
		if isID {
			return parseID(value)
		}
	}
}

// parseID returns the null ID for a value that is neither an integer nor a string.
func parseID(value []byte) jsonrpc2.ID {
	if number, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return jsonrpc2.NewNumberID(number)
	}
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return jsonrpc2.NewStringID(string(text))
	}
	return jsonrpc2.ID{}
}

// refuse ignores a failed write: the peer is then gone, and the next read says so.
func (s *stream) refuse(ctx context.Context, id jsonrpc2.ID, code jsonrpc2.Code, message string) {
	_, _ = s.Write(ctx, jsonrpc2.NewResponse(id, nil, jsonrpc2.NewError(code, message)))
}

// Write queues header and body as one frame, which is one wake-up for the editor. It never waits.
func (s *stream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	const room, usual = len("Content-Length: 9223372036854775807\r\n\r\n"), 512
	size := usual
	if response, ok := message.(*jsonrpc2.Response); ok {
		size += len(response.Result())
	}
	frame := jsonrpc2.AppendMessage(make([]byte, room, size), message)
	header := "Content-Length: " + strconv.Itoa(len(frame)-room) + "\r\n\r\n"
	frame = frame[room-len(header):]
	copy(frame, header)
	return int64(len(frame)), s.out.add(frame)
}

// Close leaves the reader and writer to their owner.
func (s *stream) Close() error { return nil }

// codec encodes params and results with the protocol package, which knows its union types.
type codec struct{}

// encodedJSON is a result that needs no more encoding.
type encodedJSON []byte

func (codec) Marshal(v any) ([]byte, error) {
	if encoded, ok := v.(encodedJSON); ok {
		return encoded, nil
	}
	return protocol.Marshal(v)
}

func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
