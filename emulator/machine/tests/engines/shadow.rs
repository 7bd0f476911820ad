//! Under all checks, the engines must agree on every message, and on the whole state of the shadow at every pause.

use std::ops::Range;

use mipskit_assembler::{Behaviour, Dialect, Image, LinkOptions, Options, assemble, link};
use mipskit_diagnostics::Disk;
use mipskit_isa::{CpuModel, Op, Reg, Resource, ResourceSet};
use mipskit_machine::{CallSetup, Checks, Config, Engine, Event, Report, Session, Silent};
use pretty_assertions::assert_eq;

use crate::generator::{self, DATA_BYTES, POINTER, Random};
use crate::{careless, for_random_cases};

struct Trial {
    image: Image,
    config: Config,
    call: Option<CallSetup>,
    /// The memory outside the stack whose shadow is compared.
    memory: Range<u32>,
    pause: u64,
}

impl Trial {
    fn new(image: Image, call: Option<CallSetup>, memory: Range<u32>, random: &mut Random) -> Self {
        let mut config = Config { checks: Checks::ALL, lenient: random.one_in(4), ..Config::default() };
        match random.below(8) {
            0..3 => (config.checks, config.strict) = (Checks::STRICT, true),
            3 => {
                config.checks =
                    random.pick(&["uninitialized", "clobbered-read,heap", "calls,below-stack"]).parse().unwrap()
            }
            _ => {}
        }
        config.cpu = CpuModel::preset(random.pick(&["classic", "classic", "cached", "24kf"])).unwrap();
        config.behaviour = Some(Behaviour { skips_exceptions: true, ..*image.behaviour() });
        (config.limits.instructions, config.limits.stack) = (Some(30_000), 64 << 10);
        Self { image, config, call, memory, pause: 1500 + u64::from(random.below(6000)) }
    }

    fn careless(random: &mut Random) -> Self {
        let delay_slots = random.one_in(2);
        let options =
            Options { dialect: Some(if delay_slots { Dialect::Gnu } else { Dialect::Spim }), ..Options::default() };
        let objects = careless::program(random, delay_slots).map(|text| {
            let assembled = assemble(&format!("{}.s", text.len()), text.as_bytes(), &options, &Disk);
            assembled.object.unwrap_or_else(|| panic!("{:?}", assembled.diagnostics))
        });
        let image = link(&objects, None, &LinkOptions::default(), &Disk).unwrap();
        let memory = image.memory.data..image.memory.data + (1 << 18);
        Self::new(image, None, memory, random)
    }

    /// Takes a program of the other tests, which use every instruction, and calls it as a case would.
    fn structured(random: &mut Random) -> Self {
        let delay_slots = random.one_in(2);
        let (mut words, function) = generator::program(random, delay_slots, false);
        // A system call with a random number would end the run.
        words.iter_mut().filter(|word| Op::decode(**word) == Some(Op::Syscall)).for_each(|word| *word = 0);
        let mut image = Image::from_words(&words);
        (image.delay_slots, image.segments[0].writable) = (delay_slots, true);
        let mut call = CallSetup { function, stack: vec![0; 64], ..CallSetup::default() };
        let data = call.place("data", &vec![0; random.pick(&[DATA_BYTES, DATA_BYTES * 5 / 8 + 1]) as usize]);
        call.data.resize(2 * DATA_BYTES as usize, 0);
        let odds = random.pick(&[1, 2, 8]);
        for register in ResourceSet::ALL.without(Resource::integer(Reg::SP)).iter() {
            if random.one_in(odds) {
                call.registers.push((register, random.value()));
            }
        }
        call.registers.push((Resource::integer(POINTER), data + DATA_BYTES / 2));
        Self::new(image, Some(call), data..data + DATA_BYTES, random)
    }

    /// Returns the report and, for each pause, the shadow and the messages since the one before.
    fn history(&self, engine: Engine) -> (Vec<String>, Report) {
        let config = Config { engine, ..self.config.clone() };
        let mut session = match &self.call {
            Some(call) => Session::start_call(&self.image, &config, &mut Silent, call).unwrap(),
            None => Session::start(&self.image, &config, &mut Silent).unwrap(),
        };
        let mut pauses = Vec::new();
        while !session.has_ended() {
            let deadline = session.counts().instructions + self.pause;
            let mut text = String::new();
            while let Some(left @ 1..) =
                deadline.checked_sub(session.counts().instructions).filter(|_| !session.has_ended())
            {
                match session.run_for(left) {
                    Event::NeedsInput(_) => session.end_input(),
                    Event::Violation => text += &format!("a violation after {}\n", session.counts().instructions),
                    _ => {}
                }
            }
            let output = session.take_output().into_iter().map(|output| format!("{output:?}\n"));
            text.extend(output.filter(|line| !line.contains("--engine")));
            pauses.push(text + &session.describe_shadow(self.memory.clone()).unwrap());
        }
        (pauses, session.report())
    }

    fn assert_engines_agree(&self, engines: &[Engine]) {
        let (expected, report) = self.history(Engine::Scoreboard);
        for &engine in engines {
            let (found, other_report) = self.history(engine);
            for (index, (expected, found)) in expected.iter().zip(&found).enumerate() {
                assert_eq!(expected, found, "{engine}, at pause {index}");
            }
            assert_eq!(report, other_report, "{engine}");
        }
    }
}

#[test]
fn engines_agree_on_careless_programs() {
    for_random_cases(2, |random| Trial::careless(random).assert_engines_agree(&[Engine::Interpreter, Engine::Jit]));
}

#[test]
fn engines_agree_on_every_instruction() {
    for_random_cases(4, |random| Trial::structured(random).assert_engines_agree(&[Engine::Interpreter, Engine::Jit]));
}

#[test]
fn engines_agree_when_careless_code_goes_hot() {
    for_random_cases(16, |random| {
        let mut trial = Trial::careless(random);
        (trial.config.limits.instructions, trial.pause) = (Some(400_000), 10 * trial.pause);
        trial.assert_engines_agree(&[Engine::Auto]);
    });
}
