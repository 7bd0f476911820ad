//! The commands that set breakpoints and watchpoints, and what is said when one stops the program.

use mipskit_isa::Resource;
use mipskit_machine::{Breakpoint, Expression, RegisterChange, Value, Watchpoint};

use super::commands::{Answer, Dialogue, Direction};
use super::operands;

pub enum Stop {
    /// A line may have several addresses.
    Breakpoints(Vec<Breakpoint>),
    /// A watchpoint comes with the text and the value of its expression, if that has a type.
    Memory(Watchpoint, Option<(String, Value)>),
    Register(Resource),
}

impl Dialogue<'_> {
    pub fn add_breakpoint(&mut self, operands: &str) -> Answer {
        if operands.is_empty() {
            return Ok(self
                .stops
                .iter()
                .map(|(number, (description, _))| format!("{number}: {description}\n"))
                .collect());
        }
        let spaced = format!(" {operands} ").replacen(" if(", " if (", 1);
        let (place, condition) =
            spaced.split_once(" if ").map_or((operands, None), |(at, test)| (at.trim(), Some(test.trim())));
        let addresses = if place.is_empty() { vec![self.debugger.address()] } else { self.code_addresses(place)? };
        let (image, variables) = (&self.program.image, &self.variables);
        // Parameters can be looked at only once the function has stored them.
        let breakpoint = |address| {
            let is_exact = place.starts_with("0x") || place.contains('+');
            let address = variables.end_of_prologue(image, address).filter(|_| !is_exact).unwrap_or(address);
            let condition = condition.map(|text| Expression::parse(text, image, variables, address)).transpose()?;
            Ok(Breakpoint { address, condition: condition.map(|test| test.into_condition(variables.clone())) })
        };
        let breakpoints = addresses.into_iter().map(breakpoint).collect::<Result<Vec<_>, String>>()?;
        let condition = condition.map_or(String::new(), |text| format!(" if {text}"));
        let description = format!("breakpoint in {}{condition}", self.where_is(breakpoints[0].address));
        Ok(self.add_stop(description, Stop::Breakpoints(breakpoints)))
    }

    pub fn add_watchpoint(&mut self, operands: &str) -> Answer {
        let (text, expression, bytes) = match (self.parse(operands), operands.rsplit_once(char::is_whitespace)) {
            (Err(_), Some((text, bytes))) if bytes.parse::<u32>().is_ok() => {
                (text, self.parse(text)?, Some(operands::count(bytes, 0)?))
            }
            (expression, _) => (operands, expression?, None),
        };
        if text == "$pc" && bytes.is_none() {
            return Err("`$pc` changes at every instruction; use `stepi`, or `break` at an address".into());
        }
        if let Some(register) = expression.as_register().filter(|_| bytes.is_none()) {
            return Ok(self.add_stop(format!("watching {register}"), Stop::Register(register)));
        }
        let (inspector, value) = (self.inspector(), self.evaluate(&expression)?);
        let bytes = match bytes {
            Some(bytes) => inspector.as_address(&value).map(|start| start..start.saturating_add(bytes))?,
            None => inspector.extent(&value)?,
        };
        let typed =
            (expression.is_typed && inspector.extent(&value) == Ok(bytes.clone())).then(|| (text.to_owned(), value));
        let name = typed.as_ref().map_or(String::new(), |(text, _)| format!("{text}, "));
        let description =
            format!("watching {name}{} bytes at {}", bytes.len(), self.debugger.session().value_text(bytes.start));
        Ok(self.add_stop(description, Stop::Memory(Watchpoint { bytes, loads: false, stores: true }, typed)))
    }

    fn add_stop(&mut self, description: String, stop: Stop) -> String {
        self.stops_made += 1;
        let answer = format!("{}: {description}\n", self.stops_made);
        self.stops.insert(self.stops_made, (description, stop));
        self.arm();
        answer
    }

    pub fn delete(&mut self, number: &str) -> Answer {
        if number.is_empty() {
            self.stops.clear();
        } else if self.stops.remove(&operands::count(number, 0)?).is_none() {
            return Err(format!("there is no stop {number}; `break` lists them"));
        }
        self.arm();
        Ok(String::new())
    }

    fn arm(&mut self) {
        let (mut breakpoints, mut watchpoints, mut registers) = (Vec::new(), Vec::new(), Vec::new());
        for (_, stop) in self.stops.values() {
            match stop {
                Stop::Breakpoints(own) => breakpoints.extend(own.iter().cloned()),
                Stop::Memory(watchpoint, _) => watchpoints.push(watchpoint.clone()),
                Stop::Register(register) => registers.push(*register),
            }
        }
        self.debugger.set_stops(breakpoints, watchpoints, &registers);
    }

    pub fn reached_breakpoint(&self) -> String {
        let (address, guest) = (self.debugger.address(), self.debugger.session().guest());
        let is_met = |breakpoint: &Breakpoint| {
            breakpoint.address == address && breakpoint.condition.as_ref().is_none_or(|holds| holds(guest))
        };
        let stop =
            self.stops.iter().find(|(_, (_, stop))| matches!(stop, Stop::Breakpoints(own) if own.iter().any(is_met)));
        format!("breakpoint {}", stop.map_or(0, |(number, _)| *number))
    }

    /// Describes a watched store. Going forward the store is run, and going back it is undone.
    pub fn watched_store(&mut self, watchpoint: &Watchpoint, direction: Direction) -> String {
        let store = self.debugger.address();
        let word = self.debugger.session().data_address().unwrap_or(watchpoint.bytes.start) & !3;
        let typed = self.stops.values().find_map(|(_, stop)| match stop {
            Stop::Memory(own, typed) if own == watchpoint => typed.clone(),
            _ => None,
        });
        let contents = |it: &Self| match &typed {
            Some((_, value)) => it.inspector().show(value, &it.program.image).unwrap_or_else(|reason| reason),
            None => it
                .debugger
                .session()
                .memory()
                .word(word)
                .map_or("?".into(), |now| it.debugger.session().value_text(now)),
        };
        let place = typed.as_ref().map_or_else(|| self.debugger.session().value_text(word), |(text, _)| text.clone());
        let before = contents(self);
        if direction == Direction::Backward {
            return format!("this line is about to store to {place}, which holds {before}");
        }
        self.debugger.step();
        format!("{} changed {place} from {before} to {}", self.where_is(store), contents(self))
    }

    pub fn changed_register(
        &self,
        RegisterChange { register, writer, old, new }: RegisterChange,
        direction: Direction,
    ) -> String {
        let [old, new] = [old, new].map(|word| match register.as_float() {
            Some(_) => format!("{:?}", f32::from_bits(word)),
            None => self.debugger.session().value_text(word),
        });
        match direction {
            Direction::Forward => format!("{} changed {register} from {old} to {new}", self.where_is(writer)),
            Direction::Backward => format!("this line is about to change {register} from {old} to {new}"),
        }
    }
}
