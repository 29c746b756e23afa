<?php
// Reads a JSON list of files, and prints for each its tokens and the text that it prints, or null if it does not parse.

function meaning(array $file): ?string
{
    try {
        $tokens = PhpToken::tokenize($file['source'], TOKEN_PARSE);
    } catch (CompileError) {
        return null;
    }
    $out = '';
    foreach ($tokens as $token) {
        if ($token->is(T_INLINE_HTML)) {
            $out .= $token->text;
        } elseif (!$token->isIgnorable() && !$token->is(T_CLOSE_TAG)) {
            $out .= "\0$token->text\0";
        }
    }
    return base64_encode($out);
}

echo json_encode(array_map('meaning', json_decode(stream_get_contents(STDIN), true)));
