//! The program's standard input: a log of what has been pushed in, and a position in it.
//!
//! A read that waits gives the same bytes however early they arrived, so for it the log alone decides. A poll of a
//! live keyboard does not wait, so each arrival also records the instruction count from which polls can see it. A
//! snapshot keeps only the position, and a replay from it reads exactly what the first run read.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use crate::host::{INPUT_CHUNK_BYTES, Wanted};

/// The input that has arrived. Offsets count from the first byte that was ever pushed.
#[derive(Default)]
struct Log {
    bytes: Vec<u8>,
    /// The offset of the first of `bytes`.
    start: u64,
    /// The offset at which each arrival begins, and the instruction count from which polls see it.
    arrivals: VecDeque<(u64, u64)>,
    /// The offsets at which a short arrival ended a line. There a person, or another program, may be waiting for an
    /// answer.
    pauses: VecDeque<u64>,
    has_ended: bool,
}

impl Log {
    fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    fn bytes_from(&self, offset: u64) -> &[u8] {
        &self.bytes[(offset - self.start) as usize..]
    }
}

#[derive(Clone, Copy, Default)]
pub struct Cursor {
    offset: u64,
    /// The rest of the current line is to be dropped when it arrives.
    skips_line: bool,
}

#[derive(Clone, Default)]
pub struct Input {
    log: Rc<RefCell<Log>>,
    pub cursor: Cursor,
    /// The first instruction count at which no poll has yet come back empty.
    unpolled_from: u64,
    /// A read has come up short because the input has ended.
    has_met_end: bool,
}

impl Input {
    /// Adds bytes that arrive when `now` instructions have run.
    pub fn push(&mut self, bytes: &[u8], now: u64) {
        let mut log = self.log.borrow_mut();
        let (start, end) = (log.end(), log.end() + bytes.len() as u64);
        if bytes.is_empty() || log.has_ended {
            return;
        }
        log.bytes.extend(bytes);
        log.arrivals.push_back((start, now.max(self.unpolled_from)));
        if bytes.len() < INPUT_CHUNK_BYTES && bytes.ends_with(b"\n") {
            log.pauses.push_back(end);
        }
    }

    pub fn end(&mut self) {
        self.log.borrow_mut().has_ended = true;
    }

    /// Frees the input that has been read so far. There must be no snapshot that could need it again.
    pub fn forget_the_past(&self) {
        let (log, offset) = (&mut *self.log.borrow_mut(), self.cursor.offset);
        log.bytes.drain(..offset.saturating_sub(log.start) as usize);
        log.start = log.start.max(offset);
        log.arrivals.drain(..log.arrivals.partition_point(|&(start, _)| start < offset));
        log.pauses.drain(..log.pauses.partition_point(|&pause| pause <= offset));
    }

    /// Drops each arrival of which nothing has been read, and an end that has not been met. Returns the new length.
    pub fn forget_the_unread(&self) -> u64 {
        let log = &mut *self.log.borrow_mut();
        let begun = log.arrivals.partition_point(|&(start, _)| start < self.cursor.offset);
        let end = log.arrivals.get(begun).map_or(log.end(), |&(start, _)| start);
        log.has_ended = self.has_met_end;
        log.bytes.truncate((end - log.start) as usize);
        log.arrivals.truncate(begun);
        log.pauses.retain(|&pause| pause <= end);
        end
    }

    /// Drops as much as has arrived of the rest of a line that was cut short.
    pub fn skip_rest_of_line(&mut self) {
        if self.cursor.skips_line {
            let log = self.log.borrow();
            self.cursor = match log.bytes_from(self.cursor.offset).iter().position(|&byte| byte == b'\n') {
                Some(newline) => Cursor { offset: self.cursor.offset + newline as u64 + 1, skips_line: false },
                None => Cursor { offset: log.end(), skips_line: true },
            };
        }
    }

    /// Returns the next byte without consuming it, or `None` at the end of input.
    pub fn peek(&mut self, wanted: Wanted) -> Result<Option<u8>, Wanted> {
        self.skip_rest_of_line();
        let log = self.log.borrow();
        let next = log.bytes_from(self.cursor.offset).first().copied();
        self.has_met_end |= next.is_none() && log.has_ended;
        if next.is_some() || log.has_ended { Ok(next) } else { Err(wanted) }
    }

    /// Returns the next byte, if it had arrived by the time that `now` instructions had run.
    pub fn poll(&mut self, now: u64) -> Option<u8> {
        let next = self.peek(Wanted::Key).ok().flatten();
        let seen = next.filter(|_| self.next_arrival().is_none_or(|time| time <= now));
        if seen.is_none() {
            self.unpolled_from = now + 1;
        }
        seen
    }

    /// Returns the instruction count from which polls see the next byte, if that byte is the first of an arrival.
    pub fn next_arrival(&self) -> Option<u64> {
        let arrivals = &self.log.borrow().arrivals;
        arrivals.binary_search_by_key(&self.cursor.offset, |&(start, _)| start).ok().map(|index| arrivals[index].1)
    }

    pub fn read_byte(&mut self, wanted: Wanted) -> Result<Option<u8>, Wanted> {
        let byte = self.peek(wanted)?;
        self.cursor.offset += u64::from(byte.is_some());
        Ok(byte)
    }

    /// Reads up to `max_bytes`, and stops after the first newline. The result is empty at the end of input.
    pub fn read_line(&mut self, max_bytes: usize) -> Result<Vec<u8>, Wanted> {
        self.skip_rest_of_line();
        let newline =
            self.log.borrow().bytes_from(self.cursor.offset).iter().take(max_bytes).position(|&byte| byte == b'\n');
        self.take(newline.map_or(max_bytes, |newline| newline + 1))
    }

    /// Consumes a whole line, and returns up to `max_bytes` of it without its ending, or `None` at the end of input.
    pub fn take_line(&mut self, max_bytes: usize) -> Result<Option<Vec<u8>>, Wanted> {
        let mut line = self.read_line(max_bytes.saturating_add(2))?;
        if line.is_empty() {
            return Ok(None);
        }
        if line.pop_if(|last| *last == b'\n').is_some() {
            line.pop_if(|last| *last == b'\r');
        } else {
            self.cursor.skips_line = true;
        }
        line.truncate(max_bytes);
        Ok(Some(line))
    }

    /// Reads exactly `max_bytes`, unless the input ends or pauses first. So counts do not depend on how a pipe splits
    /// the input.
    pub fn read(&mut self, max_bytes: usize) -> Result<Vec<u8>, Wanted> {
        self.skip_rest_of_line();
        let (log, offset) = (self.log.borrow(), self.cursor.offset);
        let pause = log.pauses.get(log.pauses.partition_point(|&pause| pause <= offset));
        let count = pause.map_or(max_bytes, |pause| max_bytes.min((pause - offset) as usize));
        drop(log);
        self.take(count)
    }

    /// Takes `count` bytes, or what is left if the input has ended.
    fn take(&mut self, count: usize) -> Result<Vec<u8>, Wanted> {
        let log = self.log.borrow();
        let unread = log.bytes_from(self.cursor.offset);
        let bytes = unread.get(..count).or(log.has_ended.then_some(unread)).ok_or(Wanted::Line)?.to_vec();
        self.cursor.offset += bytes.len() as u64;
        self.has_met_end |= bytes.len() < count;
        Ok(bytes)
    }
}
