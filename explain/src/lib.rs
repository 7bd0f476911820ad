//! Internal to mipskit: facts about a program and its run, as JSON. The modules in `views/` draw them, both in the page
//! of `mipskit explain` and in the workbench. Use the `mipskit` crate; this one may change in any release.

mod caches;
mod calls;
mod code;
mod colouring;
mod flow;
mod observe;
mod page;
mod pipeline;
mod sources;
mod spills;
mod stack;

use std::io::Read;

use mipskit_assembler::Image;
use mipskit_compiler::mips::abi::Record;
use mipskit_compiler::{Insight, Inspected};
use mipskit_diagnostics::{Diagnostic, Files};
use mipskit_driver::Recorded;
use mipskit_machine::{Config, Report};
use serde::Serialize;

pub use self::caches::CacheView;
use self::observe::{Observed, OutputPrefix, observe};
pub use self::page::page;
use self::sources::{Place, Sources};
pub use self::stack::Stack;

// Together with the scripts, these budgets keep any page under 5 MB.
const CODE_BYTES: usize = 1_700_000;
const TAC_BYTES: usize = 450_000;
const COLOURING_BYTES: usize = 1_100_000;
const SOURCE_BYTES: usize = 550_000;
const CALL_BYTES: usize = 650_000;
const MESSAGE_BYTES: usize = 150_000;

pub struct Subject<'a> {
    pub title: String,
    pub flags: String,
    pub image: &'a Image,
    pub config: &'a Config,
    pub files: &'a dyn Files,
    /// The files that the user named, which are shown whole.
    pub own_files: Vec<&'a str>,
    pub records: &'a [Record],
    /// The warnings of the compiler and the assembler.
    pub warnings: &'a [Diagnostic],
    pub insight: Option<&'a Insight>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Facts<'a> {
    title: &'a str,
    flags: &'a str,
    report: Report,
    violations: usize,
    messages: Vec<Message>,
    output: String,
    omitted_output: u64,
    files: Vec<sources::File>,
    functions: Vec<Function<'a>>,
    omitted_functions: usize,
    /// The allocator whose steps are shown.
    colourer: Option<&'a str>,
    allocator: Option<&'a str>,
    /// The functions whose calls the optimiser may have inlined or turned into loops.
    reshaped: &'a [String],
    calls: Vec<calls::Call>,
    has_more_calls: bool,
    hot_path: Option<pipeline::HotPath>,
    /// The caches as the run left them.
    caches: Vec<CacheView>,
}

#[derive(Serialize)]
struct Function<'a> {
    #[serde(flatten)]
    code: code::Listing,
    tac: Option<Vec<(Option<Place>, &'a str)>>,
    colouring: Option<colouring::Colouring>,
}

/// A violation, a fault, a limit or a warning, and the stack at that moment.
#[derive(Serialize)]
struct Message {
    title: String,
    text: String,
    place: Option<Place>,
    stack: Option<Stack>,
}

/// Runs the program, and returns the facts that the views draw, as JSON.
pub fn facts(subject: &Subject, input: &mut dyn Read) -> String {
    let Subject { image, records, insight, .. } = *subject;
    let (mut input, mut output) = (Recorded::new(input), OutputPrefix::default());
    let Observed { run, events, caches, is_repeatable } = observe(subject, &mut input, &mut output);
    let profile = run.profile.unwrap_or_default();

    let mut sources = Sources::new(subject.files);
    let mut budget = Budget(MESSAGE_BYTES);
    let warnings = subject.warnings.iter().map(|warning| (warning.clone(), None));
    let messages = events.into_iter().chain(warnings).filter_map(|(mut diagnostic, stack)| {
        diagnostic.load_lines(subject.files);
        let place = diagnostic.excerpt.as_ref().and_then(|at| sources.place(&at.file, at.line));
        budget.take(Message { text: diagnostic.to_string(), title: diagnostic.message, place, stack })
    });
    let messages = messages.collect();

    let (listings, omitted_functions) = code::listings(image, records, &profile, &mut sources, Budget(CODE_BYTES));
    let (mut tac_budget, mut colouring_budget) = (Budget(TAC_BYTES), Budget(COLOURING_BYTES));
    let functions = listings.into_iter().map(|code| {
        let inspected =
            insight.and_then(|insight| insight.functions.iter().find(|it| code.source_name.as_ref() == Some(&it.name)));
        let tac = inspected.and_then(|Inspected { tac, .. }| {
            let lines = tac.iter().map(|line| (sources.place(&line.file, line.line), line.text.as_str()));
            tac_budget.take(lines.collect())
        });
        let colouring =
            insight.zip(inspected).and_then(|(insight, function)| colouring::of(&function.rounds, &insight.symbols));
        Function { code, tac, colouring: colouring.and_then(|colouring| colouring_budget.take(colouring)) }
    });
    let functions = functions.collect();

    let replay = is_repeatable.then_some(calls::Replay { config: subject.config, input: &input.bytes, records });
    let (calls, has_more_calls) = calls::tree(image, &profile, replay, Budget(CALL_BYTES));
    let facts = Facts {
        title: &subject.title,
        flags: &subject.flags,
        report: without_texts(&run.report),
        violations: run.report.violations.len(),
        messages,
        output: String::from_utf8_lossy(&output.kept).into_owned(),
        omitted_output: output.omitted,
        functions,
        omitted_functions,
        colourer: insight.and_then(|insight| insight.colourer).map(|allocator| allocator.name()),
        allocator: insight.and_then(|insight| insight.allocator).map(|allocator| allocator.name()),
        reshaped: insight.map_or(&[], |insight| &insight.reshaped),
        calls,
        has_more_calls,
        caches,
        hot_path: pipeline::hottest(image, &profile, &mut sources),
        files: sources.finish(&subject.own_files, Budget(SOURCE_BYTES)),
    };
    json(&facts)
}

/// Returns the report without its errors, fault and violations. The messages carry those, within their own budget.
fn without_texts(report: &Report) -> Report {
    let mut report = report.clone();
    (report.errors, report.fault, report.violations) = Default::default();
    report
}

/// Writes JSON with each `<` escaped, so that it cannot end the HTML element that holds it.
fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the page is plain data").replace('<', "\\u003c")
}

/// The number of bytes that a part of the page may still take.
struct Budget(usize);

impl Budget {
    fn take<T: Serialize>(&mut self, item: T) -> Option<T> {
        self.0 = self.0.checked_sub(json(&item).len() + 1)?;
        Some(item)
    }
}
