//! The flags of gcc that every command takes when it builds. Each is obeyed, dropped as harmless, or refused by name.
//!
//! gcc writes long names after one dash, as in `-std=c99`, which clap would read as a row of short flags. So
//! [`respell`] first rewrites a command line into spellings that clap can parse.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use mipskit_compiler::options::{CDialect, Options};
use mipskit_diagnostics::Diagnostic;

use crate::{Error, values};

/// These flags are accepted and dropped. In this list and the next ones, a name that ends in `*` stands for every name
/// that starts so.
const HARMLESS: &str = "-static -static-libgcc -static-pie -pie -no-pie -rdynamic -pipe -s -EL -G* --param=* \
    -pedantic -nostdlib -nostartfiles -nodefaultlibs -no-canonical-prefixes -Qunused-arguments";

/// The names after `-f` or `-fno-` that are dropped. They tune gcc's own work, or allow something that we need not do.
const HARMLESS_FEATURES: &str = "PIC pic PIE pie plt semantic-interposition visibility=* ident use-ld=* \
    use-linker-plugin fat-lto-objects lto-* whole-program function-sections data-sections zero-initialized-in-bss \
    omit-frame-pointer stack-protector* stack-clash-protection stack-check cf-protection* exceptions unwind-tables \
    asynchronous-unwind-tables dwarf2-* var-tracking* debug-* eliminate-* record-gcc-switches verbose-asm \
    diagnostics-* color-diagnostics message-length=* max-errors=* show-column track-macro-expansion* \
    random-seed=* dollars-in-identifiers permissive working-directory \
    fast-math finite-math-only unsafe-math-optimizations associative-math reciprocal-math signed-zeros trapping-math \
    fp-contract=* excess-precision=* float-store delete-null-pointer-checks aggressive-loop-optimizations \
    inline* early-inlining unroll-* peel-loops unswitch-loops loop-* tree-* ipa-* gcse* graphite* align-* \
    schedule-* sched-* reorder-* merge-* optimize-* expensive-optimizations strength-reduce jump-tables \
    delayed-branch crossjumping defer-pop caller-saves rename-registers tracer web vectorize slp-vectorize \
    vect-cost-model=* unit-at-a-time toplevel-reorder guess-branch-probability if-conversion* prefetch-loop-arrays \
    ivopts force-addr split-loops partial-inlining modulo-sched* unsafe-loop-optimizations lifetime-dse stack-limit \
    cx-limited-range openmp-simd tls-model=* zero-call-used-regs=* pch-preprocess tabstop=* \
    strict-flex-arrays* conserve-stack signed-bitfields input-charset=UTF-8 input-charset=utf-8 exec-charset=UTF-8";

/// The features that we lack. Turning one off with `-fno-` is accepted, and turning it on is refused.
const ABSENT_FEATURES: &str = "sanitize* trapv rounding-math signaling-nans short-enums short-wchar pack-struct openmp \
    ms-extensions profile-* test-coverage instrument-functions unsigned-bitfields finite-loops leading-underscore";

/// The names after `-m` that are dropped. They describe the machine that we have, or choose among equally right ways to
/// use it.
const HARMLESS_MACHINES: &str = "ips32 ips32r2 arch=mips32 arch=mips32r2 arch=native arch=4k* arch=24k* arch=34k* \
    arch=74k* arch=m4k tune=* abi=32 32 el gp32 fp32 fpxx long32 hard-float double-float nan=legacy odd-spreg \
    no-odd-spreg abicalls no-abicalls no-shared plt no-plt gpopt no-gpopt llsc no-mips16 no-micromips no-dsp no-msa \
    check-zero-division no-check-zero-division divide-* branch-likely no-branch-likely long-calls no-long-calls \
    explicit-relocs no-explicit-relocs fix-* no-fix-* no-lxc1-sxc1 no-madd4";

const DEBUG_FORMS: &str = "-g1 -g2 -g3 -ggdb* -gdwarf* -gz* -gline-tables-only -gsplit-dwarf -gstrict-dwarf";

/// The path of these flags may be joined to them, or be the next word.
const PATH_FLAGS: [&str; 3] = ["-isystem", "-iquote", "-include"];

#[derive(Args, Clone, Debug)]
pub struct GccFlags {
    /// Which C to take, also written -std=NAME: c89, c99, c11, c17 or c2x, or gnu17 and its like [default: gnu17]
    #[arg(long, value_name = "NAME")]
    std: Option<String>,

    /// As in gcc: -fwrapv, -fno-strict-aliasing, -funsigned-char, -fcommon, -fno-builtin, -ffreestanding, -flto
    #[arg(short = 'f', value_name = "FEATURE")]
    features: Vec<String>,

    /// As in gcc: -Werror, -Werror=NAME, -Wno-NAME. All warnings are on to begin with
    #[arg(short = 'W', value_name = "WARNING")]
    pub(crate) warnings: Vec<String>,

    /// Link libNAME.a after the files. The C library, with its mathematics, is always there
    #[arg(short = 'l', value_name = "NAME")]
    pub(crate) libraries: Vec<String>,

    /// Search this folder for the libraries of -l
    #[arg(short = 'L', value_name = "DIR")]
    pub(crate) library_dirs: Vec<PathBuf>,

    /// Read this file before each source; also written -include FILE
    #[arg(long = "include", value_name = "FILE")]
    forced_includes: Vec<PathBuf>,

    #[arg(long, hide = true)]
    isystem: Vec<PathBuf>,

    #[arg(long, hide = true)]
    iquote: Vec<PathBuf>,

    #[arg(long, hide = true)]
    nostdinc: bool,
}

impl GccFlags {
    /// Returns the compiler's options as these flags set them. The other options keep their defaults.
    pub(crate) fn compiler_options(&self) -> Result<Options, Error> {
        let mut dialect = CDialect::default();
        let features = self.features.iter().filter(|name| lto_choice(name).is_none()).map(|name| format!("-f{name}"));
        let mut flags = self.std.iter().map(|name| format!("-std={name}")).chain(features);
        if let Some(unknown) = flags.find(|flag| !dialect.set(flag)) {
            return Err(refusal(&unknown));
        }
        Ok(Options {
            dialect,
            warns_of_pointer_sign: self
                .warnings
                .iter()
                .any(|word| lists("all pointer-sign pedantic*", word.trim_start_matches("error="))),
            quote_dirs: self.iquote.clone(),
            system_dirs: self.isystem.clone(),
            forced_includes: self.forced_includes.clone(),
            no_standard_includes: self.nostdinc,
            ..Options::default()
        })
    }

    /// Returns whether the last of `-flto` and `-fno-lto` is `-flto`, or `None` if neither is given.
    pub(crate) fn lto(&self) -> Option<bool> {
        self.features.iter().rev().find_map(|name| lto_choice(name))
    }
}

fn lto_choice(feature: &str) -> Option<bool> {
    lists("lto lto=* no-lto", feature).then_some(feature != "no-lto")
}

/// Rewrites gcc's flags for clap, and leaves any other word as it is. Nothing after `--` is a flag.
pub fn respell(words: impl IntoIterator<Item = OsString>) -> Result<Vec<OsString>, Error> {
    let (mut words, mut respelt) = (words.into_iter().peekable(), Vec::<OsString>::new());
    while let Some(word) = words.next() {
        let Some(flag) = word.to_str().filter(|word| word.starts_with('-')) else {
            respelt.push(word);
            continue;
        };
        match flag {
            "--" => respelt.extend([word].into_iter().chain(words.by_ref())),
            "-G" | "--param" => drop(words.next()),
            "-g0" => respelt.retain(|earlier| earlier != "-g"),
            "-ansi" => respelt.push("--std=c89".into()),
            "-pedantic-errors" => respelt.push("-Wpedantic-errors".into()),
            "-W" => respelt.push("-Wextra".into()),
            // Configure scripts look for this macro to tell whether the flag has worked.
            "-pthread" => respelt.push("-D_REENTRANT".into()),
            // `-O` alone means `-O1`, but its level may also be the next word.
            "-O" if words.peek().and_then(|next| next.to_str()).is_none_or(|next| values::level(next).is_err()) => {
                respelt.push("-O1".into());
            }
            _ if lists(DEBUG_FORMS, flag) => respelt.push("-g".into()),
            _ if flag == "-nostdinc" || flag.starts_with("-std=") => respelt.push(format!("-{flag}").into()),
            _ if let Some(name) = PATH_FLAGS.into_iter().find(|name| flag.starts_with(name)) => {
                respelt.push(format!("-{name}").into());
                respelt.extend(Some(&flag[name.len()..]).filter(|path| !path.is_empty()).map(OsString::from));
            }
            _ if is_harmless(flag) => {}
            _ if lists("-Wl,* -Wa,* -Wp,* -m* -s* -p* -n* -i* -x* -M* -E* -X* -t* -r* -u* -d*", flag) => {
                return Err(refusal(flag));
            }
            _ => respelt.push(word),
        }
    }
    Ok(respelt)
}

fn is_harmless(flag: &str) -> bool {
    match (flag.strip_prefix("-fno-"), flag.strip_prefix("-f"), flag.strip_prefix("-m")) {
        (Some(feature), ..) => lists(HARMLESS_FEATURES, feature) || lists(ABSENT_FEATURES, feature),
        (_, Some(feature), _) => lists(HARMLESS_FEATURES, feature),
        (.., Some(machine)) => lists(HARMLESS_MACHINES, machine),
        _ => lists(HARMLESS, flag),
    }
}

/// Returns whether `word` is among the `names`, which have spaces between them.
pub(crate) fn lists(names: &str, word: &str) -> bool {
    names.split_ascii_whitespace().any(|name| name.strip_suffix('*').map_or(name == word, |it| word.starts_with(it)))
}

pub(crate) fn refusal(flag: &str) -> Error {
    let help = match flag {
        "-shared" => Some(
            "every program is static; for an output named `libNAME.so`, `mipskit cc` writes an archive in its place",
        ),
        "-EB" => Some("the machine is little-endian"),
        _ if flag.starts_with("-std=") => Some("the standards are c89, c99, c11, c17 and c2x, or gnu89 and its like"),
        _ if flag.starts_with("-m") => Some("the machine is MIPS32 release 2, little-endian, with o32 and hard float"),
        _ if flag.starts_with("-fsanitize") => Some("`mipskit run --check all` finds mistakes with memory"),
        "-pg" | "-p" => Some("`mipskit run --profile` shows where the cycles go"),
        _ if lists("-E -x* -M -MM -MD -MMD -MP -MF* -MT* -MQ*", flag) => Some("`mipskit cc` takes it"),
        _ => None,
    };
    let error = Diagnostic::error(format!("`{flag}` is not supported"));
    vec![Diagnostic { help: help.map(String::from), ..error }].into()
}
