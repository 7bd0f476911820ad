//! Reads a [`Convention`] from a TOML file, which changes a preset key by key (`docs/conventions.md`).

use std::fmt::Display;

use crate::settings::{self, Outcome, Setting};
use crate::{Convention, FReg, Pops, Reg, SettingsError, StackPointer};

const KEYS: [&str; 17] = [
    "base",
    "arguments",
    "results",
    "saved",
    "reserved",
    "float-arguments",
    "float-results",
    "float-saved",
    "float-reserved",
    "alignment",
    "pops",
    "stack-pointer",
    "home-area",
    "control-link",
    "result-in-record",
    "fixed-gp",
    "collectors",
];

impl Convention {
    /// The name of every convention that comes from a file.
    pub const CUSTOM: &str = "custom";

    pub fn from_toml(text: &str) -> Result<Self, SettingsError> {
        let settings = settings::parse(text)?;
        let mut convention =
            Self { name: Self::CUSTOM.into(), ..settings::base(&settings, &Self::PRESETS, Self::preset)? };
        settings.iter().try_for_each(|setting| convention.change(setting))?;
        let Self { arguments, results, saved, reserved, .. } = &convention;
        check_roles(&settings, "", [arguments, results, saved, reserved])?;
        let Self { float_arguments, float_results, float_saved, float_reserved, .. } = &convention;
        check_roles(&settings, "float-", [float_arguments, float_results, float_saved, float_reserved])?;
        if convention.results.is_empty() && !convention.result_in_record {
            let results = last_of(&settings, &["results".into()]);
            return Err(results.error("may be empty only with `result-in-record = true`"));
        }
        Ok(convention)
    }

    fn change(&mut self, setting: &Setting<'_>) -> Outcome {
        match &*setting.key {
            "base" => {}
            "arguments" => self.arguments = registers(setting, usable_register)?,
            "results" => self.results = registers(setting, usable_register)?,
            "saved" => {
                // The o32 documents list `$sp` and `$gp` as saved, so a file may too. Other rules protect both.
                self.saved = registers(setting, savable_register)?;
                self.saved.retain(|register| !matches!(*register, Reg::SP | Reg::GP));
            }
            "reserved" => {
                let more = registers(setting, any_register)?.into_iter();
                let more = more.filter(|register| !Self::ALWAYS_RESERVED.contains(register));
                self.reserved = Self::ALWAYS_RESERVED.into_iter().chain(more).collect();
            }
            "float-arguments" => self.float_arguments = registers(setting, float_pair)?,
            "float-results" => self.float_results = registers(setting, float_pair)?,
            "float-saved" => self.float_saved = registers(setting, float_pair)?,
            "float-reserved" => self.float_reserved = registers(setting, float_pair)?,
            "alignment" => self.alignment = setting.power_of_two(4..=16)?,
            "pops" => self.pops = setting.choice(&[("caller", Pops::Caller), ("callee", Pops::Callee)])?,
            "stack-pointer" => {
                let choices = [("last-used", StackPointer::LastUsed), ("next-free", StackPointer::NextFree)];
                self.stack_pointer = setting.choice(&choices)?;
            }
            "home-area" => self.home_area = setting.boolean()?,
            "control-link" => self.control_link = setting.boolean()?,
            "result-in-record" => self.result_in_record = setting.boolean()?,
            "fixed-gp" => self.fixed_gp = setting.boolean()?,
            "collectors" => {
                let names = setting.items().ok_or_else(|| setting.must_be("a list of functions' names in quotes"))?;
                self.collectors = names.map(|name| name.string().map(String::from)).collect::<Outcome<_>>()?;
            }
            _ => return Err(setting.unknown(KEYS)),
        }
        Ok(())
    }
}

/// Reads a list of registers. `read` turns a name into a register, or says what is wrong with the name.
fn registers<R: PartialEq>(setting: &Setting<'_>, read: fn(&str) -> Result<R, &'static str>) -> Outcome<Vec<R>> {
    let wanted = |at: &Setting<'_>| at.must_be("a list of registers' names in quotes, such as `[\"$t0\", \"$t1\"]`");
    let mut registers = Vec::new();
    for item in setting.items().ok_or_else(|| wanted(setting))? {
        let name = item.string().map_err(|_| wanted(&item))?;
        let register = read(name).map_err(|why| item.error(&format!("has `{name}`, which {why}")))?;
        if registers.contains(&register) {
            return Err(item.error(&format!("has `{name}` twice")));
        }
        registers.push(register);
    }
    Ok(registers)
}

fn any_register(name: &str) -> Result<Reg, &'static str> {
    match Reg::from_name(name) {
        Some(Reg::RA) => Err("always carries the return address"),
        Some(register) => Ok(register),
        None if FReg::from_name(name).is_some() => Err("belongs under a key that starts with `float-`"),
        None => Err("is not a register"),
    }
}

fn usable_register(name: &str) -> Result<Reg, &'static str> {
    Some(any_register(name)?)
        .filter(|register| !Convention::ALWAYS_RESERVED.contains(register))
        .ok_or("is always reserved")
}

fn savable_register(name: &str) -> Result<Reg, &'static str> {
    any_register(name)
        .ok()
        .filter(|register| matches!(*register, Reg::SP | Reg::GP))
        .map_or_else(|| usable_register(name), Ok)
}

fn float_pair(name: &str) -> Result<FReg, &'static str> {
    let register = FReg::from_name(name).ok_or("is not a floating-point register")?;
    Some(register).filter(|register| register.even() == *register).ok_or("is odd: an even register stands for its pair")
}

/// Refuses a register with two roles that contradict each other.
fn check_roles<R: PartialEq + Display>(settings: &[Setting<'_>], prefix: &str, lists: [&Vec<R>; 4]) -> Outcome {
    let [arguments, results, saved, reserved] = [0, 1, 2, 3];
    let key = |role: usize| format!("{prefix}{}", KEYS[1 + role]);
    for (first, second) in [(arguments, saved), (results, saved), (arguments, reserved), (results, reserved)] {
        if let Some(register) = lists[first].iter().find(|register| lists[second].contains(register)) {
            let setting = last_of(settings, &[key(first), key(second)]);
            let other = key(if setting.key == key(first) { second } else { first });
            return Err(setting.error(&format!("has `{register}`, which is also in `{other}`")));
        }
    }
    Ok(())
}

fn last_of<'s, 'a>(settings: &'s [Setting<'a>], keys: &[String]) -> &'s Setting<'a> {
    settings.iter().rfind(|setting| keys.contains(&setting.key)).expect("each preset is consistent by itself")
}
