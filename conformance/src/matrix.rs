//! The ways of compiling that `--matrix` tries besides the plain one. Each is called a *variant*.

use mipskit_compiler::options::Backend;
use mipskit_compiler::regalloc::{Allocator, MIN_REGISTERS};
use mipskit_driver::Options;

use crate::case::{Case, Rules};

/// Returns the flags of each variant of a case. A flag that the command line or the case has chosen stays as it is, so
/// some variants coincide and are run only once.
pub fn variants(case: &Case, options: &Options) -> Vec<Vec<String>> {
    let with = |flags: &[String]| case.settings(options, &Rules::default(), flags);
    let Ok((plain, _)) = with(&[]) else { return Vec::new() };
    if !case.is_compiled()
        || case.expectations.expects_error()
        || case.expectations.skip.is_some()
        || case.expectations.xfail.is_some()
    {
        return Vec::new();
    }
    let is_chosen = |flag: &str| {
        let name = flag.find('=').map_or("-O", |end| &flag[..=end]);
        plain.words().iter().any(|word| word.as_encoded_bytes().starts_with(name.as_bytes()))
    };
    let mut variants = Vec::new();
    if plain.settings().compiler.backend == Backend::Registers {
        for mut flags in all() {
            flags.retain(|flag| !is_chosen(flag));
            if !flags.is_empty() && !variants.contains(&flags) && with(&flags).is_ok() {
                variants.push(flags);
            }
        }
    }
    variants
}

/// Returns every variant. Each has only the flags that differ from the defaults.
fn all() -> Vec<Vec<String>> {
    let mut all = Vec::new();
    for &allocator in Allocator::ALL {
        let chosen = (allocator != Allocator::default()).then(|| format!("--allocator={allocator}"));
        let few = ["--regs", "--float-regs"].map(|flag| format!("{flag}={MIN_REGISTERS}"));
        for others in [&[][..], &["-O1".to_owned()], &["-O0".to_owned()], &few] {
            all.push(chosen.iter().chain(others).cloned().collect());
        }
    }
    all.extend(["accumulator", "stack", "stack:4"].map(|backend| vec![format!("--backend={backend}")]));
    all
}
