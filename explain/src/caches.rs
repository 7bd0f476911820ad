//! Describes what the caches hold at one moment, and how often they have hit and missed.

use mipskit_machine::{CacheContents, CacheCounts, Session};
use serde::Serialize;

/// A larger cache is shown only up to this many lines.
const MAX_LINES: usize = 1024;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CacheView {
    name: &'static str,
    bytes: u32,
    ways: u32,
    line_bytes: u32,
    miss_cycles: u32,
    hits: u64,
    misses: u64,
    /// For each of the first sets, the address of each line that it holds and the name of that address.
    sets: Vec<Vec<(u32, String)>>,
}

impl CacheView {
    /// Returns a view for each cache that the CPU has, the data cache first.
    pub fn of(session: &Session) -> Vec<Self> {
        let ([instructions, data], Some(counts)) = (session.cache_contents(), session.report().caches) else {
            return Vec::new();
        };
        let caches = [("Data cache", data.zip(counts.dcache)), ("Instruction cache", instructions.zip(counts.icache))];
        caches.into_iter().filter_map(|(name, cache)| Some(Self::new(session, name, cache?))).collect()
    }

    fn new(session: &Session, name: &'static str, (contents, counts): (CacheContents, CacheCounts)) -> Self {
        let CacheContents { shape, sets } = contents;
        let line = |&address: &u32| {
            let name = match address {
                _ if session.stack().contains(&address) => "stack".to_owned(),
                _ if session.image().symbol_before(address).is_some() => crate::code::name(session.image(), address),
                _ if session.heap().contains(&address) => "heap".to_owned(),
                _ => String::new(),
            };
            (address, name)
        };
        let shown = sets.iter().take(MAX_LINES.div_ceil(shape.ways as usize));
        Self {
            name,
            bytes: shape.bytes,
            ways: shape.ways,
            line_bytes: shape.line_bytes,
            miss_cycles: shape.miss_cycles,
            hits: counts.hits,
            misses: counts.misses,
            sets: shown.map(|set| set.iter().take(MAX_LINES).map(line).collect()).collect(),
        }
    }
}
