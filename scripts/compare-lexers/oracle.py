"""Prints the strings and comments that tokenize finds. See main.go for the format."""

import io
import sys
import tokenize
import warnings


def spans(data):
    encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    offset = 0
    if encoding == "utf-8-sig":
        encoding, offset = "utf-8", 3
    lines, starts = [], []
    for line in data[offset:].splitlines(keepends=True):
        lines.append(line.decode(encoding))
        starts.append(offset)
        offset += len(line)

    def at(row, column):
        return starts[row - 1] + len(lines[row - 1][:column].encode(encoding))

    # What is open: an f-string, a format spec, a replacement field or a bracket inside one.
    stack, text_start = [], 0
    for token in tokenize.generate_tokens(iter(lines).__next__):
        top = stack[-1] if stack else None
        symbol = token.string if token.type == tokenize.OP else None
        if token.type == tokenize.COMMENT:
            yield "c", at(*token.start), at(*token.end)
        elif token.type == tokenize.STRING:
            yield "s", at(*token.start), at(*token.end)
        elif token.type == tokenize.FSTRING_START:
            stack.append("f-string")
            text_start = at(*token.start)
        elif top in ("f-string", "spec"):
            if symbol or token.type == tokenize.FSTRING_END:
                yield "s", text_start, at(*token.end)
                text_start = at(*token.end)
                if symbol == "{":
                    stack.append("field")
                else:
                    stack.pop()
        elif top and symbol in ("(", "[", "{"):
            stack.append("bracket")
        elif top and symbol in (")", "]", "}"):
            stack.pop()
            text_start = at(*token.start)
        elif top == "field" and symbol == ":":
            stack[-1] = "spec"
            text_start = at(*token.end)


warnings.simplefilter("ignore")
for path in sys.stdin.read().splitlines():
    with open(path, "rb") as file:
        try:
            print(*(part for span in list(spans(file.read())) for part in span))
        except (SyntaxError, UnicodeError, tokenize.TokenError) as error:
            print("!" + ascii(error))
