//! Reads a [`CpuModel`] from a TOML file, which changes a preset key by key (`docs/cpu.md`).

use crate::settings::{self, Outcome, Setting};
use crate::{Cache, Class, CpuModel, Op, Prediction, Predictor, Replacement, SettingsError};

const KEYS: [&str; 9] =
    ["base", "branch-lead", "forwarding", "latency", "busy", "cost", "icache", "dcache", "predictor"];
const PIPELINE_KEYS: [&str; 5] = ["branch-lead", "forwarding", "latency", "busy", "predictor"];
const CACHE_KEYS: [&str; 5] = ["bytes", "ways", "line-bytes", "miss-cycles", "replacement"];
const PREDICTOR_KEYS: [&str; 3] = ["kind", "entries", "penalty"];
const REPLACEMENTS: [(&str, Replacement); 3] =
    [("lru", Replacement::LeastRecentlyUsed), ("fifo", Replacement::FirstInFirstOut), ("random", Replacement::Random)];
const PREDICTIONS: [(&str, Prediction); 4] = [
    ("not-taken", Prediction::NotTaken),
    ("backward-taken", Prediction::BackwardTaken),
    ("one-bit", Prediction::OneBit),
    ("two-bit", Prediction::TwoBit),
];
const MAX_CACHE_BYTES: u32 = 16 << 20;
const MAX_PREDICTOR_ENTRIES: u32 = 1 << 20;
const MAX_BRANCH_LEAD: u32 = 4;
const MAX_CYCLES: u32 = 1000;

/// Names for several classes at once in `[cost]`. A class's own name overrides them, and they override `other`.
const COST_GROUPS: [(&str, &[Class]); 3] = [
    ("memory", &[Class::Load, Class::Store, Class::Sc]),
    ("multiply", &[Class::Mult, Class::Mul]),
    ("divide", &[Class::Div, Class::Divu]),
];

impl CpuModel {
    pub fn from_toml(text: &str) -> Result<Self, SettingsError> {
        let settings = settings::parse(text)?;
        let mut model = settings::base(&settings, &Self::PRESETS, Self::preset)?;
        model.name = "custom".into();
        for setting in settings.iter().filter(|setting| !setting.key.contains('.')) {
            let table = Table { header: setting, settings: &settings };
            match &*setting.key {
                "base" | "busy" | "forwarding" => {}
                "branch-lead" => model.branch_lead = setting.number(0..=MAX_BRANCH_LEAD)?,
                "latency" => model.read_latencies(&table)?,
                "cost" => model.costs = Some(costs(&table)?),
                "icache" => model.icache = cache(&table)?,
                "dcache" => model.dcache = cache(&table)?,
                "predictor" => model.predictor = predictor(&table)?,
                _ => return Err(setting.unknown(KEYS)),
            }
        }
        // A key in quotes may hold a dot with no table around it.
        let is_stray = |key: &str| key.split_once('.').is_some_and(|(name, _)| find(&settings, name).is_none());
        if let Some(stray) = settings.iter().find(|setting| is_stray(&setting.key)) {
            return Err(stray.unknown(KEYS));
        }
        if let Some(header) = find(&settings, "busy") {
            model.read_busy_times(&Table { header, settings: &settings })?;
        }
        if find(&settings, "forwarding").map(Setting::boolean).transpose()? == Some(false) {
            model.remove_forwarding();
        }
        let pipeline_setting = PIPELINE_KEYS.into_iter().find_map(|key| find(&settings, key));
        match pipeline_setting.filter(|_| model.costs.is_some()) {
            Some(setting) => Err(setting.error("cannot go with `cost`, which replaces the pipeline")),
            None => Ok(model),
        }
    }

    /// Reads `[latency]`. A unit's busy time moves with the latency, so that `div = 10` alone makes a faster divider.
    fn read_latencies(&mut self, table: &Table<'_>) -> Outcome {
        for (name, setting) in table.entries()? {
            let class = class_named(name).ok_or_else(|| table.unknown(name, setting, Class::all().map(Class::name)))?;
            let latency = setting.number(1..=Self::MAX_LATENCY)?;
            if class.stall().is_none() && latency != 1 {
                return Err(setting.must_be("1, since this class never stalls the next instruction; see `cost`"));
            }
            for (_, timing) in self.timings_mut().filter(|(op, _)| op.class() == class) {
                let old = std::mem::replace(&mut timing.latency, latency);
                let moved = |cycles: u32| (latency + cycles).saturating_sub(old).max(1);
                if class.unit().is_some() {
                    timing.busy = moved(timing.busy);
                }
                if timing.interval > 1 {
                    timing.interval = moved(timing.interval);
                }
            }
        }
        Ok(())
    }

    fn read_busy_times(&mut self, table: &Table<'_>) -> Outcome {
        let has_unit = |class: &Class| Op::ALL.iter().any(|&op| op.class() == *class && self.timing(op).unit.is_some());
        let with_unit: Vec<_> = Class::all().filter(has_unit).collect();
        for (name, setting) in table.entries()? {
            let class = class_named(name).filter(|class| with_unit.contains(class));
            let class =
                class.ok_or_else(|| table.unknown(name, setting, with_unit.iter().map(|class| class.name())))?;
            let busy = setting.number(1..=Self::MAX_LATENCY)?;
            self.timings_mut().filter(|(op, _)| op.class() == class).for_each(|(_, timing)| timing.busy = busy);
        }
        Ok(())
    }
}

fn find<'a>(settings: &'a [Setting<'a>], key: &str) -> Option<&'a Setting<'a>> {
    settings.iter().find(|setting| setting.key == key)
}

struct Table<'a> {
    header: &'a Setting<'a>,
    settings: &'a [Setting<'a>],
}

impl<'a> Table<'a> {
    /// Makes the error for an unknown key. A top-level key ends up in a table if it is written below the table's
    /// header, so the message then says to move it.
    fn unknown<'k>(
        &self,
        name: &str,
        setting: &Setting<'_>,
        known: impl IntoIterator<Item = &'k str>,
    ) -> SettingsError {
        let mut error = setting.unknown(known);
        if KEYS.contains(&name) {
            error.message += &format!("; to set `{name}` for the whole CPU, move it above `[{}]`", self.header.key);
        }
        error
    }

    /// Returns the table's settings, each with its key inside the table. TOML reads `fdiv.s = 9` as a table `fdiv` that
    /// holds `s`, so that inner table itself is skipped.
    fn entries(&self) -> Outcome<impl Iterator<Item = (&'a str, &'a Setting<'a>)>> {
        if !self.header.is_table() {
            return Err(self.header.must_be(&format!("a table: `[{}]`", self.header.key)));
        }
        let entries = self
            .settings
            .iter()
            .filter_map(|setting| Some((setting.key.strip_prefix(&self.header.key)?.strip_prefix('.')?, setting)));
        Ok(entries.filter(|(name, setting)| !(setting.is_table() && matches!(*name, "fmul" | "fdiv"))))
    }
}

fn class_named(name: &str) -> Option<Class> {
    Class::all().find(|class| class.name() == name)
}

fn costs(table: &Table<'_>) -> Outcome<[u32; Class::COUNT]> {
    let (mut other, mut by_group, mut by_class) = (1, [None; Class::COUNT], [None; Class::COUNT]);
    for (name, setting) in table.entries()? {
        let cost = || setting.number(0..=MAX_CYCLES);
        if let Some(class) = class_named(name) {
            by_class[class as usize] = Some(cost()?);
        } else if let Some((_, classes)) = COST_GROUPS.iter().find(|(group, _)| *group == name) {
            let cost = cost()?;
            classes.iter().for_each(|&class| by_group[class as usize] = Some(cost));
        } else if name == "other" {
            other = cost()?;
        } else {
            let groups = COST_GROUPS.into_iter().map(|(group, _)| group).chain(["other"]);
            return Err(table.unknown(name, setting, groups.chain(Class::all().map(Class::name))));
        }
    }
    Ok(std::array::from_fn(|class| by_class[class].or(by_group[class]).unwrap_or(other)))
}

fn cache(table: &Table<'_>) -> Outcome<Option<Cache>> {
    if let Ok(is_present) = table.header.boolean() {
        return Ok(is_present.then_some(Cache::STANDARD));
    }
    let (mut cache, mut is_fully_associative) = (Cache::STANDARD, false);
    for (name, setting) in table.entries()? {
        match name {
            "bytes" => cache.bytes = setting.power_of_two(4..=MAX_CACHE_BYTES)?,
            "ways" if setting.string() == Ok("all") => is_fully_associative = true,
            "ways" => {
                let ways = setting.power_of_two(1..=MAX_CACHE_BYTES);
                cache.ways = ways.map_err(|_| setting.must_be("a power of two, or `\"all\"`"))?;
            }
            "line-bytes" => cache.line_bytes = setting.power_of_two(4..=4096)?,
            "miss-cycles" => cache.miss_cycles = setting.number(0..=MAX_CYCLES)?,
            "replacement" => cache.replacement = setting.choice(&REPLACEMENTS)?,
            _ => return Err(table.unknown(name, setting, CACHE_KEYS)),
        }
    }
    if is_fully_associative {
        cache.ways = (cache.bytes / cache.line_bytes).max(1);
    }
    let Cache { bytes, ways, line_bytes, .. } = cache;
    match cache.sets() {
        0 => Err(table.header.error(&format!(
            "has fewer `bytes` than `ways` times `line-bytes`: {bytes} is less than {ways} times {line_bytes}"
        ))),
        _ => Ok(Some(cache)),
    }
}

fn predictor(table: &Table<'_>) -> Outcome<Option<Predictor>> {
    if let Ok(is_present) = table.header.boolean() {
        return Ok(is_present.then_some(Predictor::STANDARD));
    }
    let mut predictor = Predictor::STANDARD;
    for (name, setting) in table.entries()? {
        match name {
            "kind" => predictor.kind = setting.choice(&PREDICTIONS)?,
            "entries" => predictor.entries = setting.power_of_two(1..=MAX_PREDICTOR_ENTRIES)?,
            "penalty" => predictor.penalty = setting.number(0..=MAX_CYCLES)?,
            _ => return Err(table.unknown(name, setting, PREDICTOR_KEYS)),
        }
    }
    Ok(Some(predictor))
}
