//! A server for gdb's remote protocol, through `gdbstub`. It also hands gdb the executable, so that a program built
//! from source needs no file on disk.
//!
//! gdb takes it that every branch has a delay slot. It works out for itself where a step will end, and moves a
//! breakpoint that follows a branch back onto the branch. For a program without delay slots we stop the first by saying
//! that the system is not Linux, and the second by refusing to let gdb read a branch as a single word.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::net::TcpStream;

use gdbstub::arch::{Arch, Registers};
use gdbstub::common::{Pid, Signal};
use gdbstub::conn::ConnectionExt;
use gdbstub::outputln;
use gdbstub::stub::run_blocking::{BlockingEventLoop, Event, WaitForStopReasonError};
use gdbstub::stub::{DisconnectReason, GdbStub, SingleThreadStopReason};
use gdbstub::target::ext::base::reverse_exec::{self, ReplayLogPosition};
use gdbstub::target::ext::base::{BaseOps, singlethread};
use gdbstub::target::ext::breakpoints::{self, WatchKind};
use gdbstub::target::ext::host_io::{self, HostIoErrno, HostIoError, HostIoOpenFlags, HostIoOpenMode, HostIoResult};
use gdbstub::target::ext::{exec_file, monitor_cmd, target_description_xml_override as description};
use gdbstub::target::{Target, TargetError, TargetResult};
use mipskit_isa::{FReg, Op, Reg, Resource};

use super::{Debugger, Edit, Goal, Pause, Watchpoint};
use crate::{FaultKind, Host, Outcome, PAGE_BYTES, Run};

/// The only file that gdb can open through us.
const EXECUTABLE: &[u8] = b"/program";

// gdb's numbers for the registers of MIPS. Between them lie those of coprocessor 0, which read as zero.
const LO: usize = 33;
const HI: usize = 34;
const PC: usize = 37;
const FIRST_FLOAT: usize = 38;
const FCSR: usize = 70;
const REGISTERS: usize = 72;

type StopReason = SingleThreadStopReason<u32>;

/// Serves one gdb until it leaves. If it detaches, the program runs on to its end. Also returns any failure of the
/// link.
pub fn serve_gdb(
    debugger: Debugger,
    host: &mut dyn Host,
    executable: &[u8],
    connection: TcpStream,
) -> (Run, Option<String>) {
    let mut server = Server {
        debugger,
        host,
        executable,
        hardware_breakpoints: Vec::new(),
        motion: Motion::default(),
        has_shown_end: false,
    };
    let parting = GdbStub::new(connection).run_blocking::<EventLoop>(&mut server);
    let is_detached = matches!(parting, Ok(DisconnectReason::Disconnect));
    (
        if is_detached { server.debugger.detach(server.host) } else { server.debugger.finish() },
        parting.err().map(|error| error.to_string()),
    )
}

struct Server<'a, 'b> {
    debugger: Debugger<'a>,
    host: &'b mut dyn Host,
    executable: &'b [u8],
    /// gdb expects to hear which kind of breakpoint it has reached.
    hardware_breakpoints: Vec<u32>,
    motion: Motion,
    /// gdb has been shown the fault or limit, so going on ends the program.
    has_shown_end: bool,
}

#[derive(Clone, Copy, Default)]
struct Motion {
    is_step: bool,
    is_backward: bool,
}

impl Server<'_, '_> {
    /// Runs for a moment. Returns `None` if the program is still running.
    fn advance(&mut self) -> Option<StopReason> {
        let Motion { is_step, is_backward } = self.motion;
        let go = if is_backward { Debugger::backward } else { Debugger::forward };
        let mut pause = go(&mut self.debugger, is_step.then_some(Goal::INSTRUCTION));
        // As on the hardware, a branch and its delay slot are one step.
        if pause == Pause::Goal && self.debugger.session().delayed_branch().is_some() {
            pause = go(&mut self.debugger, Some(Goal::INSTRUCTION));
        }
        self.debugger.attend(&pause, self.host);
        self.has_shown_end &= pause == Pause::Ended;
        Some(match pause {
            Pause::Goal | Pause::Register(_) => StopReason::DoneStep,
            Pause::Breakpoint if self.hardware_breakpoints.contains(&self.debugger.address()) => {
                StopReason::HwBreak(())
            }
            Pause::Breakpoint => StopReason::SwBreak(()),
            Pause::Watchpoint(_) if is_step && is_backward => StopReason::DoneStep,
            Pause::Watchpoint(Watchpoint { bytes, loads, stores }) => {
                // gdb steps over the access itself, in whichever direction it is going.
                if is_backward {
                    self.debugger.step();
                }
                let kind = [WatchKind::Write, WatchKind::Read, WatchKind::ReadWrite];
                StopReason::Watch { tid: (), kind: kind[usize::from(loads) << usize::from(stores)], addr: bytes.start }
            }
            Pause::Violation => StopReason::Signal(Signal::SIGUSR1),
            Pause::Tick | Pause::NeedsInput(_) | Pause::Sleep(_) => return None,
            Pause::Start => StopReason::ReplayLog { tid: None, pos: ReplayLogPosition::Begin },
            Pause::Ended => self.ending(),
        })
    }

    fn ending(&mut self) -> StopReason {
        let report = self.debugger.session().report();
        let signal = match (report.outcome, report.fault.map(|fault| fault.kind)) {
            (Outcome::Exit, _) => return StopReason::Exited(report.exit),
            (Outcome::Violation, _) => Signal::SIGUSR1,
            (_, None) => Signal::SIGXCPU,
            (_, Some(FaultKind::Unaligned)) => Signal::SIGBUS,
            (_, Some(FaultKind::Unmapped | FaultKind::StackOverflow)) => Signal::SIGSEGV,
            (_, Some(FaultKind::Overflow | FaultKind::DivideByZero)) => Signal::SIGFPE,
            (_, Some(FaultKind::BadInstruction)) => Signal::SIGILL,
            (_, Some(FaultKind::BadSyscall)) => Signal::SIGSYS,
            (_, Some(FaultKind::Bounds | FaultKind::Trap)) => Signal::SIGABRT,
        };
        if std::mem::replace(&mut self.has_shown_end, true) {
            StopReason::Terminated(signal)
        } else {
            StopReason::Signal(signal)
        }
    }

    fn set_motion(&mut self, is_step: bool, is_backward: bool) -> Result<(), Infallible> {
        self.motion = Motion { is_step, is_backward };
        Ok(())
    }

    fn registers(&self) -> RegisterFile {
        let session = self.debugger.session();
        RegisterFile(std::array::from_fn(|number| match number {
            PC if session.has_ended() => self.debugger.address(),
            PC => session.delayed_branch().unwrap_or(session.cpu().pc),
            FCSR => session.cpu().fcsr(),
            _ => resource(number).map_or(0, |register| session.cpu().resource(register)),
        }))
    }
}

fn resource(number: usize) -> Option<Resource> {
    match number {
        0..=31 => Some(Resource::integer(Reg::new(number as u8))),
        LO => Some(Resource::LO),
        HI => Some(Resource::HI),
        FIRST_FLOAT..FCSR => Some(Resource::float(FReg::new((number - FIRST_FLOAT) as u8))),
        _ => None,
    }
}

fn watchpoint(address: u32, length: u32, kind: WatchKind) -> Watchpoint {
    let bytes = address..address.saturating_add(length);
    Watchpoint { bytes, loads: kind != WatchKind::Write, stores: kind != WatchKind::Read }
}

/// Copies the part of `bytes` that gdb has asked for.
fn copy_part(bytes: &[u8], offset: u64, length: usize, buffer: &mut [u8]) -> usize {
    let rest = &bytes[offset.min(bytes.len() as u64) as usize..];
    let length = length.min(rest.len()).min(buffer.len());
    buffer[..length].copy_from_slice(&rest[..length]);
    length
}

enum Mips {}

impl Arch for Mips {
    type Usize = u32;
    type Registers = RegisterFile;
    type BreakpointKind = usize;
    type RegId = ();
}

#[derive(Clone, Debug, PartialEq)]
struct RegisterFile([u32; REGISTERS]);

impl Default for RegisterFile {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Registers for RegisterFile {
    type ProgramCounter = u32;

    fn pc(&self) -> u32 {
        self.0[PC]
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.0.iter().flat_map(|word| word.to_le_bytes()).map(Some).for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        let words: &[[u8; 4]; REGISTERS] = bytes.as_chunks().0.first_chunk().ok_or(())?;
        self.0 = words.map(u32::from_le_bytes);
        Ok(())
    }
}

struct EventLoop<'a, 'b>(PhantomData<Server<'a, 'b>>);

impl<'a, 'b> BlockingEventLoop for EventLoop<'a, 'b> {
    type Target = Server<'a, 'b>;
    type Connection = TcpStream;
    type StopReason = StopReason;

    fn wait_for_stop_reason(
        server: &mut Self::Target,
        connection: &mut TcpStream,
    ) -> Result<Event<StopReason>, WaitForStopReasonError<Infallible, std::io::Error>> {
        loop {
            if let Some(reason) = server.advance() {
                return Ok(Event::TargetStopped(reason));
            }
            if ConnectionExt::peek(connection).map_err(WaitForStopReasonError::Connection)?.is_some() {
                return connection.read().map(Event::IncomingData).map_err(WaitForStopReasonError::Connection);
            }
        }
    }

    fn on_interrupt(server: &mut Self::Target) -> Result<Option<StopReason>, Infallible> {
        server.debugger.interrupt();
        Ok(Some(StopReason::Signal(Signal::SIGINT)))
    }
}

/// Answers `gdbstub`'s questions of whether an extension is there.
macro_rules! supports {
    ($($method:ident -> $operations:ty),* $(,)?) => {
        $(fn $method(&mut self) -> Option<$operations> { Some(self) })*
    };
}

impl Target for Server<'_, '_> {
    type Arch = Mips;
    type Error = Infallible;

    fn base_ops(&mut self) -> BaseOps<'_, Mips, Infallible> {
        BaseOps::SingleThread(self)
    }

    supports! {
        support_breakpoints -> breakpoints::BreakpointsOps<'_, Self>,
        support_monitor_cmd -> monitor_cmd::MonitorCmdOps<'_, Self>,
        support_exec_file -> exec_file::ExecFileOps<'_, Self>,
        support_host_io -> host_io::HostIoOps<'_, Self>,
    }

    fn support_target_description_xml_override(
        &mut self,
    ) -> Option<description::TargetDescriptionXmlOverrideOps<'_, Self>> {
        if self.debugger.session().image().delay_slots { None } else { Some(self) }
    }
}

impl description::TargetDescriptionXmlOverride for Server<'_, '_> {
    fn target_description_xml(&self, _: &[u8], offset: u64, length: usize, to: &mut [u8]) -> TargetResult<usize, Self> {
        Ok(copy_part(b"<target><osabi>none</osabi></target>", offset, length, to))
    }
}

impl singlethread::SingleThreadBase for Server<'_, '_> {
    fn read_registers(&mut self, registers: &mut RegisterFile) -> TargetResult<(), Self> {
        *registers = self.registers();
        Ok(())
    }

    fn write_registers(&mut self, new: &RegisterFile) -> TargetResult<(), Self> {
        let old = self.registers();
        // A jump comes last, since it reaches a new instruction.
        let changed =
            (0..REGISTERS).filter(|&number| number != PC).chain([PC]).filter(|&number| old.0[number] != new.0[number]);
        for number in changed {
            let edit = match number {
                // To call a function, gdb points `$ra` into the stack.
                PC if new.0[Reg::RA.index()] != new.0[PC]
                    && self.debugger.session().stack().contains(&new.0[Reg::RA.index()]) =>
                {
                    Some(Edit::Call(new.0[PC]))
                }
                PC => Some(Edit::Jump(new.0[PC])),
                FCSR => Some(Edit::FloatStatus(new.0[FCSR])),
                _ => resource(number).map(|register| Edit::Register(register, new.0[number])),
            };
            edit.map(|edit| self.debugger.edit(edit));
        }
        Ok(())
    }

    fn read_addrs(&mut self, address: u32, buffer: &mut [u8]) -> TargetResult<usize, Self> {
        const LOOK_BEHIND: [u8; 16] = [0; _];
        let memory = self.debugger.session().memory();
        let page = memory.rest_of_page(address).or_else(|_| {
            // gdb looks for a stub just before each function, even the first, and gives up its step if it cannot.
            let gap = address.wrapping_neg() % PAGE_BYTES;
            let is_before_code = memory.permissions(address.wrapping_add(gap)).is_some_and(|next| next.execute);
            LOOK_BEHIND.get(..gap as usize).filter(|_| is_before_code).ok_or(TargetError::NonFatal)
        })?;
        let image = self.debugger.session().image();
        let is_branch =
            || page.first_chunk().and_then(|&it| Op::decode(u32::from_le_bytes(it))).is_some_and(Op::has_delay_slot);
        if !image.delay_slots && buffer.len() == 4 && image.code_at(address).is_some() && is_branch() {
            return Err(TargetError::NonFatal);
        }
        Ok(copy_part(page, 0, buffer.len(), buffer))
    }

    fn write_addrs(&mut self, address: u32, bytes: &[u8]) -> TargetResult<(), Self> {
        self.debugger.edit(Edit::Memory(address, bytes.to_vec())).then_some(()).ok_or(TargetError::NonFatal)
    }

    supports!(support_resume -> singlethread::SingleThreadResumeOps<'_, Self>);
}

impl singlethread::SingleThreadResume for Server<'_, '_> {
    fn resume(&mut self, _: Option<Signal>) -> Result<(), Infallible> {
        self.set_motion(false, false)
    }

    supports! {
        support_single_step -> singlethread::SingleThreadSingleStepOps<'_, Self>,
        support_reverse_step -> reverse_exec::ReverseStepOps<'_, (), Self>,
        support_reverse_cont -> reverse_exec::ReverseContOps<'_, (), Self>,
    }
}

impl singlethread::SingleThreadSingleStep for Server<'_, '_> {
    fn step(&mut self, _: Option<Signal>) -> Result<(), Infallible> {
        self.set_motion(true, false)
    }
}

impl reverse_exec::ReverseStep<()> for Server<'_, '_> {
    fn reverse_step(&mut self, (): ()) -> Result<(), Infallible> {
        self.set_motion(true, true)
    }
}

impl reverse_exec::ReverseCont<()> for Server<'_, '_> {
    fn reverse_cont(&mut self) -> Result<(), Infallible> {
        self.set_motion(false, true)
    }
}

impl breakpoints::Breakpoints for Server<'_, '_> {
    supports! {
        support_sw_breakpoint -> breakpoints::SwBreakpointOps<'_, Self>,
        support_hw_breakpoint -> breakpoints::HwBreakpointOps<'_, Self>,
        support_hw_watchpoint -> breakpoints::HwWatchpointOps<'_, Self>,
    }
}

impl breakpoints::SwBreakpoint for Server<'_, '_> {
    fn add_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.debugger.stops().breakpoints.entry(address).or_default().push(None);
        Ok(true)
    }

    fn remove_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        let breakpoints = &mut self.debugger.stops().breakpoints;
        let was_set = breakpoints.get_mut(&address).and_then(Vec::pop).is_some();
        breakpoints.retain(|_, conditions| !conditions.is_empty());
        Ok(was_set)
    }
}

/// No breakpoint changes the program's code, so the two kinds are the same.
impl breakpoints::HwBreakpoint for Server<'_, '_> {
    fn add_hw_breakpoint(&mut self, address: u32, kind: usize) -> TargetResult<bool, Self> {
        self.hardware_breakpoints.push(address);
        breakpoints::SwBreakpoint::add_sw_breakpoint(self, address, kind)
    }

    fn remove_hw_breakpoint(&mut self, address: u32, kind: usize) -> TargetResult<bool, Self> {
        self.hardware_breakpoints.retain(|&known| known != address);
        breakpoints::SwBreakpoint::remove_sw_breakpoint(self, address, kind)
    }
}

impl breakpoints::HwWatchpoint for Server<'_, '_> {
    fn add_hw_watchpoint(&mut self, address: u32, length: u32, kind: WatchKind) -> TargetResult<bool, Self> {
        self.debugger.stops().watchpoints.push(watchpoint(address, length, kind));
        Ok(true)
    }

    fn remove_hw_watchpoint(&mut self, address: u32, length: u32, kind: WatchKind) -> TargetResult<bool, Self> {
        let watchpoints = &mut self.debugger.stops().watchpoints;
        let index = watchpoints.iter().position(|known| *known == watchpoint(address, length, kind));
        Ok(index.map(|index| watchpoints.remove(index)).is_some())
    }
}

impl monitor_cmd::MonitorCmd for Server<'_, '_> {
    fn handle_monitor_cmd(&mut self, command: &[u8], mut out: monitor_cmd::ConsoleOutput) -> Result<(), Infallible> {
        let report = self.debugger.session().report();
        match command {
            b"cycles" => outputln!(out, "{} instructions, {} cycles", report.instructions, report.cycles),
            b"why" => {
                report
                    .violations
                    .iter()
                    .for_each(|it| outputln!(out, "{}:{}: {}: {}", it.file, it.line, it.kind, it.message));
                report.fault.iter().for_each(|it| outputln!(out, "{}:{}: {}", it.file, it.line, it.message));
            }
            _ => outputln!(
                out,
                "`monitor cycles` gives the counts so far, and `monitor why` the violations and any fault"
            ),
        }
        Ok(())
    }
}

impl exec_file::ExecFile for Server<'_, '_> {
    fn get_exec_file(
        &self,
        _: Option<Pid>,
        offset: u64,
        length: usize,
        buffer: &mut [u8],
    ) -> TargetResult<usize, Self> {
        Ok(copy_part(EXECUTABLE, offset, length, buffer))
    }
}

impl host_io::HostIo for Server<'_, '_> {
    supports! {
        support_open -> host_io::HostIoOpenOps<'_, Self>,
        support_pread -> host_io::HostIoPreadOps<'_, Self>,
        support_fstat -> host_io::HostIoFstatOps<'_, Self>,
        support_close -> host_io::HostIoCloseOps<'_, Self>,
    }
}

impl host_io::HostIoOpen for Server<'_, '_> {
    fn open(&mut self, name: &[u8], _: HostIoOpenFlags, _: HostIoOpenMode) -> HostIoResult<u32, Self> {
        if name == EXECUTABLE { Ok(0) } else { Err(HostIoError::Errno(HostIoErrno::ENOENT)) }
    }
}

impl host_io::HostIoPread for Server<'_, '_> {
    fn pread(&mut self, _: u32, length: usize, offset: u64, buffer: &mut [u8]) -> HostIoResult<usize, Self> {
        Ok(copy_part(self.executable, offset, length, buffer))
    }
}

impl host_io::HostIoFstat for Server<'_, '_> {
    fn fstat(&mut self, _: u32) -> HostIoResult<host_io::HostIoStat, Self> {
        Ok(host_io::HostIoStat {
            st_dev: 0,
            st_ino: 0,
            st_mode: HostIoOpenMode::S_IFREG | HostIoOpenMode::S_IRUSR,
            st_nlink: 1,
            st_uid: 0,
            st_gid: 0,
            st_rdev: 0,
            st_size: self.executable.len() as u64,
            st_blksize: 0,
            st_blocks: 0,
            st_atime: 0,
            st_mtime: 0,
            st_ctime: 0,
        })
    }
}

impl host_io::HostIoClose for Server<'_, '_> {
    fn close(&mut self, _: u32) -> HostIoResult<(), Self> {
        Ok(())
    }
}
