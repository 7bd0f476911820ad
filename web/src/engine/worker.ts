// Holds one instance of the engine, and answers the page's calls in order.

import { Engine, default as initialise } from "../../../target/web-engine/engine.js";
import type { Calls, FromWorker, Progress, Slice, ToWorker } from "./protocol";

/** A slice of a motion ends after this long or this much output, so that the page can draw and pause. */
const SLICE_MILLISECONDS = 14;
const SLICE_OUTPUT_BYTES = 1 << 15;
/** The clock is read after each batch of this many instructions. */
const BATCH_INSTRUCTIONS = 250_000;

let engine: Engine;
let panic: string | undefined;
Object.assign(self, { reportPanic: (message: string): void => void (panic = message) });

function move(request: object): Slice {
  const { Ok: progress } = JSON.parse(engine.answer(JSON.stringify(request))) as { Ok: Progress };
  return { ...progress, output: [engine.take_output()] };
}

const calls: Calls = {
  ask(request, files) {
    if (files) {
      const encoder = new TextEncoder();
      for (const [name, contents] of files) engine.add_file(name, typeof contents === "string" ? encoder.encode(contents) : contents);
      engine.mount_files();
    }
    return JSON.parse(engine.answer(JSON.stringify(request)));
  },

  advance(instructions) {
    const deadline = performance.now() + SLICE_MILLISECONDS;
    const total = { advanced: 0, messages: [] as Slice["messages"], output: [] as Uint8Array[] };
    for (let printed = 0; ; ) {
      const batch = move({ kind: "advance", instructions: Math.min(instructions - total.advanced, BATCH_INSTRUCTIONS) });
      total.advanced += batch.advanced;
      total.messages.push(...batch.messages);
      if (batch.output[0].length > 0) total.output.push(batch.output[0]);
      printed += batch.output[0].length;
      const isSpent = total.advanced >= instructions || printed >= SLICE_OUTPUT_BYTES || performance.now() >= deadline;
      if (batch.status !== "moving" || batch.sleepMilliseconds > 0 || isSpent) return { ...batch, ...total };
    }
  },

  pause: () => move({ kind: "pause" }),
  picture: (display) => engine.picture(display),
  writtenFile: (name) => engine.written_file(name),
};

async function serve(message: ToWorker): Promise<void> {
  const reply = (answer: FromWorker): void => postMessage(answer);
  try {
    if ("module" in message) {
      await initialise({ module_or_path: message.module });
      engine = new Engine();
    } else {
      reply({ value: Reflect.apply(calls[message.name], calls, message.args) });
    }
  } catch (error) {
    reply({ crash: panic ?? String(error) });
  }
}

let served = Promise.resolve();
addEventListener("message", (event: MessageEvent<ToWorker>) => {
  served = served.then(() => serve(event.data));
});
