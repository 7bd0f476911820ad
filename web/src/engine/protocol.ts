// What the page asks of the engine, and what it gets. Each type mirrors the one of the same name in `web/engine/src`.

import type { CacheView, Facts, Report, Stack } from "../../../explain/views/facts.js";

export type Contents = string | Uint8Array;
export type Files = ReadonlyMap<string, Contents>;

export interface Place {
  file: string;
  line: number;
}

export type Cause = { line: Place } | { write: string };

export interface Message {
  isError: boolean;
  title: string;
  help: string | null;
  text: string;
  place: Place | null;
  column: number;
  length: number;
  position: number | null;
  waysBack: { reason: string; cause: Cause }[];
}

export interface Program {
  files: string[];
  flags: string[];
  typedFlags: string;
  arguments: string;
  typedInput: string;
}

export interface Entry {
  kind: "instruction" | "pseudo-instruction" | "directive" | "system call";
  group: string;
  name: string;
  number: number | null;
  forms: string[];
  meaning: string;
}

export interface Reference {
  entries: Entry[];
  registers: string[];
  stages: string[];
  cpus: string[];
  allocators: string[];
  heuristics: string[];
}

export type Motion =
  | { kind: "run"; pausesAtViolations: boolean }
  | { kind: "step" | "over" | "back"; byLine: boolean }
  | { kind: "out" | "rewind" }
  | { kind: "revisit"; position: number | null; cause: Cause };

export type Status = "moving" | "wantsLine" | "wantsKey" | "paused" | "atBreakpoint" | "atViolation" | "atStart" | "ended";

export interface Progress {
  status: Status;
  advanced: number;
  sleepMilliseconds: number;
  messages: Message[];
  printedBytes: number;
  inputBytes: number;
  isPolling: boolean;
}

export interface Wants {
  memory?: string;
  listing?: boolean;
  listingCentre?: Place;
  stack?: boolean;
  caches?: boolean;
}

export interface Memory {
  start: number;
  words: (number | null)[];
  labels: [number, string][];
  heap: number;
  nextAccess: number | null;
}

export interface Row {
  address: number;
  word: number;
  text: string;
  label: string | null;
  place: Place | null;
}

export interface View {
  position: number;
  isAtStart: boolean;
  isAtBreakpoint: boolean;
  hasEnded: boolean;
  report: Report;
  address: number;
  place: Place | null;
  isInLibrary: boolean;
  registers: [name: string, value: number, meaning: string][];
  floats: number[];
  variables: [name: string, value: string][];
  digits: [number, number] | null;
  writtenFiles: string[];
  memory: Result<Memory, string> | null;
  listing: Row[] | null;
  stack: Stack | null;
  calls: [name: string, place: Place | null][];
  caches: CacheView[] | null;
}

export interface Measurement {
  report: Report;
  codeBytes: number;
  spills: number;
}

export interface Verdict {
  passed: boolean;
  skipped: boolean;
  message: string;
  cycles: number;
  parts: [title: string, passed: boolean][];
}

export type Result<Value, Cause> = { Ok: Value } | { Err: Cause };

/** For each kind of request, its fields and its answer. */
export interface Requests {
  reference: [object, Reference];
  check: [{ program: Program }, Message[]];
  stage: [{ program: Program; stage: string }, [Place | null, string][]];
  measure: [{ program: Program }, Measurement];
  explain: [{ program: Program }, Facts];
  test: [{ program: Program }, Verdict];
  load: [{ program: Program }, Message[]];
  setBreakpoints: [{ places: Place[] }, (Place | null)[]];
  begin: [{ motion: Motion }, null];
  input: [{ text: string }, number];
  endInput: [object, null];
  edit: [{ place: string; value: string }, null];
  look: [{ wants: Wants }, View];
}

/** A stretch of a motion, with what the program printed in it. */
export interface Slice extends Progress {
  output: Uint8Array[];
}

/** The functions of a worker. */
export interface Calls {
  ask(request: object, files?: Files): Result<unknown, Message[]>;
  advance(instructions: number): Slice;
  pause(): Slice;
  picture(display: string): Uint8Array;
  writtenFile(name: string): Uint8Array | undefined;
}

export type ToWorker = { module: WebAssembly.Module } | { name: keyof Calls; args: unknown[] };
export type FromWorker = { value: unknown } | { crash: string };
