//! Writes preprocessed tokens as text again, for `.S` files.

use crate::c::lexer::{Kind, Token};
use crate::c::names::{Names, word};
use crate::c::source::Sources;

/// Each token goes on the line of the main file that it came from, so the assembler's messages need no translating.
/// The lines of an included file are joined by `;`, without their comments, and follow the last line before it.
pub fn assembly_text(tokens: &[Token], names: &Names, sources: &Sources) -> Vec<u8> {
    let mut text = Vec::new();
    let mut line = 0;
    let mut included_line = None;
    let mut comment_start = None;
    let mut in_included_comment = false;
    for token in tokens.iter().filter(|token| token.kind != Kind::End) {
        let token_line = sources.physical_line(token.span);
        if !sources.is_in_main_file(token.span) {
            let place = Some((sources.position(token.span.start).file, token_line));
            if std::mem::replace(&mut included_line, place) != place {
                text.truncate(comment_start.take().unwrap_or(text.len()));
                text.extend(b"; ");
                in_included_comment = false;
            }
            in_included_comment |= token.name == word::HASH;
            if in_included_comment {
                continue;
            }
        } else if token_line > line && (!token.span.expanded || token.space_before) {
            text.extend(std::iter::repeat_n(b'\n', token_line - line));
            (line, comment_start) = (token_line, None);
        }
        if token.name == word::HASH {
            comment_start.get_or_insert(text.len());
        }
        if token.space_before {
            text.push(b' ');
        }
        text.extend(names.bytes(token.name));
    }
    text.push(b'\n');
    text
}
