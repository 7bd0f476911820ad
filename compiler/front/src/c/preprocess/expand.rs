//! Macro replacement (C11 6.10.3).
//!
//! A macro's expansion is pushed back onto the input, followed by a marker. Until the marker is read the macro is
//! *active*, and any mention of it is *painted*, never to be expanded. That ends recursion as the standard asks, with
//! constant work for each token. With `#define x 1 + x`, the input `x;` goes through these steps:
//!
//! ```text
//! output      input
//!             x ;
//!             1 + x [end of x] ;      x is active
//! 1 + x       [end of x] ;            this x was painted, so it stays
//! 1 + x ;                             x is no longer active
//! ```

use super::Preprocessor;
use super::define::{Content, Parameters, Piece};
use crate::c::lexer::{Kind, Token};
use crate::c::limits::{MAX_EXPANSION, MAX_MACRO_DEPTH};
use crate::c::names::word;
use crate::c::source::{Checked, Span};
use crate::ids::Id;

#[derive(Default)]
struct Argument {
    written: Vec<Token>,
    /// The argument with its own macros expanded, which is done when first needed.
    expanded: Option<Vec<Token>>,
}

struct Invocation {
    span: Span,
    arguments: Vec<Argument>,
    variadic: bool,
}

impl Preprocessor<'_> {
    pub(super) fn next_unexpanded(&mut self) -> Token {
        while let Some(mut token) = self.pending.pop().filter(|_| !self.stopped) {
            if token.kind == Kind::EndOfMacro {
                self.slot(token.name).active = false;
            } else {
                token.painted |= self.macros.get(token.name.index()).is_some_and(|slot| slot.active);
                return token;
            }
        }
        self.next_from_files()
    }

    pub(super) fn next_expanded(&mut self) -> Token {
        let mut space_before = false;
        loop {
            let mut token = self.next_unexpanded();
            token.space_before |= space_before;
            let Some(definition) = self.definition(token.name).filter(|_| !token.painted).cloned() else {
                return token;
            };
            if let Some(computed) = definition.computed {
                return self.compute(computed, token);
            }
            let span = Span { expanded: true, ..token.span };
            let mut invocation = Invocation { span, arguments: Vec::new(), variadic: false };
            if let Some(parameters) = definition.parameters {
                let next = self.next_unexpanded();
                if next.name != word::LEFT_PAREN {
                    self.pending.push(next);
                    return token;
                }
                let Ok(arguments) = self.arguments(token, parameters) else {
                    return Token { kind: Kind::Number, name: word::ZERO, ..token };
                };
                invocation = Invocation { span, arguments, variadic: parameters.variadic };
            }
            let expansion = self.substitute(&definition.body, &mut invocation);
            self.slot(token.name).active = true;
            self.pending.push(Token::new(Kind::EndOfMacro, token.name, span));
            self.pending.extend(expansion.iter().rev());
            space_before = token.space_before;
        }
    }

    /// Makes `tokens` the next input, followed by an end that no macro call can read past.
    pub(super) fn push_list(&mut self, tokens: &[Token]) {
        self.pending.push(Token::end(tokens.last().map_or(Span::default(), |last| last.span)));
        self.pending.extend(tokens.iter().rev());
    }

    pub(super) fn expand_list(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.push_list(tokens);
        std::iter::from_fn(|| Some(self.next_expanded()).filter(|token| token.kind != Kind::End)).collect()
    }

    fn charge(&mut self, work: usize, span: Span) {
        self.expansion_work += work;
        if self.expansion_work > MAX_EXPANSION {
            self.stop(span, format!("macro expansion passes the limit of {MAX_EXPANSION} tokens"));
        }
    }

    /// Reads the arguments of a call, from after its `(`.
    fn arguments(&mut self, name: Token, Parameters { count, variadic }: Parameters) -> Checked<Vec<Argument>> {
        let mut arguments = Vec::with_capacity(count);
        let (mut written, mut depth) = (Vec::new(), 0);
        loop {
            let token = self.next_unexpanded();
            let separates = token.name == word::COMMA && !(variadic && arguments.len() + 1 == count);
            if token.kind == Kind::End {
                let message = format!("this call of macro `{}` has no closing `)`", self.names.text(name.name));
                return Err(self.stop(name.span, message));
            } else if depth > 0 || !separates && token.name != word::RIGHT_PAREN {
                depth += i32::from(token.name == word::LEFT_PAREN) - i32::from(token.name == word::RIGHT_PAREN);
                written.push(token);
                continue;
            }
            self.charge(written.len() + 1, name.span);
            arguments.push(Argument { written: std::mem::take(&mut written), expanded: None });
            if !separates {
                break;
            }
        }
        if count == 0 && arguments.len() == 1 && arguments[0].written.is_empty() {
            arguments.clear();
        } else if variadic && arguments.len() + 1 == count {
            arguments.push(Argument::default());
        }
        if arguments.len() != count {
            let (text, given) = (self.names.text(name.name), arguments.len());
            let wanted = crate::c::counted(count - usize::from(variadic), "argument");
            let at_least = if variadic { "at least " } else { "" };
            return Err(self.error(name.span, format!("macro `{text}` takes {at_least}{wanted}, but is given {given}")));
        }
        Ok(arguments)
    }

    fn expanded<'call>(&mut self, argument: &'call mut Argument, span: Span) -> &'call [Token] {
        if argument.expanded.is_none() && argument.written.iter().any(|token| self.definition(token.name).is_some()) {
            self.argument_depth += 1;
            if self.argument_depth > MAX_MACRO_DEPTH {
                self.stop(span, format!("macro calls are nested more than {MAX_MACRO_DEPTH} deep"));
            }
            argument.expanded = Some(self.expand_list(&argument.written));
            self.argument_depth -= 1;
        }
        argument.expanded.as_ref().unwrap_or(&argument.written)
    }

    fn substitute(&mut self, body: &[Piece], call: &mut Invocation) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(body.len());
        // This is where the left operand of a `##` would begin. An empty operand leaves the other as it is.
        let mut operand_start = 0;
        for (index, piece) in body.iter().enumerate() {
            let start = tokens.len();
            let as_written = piece.stringized || piece.pasted || body.get(index + 1).is_some_and(|next| next.pasted);
            self.push_piece(piece, as_written, call, &mut tokens);
            self.charge(tokens.len() - start + 1, call.span);
            if self.stopped {
                break;
            } else if piece.stringized {
                let string = self.stringize(&tokens.split_off(start), call.span);
                tokens.push(string);
            }
            if !piece.pasted {
                operand_start = start;
                if let Some(first) = tokens.get_mut(start) {
                    first.space_before = piece.space_before;
                }
            } else if call.variadic
                && piece.content == Content::Argument(call.arguments.len() - 1)
                && body[index - 1].content == Content::Token(Kind::Punctuator, word::COMMA)
            {
                // In GNU C, `, ## __VA_ARGS__` pastes nothing, but drops the comma if there are no such arguments.
                if tokens.len() == start {
                    tokens.pop();
                }
            } else if operand_start < start && start < tokens.len() {
                self.paste(&mut tokens, start, call.span);
            }
        }
        tokens
    }

    fn push_piece(&mut self, piece: &Piece, as_written: bool, call: &mut Invocation, tokens: &mut Vec<Token>) {
        match piece.content {
            Content::Token(kind, name) => tokens.push(Token::new(kind, name, call.span)),
            Content::Argument(number) if as_written => tokens.extend(&call.arguments[number].written),
            Content::Argument(number) => tokens.extend(self.expanded(&mut call.arguments[number], call.span)),
            Content::IfVariadic(ref body) => {
                if call.arguments.last_mut().is_some_and(|rest| !self.expanded(rest, call.span).is_empty()) {
                    tokens.extend(self.substitute(body, call));
                }
            }
        }
    }

    /// Joins the token at `right` to the one before it.
    fn paste(&mut self, tokens: &mut Vec<Token>, right: usize, span: Span) {
        let (first, second) = (tokens[right - 1], tokens[right]);
        let text = [self.names.bytes(first.name), self.names.bytes(second.name)].concat();
        self.charge(text.len(), span);
        if let [joined] = self.tokenize(&text, span)[..] {
            tokens[right - 1] = Token { space_before: first.space_before, ..joined };
            tokens.remove(right);
        } else if self.language == super::Language::C {
            let (first, second) = (self.names.text(first.name), self.names.text(second.name));
            self.error(span, format!("pasting `{first}` and `{second}` does not make one token"));
        }
    }

    fn stringize(&mut self, tokens: &[Token], span: Span) -> Token {
        self.charge(tokens.iter().map(|token| self.names.bytes(token.name).len()).sum(), span);
        let mut text = vec![b'"'];
        for (index, token) in tokens.iter().enumerate().take_while(|_| !self.stopped) {
            if token.space_before && index > 0 {
                text.push(b' ');
            }
            for &byte in self.names.bytes(token.name) {
                if byte == b'"' || byte == b'\\' && matches!(token.kind, Kind::String | Kind::Character) {
                    text.push(b'\\');
                }
                text.push(byte);
            }
        }
        text.push(b'"');
        Token::new(Kind::String, self.names.intern(&text), span)
    }
}
