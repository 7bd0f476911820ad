//! Joins a student's objects to those of a test case, before they are linked.
//!
//! Students test their functions in one file, so they leave out `.globl` and add a `main` of their own. The case must
//! be able to call the functions, and must keep its own `main`. So the labels that the case needs become global, and
//! labels that would replace one of the case's are renamed.
//!
//! ```text
//! the case             the submission       the submission, joined
//! main: jal sum        sum:  ...            sum:  ...                 (now global)
//!                      main: ...            main (submitted): ...     (never runs)
//! ```

use mipskit_diagnostics::Diagnostic;
use mipskit_sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::object::{Binding, Definition, ObjectSymbol, SectionKind};
use crate::{Library, LinkOptions, Object, SymbolKind};

/// A program starts at one of these.
const STARTS: [&str; 3] = ["main", "__start", "_start"];
/// A case gives its verdict through these functions of the C library.
const REPORTING: [&str; 12] = [
    "printf",
    "fprintf",
    "puts",
    "fputs",
    "putchar",
    "fputc",
    "fwrite",
    "write",
    "exit",
    "_exit",
    "abort",
    "__assert_fail",
];
const RENAMED_SUFFIX: &str = " (submitted)";
/// What a submission's `main` is called in a program that starts elsewhere.
pub const SUBMITTED_MAIN: &str = "main (submitted)";

#[derive(Clone, Debug, Default)]
pub struct Submission {
    /// The names of the student's objects.
    pub files: Vec<String>,
    /// The functions that the assignment's comments name. They are the student's to write, even if the library has them.
    pub assigned: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Joined {
    /// The case has a start of its own, so the submission's `main` does not run.
    pub case_starts: bool,
    /// The labels of the submission that the case's code refers to.
    pub used: Vec<String>,
}

/// Adjusts the symbols of the submission's objects, and moves the object that starts the program to the front.
pub fn join_submission(
    objects: &mut Vec<Object>,
    submission: &Submission,
    library: Option<&Library>,
    options: &LinkOptions,
) -> Result<Joined, Diagnostic> {
    let (mut own, case): (Vec<_>, Vec<_>) =
        objects.drain(..).partition(|object| submission.files.contains(&object.name));
    let is_start = |symbol: &ObjectSymbol| is_defined(symbol) && STARTS.contains(&symbol.name.as_str());
    let case_starts = !names(&case, is_start).is_empty() || case.first().is_some_and(starts_at_first_instruction);
    let runs_own_main = !case_starts && options.entry != crate::Entry::Unneeded;

    let is_asked_for = |symbol: &ObjectSymbol| is_defined(symbol) && options.keep.contains(&symbol.name);
    let mut taken =
        names(&case, |it| it.is_exported() && it.binding != Binding::Weak || is_start(it) || is_asked_for(it));
    let mut referenced = &names(&case, |symbol| !is_defined(symbol)) - &taken;
    if let Some(library) = library.filter(|_| case_starts) {
        // A case that calls nothing but the library is there to test the student's own version of that.
        let tests_library = referenced.iter().all(|name| library.find(name).is_some());
        let is_assigned = |name: &String| {
            submission.assigned.contains(name)
                || tests_library && referenced.contains(name) && !REPORTING.contains(&&**name)
        };
        taken.extend(names(&own, |it| is_defined(it) && library.find(&it.name).is_some() && !is_assigned(&it.name)));
        referenced.retain(|name| !taken.contains(name));
    }
    // The case's data takes the place of the copy that the student tested with.
    let data =
        names(&case, |it| it.kind == SymbolKind::Data && is_defined(it) && (it.is_exported() || is_asked_for(it)));
    for symbol in own.iter_mut().flat_map(|object| &mut object.symbols) {
        if symbol.kind == SymbolKind::Data && data.contains(&symbol.name) {
            (symbol.binding, symbol.definition) = (Binding::Global, Definition::Undefined);
        }
    }
    let mut needed: FxHashSet<_> =
        options.keep.iter().filter(|it| !taken.contains(*it)).chain(&referenced).cloned().collect();
    if runs_own_main {
        needed.insert("main".into());
    } else {
        taken.extend(STARTS.map(String::from).into_iter().filter(|start| !needed.contains(start)));
    }
    needed.extend(&names(&own, |symbol| !is_defined(symbol)) - &taken);
    let mut used = expose(&mut own, &needed, &taken)?;
    used.retain(|name| referenced.contains(name));

    if let Some(first) = case.first().filter(|_| case_starts) {
        own.iter_mut().for_each(|object| defer_to_case(object, first, options));
    }
    own.stable_sort_by_key(|object| !object.symbols.iter().any(is_start));
    *objects = if case_starts { [case, own] } else { [own, case] }.concat();
    Ok(Joined { case_starts, used })
}

fn is_defined(symbol: &ObjectSymbol) -> bool {
    symbol.definition != Definition::Undefined
}

fn names(objects: &[Object], is_chosen: impl Fn(&ObjectSymbol) -> bool) -> FxHashSet<String> {
    let symbols = objects.iter().flat_map(|object| &object.symbols);
    symbols.filter(|symbol| !symbol.name.is_empty() && is_chosen(symbol)).map(|symbol| symbol.name.clone()).collect()
}

/// Guesses whether an object is a whole program for MARS, which needs no `main`. Unlike a file of helper functions,
/// such a program refers to an undefined name and exports no label at its first instruction.
fn starts_at_first_instruction(object: &Object) -> bool {
    let text = object.sections.iter().position(|section| section.kind == SectionKind::Text && section.size > 0);
    text.is_some_and(|section| {
        let first = Definition::InSection { section: section as u32, offset: 0 };
        let is_exported = object.symbols.iter().any(|symbol| symbol.is_exported() && symbol.definition == first);
        object.dialect.behaviour().keeps_layout && !is_exported && !object.symbols.iter().all(is_defined)
    })
}

/// Makes each `needed` label global and renames each `taken` one. Returns the needed labels that exist, in order.
fn expose(
    own: &mut [Object],
    needed: &FxHashSet<String>,
    taken: &FxHashSet<String>,
) -> Result<Vec<String>, Diagnostic> {
    // For each name, this lists the files that define it, and whether they export it.
    let mut definitions: FxHashMap<String, Vec<(String, bool)>> = FxHashMap::default();
    for object in own.iter() {
        for symbol in
            object.symbols.iter().filter(|it| is_defined(it) && (it.is_exported() || needed.contains(&it.name)))
        {
            definitions.entry(symbol.name.clone()).or_default().push((object.name.clone(), symbol.is_exported()));
        }
    }
    let mut used: Vec<_> = needed.iter().filter(|name| definitions.contains_key(*name)).cloned().collect();
    used.stable_sort();
    let is_exported = |name: &str| definitions[name].iter().any(|(_, is_exported)| *is_exported);
    for name in used.iter().filter(|name| !is_exported(name)) {
        if let Some((second, _)) = definitions[name].iter().find(|(file, _)| *file != definitions[name][0].0) {
            let both = format!("both `{}` and `{second}` define `{name}`", definitions[name][0].0);
            return Err(Diagnostic::error(both).help("hand in only one of them, or mark the right one with `.globl`"));
        }
    }
    for symbol in own.iter_mut().flat_map(|object| &mut object.symbols).filter(|symbol| is_defined(symbol)) {
        let name = symbol.name.as_str();
        if taken.contains(name) {
            (symbol.binding, symbol.name) = (Binding::Local, format!("{name}{RENAMED_SUFFIX}"));
        } else if needed.contains(name) {
            symbol.binding = if is_exported(name) { symbol.binding } else { Binding::Global };
        } else if symbol.binding == Binding::Global && definitions[name].len() > 1 {
            // The answers to two questions may each have a helper of this name.
            symbol.binding = Binding::Local;
        }
    }
    Ok(used)
}

/// Makes a submitted object give way to the case, which decides how the program starts and whose code and data come
/// first.
fn defer_to_case(object: &mut Object, case: &Object, options: &LinkOptions) {
    if object.dialect.behaviour().keeps_layout && case.dialect.behaviour().keeps_layout {
        object.dialect = case.dialect;
    }
    for section in &mut object.sections {
        section.fixed_address.take_if(|address| [options.memory.text, options.memory.data].contains(address));
    }
}
