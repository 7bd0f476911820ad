//! Linux's calls on the program's clock.

use std::time::Duration;

use mipskit_isa::Reg;

use super::{Answer, Failure, calls, require, words};
use crate::system::System;
use crate::system::caller::Caller;
use crate::system::clock::Clock;
use crate::system::errno::Errno;

calls! {
    Time = 13, Times = 43, Getrusage = 77, Gettimeofday = 78, Nanosleep = 166, ClockGettime = 263, ClockGetres = 264,
    ClockNanosleep = 265, ClockGettime64 = 403, ClockGetres64 = 406, ClockNanosleep64 = 407,
}

impl System<'_> {
    pub(super) fn time_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        use Call::*;
        const CHILDREN: u32 = -1i32 as u32;
        const ABSOLUTE: u32 = 1;
        let (now, used) = (self.clock.since_1970(caller.cycles), Clock::processor_time(caller.cycles));
        let ticks = |time: Duration| (time.as_millis() / 10) as u32;
        let is_wide = matches!(call, ClockGettime64 | ClockGetres64 | ClockNanosleep64);
        Ok(match call {
            Time => {
                caller.write_out_if_wanted(0, &words(&[now.as_secs() as u32]))?;
                now.as_secs() as u32
            }
            Times => {
                caller.write_out_if_wanted(0, &words(&[ticks(used), 0, 0, 0]))?;
                ticks(self.clock.since_start(caller.cycles))
            }
            Getrusage => {
                let mut record = [0; 18];
                match caller.get(Reg::A0)? {
                    0 | 1 => record[..2].copy_from_slice(&[used.as_secs() as u32, used.subsec_micros()]),
                    who => require(who == CHILDREN, Errno::INVALID)?,
                }
                caller.write_out(1, &words(&record))?
            }
            Gettimeofday => {
                caller.write_out_if_wanted(0, &words(&[now.as_secs() as u32, now.subsec_micros()]))?;
                // The time zone is UTC.
                caller.write_out_if_wanted(1, &[0; 8])?
            }
            ClockGettime | ClockGettime64 | ClockGetres | ClockGetres64 => {
                let time = self.read_clock(caller.get(Reg::A0)?, caller.cycles)?;
                let time = if matches!(call, ClockGetres | ClockGetres64) { Clock::processor_time(1) } else { time };
                let (seconds, nanoseconds) = (time.as_secs() as u32, time.subsec_nanos());
                let record: &[u32] = if is_wide { &[seconds, 0, nanoseconds, 0] } else { &[seconds, nanoseconds] };
                caller.write_out_if_wanted(1, &words(record))?
            }
            Nanosleep => {
                let record = caller.get(Reg::A0)?;
                self.clock.sleep(read_time(caller, record, false)?);
                0
            }
            ClockNanosleep | ClockNanosleep64 => {
                let (now, record) = (self.read_clock(caller.get(Reg::A0)?, caller.cycles)?, caller.get(Reg::A2)?);
                let start = if caller.get(Reg::A1)? & ABSOLUTE != 0 { now } else { Duration::ZERO };
                self.clock.sleep(read_time(caller, record, is_wide)?.saturating_sub(start));
                0
            }
        })
    }

    fn read_clock(&self, clock: u32, cycles: u64) -> Result<Duration, Errno> {
        match clock {
            0 | 5 | 11 => Ok(self.clock.since_1970(cycles)),
            1 | 4 | 6 | 7 => Ok(self.clock.since_start(cycles)),
            2 | 3 => Ok(Clock::processor_time(cycles)),
            _ => Err(Errno::INVALID),
        }
    }
}

/// Reads the seconds and nanoseconds of a `struct timespec`, whose fields have 64 bits if it `is_wide`.
pub(super) fn read_timespec(caller: &mut Caller, address: u32, is_wide: bool) -> Result<(i64, u32), Failure> {
    Ok(if is_wide {
        caller.words(address).map(|[low, high, nanoseconds]| (i64::from(high) << 32 | i64::from(low), nanoseconds))?
    } else {
        caller.words(address).map(|[seconds, nanoseconds]| ((seconds as i32).into(), nanoseconds))?
    })
}

pub(super) fn duration(seconds: i64, nanoseconds: u32) -> Result<Duration, Errno> {
    require(seconds >= 0 && nanoseconds < 1_000_000_000, Errno::INVALID)?;
    Ok(Duration::new(seconds as u64, nanoseconds))
}

pub(super) fn read_time(caller: &mut Caller, address: u32, is_wide: bool) -> Result<Duration, Failure> {
    let (seconds, nanoseconds) = read_timespec(caller, address, is_wide)?;
    Ok(duration(seconds, nanoseconds)?)
}
