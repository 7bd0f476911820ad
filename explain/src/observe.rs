//! Runs the program that the page is about, and collects its messages and output.

use std::cell::RefCell;
use std::io::{self, Read, Write};

use mipskit_diagnostics::Diagnostic;
use mipskit_machine::{Config, Run, Session, Streams};
use mipskit_sort::StableSort;

use crate::{CacheView, Stack, Subject};

const MAX_EVENTS: usize = 50;
const MAX_OUTPUT_BYTES: usize = 16 << 10;

pub struct Observed {
    pub run: Run,
    /// The messages of the run, each with the stack at that moment.
    pub events: Vec<(Diagnostic, Option<Stack>)>,
    pub caches: Vec<CacheView>,
    pub is_repeatable: bool,
}

pub fn observe(subject: &Subject, input: &mut dyn Read, output: &mut OutputPrefix) -> Observed {
    let config = Config { profile: true, call_paths: true, ..subject.config.clone() };
    let messages = RefCell::new(Vec::new());
    let output = RefCell::new(output);
    let host = &mut Streams {
        input,
        output: &mut Shared(&output),
        errors: &mut Shared(&output),
        diagnose: &mut |diagnostic| messages.borrow_mut().push((diagnostic, None)),
    };
    let mut session = match Session::start(subject.image, &config, host) {
        Ok(session) => session,
        Err(run) => {
            return Observed { run: *run, events: messages.take(), caches: Vec::new(), is_repeatable: false };
        }
    };
    let mut events = Vec::new();
    let mut goes_on = true;
    while goes_on {
        goes_on = session.run_to_violation(host);
        let earlier = events.len();
        events.extend(messages.take());
        let is_kept = events.len() <= MAX_EVENTS || !goes_on;
        match events[earlier..].last_mut() {
            Some((last, stack)) if is_kept && (goes_on || last.is_error()) => {
                *stack = Some(Stack::of(&session, subject.records))
            }
            _ if !is_kept => events.truncate(earlier),
            _ => {}
        }
    }
    // The error that ended the run matters most, so it comes first.
    events.stable_sort_by_key(|(diagnostic, _)| !diagnostic.is_error());
    Observed { caches: CacheView::of(&session), is_repeatable: session.is_repeatable(), run: session.finish(), events }
}

/// The first bytes of the program's output, and the number of those that were dropped.
#[derive(Default)]
pub struct OutputPrefix {
    pub kept: Vec<u8>,
    pub omitted: u64,
}

/// A writer that collects standard output and standard error together, in the order written.
struct Shared<'a, 'b>(&'a RefCell<&'b mut OutputPrefix>);

impl Write for Shared<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut output = self.0.borrow_mut();
        let (kept, omitted) = bytes.split_at(bytes.len().min(MAX_OUTPUT_BYTES - output.kept.len()));
        output.kept.extend(kept);
        output.omitted += omitted.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
