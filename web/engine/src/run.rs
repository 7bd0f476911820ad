//! A loaded program under the debugger, with its console and its files.

use std::io;
use std::path::PathBuf;

use mipskit_diagnostics::{Diagnostic, MemoryFiles};
use mipskit_driver::ProgramFiles;
use mipskit_isa::{Flow, Instruction, Reg};
use mipskit_machine::host::{FileSystem, MemoryFolder};
use mipskit_machine::{
    Debugger, Display, Expression, Frame, Host, Inspector, Outcome, Output, Picture, Value, Variables, Wanted,
};

use crate::message::{Cause, Failure, Message, Place, WayBack};
use crate::program::Built;
use crate::travel::Travel;

self_cell::self_cell! {
    /// A debugger, together with the program that it borrows.
    pub struct Loaded {
        owner: Built,
        #[not_covariant]
        dependent: Debugger,
    }
}

pub struct Run {
    pub loaded: Loaded,
    pub variables: Variables,
    pub files: MemoryFolder,
    /// The position of the program's own first instruction, after the start-up code.
    pub start: u64,
    pub breakpoints: Vec<u32>,
    pub travel: Option<Travel>,
    /// The output and the messages that the page has yet to take.
    output: Vec<u8>,
    pub messages: Vec<Message>,
    /// How many bytes of input the program has been given.
    pub input_bytes: u64,
}

/// The host of a page. It is asked only while the program loads; after that, the page pushes input and takes output.
struct PageHost {
    files: MemoryFolder,
    complaints: Vec<Diagnostic>,
}

impl Host for PageHost {
    fn read(&mut self, _: Wanted) -> Vec<u8> {
        Vec::new()
    }

    fn write_stdout(&mut self, _: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn write_stderr(&mut self, _: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn diagnose(&mut self, diagnostic: Diagnostic) {
        self.complaints.push(diagnostic);
    }

    fn file_system(&self, _: &[PathBuf]) -> Result<Box<dyn FileSystem>, String> {
        Ok(Box::new(self.files.clone()))
    }

    fn is_live(&self) -> bool {
        true
    }
}

impl Run {
    /// Loads the program, and stands before its own first instruction.
    pub fn start(built: Built, project: &MemoryFiles) -> Result<Self, Failure> {
        let mut host = PageHost { files: MemoryFolder::new(project), complaints: Vec::new() };
        let variables = Variables::of(&built.image);
        let loaded = Loaded::try_new(built, |built| Debugger::start(&built.image, &built.config, &mut host));
        let mut run = Self {
            loaded: loaded.map_err(|_| Failure::from(&host.complaints[..]))?,
            variables,
            files: host.files,
            start: 0,
            breakpoints: Vec::new(),
            travel: None,
            output: Vec::new(),
            messages: Vec::new(),
            input_bytes: 0,
        };
        if let Some(input) = run.built().stored_input.clone() {
            run.push_input(&input);
            run.end_input();
        }
        run.pass_start_up_code();
        host.complaints.into_iter().for_each(|complaint| run.add_message(complaint));
        run.gather_output();
        Ok(run)
    }

    pub fn built(&self) -> &Built {
        self.loaded.borrow_owner()
    }

    pub fn peek<T>(&self, work: impl FnOnce(&Debugger) -> T) -> T {
        self.loaded.with_dependent(|_, debugger| work(debugger))
    }

    pub fn drive<T>(&mut self, work: impl FnOnce(&mut Debugger) -> T) -> T {
        self.loaded.with_dependent_mut(|_, debugger| work(debugger))
    }

    /// Returns how many bytes of input came before these.
    pub fn push_input(&mut self, bytes: &[u8]) -> u64 {
        self.drive(|debugger| debugger.push_input(bytes));
        self.input_bytes += bytes.len() as u64;
        self.input_bytes - bytes.len() as u64
    }

    pub fn end_input(&mut self) {
        self.drive(|debugger| debugger.end_input());
    }

    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.output)
    }

    pub fn picture(&self, display: Display) -> Picture {
        self.peek(|debugger| debugger.session().picture(display))
    }

    pub fn gather_output(&mut self) {
        for output in self.drive(|debugger| debugger.take_output()) {
            match output {
                Output::Stdout(bytes) | Output::Stderr(bytes) => self.output.extend(bytes),
                Output::Message(diagnostic) => self.add_message(diagnostic),
            }
        }
    }

    fn add_message(&mut self, mut diagnostic: Diagnostic) {
        diagnostic.load_lines(&ProgramFiles(&self.built().sources));
        let here = diagnostic.excerpt.as_deref().map(|excerpt| (String::new(), Place::from(excerpt)));
        let noted =
            diagnostic.notes.iter().filter_map(|note| Some((note.message.clone(), note.excerpt.as_ref()?.into())));
        let lines = here.into_iter().chain(noted).filter(|(_, place)| self.addresses_of(place).next().is_some());
        let lines = lines.map(|(reason, place)| WayBack { reason, cause: Cause::Line(place) });
        let register = self.faulty_register().map(|register| WayBack {
            reason: format!("the address came from {register}"),
            cause: Cause::Write(register.to_string()),
        });
        let mut message = Message::from(&diagnostic);
        message.position = Some(self.peek(|debugger| debugger.position()));
        message.ways_back = lines.chain(register).collect();
        self.messages.push(message);
    }

    /// After a load, a store or a jump has faulted, returns the register that gave it its address.
    fn faulty_register(&self) -> Option<Reg> {
        let culprit = self.peek(|debugger| {
            debugger.session().culprit().filter(|_| debugger.session().report().outcome == Outcome::Fault)
        });
        let instruction = Instruction::decode(self.built().image.word_at(culprit?)?)?;
        let has_address = instruction.op.memory_bytes() > 0 || instruction.op.flow() == Flow::JumpRegister;
        Some(instruction.rs()).filter(|&register| has_address && register != Reg::ZERO)
    }

    /// Returns the address of each instruction of the program's own that came from a line.
    pub fn addresses_of(&self, place: &Place) -> impl Iterator<Item = u32> {
        self.own_code().filter(|&address| self.is_at(address, place))
    }

    pub fn own_code(&self) -> impl Iterator<Item = u32> {
        self.built().image.code.iter().filter(|code| !code.library).flat_map(|code| code.range.clone().step_by(4))
    }

    pub fn is_at(&self, address: u32, place: &Place) -> bool {
        self.built().image.location(address).is_some_and(|it| it.line == place.line && it.file == place.file)
    }

    /// The innermost frame of the program's own code, or else the innermost of all.
    pub fn own_frame(&self) -> Frame {
        let is_own = |frame: &Frame| self.built().image.code_at(frame.address).is_some_and(|code| !code.library);
        self.peek(|debugger| debugger.frames().find(is_own).or_else(|| debugger.frames().next()))
            .expect("there is always a frame")
    }

    pub fn parse(&self, text: &str) -> Result<Expression, String> {
        Expression::parse(text, &self.built().image, &self.variables, self.own_frame().address)
    }

    /// Evaluates a register, a variable or an expression as the terminal's debugger does, and hands it to `work`.
    pub fn inspect<T>(
        &self,
        text: &str,
        work: impl FnOnce(&Inspector, Value) -> Result<T, String>,
    ) -> Result<T, String> {
        let (expression, frame) = (self.parse(text)?, self.own_frame());
        self.peek(|debugger| {
            let inspector = Inspector { guest: debugger.session().guest(), frame, variables: &self.variables };
            work(&inspector, inspector.evaluate(&expression)?)
        })
    }

    /// Gives a register, a variable or a word of memory a new value.
    pub fn edit(&mut self, place: &str, value: &str) -> Result<(), Failure> {
        if self.peek(|debugger| debugger.session().has_ended()) {
            return Err("the program has ended; go back, or reset it".into());
        }
        let value = self.inspect(value, |_, value| Ok(value))?;
        let edits = self.inspect(place, |inspector, place| inspector.assignment(&place, &value))?;
        let exists = edits.into_iter().all(|edit| self.drive(|debugger| debugger.edit(edit)));
        if exists { Ok(()) } else { Err(format!("there is no memory at {place}").into()) }
    }
}
