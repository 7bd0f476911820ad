//! Collects what the page shows of a loaded program at one moment.

use mipskit_compiler::mips::text::BODY_SUFFIX;
use mipskit_explain::{CacheView, Stack};
use mipskit_isa::{FReg, Reg, Resource};
use mipskit_machine::{Report, Session};
use serde::{Deserialize, Serialize};

use crate::message::Place;
use crate::run::Run;

const MEMORY_WORDS: u32 = 128;
/// A listing reaches at least this many instructions to either side of its centre, and moves in steps of as many.
const LISTING_REACH: u32 = 256;
const MAX_FRAMES: usize = 40;

/// Says which of the costlier parts of a view to make. The page asks only for those of the panel that is open.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Wants {
    /// The memory around the value of an expression, or the static data if that is empty.
    memory: Option<String>,
    listing: bool,
    /// The line to centre the listing on, in place of the next instruction.
    listing_centre: Option<Place>,
    stack: bool,
    caches: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    position: u64,
    is_at_start: bool,
    is_at_breakpoint: bool,
    has_ended: bool,
    report: Report,
    /// The address of the next instruction, or after a fault the one that caused it.
    address: u32,
    /// The line of that instruction, or in the library the line that called it.
    place: Option<Place>,
    is_in_library: bool,
    /// The name, value and meaning of each integer register, HI and LO.
    registers: Vec<(String, u32, String)>,
    floats: Vec<u32>,
    /// The name and value of each parameter and local variable, if the build describes them.
    variables: Vec<(String, String)>,
    digits: Option<[u8; 2]>,
    written_files: Vec<String>,
    memory: Option<Result<Memory, String>>,
    listing: Option<Vec<Row>>,
    stack: Option<Stack>,
    /// The function and the line of each call under way, the innermost first.
    calls: Vec<(String, Option<Place>)>,
    caches: Option<Vec<CacheView>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Memory {
    start: u32,
    /// A word that is not mapped is missing.
    words: Vec<Option<u32>>,
    labels: Vec<(u32, String)>,
    heap: u32,
    /// The address that the next instruction loads from or stores to.
    next_access: Option<u32>,
}

#[derive(Serialize)]
struct Row {
    address: u32,
    word: u32,
    text: String,
    label: Option<String>,
    place: Option<Place>,
}

impl Run {
    pub fn look(&self, wants: &Wants) -> View {
        let (image, own_address) = (&self.built().image, self.own_frame().address);
        let place = |address| image.location(address).filter(|_| !image.is_library(address)).map(Place::from);
        let call = |address| {
            let name = image.function_at(address).map_or_else(|| image.describe(address), |it| it.name.clone());
            (name.trim_end_matches(BODY_SUFFIX).to_owned(), place(address))
        };
        self.peek(|debugger| {
            let (session, address) = (debugger.session(), debugger.address());
            let register = |register: Resource| {
                let value = session.cpu().resource(register);
                let meaning = image.symbol_before(value).filter(|_| value >= image.memory.text);
                (register.to_string(), value, meaning.map_or(String::new(), |_| image.describe(value)))
            };
            let frames = debugger.frames().take(if wants.stack && !debugger.has_exited() { MAX_FRAMES } else { 0 });
            View {
                position: debugger.position(),
                is_at_start: debugger.position() <= self.start && !session.has_ended(),
                is_at_breakpoint: self.breakpoints.contains(&address),
                has_ended: session.has_ended(),
                report: session.report(),
                address,
                place: place(own_address).filter(|_| !debugger.has_exited()),
                is_in_library: own_address != address,
                registers: Reg::all()
                    .map(Resource::integer)
                    .chain([Resource::HI, Resource::LO])
                    .map(register)
                    .collect(),
                floats: FReg::all().map(|half| session.cpu().resource(Resource::float(half))).collect(),
                variables: self.variables_at(own_address),
                digits: session.digits(),
                written_files: self.files.written(),
                memory: wants.memory.as_ref().map(|expression| self.memory(session, expression)),
                listing: wants.listing.then(|| {
                    let centre = wants.listing_centre.as_ref().and_then(|place| self.addresses_of(place).next());
                    let own_start = || self.own_code().next().filter(|_| session.has_ended() && own_address == address);
                    let is_shown = image.code_at(address).is_some() && !debugger.has_exited();
                    self.listing(
                        session,
                        centre.or(is_shown.then_some(address)).or_else(own_start).unwrap_or(own_address),
                    )
                }),
                stack: wants.stack.then(|| Stack::of(session, &self.built().records)),
                calls: frames.map(|frame| call(frame.address)).collect(),
                caches: wants.caches.then(|| CacheView::of(session)),
            }
        })
    }

    /// Returns the name and value of each local variable. There are none in a prologue, since the variables have no
    /// places yet.
    fn variables_at(&self, address: u32) -> Vec<(String, String)> {
        let image = &self.built().image;
        let is_ready = self.variables.end_of_prologue(image, address).is_none();
        let show = |name: &str| self.inspect(name, |inspector, value| inspector.show(&value, image));
        let names = self.variables.locals_at(address).into_iter().filter(|_| is_ready);
        names.map(|name| (name.to_owned(), show(name).unwrap_or_else(|reason| reason))).collect()
    }

    fn memory(&self, session: &Session, expression: &str) -> Result<Memory, String> {
        let image = session.image();
        let address = match expression.trim() {
            "" if image.segment_at(image.memory.data).is_some() => image.memory.data,
            "" => image
                .segments
                .iter()
                .find(|it| it.writable && !it.executable)
                .map_or(image.memory.data, |it| it.address),
            text => self.inspect(text, |inspector, value| inspector.as_address(&value))?,
        };
        let start = (address & !15).min(0u32.wrapping_sub(4 * MEMORY_WORDS));
        let addresses = (0..MEMORY_WORDS).map(|index| start + 4 * index);
        let labels = image.symbols.iter().filter(|symbol| symbol.address.wrapping_sub(start) < 4 * MEMORY_WORDS);
        let labels = labels.filter(|symbol| !symbol.name.starts_with(['_', '.']));
        Ok(Memory {
            start,
            words: addresses.map(|address| session.memory().word(address).ok()).collect(),
            labels: labels.map(|symbol| (symbol.address, symbol.name.clone())).collect(),
            heap: session.heap().start,
            next_access: session.data_address().filter(|_| !session.has_ended()),
        })
    }

    /// Lists the code around `centre`: the program's own, or the library's if that is where `centre` lies.
    fn listing(&self, session: &Session, centre: u32) -> Vec<Row> {
        let (image, reach) = (session.image(), 4 * LISTING_REACH);
        let start = (centre - centre % reach).saturating_sub(reach);
        let is_alike =
            |&address: &u32| image.code_at(address).is_some_and(|code| code.library == image.is_library(centre));
        let row = |address| {
            let word = session.memory().word(address).unwrap_or(0);
            Row {
                address,
                word,
                text: image.instruction_text(address, word),
                label: image.symbols_at(address).first().map(|symbol| symbol.name.clone()),
                place: image.location(address).filter(|_| !image.is_library(address)).map(Place::from),
            }
        };
        (start..start.saturating_add(3 * reach)).step_by(4).filter(is_alike).map(row).collect()
    }
}
