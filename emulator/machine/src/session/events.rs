//! Handles each reason for which the machine stops: a system call, an exception, a violation or a limit.

use mipskit_assembler::UNDEFINED_LABEL_TRAP;
use mipskit_assembler::behaviour::PastTheEnd;
use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Flow, Reg};

use super::Session;
use crate::memory::Access;
use crate::messages::MessageContext;
use crate::system::{Caller, END_OF_CODE, Emulated, Halt, SIGNAL_RETURN, System, code};
use crate::{CallViolation, Cause, Chain, Check, Counts, Exception, Fault, FaultKind, Outcome, Stop, Violation};

/// After this many, more violations would help nobody.
const MAX_VIOLATIONS: usize = 1000;

impl Session<'_> {
    pub(super) fn handle(&mut self, stop: Stop) {
        match stop {
            Stop::Syscall { address } => self.system_call(address),
            Stop::Exception(exception) => self.exception(&exception),
            Stop::CallViolation(call_violation) => self.call_violation(&call_violation),
            Stop::ZeroDivisor { .. } if !self.behaviour.warns_of_zero_divisor => {}
            Stop::ZeroDivisor { address } => self.tell(self.scene(address).zero_divisor()),
            Stop::InstructionLimit => {
                let limit = self.config.limits.instructions.unwrap_or_default();
                self.end(Outcome::Limit, self.scene(self.cpu().pc).instruction_limit(limit));
            }
            Stop::Paused => self.report_findings(),
        }
    }

    pub(super) fn scene(&self, pc: u32) -> MessageContext<'_> {
        self.scene_with(pc, &self.guest().calls.chain())
    }

    fn scene_with(&self, pc: u32, chain: &Chain) -> MessageContext<'_> {
        MessageContext::new(
            self.image,
            self.guest(),
            &self.system.space,
            self.watch.observer.shadow.as_ref(),
            pc,
            chain,
        )
    }

    fn tell(&mut self, diagnostic: Diagnostic) {
        self.system.console.diagnose(diagnostic);
    }

    fn end(&mut self, outcome: Outcome, diagnostic: Diagnostic) {
        self.tell(diagnostic);
        (self.progress.report.outcome, self.progress.report.exit, self.progress.has_ended) = (outcome, 0, true);
    }

    fn exit(&mut self, status: u8) {
        (self.progress.report.outcome, self.progress.report.exit, self.progress.has_ended) =
            (Outcome::Exit, status, true);
    }

    fn fault(&mut self, pc: u32, (kind, diagnostic): (FaultKind, Diagnostic)) {
        self.progress.culprit = Some(pc);
        // A null pointer or an abort is how most programs take the news that memory has run out.
        if self.system.ran_out_of_memory() && matches!(kind, FaultKind::Unmapped | FaultKind::Trap) {
            let limit = self.scene(pc).memory_limit(self.config.limits.memory);
            return self
                .end(Outcome::Limit, limit.note(format!("it was refused memory, and then: {}", diagnostic.message)));
        }
        self.progress.report.fault = Some(Fault::new(kind, &diagnostic));
        self.end(Outcome::Fault, diagnostic);
    }

    /// Lets the system work on the program, in sight of the checks.
    fn as_caller<T>(&mut self, work: impl FnOnce(&mut System, &mut Caller) -> T) -> T {
        let Counts { instructions, cycles, .. } = self.machine.counts();
        self.system.console.begin(instructions);
        let (guest, mut nobody) = (&mut self.machine.guest, ());
        self.watch.observer.shadow.iter_mut().for_each(|shadow| shadow.begin_system_call(guest.cpu.get(Reg::V0)));
        let syscall_observer = self.watch.observer.syscall_observer().unwrap_or(&mut nobody);
        work(&mut self.system, &mut Caller { cpu: &mut guest.cpu, memory: &mut guest.memory, syscall_observer, cycles })
    }

    pub(super) fn system_call(&mut self, address: u32) {
        if let Some(limit) = self.config.max_system_calls.filter(|&limit| self.progress.system_calls >= limit) {
            return self.end(Outcome::Limit, self.scene(address).system_call_limit(limit));
        }
        self.progress.system_calls += 1;
        let result = self.as_caller(|system, caller| system.call(caller));
        self.report_findings();
        if let Some(notice) = self.system.new_notice.take() {
            self.tell(self.scene(address).notice(&notice, &self.config.limits));
        }
        if let Err(halt) = result {
            self.progress.waiting_call = matches!(halt, Halt::NeedsInput(_)).then_some(address);
            self.halt(address, halt);
        }
    }

    pub(super) fn halt(&mut self, pc: u32, halt: Halt) {
        let (scene, limits) = (self.scene(pc), self.config.limits);
        let handler = self.handler().filter(|_| self.behaviour.failed_calls_raise);
        match (halt, handler) {
            (Halt::Exit(status), _) => self.exit(status),
            (Halt::UnknownCall(_) | Halt::BadCall(_), Some(handler)) => {
                self.system.coprocessor.raise(code::SYSCALL, pc, false, None);
                self.machine.jump(handler);
            }
            (Halt::BadAddress { address, access }, Some(handler)) => {
                self.system.coprocessor.raise(code::of_address_error(access), pc, false, Some(address));
                self.machine.jump(handler);
            }
            (Halt::UnknownCall(number), _) => self.fault(pc, scene.unknown_call(number)),
            (Halt::BadCall(reason), _) => self.fault(pc, scene.bad_call(&reason)),
            (Halt::BadAddress { address, access }, _) => self.fault(pc, scene.bad_call_address(address, access)),
            (Halt::Signal(signal), _) => self.fault(pc, scene.signal(signal)),
            (Halt::CallHandler(address), _) => self.machine.enter(address, &mut self.watch.observer),
            (Halt::OutOfMemory, _) => self.end(Outcome::Limit, scene.memory_limit(limits.memory)),
            (Halt::OutputLimit, _) => {
                self.end(Outcome::Limit, scene.output_limit(limits.output.unwrap_or_default()));
            }
            (Halt::NeedsInput(wanted), _) => {
                self.system.console.undo();
                self.progress.wanted = Some(wanted);
            }
            // The violation has ended the run.
            (Halt::Denied, _) => {}
        }
    }

    /// Returns the program's own handler. A fault inside it would only start it again, for ever.
    fn handler(&self) -> Option<u32> {
        self.image.exception_handler.filter(|_| self.cpu().pc < self.image.memory.kernel_text)
    }

    fn exception(&mut self, exception: &Exception) {
        let counts = self.machine.counts();
        self.system.console.begin(counts.instructions);
        match self.system.emulate(exception, &mut self.machine.guest.cpu, counts) {
            Ok(None) => {}
            Ok(Some(emulated)) => {
                self.machine.retire(&mut self.watch.observer);
                if let Emulated::Resume(address) = emulated {
                    self.machine.jump(address);
                }
                return;
            }
            Err(halt) => return self.halt(exception.address, halt),
        }
        if exception.instruction.is_none() {
            return self.failed_fetch(exception);
        }
        if exception.cause == Cause::BranchInDelaySlot && self.behaviour.allows_branch_in_slot {
            return self.second_branch(exception.address);
        }
        let is_overflow = matches!(exception.cause, Cause::Unmapped { address, .. }
            if self.system.space.is_overflow(address, self.cpu().get(Reg::SP)));
        let is_undefined = exception.instruction.is_some_and(|trap| trap.word == UNDEFINED_LABEL_TRAP);
        if is_overflow || is_undefined || !self.recover(exception) {
            self.fault(exception.address, self.scene(exception.address).exception(exception));
        }
    }

    /// In the simulators, a branch in a delay slot counts only if the first branch is not taken.
    fn second_branch(&mut self, slot: u32) {
        self.machine.skip(&mut self.watch.observer);
        if self.cpu().pc == slot.wrapping_add(4) {
            self.machine.jump(slot);
        }
    }

    /// Hands an exception to the program's handler, or to our stand-in for SPIM's, and returns whether there was one.
    fn recover(&mut self, exception: &Exception) -> bool {
        let is_skipped = self.behaviour.skips_exceptions && self.image.exception_handler.is_none();
        // Skipping a fetch from nowhere would only lead to another, for ever.
        let is_lost = exception.instruction.is_none() && self.image.code_at(exception.address).is_none();
        let address = if self.behaviour.rounds_fetch_address { exception.address & !3 } else { exception.address };
        let exception = &Exception { address, ..*exception };
        let mut written = Ok(());
        if self.behaviour.announces_exceptions && (is_skipped || self.handler().is_some()) {
            written = self.system.announce_as_spim(exception);
        }
        if let Some(handler) = self.handler() {
            let (code, bad_address) = self.system.exception_code(exception);
            self.system.coprocessor.raise(code, exception.address, self.delayed_branch().is_some(), bad_address);
            self.machine.jump(handler);
        } else if is_skipped && !is_lost {
            written = written.and_then(|()| self.system.ignore_as_spim(exception));
            match exception.instruction {
                Some(_) => self.machine.skip(&mut self.watch.observer),
                None => self.machine.jump(address + 4),
            }
        } else {
            return false;
        }
        if let Err(halt) = written {
            self.halt(exception.address, halt);
        }
        true
    }

    /// Ends a signal's handler, and returns whether one was running.
    fn return_from_signal_handler(&mut self) -> bool {
        let Some(address) = self.as_caller(|system, caller| system.signals.finish_handler(caller)) else {
            return false;
        };
        self.machine.jump(address);
        if let Err(halt) = self.as_caller(|system, caller| system.signals.deliver(caller)) {
            self.halt(address, halt);
        }
        true
    }

    fn failed_fetch(&mut self, exception: &Exception) {
        if self.has_returned() {
            return self.exit(0);
        }
        if exception.address == SIGNAL_RETURN && self.return_from_signal_handler() {
            return;
        }
        if self.watch.observer.stops.as_mut().is_some_and(|stops| stops.land(exception.address)) {
            return;
        }
        let (address, last) = (exception.address, exception.address.wrapping_sub(4));
        let is_word = matches!(exception.cause, Cause::Reserved { word } if word != END_OF_CODE);
        let is_at_end = !is_word && address.is_multiple_of(4) && self.image.code_at(last).is_some();
        let ending = self.behaviour.past_the_end;
        if self.image.code.is_empty() && address == self.image.entry && ending != PastTheEnd::Fault {
            if ending != PastTheEnd::Exit {
                self.tell(Diagnostic::warning("the program has no instructions, so nothing has run"));
            }
            self.progress.has_run_off_the_end = true;
            return self.exit(0);
        }
        if is_at_end && ending != PastTheEnd::Fault {
            if ending == PastTheEnd::Warning || ending == PastTheEnd::WarningInCall && self.guest().calls.depth() > 0 {
                self.tell(self.scene(last).ran_off_the_end());
            }
            self.progress.has_run_off_the_end = true;
            return self.exit(0);
        }
        let (pc, cause) = match exception.cause {
            _ if is_word => (address, exception.cause),
            _ if is_at_end => (last, Cause::Reserved { word: END_OF_CODE }),
            Cause::Reserved { .. } => (self.jump_to(address), Cause::Unmapped { address, access: Access::Fetch }),
            cause => (self.jump_to(address), cause),
        };
        // A handler that skips would walk on through empty memory, so it gets one such exception in a row.
        let is_first = self.system.coprocessor.last_exception_at() != last;
        if !(is_first && self.recover(&Exception { cause, ..*exception })) {
            self.fault(pc, self.scene(pc).exception(&Exception { cause, ..*exception }));
        }
    }

    /// Returns the instruction that most likely sent the program to `target`, where there is no code.
    fn jump_to(&self, target: u32) -> u32 {
        let (activation, scene) = (self.guest().calls.current(), self.scene(target));
        let goes_there = |address: u32| {
            scene.instruction(address).is_some_and(|jump| match jump.op.flow() {
                Flow::JumpRegister => self.cpu().get(jump.rs()) == target,
                _ => jump.target(address) == Some(target),
            })
        };
        let call = (activation.callee == target).then_some(activation.call);
        let inside = scene.function_body(activation.callee).map(|(address, _)| address);
        call.or_else(|| self.progress.culprit.into_iter().chain(inside.rev()).find(|&address| goes_there(address)))
            .unwrap_or(target)
    }

    fn call_violation(&mut self, call_violation: &CallViolation) {
        let has_ended = self.guest().calls.activations().next_back() != Some(&call_violation.activation);
        self.progress.offender = has_ended.then_some((call_violation.activation, self.counts().instructions));
        let scene = self.scene_with(call_violation.address, &call_violation.chain);
        let is_tolerated = self.config.lenient
            && self.call.is_none()
            && matches!(call_violation.check, Check::CalleeSaved | Check::GlobalPointer)
            && self.main() == Some(call_violation.activation.callee);
        self.violation(
            call_violation.check,
            call_violation.address,
            scene.blamed_function(),
            scene.call_violation(call_violation),
            is_tolerated,
        );
    }

    fn report_findings(&mut self) {
        let findings = self.watch.observer.shadow.as_mut().map(|shadow| std::mem::take(&mut shadow.findings));
        for finding in findings.unwrap_or_default() {
            let scene = self.scene_with(finding.pc, finding.chain.as_ref().unwrap_or(&self.guest().calls.chain()));
            let (function, diagnostic) = (scene.blamed_function(), scene.finding(&finding));
            self.violation(finding.kind.check(), finding.pc, function, diagnostic, finding.is_tolerated);
        }
    }

    fn violation(&mut self, check: Check, pc: u32, function: String, mut diagnostic: Diagnostic, tolerated: bool) {
        let violation = Violation { tolerated, ..Violation::new(check, function, &diagnostic) };
        let place = (check, violation.file.clone(), if violation.line == 0 { pc } else { violation.line }, tolerated);
        if self.progress.has_ended
            || self.progress.report.violations.len() >= if tolerated { MAX_VIOLATIONS / 2 } else { MAX_VIOLATIONS }
            || !self.progress.reported.insert(place)
        {
            return;
        }
        self.progress.culprit = Some(pc);
        self.progress.report.violations.push(violation);
        diagnostic.message = format!("{check}: {}", diagnostic.message);
        if self.config.deny && !tolerated {
            self.end(Outcome::Violation, Diagnostic { severity: mipskit_diagnostics::Severity::Error, ..diagnostic });
        } else {
            self.tell(diagnostic);
        }
    }
}
