//! Expands text that stands for other text: MARS's `.eqv` and macros, and the macros, `.rept` and `.irp` of GNU as.
//!
//! A body is kept as text. Each use rewrites it and feeds it back to the assembler, a line at a time. A macro is of the
//! MARS kind if it ends with `.end_macro`, and of the GNU kind if it ends with `.endm`. In a MARS macro, each use also
//! renames the body's own labels:
//!
//! ```text
//! .macro wait (%r)
//! again: bnez %r, again        wait ($t0)    =>    again_M0: bnez $t0, again_M0
//! .end_macro
//! ```

use std::borrow::Cow;
use std::rc::Rc;

use mipskit_sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Assembler;
use super::cursor::{Cursor, is_blank, is_name_byte, literal_end, lossy};
use super::guess::is_mars_mnemonic;
use super::problem::{Outcome, Problem, Span};
use crate::Position;

const MAX_DEPTH: u32 = 100;
const MAX_EXPANDED_LINES: usize = 2_000_000;
const MAX_EXPANDED_BYTES: usize = 64 << 20;
const MAX_PARAMETERS: usize = 100;

type Text = Vec<u8>;
type Body = Vec<(Text, Position)>;

struct Parameter {
    /// The name. In a MARS macro, it includes the leading `%` or `$`.
    name: Text,
    default: Text,
    required: bool,
    takes_the_rest: bool,
}

struct Macro {
    parameters: Vec<Parameter>,
    body: Body,
    /// The labels that a MARS macro's body defines, which are renamed in each use. A GNU macro has `None`.
    own_labels: Option<FxHashSet<Text>>,
    position: Position,
}

enum Purpose {
    Macro { name: Text, parameters: Text },
    Repeat(u64),
    Loop { name: Text, values: Vec<Text> },
}

/// A body whose end has not yet been read.
struct Recording {
    purpose: Purpose,
    body: Body,
    inner_bodies: u32,
    position: Position,
}

#[derive(Default)]
pub struct Macros {
    /// A MARS macro may have a definition for each count of arguments.
    definitions: FxHashMap<Text, Vec<Rc<Macro>>>,
    equivalences: FxHashMap<Text, (Text, Position)>,
    recording: Option<Recording>,
    active: Vec<Rc<Macro>>,
    /// `.exitm` has been read.
    pub is_leaving: bool,
    uses: u32,
    depth: u32,
    expanded_lines: usize,
    expanded_bytes: usize,
}

impl Macros {
    pub fn is_expanding(&self) -> bool {
        !self.active.is_empty()
    }

    /// Returns whether the current line comes from a macro, a repeat or an included file.
    pub fn is_nested(&self) -> bool {
        self.depth > 0
    }

    pub fn defines(&self, name: &[u8]) -> bool {
        !self.definitions.is_empty() && self.definitions.contains_key(name)
    }

    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.definitions.keys().filter_map(|name| str::from_utf8(name).ok()).collect();
        names.stable_sort();
        names
    }

    /// Returns the position of a body that has begun but not ended.
    pub fn unended(&self) -> Option<Position> {
        self.recording.as_ref().map(|recording| recording.position)
    }
}

/// What to do with a statement.
pub enum Step {
    Run,
    RunInstead(Text),
    Skip,
}

/// Reads a statement's labels, passing each to `label`, and returns the first word after them.
fn first_word<'t>(cursor: &mut Cursor<'t>, mut label: impl FnMut(&'t [u8])) -> &'t [u8] {
    loop {
        let word = cursor.word();
        if word.is_empty() || !cursor.clone().eat(b':') {
            return word;
        }
        cursor.eat(b':');
        label(word);
    }
}

/// Returns `text` with each word outside strings and the comment replaced. A word may begin with `%`. The result is cut
/// short once it passes the size limit.
fn replace_words<'r>(text: &[u8], replacement: impl Fn(&[u8]) -> Option<Cow<'r, [u8]>>) -> Text {
    let (mut replaced, mut at) = (Text::new(), 0);
    while at < text.len() && replaced.len() <= MAX_EXPANDED_BYTES {
        let end = match text[at] {
            b'#' => text.len(),
            b'"' | b'\'' => literal_end(text, at),
            byte if byte == b'%' || is_name_byte(byte) || byte >= 0x80 => {
                at + 1 + text[at + 1..].iter().take_while(|&&byte| is_name_byte(byte) || byte >= 0x80).count()
            }
            _ => at + 1,
        };
        replaced.extend_from_slice(&replacement(&text[at..end]).unwrap_or(Cow::Borrowed(&text[at..end])));
        at = end;
    }
    replaced
}

/// Returns `text` with each `\name` replaced by its value, `\@` by the count of uses, and `\()` by nothing.
fn replace_escapes<'r>(text: &[u8], uses: u32, value: impl Fn(&[u8]) -> Option<&'r [u8]>) -> Text {
    let mut parts = text.split(|&byte| byte == b'\\');
    let mut replaced = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let (name, rest) = part.split_at(part.iter().take_while(|&&byte| is_name_byte(byte)).count());
        let count = uses.to_string();
        let (first, second): (&[u8], &[u8]) = match (part, value(name)) {
            _ if replaced.len() > MAX_EXPANDED_BYTES => break,
            (_, Some(value)) => (value, rest),
            ([b'@', rest @ ..], _) => (count.as_bytes(), rest),
            ([b'(', b')', rest @ ..], _) => (b"", rest),
            _ => (b"\\", part),
        };
        replaced.extend(first.iter().chain(second));
    }
    replaced
}

/// Splits the arguments or parameters of a MARS macro. Brackets and commas only separate them.
fn mars_arguments(text: &[u8]) -> Vec<&[u8]> {
    let separates = |byte: u8| is_blank(byte) || matches!(byte, b',' | b'(' | b')');
    let (mut arguments, mut cursor) = (Vec::new(), Cursor { line: text, at: 0, end: text.len() });
    loop {
        cursor.take_while(separates);
        let start = cursor.at;
        match cursor.byte() {
            0 => return arguments,
            b'"' | b'\'' => cursor.at = literal_end(text, start),
            _ => drop(cursor.take_while(|byte| !separates(byte))),
        }
        arguments.push(&text[start..cursor.at]);
    }
}

/// Reads the next argument of a GNU macro. Outside brackets, it ends at a comma, or at blanks between two values.
fn gnu_argument<'t>(cursor: &mut Cursor<'t>) -> &'t [u8] {
    let is_operator = |byte: u8| b"+-*/<>&|^=:".contains(&byte);
    cursor.peek();
    let (start, mut depth) = (cursor.at, 0u32);
    while cursor.at < cursor.end {
        match cursor.byte() {
            b',' if depth == 0 => break,
            b'"' | b'\'' => cursor.at = literal_end(&cursor.line[..cursor.end], cursor.at) - 1,
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            byte if is_blank(byte) => {
                let before = cursor.line[cursor.at - 1];
                if !is_operator(cursor.peek()) && !is_operator(before) && depth == 0 {
                    break;
                }
                continue;
            }
            _ => {}
        }
        cursor.at += 1;
    }
    let argument = &cursor.line[cursor.since(start)];
    cursor.eat(b',');
    argument
}

fn unquoted(argument: &[u8]) -> &[u8] {
    if let [b'"', inside @ .., b'"'] = argument { inside } else { argument }
}

/// Parses the parameters of a GNU macro, which have the forms `name`, `name=default`, `name:req` and `name:vararg`.
fn gnu_parameters(text: &[u8]) -> Vec<Parameter> {
    let (mut parameters, mut cursor) = (Vec::new(), Cursor { line: text, at: 0, end: text.len() });
    while cursor.more() {
        let written = gnu_argument(&mut cursor);
        let mut parts = Cursor { line: written, at: 0, end: written.len() };
        let name = parts.word().to_vec();
        let qualifier = if parts.eat(b':') { parts.word() } else { b"" };
        let default = if parts.eat(b'=') { unquoted(parts.rest()).to_vec() } else { Text::new() };
        parameters.push(Parameter {
            name,
            default,
            required: qualifier == b"req",
            takes_the_rest: qualifier == b"vararg",
        });
    }
    parameters
}

impl Macro {
    /// Reads the arguments of a GNU macro, and returns the value of each parameter.
    fn gnu_arguments<'t>(&'t self, cursor: &mut Cursor<'t>) -> Outcome<Vec<&'t [u8]>> {
        let mut values: Vec<&[u8]> = self.parameters.iter().map(|parameter| &*parameter.default).collect();
        let mut index = 0;
        while !cursor.at_end() {
            let mut after_name = cursor.clone();
            let name = after_name.word();
            if let Some(named) = self.parameters.iter().position(|parameter| parameter.name == name)
                && after_name.eat(b'=')
            {
                (*cursor, index) = (after_name, named);
            }
            let parameter = self.parameters.get(index).ok_or_else(|| cursor.expected("no more arguments"))?;
            let value = if parameter.takes_the_rest { cursor.rest() } else { gnu_argument(cursor) };
            if !value.is_empty() {
                values[index] = if parameter.takes_the_rest { value } else { unquoted(value) };
            }
            index += 1;
        }
        match self.parameters.iter().zip(&values).find(|(parameter, value)| parameter.required && value.is_empty()) {
            Some((missing, _)) => Err(cursor.expected(&format!("a value for `{}`", lossy(&missing.name)))),
            None => Ok(values),
        }
    }

    fn instantiate(&self, line: &[u8], arguments: &[&[u8]], uses: u32) -> Text {
        let argument = |name: &[u8]| Some(arguments[self.parameters.iter().position(|it| it.name == name)?]);
        let Some(labels) = &self.own_labels else { return replace_escapes(line, uses, argument) };
        replace_words(line, |word| {
            let renamed = || labels.contains(word).then(|| [word, format!("_M{uses}").as_bytes()].concat().into());
            argument(word).map(Cow::Borrowed).or_else(renamed)
        })
    }
}

impl Assembler<'_> {
    /// Looks at each statement before it is assembled. The statement may belong to a body that is being recorded, be
    /// skipped by an `.if`, or hold names that `.eqv` has defined.
    pub(super) fn preprocess(&mut self, statement: &Cursor<'_>) -> Outcome<Step> {
        if self.macros.recording.is_some() {
            self.record(statement).map(|()| Step::Skip)
        } else if self.is_skipping() {
            let mut cursor = statement.clone();
            self.condition(first_word(&mut cursor, |_| {}), &mut cursor).map(|_| Step::Skip)
        } else if self.macros.equivalences.is_empty() {
            Ok(Step::Run)
        } else {
            let mut cursor = statement.clone();
            let word = first_word(&mut cursor, |_| {});
            // The name that `.eqv` defines is not replaced, so that a second definition of it can be recognised.
            let kept = if word.eq_ignore_ascii_case(b".eqv") { (cursor.word(), cursor.at).1 } else { statement.at };
            let Some(replaced) = self.replace_equivalents(&statement.line[kept..statement.end], statement)? else {
                return Ok(Step::Run);
            };
            let indent = if statement.line[..statement.at].trim_ascii().is_empty() { 0 } else { statement.at };
            Ok(Step::RunInstead([&statement.line[indent..kept], &replaced].concat()))
        }
    }

    /// Replaces each name in `text` that `.eqv` has defined, again and again, since a replacement may hold such names
    /// too. Returns `None` if there is nothing to replace.
    fn replace_equivalents(&mut self, text: &[u8], statement: &Cursor<'_>) -> Outcome<Option<Text>> {
        let (mut result, span) = (None::<Text>, statement.at..statement.end);
        for _ in 0..MAX_DEPTH {
            let equivalent = |word: &[u8]| self.macros.equivalences.get(word).map(|(text, _)| Cow::Borrowed(&**text));
            let before = result.as_deref().unwrap_or(text);
            let replaced = replace_words(before, equivalent);
            if replaced == before {
                return Ok(result);
            }
            let added = if result.is_some() { replaced.len() } else { replaced.len().saturating_sub(text.len()) };
            self.count_expansion(0, added, span.clone())?;
            result = Some(replaced);
        }
        Err(Problem::new(span, "a name here stands for text that holds the name itself"))
    }

    /// `.eqv name text`. To GNU as it is `name = text`.
    pub(super) fn equivalence(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        if !self.behaviour.textual_eqv {
            return self.equate(cursor);
        }
        let name = cursor.name()?;
        let span = cursor.span_of(name);
        if !cursor.more() {
            return Err(cursor.expected("the text that the name stands for"));
        }
        let text = cursor.rest();
        match self.macros.equivalences.entry(name.into()).or_insert_with(|| (text.into(), self.written_at)) {
            (old, _) if old == text => Ok(()),
            (_, first) => Err(Problem::new(span, format!("`{}` already stands for other text", lossy(name)))
                .note("the first definition is here", *first)),
        }
    }

    pub(super) fn begin_macro(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let name = cursor.name()?.to_vec();
        self.begin_body(Purpose::Macro { name, parameters: cursor.rest().into() })
    }

    pub(super) fn begin_repeat(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        // The body is recorded even after a bad count, so that `.endr` is not a second error.
        let count = self.size(cursor);
        self.begin_body(Purpose::Repeat(*count.as_ref().unwrap_or(&0))).and(count.map(drop))
    }

    /// `.irp name, values`, and `.irpc name, characters`.
    pub(super) fn begin_loop(&mut self, cursor: &mut Cursor<'_>, over_characters: bool) -> Outcome {
        let (name, mut values) = (cursor.name()?.to_vec(), Vec::new());
        cursor.eat(b',');
        while !cursor.at_end() || values.is_empty() {
            values.push(unquoted(gnu_argument(cursor)).to_vec());
        }
        if over_characters {
            values = values.concat().into_iter().map(|character| vec![character]).collect();
        }
        self.begin_body(Purpose::Loop { name, values })
    }

    fn begin_body(&mut self, purpose: Purpose) -> Outcome {
        self.macros.recording =
            Some(Recording { purpose, body: Body::new(), inner_bodies: 0, position: self.written_at });
        Ok(())
    }

    fn record(&mut self, statement: &Cursor<'_>) -> Outcome {
        let recording = self.macros.recording.as_mut().expect("a body is being recorded");
        let mut cursor = statement.clone();
        let word = first_word(&mut cursor, |_| {}).to_ascii_lowercase();
        let is_plain = || !statement.line[cursor.at..statement.end].iter().any(|byte| b"%\\".contains(byte));
        if word == b".eqv" && self.behaviour.eqv_ignores_macros && is_plain() {
            return self.equivalence(&mut cursor);
        }
        let (opens, closes) = match recording.purpose {
            Purpose::Macro { .. } => (word == b".macro", matches!(&*word, b".endm" | b".end_macro")),
            _ => (matches!(&*word, b".rept" | b".irp" | b".irpc"), word == b".endr"),
        };
        let ends = closes && recording.inner_bodies == 0;
        recording.inner_bodies = (recording.inner_bodies + u32::from(opens)).saturating_sub(closes.into());
        // A whole line is kept where possible, so that it keeps its mark and messages can show it.
        let start = if statement.line[..statement.at].iter().all(|&byte| is_blank(byte)) { 0 } else { statement.at };
        let end = match statement.line.get(statement.end) {
            _ if ends => cursor.at - word.len(),
            Some(b';') => statement.end,
            _ => statement.line.len(),
        };
        if !statement.line[start..end].trim_ascii().is_empty() {
            recording.body.push((statement.line[start..end].into(), self.written_at));
        }
        match self.macros.recording.take_if(|_| ends) {
            Some(recording) => self.end_body(recording, word == b".end_macro", cursor.span_of(&word)),
            None => Ok(()),
        }
    }

    fn end_body(&mut self, Recording { purpose, body, position, .. }: Recording, is_mars: bool, span: Span) -> Outcome {
        match purpose {
            Purpose::Macro { name, parameters } => self.define_macro(name, &parameters, body, is_mars, position),
            Purpose::Repeat(count) => {
                let count = if body.is_empty() { 0 } else { count as usize };
                let bytes: usize = body.iter().map(|(line, _)| line.len()).sum();
                self.count_expansion(count.saturating_mul(body.len()), count.saturating_mul(bytes), span.clone())?;
                let lines = std::iter::repeat_n(&body, count).flatten();
                self.nested(span, |assembler| lines.for_each(|(line, at)| assembler.line(line, *at)))?;
            }
            Purpose::Loop { name, values } => {
                for value in values {
                    if self.report.stopped {
                        break;
                    }
                    let rewrite = |line: &[u8]| replace_escapes(line, 0, |word| (word == name).then_some(&*value));
                    self.replay(&body, rewrite, span.clone())?;
                }
            }
        }
        Ok(())
    }

    fn define_macro(&mut self, name: Text, parameters: &[u8], body: Body, is_mars: bool, position: Position) {
        self.clues.is_surely_mars |= is_mars;
        self.clues.rules_out_mars |= !is_mars;
        let positional =
            |name: &[u8]| Parameter { name: name.into(), default: Text::new(), required: true, takes_the_rest: false };
        let parameters = if is_mars {
            mars_arguments(parameters).into_iter().map(positional).collect()
        } else {
            gnu_parameters(parameters)
        };
        let own_labels = is_mars.then(|| {
            let mut labels = FxHashSet::default();
            for (line, _) in &body {
                first_word(&mut Cursor::statement(line, 0), |label| {
                    labels.extend((!label[0].is_ascii_digit()).then(|| label.to_vec()));
                });
            }
            labels
        });
        let is_misnamed = |parameter: &&Parameter| {
            is_mars && (!matches!(parameter.name[0], b'%' | b'$') || super::operands::is_register(&parameter.name))
        };
        let why = if let Some(parameter) = parameters.iter().find(is_misnamed) {
            format!("the parameter `{}` must start with `%`", lossy(&parameter.name))
        } else if parameters.len() > MAX_PARAMETERS {
            format!("a macro may have {MAX_PARAMETERS} parameters")
        } else if is_mars && is_mars_mnemonic(&name) {
            format!("`{}` is an instruction, so it cannot be the name of a macro", lossy(&name))
        } else {
            let known = self.macros.definitions.entry(name.clone()).or_default();
            let clashes = |other: &Rc<Macro>| !is_mars || other.parameters.len() == parameters.len();
            let earlier = known.iter().position(clashes);
            if earlier.is_none() || is_mars {
                let texts = |body: &Body| body.iter().map(|(line, _)| line.trim_ascii().to_vec()).collect::<Vec<_>>();
                let differs = earlier.is_some_and(|index| texts(&known.remove(index).body) != texts(&body));
                known.push(Rc::new(Macro { parameters, body, own_labels, position }));
                if differs {
                    let message = format!("the macro `{}` is defined again", lossy(&name));
                    self.warn_at(position, &message, "as in MARS, this definition counts from here on");
                }
                return;
            }
            format!("the macro `{}` is defined twice", lossy(&name))
        };
        self.fail_at(position, why, None);
    }

    pub(super) fn expand_macro(&mut self, name: &[u8], span: Span, cursor: &mut Cursor<'_>) -> Outcome {
        let candidates = self.macros.definitions[name].clone();
        let mut rest = cursor.clone();
        let (chosen, arguments) = if candidates[0].own_labels.is_none() {
            (&candidates[0], candidates[0].gnu_arguments(&mut rest)?)
        } else {
            let arguments = mars_arguments(rest.rest());
            let chosen = candidates.iter().find(|it| it.parameters.len() == arguments.len()).ok_or_else(|| {
                let counts: Vec<_> = candidates.iter().map(|it| it.parameters.len().to_string()).collect();
                let noun = if counts == ["1"] { "argument" } else { "arguments" };
                let message =
                    format!("`{}` takes {} {noun}, not {}", lossy(name), counts.join(" or "), arguments.len());
                Problem::new(rest.since(span.start), message).note("it is defined here", candidates[0].position)
            })?;
            (chosen, arguments)
        };
        cursor.at = cursor.end;
        // MARS has no conditional assembly, so recursion in one of its macros could never end.
        if chosen.own_labels.is_some() && self.macros.active.iter().any(|active| Rc::ptr_eq(active, chosen)) {
            return Err(self.stop(span, format!("the macro `{}` uses itself", lossy(name))));
        }
        let (uses, open_conditions) = (self.macros.uses, self.conditions.len());
        self.macros.uses += 1;
        self.macros.active.push(Rc::clone(chosen));
        let outcome = self.replay(&chosen.body, |line| chosen.instantiate(line, &arguments, uses), span);
        self.macros.active.pop();
        if std::mem::take(&mut self.macros.is_leaving) {
            self.conditions.truncate(open_conditions);
        }
        outcome
    }

    fn replay(&mut self, body: &Body, rewrite: impl Fn(&[u8]) -> Text, span: Span) -> Outcome {
        let mut lines = Body::new();
        for (line, position) in body {
            let rewritten = rewrite(line);
            self.count_expansion(1, rewritten.len().max(line.len()), span.clone())?;
            lines.push((rewritten, *position));
        }
        self.nested(span, |assembler| lines.iter().for_each(|(line, position)| assembler.line(line, *position)))
    }

    pub(super) fn leave_macro(&mut self, cursor: &Cursor<'_>) -> Outcome {
        self.macros.is_leaving = self.macros.is_expanding();
        if self.macros.is_leaving { Ok(()) } else { Err(Problem::new(cursor.since(0), "this is not in a macro")) }
    }

    pub(super) fn forget_macro(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.macros.definitions.remove(cursor.name()?);
        Ok(())
    }

    /// Adds the text that a macro or `.include` brings in to the totals, and fails if they pass their limits.
    pub(super) fn count_expansion(&mut self, lines: usize, bytes: usize, span: Span) -> Outcome {
        let macros = &mut self.macros;
        macros.expanded_lines = macros.expanded_lines.saturating_add(lines);
        macros.expanded_bytes = macros.expanded_bytes.saturating_add(bytes);
        if macros.expanded_lines <= MAX_EXPANDED_LINES && macros.expanded_bytes <= MAX_EXPANDED_BYTES {
            return Ok(());
        }
        let limit = format!("{MAX_EXPANDED_LINES} lines or {} MiB", MAX_EXPANDED_BYTES >> 20);
        Err(self.stop(span, format!("macros, repeats and includes expand to more than {limit}")))
    }

    /// Runs `read`, which assembles other lines in the middle of a statement, and then restores the current position.
    pub(super) fn nested(&mut self, span: Span, read: impl FnOnce(&mut Self)) -> Outcome {
        if self.macros.depth >= MAX_DEPTH {
            return Err(self.stop(span, format!("macros and includes nest more than {MAX_DEPTH} deep")));
        }
        let outer = (self.written_at, self.position);
        self.macros.depth += 1;
        read(self);
        self.macros.depth -= 1;
        (self.written_at, self.position) = outer;
        Ok(())
    }
}
