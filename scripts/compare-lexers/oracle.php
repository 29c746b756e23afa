<?php
// Prints the strings, comments and text that token_get_all finds. See main.go for the format.

function spans(string $source): string
{
    // The kind of each open brace: a string for that of an interpolation, or else none.
    $open = [];
    $spans = '';
    $at = 0;
    foreach (@token_get_all($source) as $token) {
        [$id, $text] = is_array($token) ? $token : [$token, $token];
        $kind = match ($id) {
            T_COMMENT, T_DOC_COMMENT => 'c',
            T_INLINE_HTML => 't',
            T_CONSTANT_ENCAPSED_STRING, T_ENCAPSED_AND_WHITESPACE, T_START_HEREDOC, T_END_HEREDOC,
            T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES, '"', 'b"', 'B"', '`' => 's',
            '}' => array_pop($open),
            default => null,
        };
        if (in_array($id, ['{', T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES], true)) {
            $open[] = $kind;
        }
        $end = $at + strlen($text);
        if ($kind !== null) {
            $spans .= "$kind $at $end ";
        }
        $at = $end;
    }
    return $spans;
}

while (($path = fgets(STDIN)) !== false) {
    $source = file_get_contents(rtrim($path, "\n"));
    // The engine prints a byte order mark, which vyred calls whitespace.
    echo spans(str_starts_with($source, "\u{FEFF}") ? '   ' . substr($source, 3) : $source), "\n";
}
