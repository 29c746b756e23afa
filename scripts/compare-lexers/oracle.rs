//! A procedural macro that prints the strings and comments that rustc's lexer finds in its input, which is
//! a file's text from the start of a line. See main.go for the format.
//!
//! A macro is given no plain comments: they are what lies between its tokens.

extern crate proc_macro;
use proc_macro::{Span, TokenStream, TokenTree};

/// Collects each token's span, and whether it is a string or a character.
fn flatten(stream: impl Iterator<Item = TokenTree>, tokens: &mut Vec<(Span, bool)>) {
    for tree in stream {
        match tree {
            TokenTree::Group(group) => {
                tokens.push((group.span_open(), false));
                flatten(group.stream().into_iter(), tokens);
                tokens.push((group.span_close(), false));
            }
            TokenTree::Literal(literal) => tokens.push((literal.span(), literal.to_string().contains(['"', '\'']))),
            other => tokens.push((other.span(), false)),
        }
    }
}

/// Takes a file's path as a string, and then its text.
#[proc_macro]
pub fn spans(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let path = input.next().expect("a path");
    let source = std::fs::read_to_string(path.to_string().trim_matches('"')).expect("the file");
    let starts: Vec<usize> = std::iter::once(0).chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let offset = |span: Span| {
        let start = starts[span.line() - path.span().line() - 1];
        start + source[start..].chars().take(span.column() - 1).map(char::len_utf8).sum::<usize>()
    };

    let mut tokens = Vec::new();
    flatten(input, &mut tokens);
    let (mut line, mut passed) = (String::new(), 0);
    for (span, quoted) in tokens {
        let (start, end) = (offset(span.start()), offset(span.end()));
        // A doc comment arrives as an attribute, all of whose tokens lie on the comment.
        if start < passed {
            continue;
        }
        line += &format!("c {passed} {start} ");
        let text = &source[start..end];
        if text.starts_with("//") || text.starts_with("/*") {
            line += &format!("c {start} {end} ");
        } else if quoted {
            let suffix = text.len() - text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
            line += &format!("s {start} {} ", end - suffix);
        }
        passed = end;
    }
    println!("{line}c {passed} {}", source.len());
    TokenStream::new()
}
