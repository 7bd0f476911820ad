//! What the debugger's commands take: counts, addresses and places in the code.

use mipskit_isa::{FReg, Reg, Resource};
use mipskit_machine::{Debugger, Session};

pub fn count(text: &str, default: u32) -> Result<u32, String> {
    if text.is_empty() { Ok(default) } else { text.parse().map_err(|_| format!("`{text}` is not a count")) }
}

pub fn register(text: &str) -> Option<Resource> {
    match text.strip_prefix('$')? {
        "hi" => Some(Resource::HI),
        "lo" => Some(Resource::LO),
        name => Reg::from_name(name).map(Resource::integer).or(FReg::from_name(name).map(Resource::float)),
    }
}

/// A sum of numbers, labels and registers, or `offset($register)` as in a load.
pub fn address(session: &Session, text: &str) -> Result<u32, String> {
    if text.is_empty() {
        return Err("give a register, a label, a number or a sum of them, such as `8($sp)`".into());
    }
    let sum = text.replace('(', "+").replace(')', "").replace('-', "+-");
    sum.split('+').map(str::trim).filter(|term| !term.is_empty()).try_fold(0u32, |total, term| {
        Ok(match term.strip_prefix('-') {
            Some(term) => total.wrapping_sub(value(session, term.trim())?),
            None => total.wrapping_add(value(session, term)?),
        })
    })
}

fn value(session: &Session, term: &str) -> Result<u32, String> {
    let number = match term.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => term.parse().ok(),
    };
    (number.or((term == "$pc").then_some(session.cpu().pc)))
        .or_else(|| register(term).map(|register| session.cpu().resource(register)))
        .or_else(|| session.image().symbol(term).map(|symbol| symbol.address))
        .ok_or_else(|| {
            format!("`{term}` is no number, register or label; for local variables by name, use `mipskit run --gdb`")
        })
}

/// For a line, where each function first enters it, or else the next line that has code. Never empty.
pub fn code_addresses(debugger: &mut Debugger, place: &str) -> Result<Vec<u32>, String> {
    let image = debugger.session().image();
    let (file, line) = place.rsplit_once(':').map_or((None, place), |(file, line)| (Some(file), line));
    let Ok(line) = line.parse::<u32>() else {
        let address = address(debugger.session(), place)?;
        let is_code =
            debugger.session().memory().permissions(address).is_some_and(|it| it.execute) && address.is_multiple_of(4);
        return if is_code {
            Ok(vec![address])
        } else {
            Err(format!("`{place}` is not in the code; `watch` stops at data"))
        };
    };
    let here =
        debugger.frames().find_map(|frame| image.location(frame.address).filter(|_| !image.is_library(frame.address)));
    let file = file.or(here.map(|location| location.file)).ok_or("name the file: FILE:LINE")?;
    let mut starts: Vec<_> =
        debugger.line_starts().filter_map(|address| Some((image.location(address)?, address))).collect();
    starts.retain(|(at, _)| at.line >= line && std::path::Path::new(at.file).ends_with(file));
    starts.sort_by_key(|&(at, address)| (at.line, address));
    let (nearest, _) = *starts.first().ok_or_else(|| format!("`{file}` has no code from line {line} on"))?;
    starts.retain(|(at, _)| at.line == nearest.line);
    starts.dedup_by_key(|(_, address)| image.function_at(*address).map(|function| function.address));
    Ok(starts.into_iter().map(|(_, address)| address).collect())
}
