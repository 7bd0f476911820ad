//! Parses flags into the settings for the compiler and the machine.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command, CommandFactory, FromArgMatches};
use mipskit_assembler::Dialect;
use mipskit_compiler::options::{Backend, MacroFlag};
use mipskit_compiler::regalloc::{self, Allocator, Heuristic, Spill};
use mipskit_diagnostics::{Diagnostic, Disk, Excerpt, Files};
use mipskit_isa::{Convention, CpuModel, SettingsError};
use mipskit_machine::{Check, Checks, Config, Limits};
use mipskit_sort::StableSort;

use crate::archives::Archives;
use crate::flags::Flags;
use crate::gcc_flags::respell;
use crate::values::OrExec;
use crate::warnings::Warnings;
use crate::{Error, Exec};

/// The flags whose values may be paths, by their ids in [`Flags`].
const PATH_FLAGS: [&str; 8] =
    ["include", "isystem", "iquote", "forced_includes", "library_dirs", "convention", "cpu", "allow_dir"];

/// A larger stack would not fit between the heap and the top of memory.
const MAX_STACK_BYTES: u64 = 1 << 28;

thread_local! {
    /// Describing the flags to clap takes longer than parsing them, so each thread does it once.
    static PARSER: RefCell<Command> =
        RefCell::new(Flags::command().no_binary_name(true).args_override_self(true).disable_help_flag(true));
}

/// Says how to build and run a program, with the flags of the command line.
#[derive(Clone, Debug, Default)]
pub struct Options {
    words: Vec<OsString>,
    heuristic: Option<Spill>,
    settings: Settings,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub compiler: mipskit_compiler::options::Options,
    /// The dialect of assembly, where `None` means `auto`.
    pub dialect: Option<Dialect>,
    pub no_warnings: bool,
    pub warnings: Warnings,
    pub archives: Archives,
    /// `Some(true)` after `-flto` and `Some(false)` after `-fno-lto`. With neither, new objects carry no source, but
    /// objects that do carry it are optimised together.
    pub lto: Option<bool>,
    /// How long an `exec:` command may take over each answer, if `--exec-timeout` is given.
    pub exec_timeout: Option<Duration>,
    pub machine: Config,
}

impl Options {
    /// Returns the defaults of `mipskit run`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds flags such as `["-O1", "--regs", "8"]` after those already given. Of a repeated flag, the last one wins.
    pub fn flags(&self, flags: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Self, Error> {
        let added = flags.into_iter().map(|flag| flag.as_ref().to_owned());
        self.followed_by(added.collect())
    }

    fn followed_by(&self, added: Vec<OsString>) -> Result<Self, Error> {
        let matches = matches_of(&added)?;
        refuse_idle_flags(&matches)?;
        let matches = if self.words.is_empty() { matches } else { matches_of(&[&self.words[..], &added].concat())? };
        Self::of_matches(&matches, self.heuristic.clone())
    }

    /// Spills by `heuristic`, whatever `--spill` says.
    pub fn heuristic(&self, heuristic: impl Heuristic + 'static) -> Result<Self, Error> {
        Self::parse(self.words.clone(), Some(Spill::custom(heuristic)))
    }

    /// Takes the flags that we know from a command line, which may have others too.
    #[doc(hidden)]
    pub fn from_matches(matches: &ArgMatches) -> Result<Self, Error> {
        Self::new().followed_by(words_of(matches, Path::new("")))
    }

    /// Adds the flags that a file in `folder` gives. A relative path is taken from that folder if it exists there.
    #[doc(hidden)]
    pub fn flags_in(&self, flags: &[String], folder: &Path) -> Result<Self, Error> {
        let words = words_of(&matches_of(flags)?, folder);
        let is_command = |word: &&OsString| {
            ["--allocator=exec:", "--spill=exec:"].iter().any(|start| word.to_string_lossy().starts_with(start))
        };
        // Anyone may have written such a file, so it must not start a process.
        match words.iter().find(is_command) {
            Some(word) => {
                Err(Error::new(format!("`{}` runs a command, so only a command line may say it", word.display())))
            }
            None => self.flags(words),
        }
    }

    /// Returns the same options with `defaults` before all the other flags.
    #[doc(hidden)]
    pub fn after(&self, defaults: &[&str]) -> Result<Self, Error> {
        Self::parse(
            defaults.iter().map(OsString::from).chain(self.words.iter().cloned()).collect(),
            self.heuristic.clone(),
        )
    }

    /// Returns the words that would change nothing, since each gives a flag its default.
    #[doc(hidden)]
    pub fn default_words() -> Vec<String> {
        let command = Flags::command();
        let words = command.get_arguments().filter_map(|flag| {
            let name =
                flag.get_long().map(|long| format!("--{long}=")).or(flag.get_short().map(|short| format!("-{short}")));
            Some(name? + flag.get_default_values().first()?.to_str()?)
        });
        words.collect()
    }

    /// Returns the flags that were given, each as `--name`, `--name=value` or `-Xvalue`.
    #[doc(hidden)]
    pub fn words(&self) -> &[OsString] {
        &self.words
    }

    #[doc(hidden)]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    fn parse(words: Vec<OsString>, heuristic: Option<Spill>) -> Result<Self, Error> {
        Self::of_matches(&matches_of(&words)?, heuristic)
    }

    fn of_matches(matches: &ArgMatches, heuristic: Option<Spill>) -> Result<Self, Error> {
        let mut flags = Flags::from_arg_matches(matches).expect("the matches are of these flags");
        flags.allocation.spill = heuristic.clone().map(OrExec::BuiltIn).or(flags.allocation.spill);
        let words = words_of(matches, Path::new(""));
        Ok(Self { settings: settings(flags, &words)?, words, heuristic })
    }
}

fn matches_of(words: &[impl Into<OsString> + Clone]) -> Result<ArgMatches, Error> {
    let words = respell(words.iter().cloned().map(Into::into))?;
    PARSER.with_borrow_mut(|parser| parser.try_get_matches_from_mut(words)).map_err(|error| {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default();
        Error::new(cause.trim_start_matches("error: ").split_whitespace().collect::<Vec<_>>().join(" "))
    })
}

/// Refuses flags for the allocator beside a back end that has none. Only flags that are given together are compared,
/// since a case may choose its back end in a run that sets `--regs`.
fn refuse_idle_flags(matches: &ArgMatches) -> Result<(), Error> {
    let is_given = |id: &&str| matches.value_source(id) == Some(ValueSource::CommandLine);
    match ["allocator", "spill", "regs", "float_regs"].into_iter().find(is_given) {
        Some(id) if matches.get_one::<Backend>("backend") != Some(&Backend::Registers) => Err(Error::new(format!(
            "`--{}` needs `--backend registers`: the stack and accumulator back ends allocate no registers",
            id.replace('_', "-")
        ))),
        _ => Ok(()),
    }
}

/// Returns the flags that were given, in order and each as one word.
fn words_of(matches: &ArgMatches, folder: &Path) -> Vec<OsString> {
    PARSER.with_borrow(|parser| words_given_to(parser, matches, folder))
}

fn words_given_to(parser: &Command, matches: &ArgMatches, folder: &Path) -> Vec<OsString> {
    let mut words = Vec::new();
    for flag in parser.get_arguments() {
        let id = flag.get_id().as_str();
        if !matches.ids().any(|given| given == id) || matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        let name =
            flag.get_long().map_or_else(|| format!("-{}", flag.get_short().unwrap_or('-')), |long| format!("--{long}"));
        for (position, value) in
            matches.indices_of(id).into_iter().flatten().zip(matches.get_raw(id).into_iter().flatten())
        {
            let mut word = OsString::from(&name);
            if flag.get_action().takes_values() {
                let nearby = Some(folder.join(value)).filter(|path| PATH_FLAGS.contains(&id) && path.exists());
                word.push(if flag.get_long().is_some() { "=" } else { "" });
                word.push(nearby.as_deref().map_or(value, Path::as_os_str));
            }
            words.push((position, word));
        }
    }
    words.stable_sort();
    words.into_iter().map(|(_, word)| word).collect()
}

fn settings(Flags { build, machine: hardware, allocation, run }: Flags, words: &[OsString]) -> Result<Settings, Error> {
    let cpu = preset_or_file(&hardware.cpu, "CPU", &CpuModel::PRESETS, CpuModel::preset, CpuModel::from_toml)?;
    let read_convention =
        |name| preset_or_file(name, "convention", &Convention::PRESETS, Convention::preset, Convention::from_toml);
    let convention = build.convention.as_deref().map(read_convention).transpose()?;
    let exec = |command: &str| Exec::new(command, build.exec_timeout).map(Arc::new).map_err(Error::new);
    let (allocator, external) = match &allocation.allocator {
        OrExec::BuiltIn(allocator) => (*allocator, None),
        OrExec::Exec(command) => (Allocator::Exec, Some(exec(command)? as _)),
    };
    let allocation = regalloc::Options {
        allocator,
        external,
        spill: match allocation.spill.unwrap_or(OrExec::BuiltIn(Spill::Default)) {
            OrExec::BuiltIn(spill) => spill,
            OrExec::Exec(command) => Spill::Exec(exec(&command)?),
        },
        regs: allocation.regs,
        float_regs: hardware.float_regs,
        ..Default::default()
    };
    allocation.validate().map_err(Error::new)?;
    if let Some(missing) = run.allow_dir.iter().find(|folder| !Disk::is_folder(folder)) {
        return Err(Error::new(format!("`--allow-dir {}` names no folder", missing.display())));
    }
    let limits = Limits::default();
    let machine = Config {
        cpu: cpu.clone(),
        checks: match (run.check, run.strict) {
            (None, true) => Checks::STRICT,
            (Some(checks), true) if checks != Checks::OFF => checks.with(Check::HomeArea),
            (checks, _) => checks.unwrap_or_default(),
        },
        strict: run.strict,
        is_convention_given: convention.is_some(),
        convention: convention.clone().unwrap_or_default(),
        deny: run.deny,
        engine: run.engine,
        limits: Limits {
            instructions: run.max_instructions,
            memory: run.max_memory.unwrap_or(limits.memory),
            stack: run.max_stack.map_or(limits.stack, |bytes| bytes.min(MAX_STACK_BYTES) as u32),
            output: run.max_output,
        },
        allowed_folders: run.allow_dir,
        environment: without_overridden(&run.environment),
        display: run.display,
        keys: run.keys,
        ..Config::default()
    };
    let compiler = mipskit_compiler::options::Options {
        level: build.level,
        disabled_passes: build.disable_pass,
        debug: build.debug,
        include_dirs: build.include,
        macros: words.iter().filter_map(|word| macro_flag(word.to_str()?)).collect(),
        no_bounds_checks: build.no_bounds_checks,
        profile: build.use_profile,
        backend: build.backend,
        allocation: if build.backend == Backend::Registers { allocation } else { regalloc::Options::default() },
        convention,
        nonlocal: build.nonlocal,
        dynamic: build.dynamic,
        frames: build.frames,
        target: build.target,
        cpu,
        verify: build.verify,
        ..build.gcc.compiler_options()?
    };
    let warnings = Warnings::new(&build.gcc.warnings, compiler.dialect.standard);
    Ok(Settings {
        compiler,
        dialect: build.dialect,
        no_warnings: build.no_warnings,
        lto: build.gcc.lto(),
        warnings,
        archives: Archives { names: build.gcc.libraries, folders: build.gcc.library_dirs },
        exec_timeout: build.exec_timeout,
        machine,
    })
}

/// Keeps the last value that is given for each variable.
fn without_overridden(variables: &[String]) -> Vec<String> {
    let by_name: BTreeMap<_, _> = variables.iter().map(|variable| (variable.split('=').next(), variable)).collect();
    by_name.into_values().cloned().collect()
}

fn macro_flag(word: &str) -> Option<MacroFlag> {
    let define = word.strip_prefix("-D").map(|text| MacroFlag::Define(text.to_owned()));
    define.or_else(|| word.strip_prefix("-U").map(|name| MacroFlag::Undefine(name.to_owned())))
}

fn preset_or_file<T>(
    name: &Path,
    noun: &str,
    presets: &[&str],
    preset: fn(&str) -> Option<T>,
    from_toml: fn(&str) -> Result<T, SettingsError>,
) -> Result<T, Error> {
    if let Some(found) = name.to_str().and_then(preset) {
        return Ok(found);
    }
    let file = name.display().to_string();
    let bytes = Disk.read_text(name).map_err(|error| {
        Error::new(format!(
            "the {noun} `{file}` is none of {}, and cannot be read as a file: {error}",
            presets.join(", ")
        ))
    })?;
    from_toml(&String::from_utf8_lossy(&bytes)).map_err(|error| {
        Error::from(vec![Diagnostic::error(error.message).at(Excerpt::of_position(file, error.line, error.column))])
    })
}
