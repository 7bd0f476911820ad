// Runs the program in a worker, a slice at a time, and tells the rest of the page how it stands.
//
// Commands take their turn in a queue. A motion that is under way gives way to the next command between two slices.

import { EngineClient } from "../engine/client";
import type { Message, Motion, Place, Slice, Status, View, Wants } from "../engine/protocol";
import { messagesOf } from "../failure";
import type { Build } from "../project/build";
import { Signal } from "../signal";
import { Console, type InputMode } from "./console";

/** The panels are drawn this often while a program runs, and the display once for each frame of the screen. */
const [VIEW_MILLISECONDS, FRAME_MILLISECONDS] = [100, 15];
/** A step may take this long before the next command cuts it short. So quick presses of Step all count. */
const STEP_PATIENCE_MILLISECONDS = 400;
/** A worker that has not answered for this long is stuck in a build. */
const STUCK_MILLISECONDS = 3000;
/** A program that has fallen behind its schedule of sleeps may catch up by this much. */
const CATCH_UP_MILLISECONDS = 20;
const MAX_MESSAGES = 100;
const MAX_TYPED_INPUT = 1 << 16;
const INPUT_MODES: Partial<Record<Status, InputMode>> = { wantsLine: "line", wantsKey: "key", ended: "closed" };

export type State = Status | "unbuilt" | "ready" | "failed";

/** What the runner needs from the rest of the page. */
export interface Surroundings {
  build(isForStepping: boolean): Build;
  breakpoints(): Place[];
  settleBreakpoints(asked: Place[], settled: (Place | null)[]): void;
  wants(): Wants;
  drawDisplay(): void;
}

export class Runner {
  readonly console: Console;
  readonly engine = new EngineClient();
  /** The state or the messages have changed. */
  readonly changed = new Signal();
  /** There is a new view. It is of a moment at which the program has just stopped if the argument is true. */
  readonly looked = new Signal<[hasMoved: boolean]>();
  /** A build that the user asked for has ended, with these errors or warnings. */
  readonly built = new Signal<[Message[]]>();
  /** The user has started a new run. */
  readonly started = new Signal();
  /** The program has begun to want input. */
  readonly wantsInput = new Signal<[isPolling: boolean]>();
  state: State = "unbuilt";
  view: View | undefined;
  messages: Message[] = [];
  /** What the user has typed in this run. */
  typedInput = "";
  /** The speed of Run, in instructions a second. */
  speed = Infinity;
  /** The user has started this run, and has changed no file since. Otherwise a loaded program is only on show. */
  isUnderWay = false;
  /** A file was edited while this run was moving, so its lines are no longer those of the editor. */
  isOutdated = false;
  loaded: Build | undefined;

  private queue = Promise.resolve();
  private waitingCommands = 0;
  private isPolling = false;
  private motion: Motion["kind"] = "run";
  /** Ends the wait of a motion for input or for time to pass. */
  private wake = (): void => {};

  constructor(
    consoleHolder: HTMLElement,
    private readonly page: Surroundings,
  ) {
    this.console = new Console(consoleHolder, {
      send: (text) => this.send(text),
      endInput: () => void this.whenLoaded(() => this.engine.ask("endInput", {})),
      interrupt: () => this.pause(),
    });
  }

  get isMoving(): boolean {
    return ["moving", "wantsLine", "wantsKey"].includes(this.state);
  }

  /** Starts a motion, after building the program if no run is under way. */
  move(motion: Motion): void {
    const isForward = ["run", "step", "over", "out"].includes(motion.kind);
    const isRunning = this.motion === "run" && this.isMoving && this.isUnderWay && this.waitingCommands === 0;
    if (motion.kind === "run" && isRunning) return;
    if (isForward && this.console.isClosed) this.console.setMode("busy");
    this.enqueue(async () => {
      const build = this.page.build(motion.kind !== "run" || this.page.breakpoints().length > 0);
      const isOtherProgram = build.program.files[0] !== this.loaded?.program.files[0];
      const isFresh = isForward && (!this.isUnderWay || isOtherProgram || (motion.kind === "run" && this.state === "ended"));
      if (isFresh) await this.start(build);
      if (!this.isUnderWay) return this.console.setMode("closed");
      if (isFresh && motion.kind === "run" && this.view?.isAtBreakpoint) return this.stop("atBreakpoint");
      await this.engine.ask("begin", { motion });
      this.motion = motion.kind;
      if (motion.kind === "run" && this.isPolling) this.wantsInput.emit(true);
      await this.travel(motion.kind === "run");
    });
  }

  pause(): void {
    this.engine.stopIfBusyFor(STUCK_MILLISECONDS);
    this.enqueue(async () => {});
  }

  reset(): void {
    this.console.setMode("closed");
    this.engine.stopIfBusyFor(STUCK_MILLISECONDS);
    this.enqueue(async () => {
      this.console.clear();
      this.built.emit(await this.load(this.page.build(true)));
      await this.stop("ready");
    });
  }

  /** Ends the run, because another project has been opened. */
  abandon(): void {
    this.console.setMode("closed");
    this.outdate();
    this.isOutdated = false;
    this.engine.stopIfBusyFor(STUCK_MILLISECONDS);
    this.enqueue(async () => {
      this.console.clear();
      this.typedInput = "";
      await this.showFirstState();
    }, false);
  }

  /** Notes that the loaded program is out of date. One that is moving goes on. */
  outdate(): void {
    [this.isUnderWay, this.isOutdated, this.messages] = [false, this.isMoving, []];
    this.changed.emit();
  }

  /** Loads the program just to show its first state, unless a run is under way. */
  preview(): void {
    if (this.isUnderWay || this.isMoving || this.waitingCommands > 0) return;
    this.enqueue(async () => (this.isUnderWay ? undefined : this.showFirstState()), false);
  }

  private async showFirstState(): Promise<void> {
    await this.load(this.page.build(true));
    this.state = "ready";
    await this.look(false);
  }

  /** Gives a register, a variable or a word of memory a new value, and returns the reason if that fails. */
  async edit(place: string, value: string): Promise<string | undefined> {
    let reason;
    await this.enqueue(async () => {
      if (!this.isUnderWay) await this.start(this.page.build(true));
      reason = await this.engine.ask("edit", { place, value }).then(() => undefined, (error) => messagesOf(error)[0]?.title);
      await this.stop(this.state === "ended" ? "ended" : "paused");
    });
    return reason;
  }

  async sendBreakpoints(): Promise<void> {
    const places = this.page.breakpoints();
    const settled = await this.whenLoaded(() => this.engine.ask("setBreakpoints", { places }));
    if (settled && this.isUnderWay) this.page.settleBreakpoints(places, settled);
  }

  private async send(text: string): Promise<number | undefined> {
    const start = await this.whenLoaded(() => this.engine.ask("input", { text }));
    if (this.typedInput.length < MAX_TYPED_INPUT) this.typedInput += text;
    return start;
  }

  /** Fetches the view again, as when another panel has been opened. */
  async look(hasMoved: boolean): Promise<void> {
    this.view = await this.whenLoaded(() => this.engine.ask("look", { wants: this.page.wants() }), false);
    this.looked.emit(hasMoved);
    this.changed.emit();
  }

  /** Makes a call that needs a loaded program, and has the motion that may be waiting for it look again. */
  async whenLoaded<Value>(call: () => Promise<Value>, wakes = true): Promise<Value | undefined> {
    if (!this.loaded) return undefined;
    const value = await call().catch((error) => void messagesOf(error));
    if (wakes && this.state !== "moving") this.wake();
    return value;
  }

  private enqueue(command: () => Promise<void>, isAsked = true): Promise<void> {
    this.waitingCommands++;
    this.wake();
    const fail = (error: unknown): void => {
      [this.loaded, this.view, this.isUnderWay, this.state] = [undefined, undefined, false, "unbuilt"];
      if (isAsked) this.console.setMode("closed");
      const messages = messagesOf(error);
      if (isAsked && messages.length > 0) {
        this.state = "failed";
        this.built.emit(messages);
      }
      this.looked.emit(false);
      this.changed.emit();
    };
    const done = this.queue.then(() => (this.waitingCommands--, command())).catch(fail);
    this.queue = done.catch(() => {});
    return done;
  }

  private load(build: Build): Promise<Message[]> {
    [this.loaded, this.isUnderWay, this.isOutdated, this.isPolling, this.messages] = [build, false, false, false, []];
    return this.engine.ask("load", { program: build.program }, build.files);
  }

  private async start(build: Build): Promise<void> {
    const loading = this.load(build);
    [this.state, this.isUnderWay, this.typedInput] = ["moving", true, ""];
    this.console.clear();
    this.console.setMode("busy");
    this.changed.emit();
    this.built.emit(await loading);
    this.started.emit();
    await this.sendBreakpoints();
    await this.look(false);
  }

  /** Advances the motion that has been begun until it stops or gives way. `isPaced` applies the speed and the sleeps. */
  private async travel(isPaced: boolean): Promise<void> {
    const began = performance.now();
    let [due, viewed, drawn, slept] = [began, began, began, -Infinity];
    for (;;) {
      const speed = isPaced ? this.speed : Infinity;
      const slice = await this.engine.call("advance", Math.min(Math.ceil((speed * FRAME_MILLISECONDS) / 1000), Number.MAX_SAFE_INTEGER));
      const shown = this.take(slice);
      if (!this.isMoving) return this.stop(slice.status);

      const now = performance.now();
      if (slice.sleepMilliseconds > 0) slept = now;
      // A game that sleeps has finished a frame then. At other moments it may have cleared the display to redraw it.
      const isBetweenFrames = slept === now || now - slept > 2 * VIEW_MILLISECONDS || slice.status !== "moving";
      const pause = (1000 * slice.advanced) / speed + (isPaced ? slice.sleepMilliseconds : 0);
      if (isBetweenFrames && now + pause - drawn >= FRAME_MILLISECONDS) {
        drawn = now;
        this.page.drawDisplay();
      }
      if (now + pause - viewed >= VIEW_MILLISECONDS || slice.status !== "moving") {
        viewed = now;
        void this.look(speed <= 100 || slice.status !== "moving");
      }

      due = Math.max(due, now - CATCH_UP_MILLISECONDS) + pause;
      const mustWait = slice.status !== "moving" || due > now;
      const woken = mustWait && this.waitingCommands === 0 && this.wait(slice.status === "moving" ? due - now : undefined);
      if (woken && (await woken)) due = performance.now();
      await shown;
      if (this.waitingCommands > 0 && (isPaced || mustWait || performance.now() - began > STEP_PATIENCE_MILLISECONDS)) {
        const last = await this.engine.call("pause");
        void this.take(last);
        return this.stop(last.status);
      }
    }
  }

  setSpeed(speed: number): void {
    this.speed = speed;
    this.wake();
  }

  /** Waits for so long, or else without end. Tells whether it was woken early. */
  private wait(milliseconds: number | undefined): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = milliseconds === undefined ? undefined : setTimeout(() => resolve(false), Math.min(milliseconds, 2 ** 31 - 1));
      this.wake = () => (clearTimeout(timer), resolve(true));
    });
  }

  private take({ status, messages, output, printedBytes, inputBytes, isPolling }: Slice): Promise<void> | undefined {
    const fresh = messages.filter((message) => !this.messages.some((known) => known.text === message.text));
    const room = MAX_MESSAGES - this.messages.length;
    const kept = fresh.filter((message, at) => at < room || message.isError);
    const [wasWaiting, wasPolling, before] = [this.state.startsWith("wants"), this.isPolling, this.state];
    [this.state, this.isPolling] = [status, isPolling];
    if (!this.isMoving) this.typedInput = new TextDecoder().decode(new TextEncoder().encode(this.typedInput).subarray(0, inputBytes));
    if (kept.length > 0) this.messages = [...this.messages, ...kept];
    if (kept.length > 0 || status !== before) this.changed.emit();
    if ((status.startsWith("wants") && !wasWaiting) || (isPolling && !wasPolling)) this.wantsInput.emit(!status.startsWith("wants"));
    const shown = this.console.update(output, printedBytes, this.isMoving ? undefined : inputBytes);
    this.console.setMode(INPUT_MODES[status] ?? (isPolling ? "raw" : "busy"));
    return shown;
  }

  private async stop(state: State): Promise<void> {
    const view = await this.engine.ask("look", { wants: this.page.wants() });
    [this.state, this.view] = [state, view];
    this.looked.emit(true);
    this.changed.emit();
  }
}
