// The page's end of a worker. The worker starts at the first call, and starts again after it has crashed or been stopped.

import engineUrl from "../../../target/web-engine/engine_bg.wasm?url";
import type { Calls, Files, FromWorker, Message, Requests, ToWorker } from "./protocol";

/** The engine has turned a request down, because of the user's program or flags. */
export class Refusal extends Error {
  constructor(readonly messages: Message[]) {
    super(messages.find((message) => message.isError)?.title);
  }
}

/** The engine itself has failed, and has lost its state. */
export class Crash extends Error {}

/** The worker was stopped before it had answered. */
export class Stopped extends Error {}

interface Waiter {
  resolve(value: unknown): void;
  reject(reason: Error): void;
  since: number;
}

// All the workers share one compiled module. Not every server gives the file the type that streaming insists on.
const headers = { "Content-Type": "application/wasm" };
const engineModule = WebAssembly.compileStreaming(fetch(engineUrl).then(({ body }) => new Response(body, { headers })));

export class EngineClient {
  private worker?: Promise<Worker>;
  /** The calls that have no answer yet, the oldest first. */
  private waiters: Waiter[] = [];

  call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): Promise<ReturnType<Calls[Name]>> {
    const message: ToWorker = { name, args };
    (this.worker ??= this.start()).then(
      (worker) => worker.postMessage(message),
      (error) => this.stop(new Crash(String(error))),
    );
    return new Promise((resolve, reject) => this.waiters.push({ resolve, reject, since: performance.now() }));
  }

  /** Makes a request. If `files` are given, they replace those that the engine can read. */
  async ask<Kind extends keyof Requests>(kind: Kind, fields: Requests[Kind][0], files?: Files): Promise<Requests[Kind][1]> {
    const result = await this.call("ask", { kind, ...fields }, files);
    if ("Err" in result) throw new Refusal(result.Err);
    return result.Ok as Requests[Kind][1];
  }

  /** Stops the worker if it has kept a call waiting for so long. Nothing else can interrupt a build or a test. */
  stopIfBusyFor(milliseconds: number): void {
    if (this.waiters.length > 0 && performance.now() - this.waiters[0].since >= milliseconds) this.stop(new Stopped());
  }

  private async start(): Promise<Worker> {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    const waiters = this.waiters;
    worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => {
      if ("value" in data) waiters.shift()?.resolve(data.value);
      else if (waiters === this.waiters) this.stop(new Crash(data.crash));
    });
    worker.addEventListener("error", (event) => {
      event.preventDefault();
      if (waiters === this.waiters) this.stop(new Crash(event.message || "its worker could not be loaded"));
    });
    const first: ToWorker = { module: await engineModule };
    worker.postMessage(first);
    return worker;
  }

  private stop(reason: Error): void {
    this.worker?.then((worker) => worker.terminate(), () => {});
    const abandoned = this.waiters.splice(0);
    [this.worker, this.waiters] = [undefined, []];
    for (const waiter of abandoned) waiter.reject(reason);
  }
}
