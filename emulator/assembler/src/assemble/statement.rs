//! Splits a line into statements, and hands each statement to the module that assembles it.
//!
//! ```text
//! line      = statement { ";" statement } [ "#" comment ]
//! statement = { label ":" } [ name "=" expression | directive | macro | instruction | values ]
//! ```

use mipskit_isa::Convention;

use super::Assembler;
use super::cursor::{Cursor, lossy};
use super::directives;
use super::encode::Mnemonic;
use super::expression::parse_digits;
use super::guess::is_mars_mnemonic;
use super::macros::Step;
use super::problem::{Outcome, Problem};
use crate::suggest::did_you_mean;
use crate::{MarkKind, Position};

/// A file with more unknown instructions than this is not assembly, so reading stops. Other errors have no such limit,
/// because they may go away in the next pass.
const MAX_UNKNOWN_WORDS: u32 = 1000;

impl Assembler<'_> {
    pub(super) fn line(&mut self, line: &[u8], written_at: Position) {
        let mut start = 0;
        while !self.report.stopped && !self.macros.is_leaving {
            let mut cursor = Cursor::statement(line, start);
            cursor.peek();
            self.written_at = written_at;
            self.note_column(cursor.at);
            let mut mark = self.mark_in(&line[cursor.end..]);
            match self.preprocess(&cursor) {
                Ok(Step::Run) => self.run(&cursor, &mut mark),
                Ok(Step::RunInstead(replaced)) => {
                    self.run(&Cursor { line: &replaced, at: 0, end: replaced.len() }, &mut mark)
                }
                Ok(Step::Skip) => {}
                Err(problem) => self.fail(&cursor, problem),
            }
            if line.get(cursor.end) != Some(&b';') {
                break;
            }
            (start, self.clues.rules_out_mars) = (cursor.end + 1, true);
        }
    }

    fn mark_in(&mut self, comment: &[u8]) -> Option<MarkKind> {
        if let Some(words) = comment.strip_prefix(b"#@ assume ")
            && let [key, value] = String::from_utf8_lossy(words).split_ascii_whitespace().collect::<Vec<_>>()[..]
        {
            self.assumptions.push((key.into(), value.into()));
        }
        match MarkKind::parse(comment.strip_prefix(b"#@")?).filter(|mark| self.options.marks.obeys(mark))? {
            // The checker would take it for a convention that it was not given, and leave the function alone.
            MarkKind::Convention(name) if name != Convention::CUSTOM && Convention::preset(&name).is_none() => {
                let help = format!("the names are {} and {}", Convention::PRESETS.join(", "), Convention::CUSTOM);
                self.warn_at(self.written_at, &format!("unknown convention `{name}`, so this mark is ignored"), &help);
                None
            }
            mark => Some(mark),
        }
    }

    fn note_column(&mut self, at: usize) {
        self.written_at.column = at as u32 + 1;
        if !self.macros.is_expanding() {
            self.position = self.written_at;
        }
    }

    fn run(&mut self, statement: &Cursor<'_>, mark: &mut Option<MarkKind>) {
        if let Err(problem) = self.statement(&mut statement.clone(), mark) {
            self.fail(statement, problem);
        }
        if let Some(mark) = mark.take() {
            self.await_instruction(mark);
        }
    }

    /// Assembles one statement. An instruction takes `mark`, which comes from the comment on its line.
    fn statement(&mut self, cursor: &mut Cursor<'_>, mark: &mut Option<MarkKind>) -> Outcome {
        let word = loop {
            if !cursor.more() {
                return Ok(());
            }
            let (before, word) = (cursor.clone(), cursor.word());
            if self.starts_list_item(word, cursor) {
                *cursor = before;
                return self.continue_list(cursor);
            } else if word.is_empty() || !cursor.clone().eat(b':') || self.is_segment_with_colon(word) {
                break word;
            } else if let Err(problem) = self.label(word, cursor) {
                self.fail(&before, problem);
            }
            cursor.eat(b':');
        };
        let span = cursor.span_of(word);
        self.note_column(span.start);
        if word.is_empty() || word[0].is_ascii_digit() {
            cursor.at = span.start;
            return Err(cursor.expected("a label, an instruction or a directive"));
        }
        if cursor.eat(b'=') {
            let value = self.expression(cursor)?;
            self.assign(word, value, span)?;
        } else if self.macros.defines(word) {
            self.expand_macro(word, span, cursor)?;
        } else if word[0] == b'.' && self.directive(word, span.clone(), cursor)? {
        } else if self.may_continue_list(word) && !is_mars_mnemonic(word) {
            cursor.at = span.start;
            self.continue_list(cursor)?;
        } else if let Some(mnemonic) = Mnemonic::find(word) {
            self.end_list();
            self.instruction(mnemonic, span, cursor, mark)?;
        } else {
            self.unknown_words += 1;
            if self.unknown_words > MAX_UNKNOWN_WORDS && self.report.is_full() {
                return Err(self.stop(span, "there are too many errors to go on"));
            }
            let problem = self.unknown_word(word, span.start, cursor);
            self.warn_or_fail(
                word[0] == b'.' && self.behaviour.skips_unknown_directives,
                cursor,
                problem.also_in_mars(),
            )?;
            cursor.at = cursor.end;
        }
        cursor.finish()
    }

    fn is_segment_with_colon(&self, word: &[u8]) -> bool {
        word[0] == b'.' && self.behaviour.segments_take_addresses && directives::is_segment(word)
    }

    fn label(&mut self, name: &[u8], cursor: &Cursor<'_>) -> Outcome {
        let span = cursor.span_of(name);
        self.note_label_clues(name);
        self.mistakes.forget_jump();
        let label = match parse_digits(name, 10) {
            Some(number) => self.symbols.next_numbered(number),
            None if name[0].is_ascii_digit() => return Err(Problem::new(span, "a label cannot start with a digit")),
            None if super::operands::is_register(name) => {
                return Err(Problem::new(span, format!("`{}` is a register, so it cannot be a label", lossy(name))));
            }
            None => self.symbols.intern(name),
        };
        self.define_label(label, span)
    }

    fn unknown_word(&self, word: &[u8], start: usize, after: &Cursor<'_>) -> Box<Problem> {
        let (name, span) = (lossy(word), start..start + word.len());
        let is_directive = name.starts_with('.');
        let problem =
            Problem::new(span, format!("unknown {} `{name}`", if is_directive { "directive" } else { "instruction" }));
        if self.report.is_full() || self.unknown_words > MAX_UNKNOWN_WORDS {
            return problem;
        }
        let dotted = format!(".{name}");
        let help = if is_directive {
            did_you_mean(&name, directives::names())
        } else if after.line[..start].trim_ascii_end().ends_with(b";") {
            Some("`;` separates statements; comments start with `#`".into())
        } else if directives::names().any(|directive| directive == dotted) {
            Some(format!("a directive starts with a dot: `{dotted}`"))
        } else if after.byte() == b'.' {
            Some(format!("a label ends with a colon: `{name}:`"))
        } else {
            did_you_mean(&name, Mnemonic::names().chain(self.macros.names()))
                .or_else(|| after.clone().at_end().then(|| format!("a label ends with a colon: `{name}:`")))
        };
        problem.help_if(help)
    }
}
