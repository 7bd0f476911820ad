//! Directives: choosing among them, conditional groups (C11 6.10.1), `#line` (6.10.4) and pragmas (6.10.6).

use super::{Conditional, Language, Preprocessor};
use crate::c::lexer::{Kind, Token};
use crate::c::names::{Name, word};
use crate::c::source::Checked;

#[derive(Clone, Copy)]
enum Test {
    Expression,
    Defined,
    Undefined,
}

#[derive(Clone, Copy)]
enum Grouping {
    If(Test),
    Elif(Test),
    Else,
    Endif,
}

impl Preprocessor<'_> {
    /// Carries out the directive that `hash` begins, leaving the file at the end of a line.
    pub(super) fn directive(&mut self, hash: Token) {
        let Some(directive) = self.token_in_line() else { return };
        if let Some(grouping) = self.grouping(directive.name) {
            if !self.enter_group(grouping, directive) {
                self.skip_groups();
            }
        } else if self.control_line(hash, directive).is_err() {
            self.rest_of_line();
        }
    }

    fn control_line(&mut self, hash: Token, directive: Token) -> Checked<()> {
        match self.names.bytes(directive.name) {
            b"define" => self.define(directive)?,
            b"undef" => {
                let name = self.macro_name(directive)?.name;
                self.slot(name).definition = None;
                self.end_directive();
            }
            b"include" => self.include(directive, false)?,
            b"include_next" => self.include(directive, true)?,
            b"line" => {
                let line = self.rest_of_line();
                let line = self.expand_list(&line);
                self.renumber(directive, &line)?;
            }
            b"error" => {
                let line = self.rest_of_line();
                self.error(directive.span, format!("#error {}", self.spell(&line)));
            }
            b"warning" => {
                let line = self.rest_of_line();
                self.sources.warn_as("cpp", directive.span, format!("#warning {}", self.spell(&line)));
            }
            b"pragma" => {
                let line = self.rest_of_line();
                self.pragma(&line);
            }
            b"ident" | b"sccs" => drop(self.rest_of_line()),
            _ if self.language == Language::Assembly => {
                let comment = self.rest_of_line();
                self.output.tokens.extend([hash, directive].into_iter().chain(comment));
            }
            // This is a line marker, which preprocessors write in their output.
            _ if directive.kind == Kind::Number => {
                let line = [vec![directive], self.rest_of_line()].concat();
                self.renumber(directive, &line)?;
            }
            _ => {
                return Err(self.error(directive.span, format!("unknown directive `#{}`", self.spell(&[directive]))));
            }
        }
        Ok(())
    }

    pub(super) fn end_directive(&mut self) {
        if let Some(extra) = self.rest_of_line().first().filter(|_| self.language == Language::C) {
            self.sources.warn_as("endif-labels", extra.span, "text after the directive is ignored");
        }
    }

    fn grouping(&self, directive: Name) -> Option<Grouping> {
        Some(match self.names.bytes(directive) {
            b"if" => Grouping::If(Test::Expression),
            b"ifdef" => Grouping::If(Test::Defined),
            b"ifndef" => Grouping::If(Test::Undefined),
            b"elif" => Grouping::Elif(Test::Expression),
            b"elifdef" => Grouping::Elif(Test::Defined),
            b"elifndef" => Grouping::Elif(Test::Undefined),
            b"else" => Grouping::Else,
            b"endif" => Grouping::Endif,
            _ => return None,
        })
    }

    /// Returns whether the lines after this directive count.
    fn enter_group(&mut self, grouping: Grouping, directive: Token) -> bool {
        let open = match grouping {
            Grouping::If(_) => Some(Conditional { opened: directive.span, taken: false, in_else: false }),
            _ => self.file().conditionals.pop(),
        };
        let Some(mut conditional) = open else {
            self.error(directive.span, format!("`#{}` has no `#if` before it", self.spell(&[directive])));
            self.rest_of_line();
            return true;
        };
        if matches!(grouping, Grouping::Elif(_) | Grouping::Else) && self.file().conditionals.is_empty() {
            self.file().outermost_items += 1;
        }
        if conditional.in_else && !matches!(grouping, Grouping::Endif) {
            self.error(directive.span, format!("`#{}` comes after `#else`", self.spell(&[directive])));
        }
        let counts = match grouping {
            Grouping::If(test) | Grouping::Elif(test) => {
                !conditional.taken && self.test(test, directive).unwrap_or(false)
            }
            Grouping::Else => {
                self.end_directive();
                conditional.in_else = true;
                !conditional.taken
            }
            Grouping::Endif => {
                self.end_directive();
                return true;
            }
        };
        conditional.taken |= counts;
        self.file().conditionals.push(conditional);
        counts
    }

    fn test(&mut self, test: Test, directive: Token) -> Checked<bool> {
        if let Test::Expression = test {
            return self.condition(directive);
        }
        let name = self.macro_name(directive)?.name;
        self.end_directive();
        if matches!(test, Test::Undefined) && self.file().conditionals.is_empty() {
            self.file().guard = Some(name);
        }
        Ok(self.definition(name).is_some() == matches!(test, Test::Defined))
    }

    /// Passes over lines until a group counts or the conditional ends.
    fn skip_groups(&mut self) {
        let mut depth = 0;
        while self.file().lexer.next_line() {
            if self.token_in_line().is_none_or(|first| first.name != word::HASH) {
                continue;
            }
            let Some(directive) = self.token_in_line() else { continue };
            match self.grouping(directive.name) {
                Some(Grouping::If(_)) => depth += 1,
                Some(Grouping::Endif) if depth > 0 => depth -= 1,
                Some(grouping) if depth == 0 && self.enter_group(grouping, directive) => return,
                _ => {}
            }
        }
    }

    fn renumber(&mut self, directive: Token, line: &[Token]) -> Checked<()> {
        let number = line.first().and_then(|number| self.names.text(number.name).parse::<i32>().ok());
        let name = line.get(1).map(|name| self.unquoted(*name));
        let (Some(number), None | Some(Some(_))) = (number, &name) else {
            return Err(self.error(directive.span, "`#line` takes a line number and perhaps a file name in quotes"));
        };
        let position = self.file().lexer.position();
        // In a line marker, the flag 3 after the name says that a system header follows.
        let is_flagged = line.iter().skip(2).any(|flag| self.names.bytes(flag.name) == b"3");
        let is_system = is_flagged || self.file().is_system;
        self.sources.renumber(position, number as u32, name.flatten(), is_system);
        Ok(())
    }

    /// Returns the text of a string, with `\\` and `\"` undone (C11 6.10.9).
    fn unquoted(&self, token: Token) -> Option<String> {
        let text = self.names.text(token.name);
        let (_, inside) = text.strip_suffix('"').filter(|_| token.kind == Kind::String)?.split_once('"')?;
        Some(inside.replace("\\\"", "\"").replace("\\\\", "\\"))
    }

    pub(super) fn pragma_operator(&mut self, keyword: Token) {
        let [open, string, close] = [(); 3].map(|()| self.next_expanded());
        match self.unquoted(string).filter(|_| (open.name, close.name) == (word::LEFT_PAREN, word::RIGHT_PAREN)) {
            Some(text) => {
                let line = self.tokenize(text.as_bytes(), keyword.span);
                self.pragma(&line);
            }
            None => drop(self.stop(keyword.span, "`_Pragma` takes one string in parentheses")),
        }
    }

    /// Obeys a pragma. Unknown ones are ignored, as the standard asks.
    fn pragma(&mut self, line: &[Token]) {
        let Some(first) = line.first() else { return };
        let named =
            line.get(2).and_then(|&string| self.unquoted(string)).map(|name| self.names.intern(name.as_bytes()));
        match (self.names.bytes(first.name), named) {
            (b"once", _) => self.included_once.extend(self.open.last().map(|file| file.lexer.text())),
            (b"pack", _) => self.pack(&line[1..]),
            (b"push_macro", Some(name)) => {
                let definition = self.definition(name).cloned();
                self.pushed_macros.entry(name).or_default().push(definition);
            }
            (b"pop_macro", Some(name)) => {
                if let Some(definition) = self.pushed_macros.get_mut(&name).and_then(Vec::pop) {
                    self.slot(name).definition = definition;
                }
            }
            (b"GCC", _) if line.len() > 2 && self.names.bytes(line[1].name) == b"diagnostic" => {
                let flag = line.get(3).and_then(|&string| self.unquoted(string));
                let flag = flag.as_deref().and_then(|flag| flag.strip_prefix("-W"));
                self.sources.choose_warning(&self.names.text(line[2].name), flag);
                self.output.pragmas.push((self.output.tokens.len(), self.spell(line)));
            }
            (b"GCC", _) if self.spell(line).contains("no-strict-aliasing") => {
                self.error(
                    first.span,
                    "this pragma is not supported; give the functions the attribute `optimize` instead",
                );
            }
            (b"scalar_storage_order" | b"weak" | b"redefine_extname", _) => {
                self.error(first.span, format!("`#pragma {}` is not supported", self.spell(&line[..1])));
            }
            _ => self.output.pragmas.push((self.output.tokens.len(), self.spell(line))),
        }
    }

    /// Obeys `pack()`, `pack(N)`, `pack(push)`, `pack(push, N)` and `pack(pop)`.
    fn pack(&mut self, line: &[Token]) {
        let current = self.output.packing.last().and_then(|&(_, packing)| packing);
        let mut packing = None;
        for token in self.expand_list(line).into_iter().filter(|token| token.kind != Kind::Punctuator) {
            match &*self.names.text(token.name) {
                "push" => {
                    self.pushed_packing.push(current);
                    packing = current;
                }
                "pop" => packing = self.pushed_packing.pop().flatten(),
                number @ ("0" | "1" | "2" | "4" | "8" | "16") => {
                    packing = number.parse().ok().filter(|&bytes| bytes > 0)
                }
                _ if token.kind == Kind::Identifier => {}
                _ => drop(self.error(token.span, "`#pragma pack` takes 1, 2, 4, 8 or 16")),
            }
        }
        self.output.packing.push((self.output.tokens.len(), packing));
        self.output.pragmas.push((self.output.tokens.len(), format!("pack({})", packing.unwrap_or(0))));
    }
}
