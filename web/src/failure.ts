// What the page does when a call of the engine fails.

import { notify } from "./dom";
import { Crash, Refusal, Stopped } from "./engine/client";
import type { Message } from "./engine/protocol";

/** Returns the messages of a refusal. A crash is reported to the user, and any other error is a bug of the page. */
export function messagesOf(error: unknown): Message[] {
  if (error instanceof Refusal) return error.messages;
  if (error instanceof Crash) {
    notify(`mipskit itself has failed, which is a bug: ${error.message}. It has been started again, and your work is safe.`);
  } else if (!(error instanceof Stopped)) {
    throw error;
  }
  return [];
}
