//! A [`CpuModel`] from a TOML file, which changes a preset key by key (`docs/cpu.md`).

use crate::settings::{self, Outcome, Setting};
use crate::{Cache, Class, CpuModel, SettingsError};

const KEYS: [&str; 7] = ["base", "branch-lead", "latency", "busy", "cost", "icache", "dcache"];
const CACHE_KEYS: [&str; 4] = ["bytes", "ways", "line-bytes", "miss-cycles"];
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
        let mut model = Self { name: "custom".into(), ..settings::base(&settings, &Self::PRESETS, Self::preset)? };
        for setting in settings.iter().filter(|setting| !setting.key.contains('.')) {
            let table = Table { header: setting, settings: &settings };
            match &*setting.key {
                "base" | "busy" => {}
                "branch-lead" => model.branch_lead = setting.number(0..=MAX_BRANCH_LEAD)?,
                "latency" => model.read_latencies(&table)?,
                "cost" => model.costs = Some(costs(&table)?),
                "icache" => model.icache = cache(&table)?,
                "dcache" => model.dcache = cache(&table)?,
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
        let of_pipeline = ["branch-lead", "latency", "busy"].into_iter().find_map(|key| find(&settings, key));
        match of_pipeline.filter(|_| model.costs.is_some()) {
            Some(setting) => Err(setting.error("cannot go with `cost`, which replaces the pipeline")),
            None => Ok(model),
        }
    }

    /// A unit's busy time moves with the latency, so that `div = 10` alone makes a faster divider.
    fn read_latencies(&mut self, table: &Table<'_>) -> Outcome {
        for (name, setting) in table.entries()? {
            let class = class_named(name).ok_or_else(|| setting.unknown(Class::all().map(Class::name)))?;
            let latency = setting.number(1..=Self::MAX_LATENCY)?;
            if class.stall().is_none() && latency != 1 {
                return Err(setting.must_be("1, since this class never stalls the next instruction; see `cost`"));
            }
            self.latencies[class as usize] = latency;
            if class.unit().is_some() {
                self.busy_times[class as usize] = (latency + class.busy()).saturating_sub(class.latency()).max(1);
            }
        }
        Ok(())
    }

    fn read_busy_times(&mut self, table: &Table<'_>) -> Outcome {
        let with_unit = Class::all().filter(|class| class.unit().is_some());
        for (name, setting) in table.entries()? {
            let class = with_unit.clone().find(|class| class.name() == name);
            let class = class.ok_or_else(|| setting.unknown(with_unit.clone().map(Class::name)))?;
            self.busy_times[class as usize] = setting.number(1..=Self::MAX_LATENCY)?;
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
    /// Each with its key within the table. To TOML, `fdiv.s = 9` is a table `fdiv`, which is passed over.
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
            return Err(setting.unknown(groups.chain(Class::all().map(Class::name))));
        }
    }
    Ok(std::array::from_fn(|class| by_class[class].or(by_group[class]).unwrap_or(other)))
}

fn cache(table: &Table<'_>) -> Outcome<Option<Cache>> {
    if let Ok(is_present) = table.header.boolean() {
        return Ok(is_present.then_some(Cache::STANDARD));
    }
    let mut cache = Cache::STANDARD;
    for (name, setting) in table.entries()? {
        match name {
            "bytes" => cache.bytes = setting.power_of_two(8..=16 << 20)?,
            "ways" => cache.ways = setting.power_of_two(1..=16)?,
            "line-bytes" => cache.line_bytes = setting.power_of_two(8..=4096)?,
            "miss-cycles" => cache.miss_cycles = setting.number(0..=MAX_CYCLES)?,
            _ => return Err(setting.unknown(CACHE_KEYS)),
        }
    }
    match cache.sets() {
        0 => Err(table.header.error("has fewer `bytes` than `ways` times `line-bytes`")),
        _ => Ok(Some(cache)),
    }
}
