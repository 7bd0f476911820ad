//! Judges what a compiler wrote for one case, by linking it with the partner and running it under `--strict`.

use std::collections::BTreeSet;

use mipskit_assembler::{Dialect, Image};
use mipskit_diagnostics::{Diagnostic, Excerpt};
use mipskit_driver::{Build, ProgramFiles, Settings, Source, capture};
use mipskit_isa::{Instruction, Resource};
use mipskit_machine::{CallSetup, Checks, Config, Host, Limits, Outcome, Report, Session};

use crate::abi::Abi;
use crate::explain::{Cause, Explainer, Trace, sentence, shown_call};
use crate::partner::{ENTRY, Partner};
use crate::program::{Check, Program};

/// Only this many errors are shown, since output that is not assembly has an error on every line.
const MAX_SHOWN_ERRORS: usize = 3;
/// The run that explains a failure may go this far past the violation that ended the first run.
const EXTRA_TRACED_INSTRUCTIONS: u64 = 200_000;

/// How far a case got before it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The compiler hung, flooded its output or could not be started.
    Runaway,
    Compiling,
    Assembling,
    Running,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub stage: Stage,
    /// The first line sums the failure up in one sentence.
    pub message: String,
}

#[derive(Default)]
pub struct Verdict {
    pub failure: Option<Failure>,
    pub report: Option<Report>,
    /// The warnings and errors of the build and the run, as `mipskit run` shows them.
    pub diagnostics: Vec<String>,
}

impl Verdict {
    pub fn failed(stage: Stage, message: String) -> Self {
        Self { failure: Some(Failure { stage, message }), ..Self::default() }
    }
}

/// The three files of a case. Messages name them, so their names are the paths at which they are kept.
pub struct Texts<'a> {
    pub source: Source,
    pub assembly: Source,
    pub partner: Source,
    /// The course's own run-time routines.
    pub with: &'a [Source],
}

pub fn judge(texts: Texts, program: &Program, partner: &Partner, abi: &Abi, settings: &Settings) -> Verdict {
    let Texts { source, assembly, partner: partner_text, with } = texts;
    let dialect = settings.dialect.or(fills_delay_slots(&assembly.bytes).then_some(Dialect::Gnu));
    let settings = Settings { dialect, ..settings.clone() };
    let mut sources = [vec![assembly, partner_text], with.to_vec()].concat();

    let mut build = Build::new(&sources, &settings);
    // Naming the functions lets the partner reach them even if the compiler writes no `.globl`.
    let functions: BTreeSet<_> = program.checks.iter().map(|check| check.call.function.as_str()).collect();
    build.called = functions.into_iter().chain([ENTRY]).map(str::to_owned).collect();
    let (built, diagnostics) = (build.image(), build.finish());
    let Some(mut image) = built.map(|built| built.image) else { return not_built(&diagnostics, &sources[0].name) };
    // An exception handler in the compiler's output would swallow the partner's traps.
    image.exception_handler = None;

    sources.push(source);
    let trial = Trial { image: &image, config: &settings.machine, sources: &sources, program, partner, abi };
    let mut verdict = trial.run();
    let is_about_partner =
        |diagnostic: &&Diagnostic| diagnostic.excerpt.as_ref().is_some_and(|at| at.file == sources[1].name);
    let warnings = diagnostics.iter().filter(|diagnostic| !is_about_partner(diagnostic)).take(MAX_SHOWN_ERRORS);
    verdict.diagnostics.splice(0..0, warnings.map(ToString::to_string));
    verdict
}

/// Returns true if the assembly says `.set noreorder`. That means what it does to GNU as, even if nothing else in the
/// text is GNU's.
fn fills_delay_slots(assembly: &[u8]) -> bool {
    let is_directive = |line: &str| {
        line.split(['#', ';']).next().is_some_and(|code| code.split_whitespace().eq([".set", "noreorder"]))
    };
    String::from_utf8_lossy(assembly).lines().any(is_directive)
}

fn not_built(diagnostics: &[Diagnostic], assembly: &str) -> Verdict {
    let errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).take(MAX_SHOWN_ERRORS).cloned().collect();
    let first = errors.first();
    let place = first.and_then(|error| error.excerpt.as_deref()).filter(|at| at.file == assembly && at.line > 0);
    let place = place.map_or(assembly.to_owned(), |at| format!("{assembly}:{}", at.line));
    let heading = format!("{place}: the assembly does not build: {}", first.map_or("", |error| &error.message));
    let shown: Vec<_> = errors.iter().map(ToString::to_string).collect();
    let verdict = Verdict::failed(Stage::Assembling, [&[heading], &shown[..]].concat().join("\n"));
    Verdict { report: Some(Report::of_errors(&errors)), diagnostics: shown, ..verdict }
}

struct Trial<'a> {
    image: &'a Image,
    config: &'a Config,
    /// The compiler's assembly comes first, then the partner, and last the C.
    sources: &'a [Source],
    program: &'a Program,
    partner: &'a Partner,
    abi: &'a Abi,
}

/// The state in which a run ended.
#[derive(Default)]
struct Ending {
    has_returned: bool,
    /// The instruction at fault, or else the next one.
    pc: u32,
    /// The call that began the innermost activation.
    latest_call: Option<u32>,
    /// The index of the check that was under way.
    check: Option<usize>,
    /// An instruction that ran and wrote a reserved register, with that register.
    reserved_write: Option<(u32, Resource)>,
}

impl Trial<'_> {
    fn run(&self) -> Verdict {
        let mut ending = Ending::default();
        let run = capture(&ProgramFiles(self.sources), b"", |host| self.execute(host, &mut ending));
        let message = if run.report.outcome == Outcome::Exit && ending.has_returned {
            ending.reserved_write.map(|(pc, register)| {
                let message =
                    format!("{register} is written; {} reserves it, so no compiler may use it", self.abi.name());
                self.describe(&Cause::new(message, pc), None)
            })
        } else {
            Some(self.explain(&run.report, &run.messages, &ending))
        };
        let failure = message.map(|message| Failure { stage: Stage::Running, message });
        Verdict { failure, report: Some(run.report), diagnostics: run.messages }
    }

    fn execute(&self, host: &mut dyn Host, ending: &mut Ending) -> Report {
        let suspects = self.writes_of_reserved_registers();
        let config = Config { profile: !suspects.is_empty(), ..self.config.clone() };
        let function = self.image.symbol(ENTRY).expect("the partner defines it").address;
        // A convention may want the partner's own result on the stack.
        let setup = CallSetup { function, stack: vec![0; 16], ..CallSetup::default() };
        let mut session = match Session::start_call(self.image, &config, host, &setup) {
            Ok(session) => session,
            Err(run) => return run.report,
        };
        session.run_to_end(host);
        let in_entry =
            session.guest().calls.activations().nth(1).map_or(session.cpu().pc, |activation| activation.call);
        ending.check = self.partner_line(in_entry).and_then(|line| self.partner.check_before(line));
        (ending.has_returned, ending.pc) = (session.has_returned(), session.culprit().unwrap_or(session.cpu().pc));
        ending.latest_call = session.guest().calls.activations().next_back().map(|activation| activation.call);
        let run = session.finish();
        // A jump table among the code may look like any instruction, but it never runs.
        let has_run = |pc| run.profile.as_ref().is_some_and(|profile| profile.at(pc).instructions > 0);
        ending.reserved_write = suspects.into_iter().find(|&(pc, _)| has_run(pc));
        run.report
    }

    fn writes_of_reserved_registers(&self) -> Vec<(u32, Resource)> {
        let reserved = self.abi.reserved();
        let partner_start = self.image.symbol(ENTRY).map(|symbol| symbol.address);
        let code = self.image.code.iter().filter(|code| !code.library).flat_map(|code| code.range.clone().step_by(4));
        let suspect = |pc: u32| {
            let writes = Instruction::decode(self.image.word_at(pc)?)?.writes();
            let register = reserved.iter().find(|&&register| writes.contains(register))?;
            self.line_in(0, pc).map(|_| (pc, *register))
        };
        // Only the compiler's code is searched. It is laid out before the partner's, which is far longer.
        code.filter(|&pc| partner_start.is_none_or(|start| pc < start)).filter_map(suspect).collect()
    }

    /// Returns the line of an instruction, if it comes from the source with this index.
    fn line_in(&self, source: usize, pc: u32) -> Option<u32> {
        self.image.assembly_location(pc).filter(|at| at.file == self.sources[source].name).map(|at| at.line)
    }

    fn partner_line(&self, pc: u32) -> Option<u32> {
        self.line_in(1, pc)
    }

    /// Explains a failed run. A broken rule of the convention is the best explanation, then what the machine's own
    /// checks found, and then a wrong value.
    fn explain(&self, report: &Report, messages: &[String], ending: &Ending) -> String {
        let cause = self.cause(report);
        let is_partners = self.partner_line(ending.pc).is_some();
        let violation = report.violations.last().map(|violation| format!("{}: {}", violation.kind, violation.message));
        let said = violation.or(report.fault.as_ref().map(|fault| fault.message.clone()));
        let details =
            messages.last().filter(|_| !is_partners || cause.is_none()).map_or(String::new(), |it| format!("\n{it}"));
        if let Some((cause, check)) = cause.filter(|(cause, _)| cause.is_about_convention || is_partners) {
            return self.describe(&cause, Some(check)) + &details;
        }
        let said = said.unwrap_or_else(|| match report.outcome {
            Outcome::Exit if self.image.code_at(ending.pc).is_none() => {
                "the code runs on past its end, and never returns".to_owned()
            }
            Outcome::Exit => "the program exits, and the function never returns".to_owned(),
            _ => format!("the run reaches a limit after {} instructions, and may never end", report.instructions),
        });
        let check = ending.check.map(|index| &self.program.checks[index]);
        let context = check.map(|check| {
            format!(
                "\nnote: this is in the call {}, which tests that {}{}",
                shown_call(&check.call),
                sentence(&check.rule),
                self.definition(check)
            )
        });
        // Whatever goes wrong in one of the partner's functions is the fault of its caller.
        let pc = ending.latest_call.filter(|&call| is_partners && self.line_in(0, call).is_some()).unwrap_or(ending.pc);
        format!("{}: {said}{details}{}", self.place(pc), context.unwrap_or_default())
    }

    fn cause(&self, report: &Report) -> Option<(Cause, &Check)> {
        if report.outcome == Outcome::Limit {
            return None;
        }
        let limits =
            Limits { instructions: Some(report.instructions + EXTRA_TRACED_INSTRUCTIONS), ..self.config.limits };
        let config = Config { checks: Checks::OFF, strict: false, limits, ..self.config.clone() };
        let trace = Trace::of(self.image, &config, self.partner, &|pc| self.partner_line(pc))?;
        let (check, site) =
            (&self.program.checks[trace.check], self.partner.site(self.partner_line(trace.stopped_at)?));
        Explainer { image: self.image, abi: self.abi, check, trace: &trace }.cause(site).map(|cause| (cause, check))
    }

    fn place(&self, pc: u32) -> String {
        self.image.assembly_location(pc).map_or_else(|| self.sources[0].name.clone(), |at| at.to_string())
    }

    /// Returns a line that says where the function of a check is defined.
    fn definition(&self, check: &Check) -> String {
        self.source_line(check).map_or(String::new(), |at| format!("\n  --> {}:{}", at.file, at.line))
    }

    fn source_line(&self, check: &Check) -> Option<Excerpt> {
        let (source, name) = (self.sources.last()?, format!(" {}(", check.call.function));
        let defines = |line: &str| {
            !line.starts_with([' ', '/']) && line.split_once('{').is_some_and(|(head, _)| head.contains(&name))
        };
        let line = String::from_utf8_lossy(&source.bytes).lines().position(defines)?;
        Some(Excerpt::of_position(&source.name, line as u32 + 1, 0))
    }

    fn describe(&self, cause: &Cause, check: Option<&Check>) -> String {
        let excerpt = |pc| self.image.assembly_location(pc).map(|at| Excerpt { length: 0, ..at.excerpt() });
        let mut diagnostic = Diagnostic::error(&cause.message);
        diagnostic.excerpt = excerpt(cause.pc).map(Box::new);
        for (note, pc) in &cause.notes {
            diagnostic = match pc.and_then(excerpt) {
                Some(at) => diagnostic.note_at(note, at),
                None => diagnostic.note(note),
            };
        }
        if let Some(at) = check.and_then(|check| self.source_line(check)) {
            diagnostic = diagnostic.note_at("this is the function", at);
        }
        diagnostic.load_lines(&ProgramFiles(self.sources));
        let text = diagnostic.to_string();
        format!("{}: {}", self.place(cause.pc), text.strip_prefix("error: ").unwrap_or(&text))
    }
}
