//! The commands that show and change values, in the frame that the user has chosen.

use mipskit_isa::{FReg, Reg, Resource};
use mipskit_machine::{Expression, Frame, Inspector, Value};

use super::commands::{Answer, Dialogue};
use super::operands;

impl<'a> Dialogue<'a> {
    /// Returns the frame whose variables can be named: the user's choice, or else the innermost of the program's own.
    pub fn frame(&self) -> Frame {
        let is_chosen = |frame: &Frame| match self.chosen_frame {
            Some(number) => frame.number == number,
            None => !self.program.image.is_library(frame.address),
        };
        let innermost = || self.debugger.frames().next().expect("there is always a frame");
        self.debugger.frames().find(is_chosen).unwrap_or_else(innermost)
    }

    pub fn inspector(&self) -> Inspector<'_, 'a> {
        Inspector { guest: self.debugger.session().guest(), frame: self.frame(), variables: &self.variables }
    }

    pub fn parse(&self, text: &str) -> Result<Expression, String> {
        Expression::parse(text, &self.program.image, &self.variables, self.frame().address)
    }

    pub fn evaluate(&self, expression: &Expression) -> Result<Value, String> {
        if expression.is_local && self.variables.end_of_prologue(&self.program.image, self.frame().address).is_some() {
            return Err("the function has not set up its variables yet; `step` once".into());
        }
        self.inspector().evaluate(expression)
    }

    /// Returns the address that an operand stands for.
    pub fn address(&self, text: &str) -> Result<u32, String> {
        self.inspector().as_address(&self.evaluate(&self.parse(text)?)?)
    }

    /// Moves to another frame. `direction` is 1 for the callers, and -1 for the callees.
    pub fn choose_frame(&mut self, count: &str, direction: isize) -> Answer {
        let number = self.frame().number.checked_add_signed(direction * operands::count(count, 1)? as isize);
        let frame = number.and_then(|number| self.frames().into_iter().nth(number));
        let frame = frame.ok_or("there is no such frame; `backtrace` lists them")?;
        self.chosen_frame = Some(frame.number);
        Ok(format!("#{:<2} {}", frame.number, self.place_of(frame.address)))
    }

    pub fn print(&self, text: &str) -> Answer {
        let (expression, session) = (self.parse(text)?, self.debugger.session());
        if let Some(half) = expression.as_register().and_then(Resource::as_float) {
            let single = || format!("{half} = {:?}", session.cpu().single(half));
            return Ok(if half == half.even() { self.pair(half) } else { single() } + "\n");
        }
        let (inspector, value) = (self.inspector(), self.evaluate(&expression)?);
        if expression.is_typed || !value.is_word() {
            let shown = inspector.show(&value, &self.program.image)?;
            let is_unwritten = |address: u32| session.stack_word(address & !3).is_unwritten;
            let is_garbage = value.address().is_some()
                && inspector.extent(&value).is_ok_and(|bytes| !bytes.is_empty() && bytes.step_by(4).all(is_unwritten));
            return Ok(format!("{text} = {shown}{}\n", if is_garbage { "  (never written)" } else { "" }));
        }
        let word = self.word(inspector.word(&value)?);
        Ok(match value.address() {
            Some(address) => format!("{text} is at {address:#010x} and holds {word}\n"),
            None => format!("{text} = {word}\n"),
        })
    }

    pub fn locals(&self) -> Answer {
        let names = self.variables.locals_at(self.frame().address);
        let Some(first) = names.first() else {
            return Err("no variables are known here; they are kept for C and MinCaml at `-O0`".into());
        };
        self.evaluate(&self.parse(first)?)?;
        Ok(names.iter().map(|name| self.print(name).unwrap_or_else(|reason| format!("{name}: {reason}\n"))).collect())
    }

    pub fn set(&mut self, change: &str) -> Answer {
        let (place, source) = change.split_once('=').ok_or("write `set $t0 = 5` or `set total = 5`")?;
        let [target, source] = [place, source].map(|text| self.evaluate(&self.parse(text)?));
        let edits = self.inspector().assignment(&target?, &source?)?;
        if !edits.into_iter().all(|edit| self.debugger.edit(edit)) {
            return Err(format!("nothing is at `{}`", place.trim()));
        }
        self.print(place.trim())
    }

    /// Returns the registers, labels and variables that an operand could name now.
    pub fn names(&self) -> Vec<String> {
        let image = &self.program.image;
        let registers = Reg::all().map(|register| register.to_string()).chain(FReg::all().map(|half| half.to_string()));
        let labels =
            image.symbols.iter().filter(|symbol| !image.is_library(symbol.address) && !symbol.name.starts_with('_'));
        let others = self.variables.locals_at(self.frame().address).into_iter().chain(["$hi", "$lo", "$pc"]);
        registers.chain(labels.map(|symbol| symbol.name.clone())).chain(others.map(str::to_owned)).collect()
    }
}
