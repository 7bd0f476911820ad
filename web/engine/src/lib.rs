//! The workbench's engine: all that the page asks of the compiler, the assembler and the machine.
//!
//! A worker gives [`Engine::answer`] one request at a time, as JSON. Requests that move a program return after a
//! given number of instructions, so the worker stays free to hear of Pause. `web/src/engine/protocol.ts` has the same
//! types for the page.

mod analysis;
#[cfg(target_family = "wasm")]
mod bindings;
mod look;
mod message;
mod program;
mod reference;
mod run;
mod travel;

use std::sync::Arc;

use mipskit_diagnostics::{Disk, MemoryFiles};
use serde::{Deserialize, Serialize};

use self::look::Wants;
use self::message::{Failure, Place};
use self::program::Program;
use self::run::Run;
use self::travel::Motion;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    Reference,
    Check { program: Program },
    Stage { program: Program, stage: String },
    Measure { program: Program },
    Explain { program: Program },
    Test { program: Program },
    Load { program: Program },
    SetBreakpoints { places: Vec<Place> },
    Begin { motion: Motion },
    Advance { instructions: u64 },
    Pause,
    Input { text: String },
    EndInput,
    Edit { place: String, value: String },
    Look { wants: Wants },
}

#[derive(Default)]
pub struct Engine {
    files: Arc<MemoryFiles>,
    run: Option<Run>,
}

impl Engine {
    /// Replaces the files that later requests can read. A program that is running keeps those that it started with.
    pub fn set_files(&mut self, files: MemoryFiles) {
        self.files = Arc::new(files);
        Disk::mount(self.files.clone());
    }

    /// Returns `{"Ok": ANSWER}`, or `{"Err": MESSAGES}` if the user's program or flags are at fault.
    pub fn answer(&mut self, request: &str) -> String {
        let request = serde_json::from_str(request).expect("the page sends only well-formed requests");
        match self.serve(request) {
            Ok(answer) => format!(r#"{{"Ok":{answer}}}"#),
            Err(Failure(messages)) => format!(r#"{{"Err":{}}}"#, json(&messages)),
        }
    }

    fn serve(&mut self, request: Request) -> Result<String, Failure> {
        Ok(match request {
            Request::Reference => json(&reference::reference()),
            Request::Check { program } => json(&program.build()?.warning_messages()),
            Request::Stage { program, stage } => json(&analysis::stage(&program, &stage)?),
            Request::Measure { program } => json(&analysis::measure(&program)?),
            Request::Explain { program } => analysis::explain(&program)?,
            Request::Test { program } => json(&analysis::test(&program)?),
            Request::Load { program } => {
                self.run = None;
                self.run = Some(Run::start(program.build()?, &self.files)?);
                json(&self.run()?.built().warning_messages())
            }
            Request::SetBreakpoints { places } => json(&self.run()?.set_breakpoints(&places)),
            Request::Begin { motion } => self.run()?.begin(motion).map(|()| json(&()))?,
            Request::Advance { instructions } => json(&self.run()?.advance(instructions)),
            Request::Pause => json(&self.run()?.pause()),
            Request::Input { text } => json(&self.run()?.push_input(text.as_bytes())),
            Request::EndInput => self.run().map(Run::end_input).map(|()| json(&()))?,
            Request::Edit { place, value } => self.run()?.edit(&place, &value).map(|()| json(&()))?,
            Request::Look { wants } => json(&self.run()?.look(&wants)),
        })
    }

    fn run(&mut self) -> Result<&mut Run, Failure> {
        self.run.as_mut().ok_or_else(|| "no program is loaded".into())
    }

    /// Takes what the program has printed since the last call, on either stream.
    pub fn take_output(&mut self) -> Vec<u8> {
        self.run.as_mut().map(Run::take_output).unwrap_or_default()
    }

    /// Returns the pixels of a bitmap display with these settings, as the RGBA bytes that a canvas takes.
    pub fn picture(&self, display: &str) -> Vec<u8> {
        let picture = self.run.as_ref().zip(display.parse().ok()).map(|(run, display)| run.picture(display));
        picture.iter().flat_map(|it| &it.pixels).flat_map(|pixel| (pixel << 8 | 0xff).to_be_bytes()).collect()
    }

    /// Returns the contents of a file that the program has written.
    pub fn written_file(&self, name: &str) -> Option<Vec<u8>> {
        self.run.as_ref()?.files.contents(name)
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("an answer is plain data")
}
