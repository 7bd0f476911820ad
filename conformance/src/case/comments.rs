//! Finds the `test:` comments of a file in any language.
//!
//! The plain form, `# test: exit 3`, always counts, so a mistake in it is reported. People also type forms such as
//! `# Test:`, `# test :` or a line of a block comment, but those can be prose. They count only if the name of an
//! expectation follows.

use std::ops::Range;

use super::expectation::KINDS;

const OPENERS: [&str; 4] = ["#", "//", "/*", "(*"];
/// These start a comment in some languages, and are operators in others.
const DOUBTFUL_OPENERS: [&str; 3] = ["--", ";", "%"];
const BLOCKS: [(&str, &str); 2] = [("/*", "*/"), ("(*", "*)")];

/// One `test:` comment.
pub struct Directive<'a> {
    /// The line's number, counting from 1.
    pub number: u32,
    pub line: &'a str,
    /// The offset in the line at which the word `test` starts.
    pub keyword: usize,
    /// The part of the line that holds the text after the colon.
    pub span: Range<usize>,
}

impl Directive<'_> {
    pub fn text(&self) -> &str {
        self.line[self.span.clone()].trim()
    }
}

pub fn directives(source: &str) -> Vec<Directive<'_>> {
    let mut scanner = Scanner { block_closer: None, found: Vec::new() };
    (1..).zip(source.lines()).for_each(|(number, line)| scanner.scan(number, line));
    scanner.found
}

/// Returns the file with its `test:` comments blanked out, since they hold the answers. Every line keeps its number.
pub fn without_directives(source: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(source);
    let mut directives = directives(&text).into_iter().peekable();
    let mut blanked = Vec::new();
    for (number, line) in (1..).zip(source.split_inclusive(|&byte| byte == b'\n')) {
        if directives.peek().is_none_or(|next| next.number != number) {
            blanked.extend(line);
            continue;
        }
        let (text, mut copied) = (String::from_utf8_lossy(line), 0);
        while let Some(directive) = directives.next_if(|next| next.number == number) {
            blanked.extend(text[copied..directive.keyword].bytes().chain([b' ']));
            copied = directive.span.end;
        }
        blanked.extend(text[copied..].bytes());
    }
    blanked
}

struct Scanner<'a> {
    /// The text that will end the block comment that the scanner is in.
    block_closer: Option<&'static str>,
    found: Vec<Directive<'a>>,
}

impl<'a> Scanner<'a> {
    fn scan(&mut self, number: u32, line: &'a str) {
        let offset = |rest: &str| line.len() - rest.len();
        // The open directive's keyword and text start at these offsets.
        let mut open: Option<(usize, usize)> = None;
        let mut rest = line;
        let margin = line.trim_start_matches(|c: char| c.is_whitespace() || c == '*');
        if let Some(text) = after_keyword(margin, false).filter(|_| self.block_closer.is_some()) {
            (open, rest) = (Some((offset(margin), offset(text))), text);
        }
        while let Some(first) = rest.chars().next() {
            let after = |openers: &[&str]| openers.iter().find_map(|opener| rest.strip_prefix(opener));
            let comment = after(&OPENERS).or_else(|| after(&DOUBTFUL_OPENERS).filter(|_| open.is_none()));
            let keyword = comment.map(|comment| comment.trim_start_matches(['*', '!']).trim_start());
            let is_certain = after(&OPENERS).map(str::trim_start) == keyword;
            let directive = keyword.and_then(|keyword| Some((keyword, after_keyword(keyword, is_certain)?)));
            let closes = BLOCKS.iter().any(|(_, closer)| rest.starts_with(closer));
            let starts_remark = after(&OPENERS).is_some() && line[..offset(rest)].ends_with(char::is_whitespace);
            if let Some((keyword, start)) = open.take_if(|_| directive.is_some() || closes || starts_remark) {
                self.found.push(Directive { number, line, keyword, span: start..offset(rest) });
            }
            self.follow_blocks(rest);
            match directive {
                Some((keyword, text)) => (open, rest) = (Some((offset(keyword), offset(text))), text),
                None => rest = skip_plain_text(&rest[quotation_length(rest).unwrap_or(first.len_utf8())..]),
            }
        }
        self.found.extend(open.map(|(keyword, start)| Directive { number, line, keyword, span: start..line.len() }));
    }

    fn follow_blocks(&mut self, rest: &str) {
        match self.block_closer {
            Some(closer) if rest.starts_with(closer) => self.block_closer = None,
            Some(_) => {}
            None => {
                let Some((opener, closer)) = BLOCKS.into_iter().find(|(opener, _)| rest.starts_with(opener)) else {
                    return;
                };
                // In C, `(*p)` opens no comment.
                let is_pointer = opener == "(*" && rest[2..].starts_with(|c: char| !c.is_whitespace() && c != '*');
                self.block_closer = (!is_pointer).then_some(closer);
            }
        }
    }
}

/// Skips to the next character that could begin an opener, a closer or a quotation.
fn skip_plain_text(text: &str) -> &str {
    let is_special = |byte| matches!(byte, b'#' | b'/' | b'(' | b'-' | b';' | b'%' | b'*' | b'"' | b'\'');
    &text[text.bytes().position(is_special).unwrap_or(text.len())..]
}

/// Returns what follows `test:` at the start of `text`. Unless `is_certain` is set, the name of an expectation must
/// follow.
fn after_keyword(text: &str, is_certain: bool) -> Option<&str> {
    if let Some(rest) = text.strip_prefix("test:").filter(|_| is_certain) {
        return Some(rest.trim_start());
    }
    let (_, rest) = text.split_at_checked("test".len()).filter(|(word, _)| word.eq_ignore_ascii_case("test"))?;
    let rest = rest.trim_start().strip_prefix(':')?.trim_start();
    let kind = rest.split(|c: char| c.is_whitespace() || c == '*').next()?.to_ascii_lowercase();
    // A typo such as `exti` counts, so that it is reported. A plural such as `calls` is prose.
    let is_meant = |name: &&str| {
        let is_typo = name.len() > 3 && strsim::damerau_levenshtein(name, &kind) == 1 && !kind.starts_with(name);
        *name == kind || is_typo && kind.as_bytes().first() == name.as_bytes().first()
    };
    KINDS.iter().any(is_meant).then_some(rest)
}

/// Returns the length of the string or character literal that `text` begins with. A quote that is never closed is
/// prose.
pub fn quotation_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices();
    let (_, quote) = characters.next().filter(|(_, first)| matches!(first, '"' | '\''))?;
    let mut count = 0;
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return Some(at + 1);
        }
        count += 1;
        if quote == '\'' && count > 1 {
            break;
        }
        if character == '\\' {
            characters.next();
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(source: &str) -> Vec<String> {
        directives(source).iter().map(|directive| directive.text().to_owned()).collect()
    }

    #[test]
    fn finds_directives_only_straight_after_an_opener() {
        assert_eq!(texts("#@ end   # test: violation expression-stack"), ["violation expression-stack"]);
        assert_eq!(texts("x (* test: error *) y /*test: exit 3*/"), ["error", "exit 3"]);
        assert_eq!(texts("// test: exit 3 // since it's 1 + 2 # test: cycles <= 9"), ["exit 3", "cycles <= 9"]);
        assert_eq!(texts("li $a0, '\"' # test: call f(\" # */\", '#')"), ["call f(\" # */\", '#')"]);
        assert_eq!(texts("/* Knuth's test: pointers */ puts(\"// test: no\");"), [""; 0]);
        assert_eq!(texts("# test: flags --cpu cached"), ["flags --cpu cached"]);
    }

    #[test]
    fn the_forms_that_people_type_count_unless_they_are_prose() {
        for source in [
            "# Test: exit 3",
            "# test : exit 3",
            "## TEST:exit 3",
            "/** test: exit 3 */",
            "-- test: exit 3",
            "/*\n * Sums.\n * test: exit 3\n */",
            "(* Sums.\n   Test: exit 3 *)",
        ] {
            assert_eq!(texts(source), ["exit 3"], "{source}");
        }
        for source in ["# Test: the loop ends", "/* a */\ntest: exit (3);", "f(*p);\ntest: exit (3);", "x--; test: y;"]
        {
            assert_eq!(texts(source), [""; 0], "{source}");
        }
    }

    #[test]
    fn a_slip_in_such_a_form_counts_too() {
        assert_eq!(texts("# Test: exti 3\n# Test: hiden\n# Test: calls it twice"), ["exti 3", "hiden"]);
    }

    #[test]
    fn blanking_keeps_lines_and_closers() {
        let source = b"a /* test: exit 3 */ b // test: call f() = 4\r\n\xff\n/*\n test: hidden\n*/";
        assert_eq!(without_directives(source), b"a /*  */ b //  \r\n\xff\n/*\n  \n*/");
    }
}
