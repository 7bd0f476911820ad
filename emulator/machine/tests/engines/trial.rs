//! One program with one set of settings, and all that can be seen of its run by an engine.

use mipskit_assembler::{Dialect, Image};
use mipskit_isa::{Class, Convention, CpuModel, Reg, Resource};
use mipskit_machine::{
    Chain, Checks, Config, Counts, Cpu, Engine, Machine, Memory, Permissions, Profile, Stop, Unobserved, Watch,
};
use pretty_assertions::assert_eq;
use proptest::prelude::Rng;

use crate::generator::{DATA, DATA_BYTES, POINTER, Random, TEXT, program};

const STACK_TOP: u32 = 0x7fff_f000;
const STACK_BYTES: u32 = 64 << 10;
const MAX_STOPS: usize = 3000;

pub struct Trial {
    pub image: Image,
    pub config: Config,
    cpu: Cpu,
    data: Vec<u8>,
    pause: u64,
}

#[derive(Debug, PartialEq)]
struct Snapshot {
    stop: Stop,
    pc: u32,
    registers: Vec<u32>,
    fcsr: u32,
    counts: Counts,
    max_stack_bytes: u32,
    chain: Chain,
}

#[derive(PartialEq)]
pub struct History {
    snapshots: Vec<Snapshot>,
    memory: Vec<u8>,
    profile: Profile,
}

fn registers() -> impl Iterator<Item = Resource> {
    let floats = mipskit_isa::FReg::all().map(Resource::float);
    Reg::all().map(Resource::integer).chain(floats).chain([Resource::HI, Resource::LO])
}

fn cpu_model(random: &mut Random) -> CpuModel {
    if random.one_in(2) {
        return CpuModel::preset(random.pick(&CpuModel::PRESETS)).unwrap();
    }
    let mut text = format!("base = '{}'\n", random.pick(&CpuModel::PRESETS));
    if random.one_in(6) {
        text += "[cost]\n";
        text.extend(Class::all().map(|class| format!("'{}' = {}\n", class.name(), random.below(10))));
    } else {
        text += &format!("branch-lead = {}\nforwarding = {}\n[latency]\n", random.below(5), !random.one_in(3));
        let slow = Class::all().filter(|class| class.stall().is_some());
        text.extend(slow.map(|class| format!("'{}' = {}\n", class.name(), 1 + random.below(12))));
        if random.one_in(2) {
            let kind = random.pick(&["not-taken", "backward-taken", "one-bit", "two-bit"]);
            text += &format!("[predictor]\nkind = '{kind}'\nentries = {}\npenalty = 3\n", 1 << random.below(8));
        }
    }
    for name in ["icache", "dcache"] {
        let (ways, line_bytes) = (random.pick(&[1, 2, 2, 2, 4, 32]), 4 << random.below(5));
        let (bytes, policy) = ((ways * line_bytes) << random.below(5), random.pick(&["lru", "lru", "fifo", "random"]));
        if random.one_in(2) {
            text += &format!(
                "[{name}]\nbytes = {bytes}\nways = {ways}\nline-bytes = {line_bytes}\nreplacement = '{policy}'\n"
            );
        }
    }
    CpuModel::from_toml(&text).unwrap()
}

impl Trial {
    pub fn structured(random: &mut Random) -> Self {
        let (delay_slots, control_links) = (!random.one_in(3), random.one_in(5));
        let (words, entry) = program(random, delay_slots, control_links);
        let mut trial = Self::of_words(&words, random);
        (trial.image.delay_slots, trial.cpu.pc) = (delay_slots, entry);
        if control_links {
            trial.config.convention = Convention::accumulator();
        }
        trial
    }

    pub fn of_words(words: &[u32], random: &mut Random) -> Self {
        let mut image = Image::from_words(words);
        image.dialect = random.pick(&[Dialect::Gnu, Dialect::Gnu, Dialect::Spim, Dialect::Mars]);
        let mut config = Config { cpu: cpu_model(random), profile: random.one_in(2), ..Config::default() };
        config.checks = random.pick(&[Checks::CALLS, Checks::CALLS, Checks::OFF]);
        config.convention = if random.one_in(5) { Convention::caller_save() } else { Convention::o32() };
        config.limits.instructions = Some(20_000 + u64::from(random.below(5000)));
        let mut cpu = Cpu::new(TEXT);
        registers().for_each(|register| cpu.set_resource(register, random.value()));
        cpu.set(POINTER, DATA + DATA_BYTES / 2);
        cpu.set(Reg::SP, STACK_TOP - 256);
        let data = (0..DATA_BYTES / 4).flat_map(|_| random.value().to_le_bytes()).collect();
        Self { image, config, cpu, data, pause: 1 + random.0.next_u64() % 30_000 }
    }

    fn machine<'a>(&'a self, config: &'a Config) -> Machine<'a> {
        let mut memory = Memory::new(config.limits.memory);
        let text = &self.image.segments[0].bytes;
        memory.map(TEXT, text.len() as u32, Permissions::ALL).unwrap();
        memory.map(DATA, DATA_BYTES, Permissions::READ_WRITE).unwrap();
        memory.map(STACK_TOP - STACK_BYTES, STACK_BYTES, Permissions::READ_WRITE).unwrap();
        memory.write(TEXT, text).unwrap();
        memory.write(DATA, &self.data).unwrap();
        Machine::new(&self.image, config, self.cpu.clone(), memory)
    }

    /// Skips an instruction that raises an exception, and starts again after a jump into the void.
    pub fn history(&self, engine: Engine) -> History {
        let config = Config { engine, ..self.config.clone() };
        let mut machine = self.machine(&config);
        let mut snapshots = Vec::<Snapshot>::new();
        while snapshots.len() < MAX_STOPS && snapshots.last().is_none_or(|last| last.stop != Stop::InstructionLimit) {
            machine.pause_after(self.pause);
            let stop = machine.run(&mut Watch::new(Unobserved));
            let cpu = &machine.guest.cpu;
            snapshots.push(Snapshot {
                stop: stop.clone(),
                pc: cpu.pc,
                registers: registers().map(|register| cpu.resource(register)).collect(),
                fcsr: cpu.fcsr(),
                counts: machine.counts(),
                max_stack_bytes: machine.max_stack_bytes(),
                chain: machine.guest.calls.chain(),
            });
            match stop {
                Stop::Exception(_) if self.image.segments[0].range().contains(&cpu.pc) && cpu.pc.is_multiple_of(4) => {
                    machine.skip(&mut Unobserved);
                }
                Stop::Exception(_) => {
                    [Reg::SP, POINTER].into_iter().for_each(|it| machine.guest.cpu.set(it, self.cpu.get(it)));
                    machine.jump(self.cpu.pc);
                }
                _ => {}
            }
        }
        let mut memory = Vec::new();
        for (address, bytes) in
            [(TEXT, self.image.segments[0].size), (DATA, DATA_BYTES), (STACK_TOP - STACK_BYTES, STACK_BYTES)]
        {
            let start = memory.len();
            memory.resize(start + bytes as usize, 0);
            machine.guest.memory.read(address, &mut memory[start..]).unwrap();
        }
        History { snapshots, memory, profile: machine.profile() }
    }

    pub fn assert_engines_agree(&self) {
        let expected = self.history(Engine::Scoreboard);
        let is_long = self.config.limits.instructions > Some(100_000);
        for engine in [Engine::Interpreter, Engine::Jit].into_iter().chain(is_long.then_some(Engine::Auto)) {
            let found = self.history(engine);
            for (index, (expected, found)) in expected.snapshots.iter().zip(&found.snapshots).enumerate() {
                assert_eq!(expected, found, "{engine}, at stop {index}");
            }
            assert_eq!(expected.profile, found.profile, "{engine}");
            assert!(expected == found, "{engine} leaves other bytes in memory");
        }
    }
}
