//! Records the *conditions* of a benchmark: everything that its numbers depend on besides the contenders. Two
//! benchmarks can be compared or merged only if their conditions agree.
//!
//! Results from the first release record only their flags, and its CSV does not even record those. In a baseline,
//! whatever was not recorded is taken on trust.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mipskit_compiler::regalloc::MAX_FLOAT_REGISTERS;
use mipskit_compiler::{Form, Language as Compiled};
use mipskit_diagnostics::{Disk, Files};
use mipskit_driver::{Build, Error, Language, Options};
use mipskit_isa::CpuModel;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::BenchOptions;
use crate::options::Entrant;
use crate::programs::{Program, unreadable};

pub const DEFAULT_CPU: &str = "classic";

/// These flags cannot change the numbers of a run that ends. Included files are hashed, wherever `-I` finds them.
const HARMLESS_FLAGS: [&str; 15] = [
    "-I",
    "-W",
    "-l",
    "-w",
    "--allow-dir",
    "--check",
    "--deny",
    "--engine",
    "--exec-timeout",
    "--max-instructions",
    "--max-memory",
    "--max-output",
    "--no-deny",
    "--strict",
    "--verify",
];
/// Each row records its own value of these flags.
const MACHINE_FLAGS: [&str; 2] = ["--cpu", "--float-regs"];
/// A combined hash is cut to this many hexadecimal digits.
const SHORT_DIGITS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    /// The version of mipskit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mipskit: Option<String>,
    pub cpus: BTreeMap<String, CpuRecord>,
    pub programs: BTreeMap<String, ProgramRecord>,
    /// The command of each other compiler.
    pub compilers: BTreeMap<String, String>,
    /// For each number of shards N, the K of each shard `K/N` that is present. A complete set is left out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub shards: BTreeMap<usize, BTreeSet<usize>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CpuRecord {
    /// The name of a preset, or else the hash of the CPU file without its comments and spaces.
    pub hash: String,
    /// The text of the CPU file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contents: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProgramRecord {
    /// One hash of the program's sources, inputs and arguments.
    pub hash: String,
    /// The SHA-256 of each source and of each file that the sources include.
    pub sources: BTreeMap<String, String>,
}

impl Conditions {
    pub fn of(
        programs: &[Program],
        processors: &[(String, Options)],
        entrants: &[Entrant],
        options: &BenchOptions,
    ) -> Result<Self, Error> {
        let rivals = entrants.iter().filter_map(|entrant| match entrant {
            Entrant::Rival(rival) => Some((rival.name.clone(), rival.command.clone())),
            Entrant::Ours(_) => None,
        });
        let cpus = processors.iter().map(|(name, _)| Ok((name.clone(), CpuRecord::of(name)?)));
        let (part, parts) = options.shard.numbers();
        Ok(Self {
            shards: (parts > 1).then(|| (parts, BTreeSet::from([part]))).into_iter().collect(),
            mipskit: Some(env!("CARGO_PKG_VERSION").into()),
            cpus: cpus.collect::<Result<_, Error>>()?,
            programs: programs
                .iter()
                .map(|program| (program.name.clone(), ProgramRecord::of(program, options)))
                .collect(),
            compilers: rivals.collect(),
        })
    }

    /// Describes a program or a CPU that both benchmarks have, but with different contents, if there is one.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let program = differing(&self.programs, &other.programs, |program| &program.hash);
        let cpu = differing(&self.cpus, &other.cpus, |cpu| &cpu.hash);
        (program.map(|name| format!("the sources, input or arguments of `{name}` differ")))
            .or(cpu.map(|name| format!("the contents of the CPU `{name}` differ")))
    }

    /// Adds what `other` records, or says why the two cannot be parts of one benchmark.
    pub fn absorb(&mut self, other: Self) -> Result<(), String> {
        if self.mipskit != other.mipskit {
            let [first, second] = [&self.mipskit, &other.mipskit]
                .map(|version| version.as_ref().map_or("its first release".into(), String::clone));
            return Err(format!("they were made by two versions of mipskit, by {first} and by {second}"));
        }
        let compiler = differing(&self.compilers, &other.compilers, |command| command);
        let compiler = compiler.map(|name| format!("the commands of the compiler `{name}` differ"));
        self.difference(&other).or(compiler).map_or(Ok(()), Err)?;
        other.shards.into_iter().for_each(|(parts, present)| self.shards.entry(parts).or_default().extend(present));
        self.shards.retain(|&parts, present| present.len() < parts);
        other.cpus.into_iter().for_each(|(name, cpu)| _ = self.cpus.entry(name).or_insert(cpu));
        other.programs.into_iter().for_each(|(name, program)| _ = self.programs.entry(name).or_insert(program));
        self.compilers.extend(other.compilers);
        Ok(())
    }

    /// Returns our name for the CPU that `other` calls `name`. Its file may have been moved or renamed.
    pub fn own_name_of<'a>(&'a self, name: &'a str, other: &Self) -> &'a str {
        let hash = other.cpus.get(name).filter(|_| !self.cpus.contains_key(name)).map(|cpu| &cpu.hash);
        self.cpus.iter().find(|(_, cpu)| Some(&cpu.hash) == hash).map_or(name, |(own, _)| own)
    }
}

fn differing<'a, T>(
    first: &'a BTreeMap<String, T>,
    second: &BTreeMap<String, T>,
    key: fn(&T) -> &String,
) -> Option<&'a String> {
    first.iter().find(|&(name, own)| second.get(name).is_some_and(|other| key(own) != key(other))).map(|(name, _)| name)
}

impl CpuRecord {
    fn of(name: &str) -> Result<Self, Error> {
        if CpuModel::preset(name).is_some() {
            return Ok(Self { hash: name.into(), contents: None });
        }
        let bytes = Disk.read_text(Path::new(name)).map_err(|error| unreadable(Path::new(name), &error))?;
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        let settings = text.lines().flat_map(|line| line.split('#').next().unwrap_or_default().split_whitespace());
        Ok(Self { hash: short_digest(&settings.collect::<String>()), contents: Some(text) })
    }
}

impl ProgramRecord {
    fn of(program: &Program, options: &BenchOptions) -> Self {
        let settings = options.options.settings();
        let mut files: Vec<(String, String)> = Vec::new();
        let mut read = Vec::from_iter(value_in(&options.flags(), "--convention").map(str::to_owned));
        for source in &program.sources {
            files.push((source.name.clone(), text_digest(&source.bytes)));
            let form = match source.language {
                Language::Compiled(Compiled::C) => Form::Bare,
                Language::Preprocessed => Form::Assembly,
                _ => continue,
            };
            let preprocessed = Build::new(&program.sources, settings)
                .with_compiler(&settings.compiler, |compiler| compiler.preprocess(&source.name, &source.bytes, form));
            read.extend(preprocessed.into_iter().flat_map(|it| it.dependencies).map(|included| included.path));
        }
        files.extend(
            read.into_iter().filter_map(|path| Some((path.clone(), text_digest(&Disk.read_text(path.as_ref()).ok()?)))),
        );
        let inputs =
            [Some(&program.input), program.training_input.as_ref()].map(|input| input.map(|input| digest(input)));
        let whole = (Vec::from_iter(files.iter().map(|file| &file.1)), inputs, &options.arguments);
        let hash = short_digest(&serde_json::to_string(&whole).expect("these are plain data"));
        Self { hash, sources: files.into_iter().collect() }
    }
}

pub fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Hashes a source so that the line endings of any system give the same result.
fn text_digest(bytes: &[u8]) -> String {
    let lines = bytes.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    digest(&lines.collect::<Vec<_>>().join(&b'\n'))
}

/// Returns a shortened hash. Its prefix also keeps a spreadsheet from taking it for a number.
fn short_digest(text: &str) -> String {
    format!("sha256:{}", &digest(text.as_bytes())[..SHORT_DIGITS])
}

/// Returns the flag's name in a word such as `--cpu=cached` or `-DN=1`.
fn name_of(word: &str) -> &str {
    if word.starts_with("--") { word.split('=').next().unwrap_or(word) } else { word.get(..2).unwrap_or(word) }
}

fn value_in<'a>(flags: &'a [String], flag: &str) -> Option<&'a str> {
    flags.iter().rev().find_map(|word| word.strip_prefix(flag)?.strip_prefix('='))
}

pub fn cpu_in(flags: &[String]) -> &str {
    value_in(flags, "--cpu").unwrap_or(DEFAULT_CPU)
}

pub fn float_regs_in(flags: &[String]) -> u32 {
    let count = value_in(flags, "--float-regs").and_then(|count| count.parse().ok());
    count.unwrap_or(MAX_FLOAT_REGISTERS).min(MAX_FLOAT_REGISTERS)
}

/// Returns the flags that can change a result, sorted, and without any that only repeats a default.
fn significant_flags(flags: &[String], with_machine: bool) -> Vec<&str> {
    let defaults = Options::default_words();
    let is_all_floats =
        |word: &str| ["--float-regs=all", &format!("--float-regs={MAX_FLOAT_REGISTERS}")].contains(&word);
    let mut words: Vec<&str> = flags.iter().filter(|word| !defaults.contains(word)).map(String::as_str).collect();
    words.retain(|word| !HARMLESS_FLAGS.contains(&name_of(word)) && !is_all_floats(word));
    words.retain(|word| with_machine || !MACHINE_FLAGS.contains(&name_of(word)));
    words.sort();
    words
}

/// Says how the flags of two benchmarks differ, if they do in any way that matters.
pub fn flag_difference(first: &[String], second: &[String], with_machine: bool) -> Option<String> {
    let shown = |words: Vec<&str>| if words.is_empty() { "none".into() } else { format!("`{}`", words.join(" ")) };
    let (first, second) = (significant_flags(first, with_machine), significant_flags(second, with_machine));
    (first != second).then(|| format!("they have different flags: {} and {}", shown(first), shown(second)))
}
