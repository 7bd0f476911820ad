//! Reads the text that [`super::Printer`] writes. It checks only the syntax, so that the tests of
//! [the verifier](crate::mips::verify) can be written as text.

mod instruction;
mod operand;

use mipskit_diagnostics::{Diagnostic, Excerpt};

use super::{Block, BlockId, Function, Kind, Purpose, RegisterSet, Slot};
use crate::program::{FileId, Location, SymbolKind, Symbols, Variable};
use operand::{number, numbered, physical, register_ranges, unescaped};

/// An error says what is wrong with the line in hand.
type Parsed<T = ()> = Result<T, String>;

/// Reads the functions in `text`, and adds the names that `symbols` lacks. Each instruction is located at its line.
pub fn parse(file: &str, text: &str, symbols: &mut Symbols) -> Result<Vec<Function>, Diagnostic> {
    let mut functions: Vec<Function> = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let text = text.split('#').next().unwrap_or_default().trim();
        let (statement, facts) = text.strip_suffix('}').and_then(|it| it.split_once('{')).unwrap_or((text, ""));
        let (head, rest) = first_word(statement);
        let parsed = match (head, functions.last_mut()) {
            ("", _) => Ok(()),
            ("function", _) => unescaped(rest).map(|name| {
                let symbol = symbols.find(&name).unwrap_or_else(|| symbols.external(&name, SymbolKind::Function));
                functions.push(Function::new(symbol, RegisterSet::EMPTY, RegisterSet::EMPTY));
            }),
            (_, None) => Err("expected `function`".to_owned()),
            (_, Some(function)) => {
                let location = Location { file: FileId(0), line, column: 1 };
                Reader { function, symbols, location }.statement(head, rest, &list(facts))
            }
        };
        parsed.map_err(|cause| Diagnostic::error(cause).at(Excerpt::of_position(file, line, 1)))?;
    }
    Ok(functions)
}

/// Splits off the first word of the text, and trims the rest.
fn first_word(text: &str) -> (&str, &str) {
    text.trim().split_once(char::is_whitespace).map_or((text.trim(), ""), |(word, rest)| (word, rest.trim()))
}

/// Splits the text at its commas.
fn list(text: &str) -> Vec<&str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// Reads one line of a function.
struct Reader<'a> {
    function: &'a mut Function,
    symbols: &'a mut Symbols,
    location: Location,
}

impl Reader<'_> {
    fn statement(&mut self, head: &str, rest: &str, facts: &[&str]) -> Parsed {
        match head {
            ".reserved" => self.function.reserved = register_ranges(rest)?,
            ".saved" => self.function.callee_saved = register_ranges(rest)?,
            ".frame" => self.function.frame_base = physical(rest)?,
            ".returns_twice" => self.function.returns_twice = true,
            ".single" => self.declare_floats(Kind::Single, rest)?,
            ".double" => self.declare_floats(Kind::Double, rest)?,
            ".slot" => self.declare_slot(&list(rest))?,
            ".table" => self.declare_table(&list(rest))?,
            _ => match head.strip_suffix(':') {
                Some(name) if rest.is_empty() => self.begin_block(name, facts)?,
                _ => self.add_instruction(head, rest, facts)?,
            },
        }
        Ok(())
    }

    fn declare_floats(&mut self, kind: Kind, names: &str) -> Parsed {
        for name in list(names) {
            let register = self.register(name)?;
            self.function.registers[register].kind = kind;
        }
        Ok(())
    }

    fn declare_slot(&mut self, items: &[&str]) -> Parsed {
        let [name, ("size", size), ("align", align), purpose] =
            items.iter().map(|item| first_word(item)).collect::<Vec<_>>()[..]
        else {
            return Err("expected a slot, its size, its alignment and its purpose".to_owned());
        };
        let (name, id, _) = operand::slot_parts(name.0)?;
        expect_next(id.0, self.function.slots.len(), "slot")?;
        let variable = Variable { name, ..Variable::TEMPORARY };
        let purpose = match purpose {
            ("variable", "") => Purpose::Variable(variable),
            ("spill", "") => Purpose::Spill,
            ("saved", register) => Purpose::Saved(physical(register)?),
            ("incoming", offset) => Purpose::Incoming(number(offset)?, variable.name.is_some().then_some(variable)),
            ("outgoing", "") => Purpose::AboveOutgoing,
            (other, _) => return Err(format!("`{other}` is no purpose of a slot")),
        };
        self.function.slots.push(Slot { size: number(size)?, align: number(align)?, purpose });
        Ok(())
    }

    fn declare_table(&mut self, items: &[&str]) -> Parsed {
        let (name, entries) = items.split_first().ok_or("expected the name of a table")?;
        expect_next(numbered("@table", name)?, self.function.tables.len(), "table")?;
        self.function.tables.push(entries.iter().map(|entry| number(entry)).collect::<Parsed<_>>()?);
        Ok(())
    }

    fn begin_block(&mut self, name: &str, facts: &[&str]) -> Parsed {
        expect_next(numbered("L", name)?, self.function.blocks.len(), "block")?;
        let mut block = Block::new(1.0, 0);
        for fact in facts {
            match first_word(fact) {
                ("frequency", frequency) => block.frequency = number(frequency)?,
                ("depth", depth) => block.loop_depth = number(depth)?,
                ("label", name) => block.labels.push(self.symbol(name, SymbolKind::Label)?),
                _ => return Err(format!("`{fact}` is no fact about a block")),
            }
        }
        self.function.blocks.push(block);
        Ok(())
    }

    fn add_instruction(&mut self, mnemonic: &str, operands: &str, facts: &[&str]) -> Parsed {
        let (instruction, successors) = self.instruction(mnemonic, operands, facts)?;
        let block = self.function.blocks.values_mut().next_back().ok_or("expected `L0:` before any instruction")?;
        block.instructions.push(instruction);
        for name in successors {
            block.successors.push(BlockId(numbered("L", name)?));
        }
        Ok(())
    }
}

/// Blocks, slots and tables are numbered in the order in which they are declared.
fn expect_next(found: u32, count: usize, what: &str) -> Parsed {
    if found as usize == count { Ok(()) } else { Err(format!("expected {what} number {count}, found number {found}")) }
}
