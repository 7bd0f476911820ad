//! Checks that the parts of a program agree on what each assumed about the others.
//!
//! An object records its assumptions as pairs of a key and a value, which assembly text gives as `#@ assume KEY VALUE`.
//! All the objects that have a key must have the same value for it, and an object that lacks the key agrees with any
//! value. The exceptions are four keys whose values are lists of names:
//!
//! - `rebinds`: the variables that the object changes for the length of a call, and that `longjmp` has to put back.
//! - `restores`: the variables that the object puts back when one of its calls of `setjmp` returns again.
//! - `own`: functions whose types the object has guessed, so that the C library's will not do.
//! - `unused`: functions that the C library calls only for features that this program is known not to use.

use std::collections::BTreeSet;

use mipskit_diagnostics::{Diagnostic, Excerpt};
use mipskit_sort::CollectByInsertion;
use rustc_hash::FxHashMap;

use super::{Linker, Origin, SectionId, Target, Unit};
use crate::object::{Definition, FLOAT_ASSUMPTION, Section};
use crate::{DelaySlots, Object};

const REBINDS: &str = "rebinds";
const RESTORES: &str = "restores";
const OWN: &str = "own";
const UNUSED: &str = "unused";

impl Linker<'_> {
    /// Runs every check. Each reports only its first conflict, since one wrong flag usually explains all the others.
    pub(super) fn check_assumptions(&mut self) {
        let conflicts = [
            self.differing_values(),
            self.unrestored(),
            self.guessed_library_function(),
            self.mixed_floats(),
            self.mixed_delay_slots(),
        ];
        // A conflict often explains undefined symbols too, so it comes first.
        self.errors.splice(0..0, conflicts.into_iter().flatten());
    }

    /// Returns whether the program is known not to need the library's function `name`. Each object must either say so,
    /// or use no part of the library that leads there.
    pub(super) fn is_unused(&self, name: &str) -> bool {
        let disclaims =
            |object: &&&Object| object.assumption(UNUSED).is_some_and(|it| it.split(',').any(|it| it == name));
        let others = self.objects.iter().filter(|object| !disclaims(object));
        let needed = others.flat_map(|object| &object.symbols).filter(|it| it.definition == Definition::Undefined);
        self.objects.iter().any(|object| disclaims(&object))
            && !self.library.leads_to(needed.map(|symbol| &*symbol.name), name)
    }

    fn differing_values(&self) -> Option<Diagnostic> {
        let mut first_seen = FxHashMap::default();
        for object in self.objects {
            for (key, value) in
                object.assumptions.iter().filter(|(key, _)| ![REBINDS, RESTORES, OWN, UNUSED].contains(&&**key))
            {
                let (other, other_value) = *first_seen.entry(key).or_insert((object, value));
                if other_value != value {
                    let (this, that) = (flag(key, value), flag(key, other_value));
                    let message = format!("`{}` was built with {this}, but `{}` with {that}", object.name, other.name);
                    return Some(about(object, message).help("build all the parts of a program in the same way"));
                }
            }
        }
        None
    }

    fn unrestored(&self) -> Option<Diagnostic> {
        let names = |list: &'_ str| -> BTreeSet<String> {
            list.split(',').filter(|name| *name != "-").map(String::from).collect_by_insertion()
        };
        let lists = |key| {
            let objects = self.objects.iter().enumerate();
            objects.filter_map(move |(index, object)| Some((index, names(object.assumption(key)?))))
        };
        let rebinders: Vec<_> = lists(REBINDS).filter(|(_, rebound)| !rebound.is_empty()).collect();
        for (index, restored) in lists(RESTORES) {
            for (other, rebound) in rebinders.iter().filter(|(other, _)| *other != index) {
                if let Some(name) = rebound.difference(&restored).next() {
                    let (object, other) = (self.objects[index], &self.objects[*other].name);
                    let message = format!(
                        "`{}` calls `setjmp` and cannot restore `{name}`, which `{other}` rebinds",
                        object.name
                    );
                    return Some(about(object, message).help("compile these files together"));
                }
            }
        }
        None
    }

    fn guessed_library_function(&self) -> Option<Diagnostic> {
        self.objects.iter().find_map(|object| {
            let mut names = object.assumption(OWN)?.split(',');
            let name = names.find(|&name| !self.globals.contains_key(name) && self.library.defines(name))?;
            let message = format!("the program uses `{name}` with a type that the C library's `{name}` may not have");
            Some(about(object, message).help(format!("define `{name}` in one of the program's own files")))
        })
    }

    /// Code built with `-msoft-float` passes floating-point numbers in integer registers, where other code does not
    /// look.
    fn mixed_floats(&self) -> Option<Diagnostic> {
        let program = || self.units.iter().filter(|unit| unit.origin == Origin::Program);
        let is_soft = |unit: &&Unit<'_>| unit.object.assumption(FLOAT_ASSUMPTION).is_some();
        let soft = program().filter(is_soft).find(|unit| unit.kept_code().next().is_some())?;
        let hard = program().find(|unit| !is_soft(unit) && unit.kept_code().any(Section::uses_float_unit));
        let (soft, other) = match hard {
            Some(hard) => (soft, format!("`{}`", hard.object.name)),
            None => program()
                .filter(is_soft)
                .find_map(|unit| Some((unit, format!("the C library's `{}`", self.float_function_called_by(unit)?))))?,
        };
        let built = flag(FLOAT_ASSUMPTION, soft.object.assumption(FLOAT_ASSUMPTION)?);
        let message = format!("`{}` was built with {built}, but {other} uses hard float", soft.object.name);
        Some(about(&soft.object, message).help("the two pass real numbers differently; compile it with `-mhard-float`"))
    }

    fn float_function_called_by<'a>(&self, unit: &'a Unit<'_>) -> Option<&'a str> {
        let is_hard = |id: SectionId| {
            let member = &self.units[id.unit];
            member.origin == Origin::Library && member.object.assumption(FLOAT_ASSUMPTION).is_some()
        };
        let mut references = unit.object.symbols.iter().zip(&unit.targets);
        let found = references.find(|(_, target)| matches!(target, Some(Target::Inside(id, _)) if is_hard(*id)));
        found.map(|(symbol, _)| &*symbol.name)
    }

    fn mixed_delay_slots(&self) -> Option<Diagnostic> {
        let with = |has_slots: bool| {
            let is_such = |unit: &&Unit<'_>| (unit.object.delay_slots != DelaySlots::None) == has_slots;
            self.units.iter().filter(is_such).find(|unit| unit.kept_code().next().is_some())
        };
        let without = &with(false).filter(|_| self.has_delay_slots())?.object;
        let message = format!("`{}` has no delay slots, but the rest of the program has them", without.name);
        Some(about(without, message).help(
            "give the assembly source, not an object made from it; \
             an object has none if it is for `--target spim`, or if it computes addresses within its code",
        ))
    }
}

impl Unit<'_> {
    fn kept_code(&self) -> impl Iterator<Item = &Section> {
        let sections = self.object.sections.iter().zip(&self.placements);
        sections.filter(|(it, placement)| placement.is_kept && it.kind.is_code() && it.size > 0).map(|(it, _)| it)
    }
}

fn flag(key: &str, value: &str) -> String {
    if key == FLOAT_ASSUMPTION { format!("`-m{value}-float`") } else { format!("`--{key} {value}`") }
}

fn about(object: &Object, message: String) -> Diagnostic {
    Diagnostic::error(message).at(Excerpt::of_position(&object.name, 0, 0))
}
