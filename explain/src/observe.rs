//! The run that the page is about.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::sync::mpsc;

use mipskit_diagnostics::Diagnostic;
use mipskit_machine::{Config, Run, Session, Streams};

use crate::{CacheView, Stack, Subject};

const MOST_EVENTS: usize = 50;
const OUTPUT_BYTES: usize = 16 << 10;

pub struct Observed {
    pub run: Run,
    /// What was said, each with the stack at that moment.
    pub events: Vec<(Diagnostic, Option<Stack>)>,
    pub caches: Vec<CacheView>,
    pub is_repeatable: bool,
}

pub fn observe(subject: &Subject, input: &mut dyn Read, output: &mut Beginning) -> Observed {
    let config = Config { profile: true, call_paths: true, ..subject.config.clone() };
    let (sender, said) = mpsc::channel();
    let output = RefCell::new(output);
    let host = &mut Streams {
        input,
        output: &mut Shared(&output),
        errors: &mut Shared(&output),
        diagnose: &mut |diagnostic| _ = sender.send(diagnostic),
    };
    let mut session = match Session::start(subject.image, &config, host) {
        Ok(session) => session,
        Err(run) => {
            return Observed {
                run: *run,
                events: said.try_iter().map(|it| (it, None)).collect(),
                caches: Vec::new(),
                is_repeatable: false,
            };
        }
    };
    let mut events = Vec::new();
    let mut goes_on = true;
    while goes_on {
        goes_on = session.run_to_violation(host);
        let earlier = events.len();
        events.extend(said.try_iter().map(|diagnostic| (diagnostic, None)));
        let is_kept = events.len() <= MOST_EVENTS || !goes_on;
        match events[earlier..].last_mut() {
            Some((last, stack)) if is_kept && (goes_on || last.is_error()) => {
                *stack = Some(Stack::of(&session, subject.records))
            }
            _ if !is_kept => events.truncate(earlier),
            _ => {}
        }
    }
    // How the run ended matters most.
    events.sort_by_key(|(diagnostic, _)| !diagnostic.is_error());
    Observed { caches: CacheView::of(&session), is_repeatable: session.is_repeatable(), run: session.finish(), events }
}

#[derive(Default)]
pub struct Beginning {
    pub kept: Vec<u8>,
    pub omitted: u64,
}

/// Standard output and standard error, in the order written.
struct Shared<'a, 'b>(&'a RefCell<&'b mut Beginning>);

impl Write for Shared<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut output = self.0.borrow_mut();
        let (kept, omitted) = bytes.split_at(bytes.len().min(OUTPUT_BYTES - output.kept.len()));
        output.kept.extend(kept);
        output.omitted += omitted.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
