// @ts-check
// The page of `mipskit explain`. Its address follows what the reader chooses, so that a link can name one moment.

import { VIEWS, mountExplanation } from "./explanation.js";

/** @import { Choice, Facts } from "./facts.js" */

/** @type {Facts} */
const facts = JSON.parse(document.getElementById("facts")?.textContent ?? "");

/** The part of a choice that belongs to one view alone. @type {Record<string, "place" | "step" | "call">} */
const DETAILS = { code: "place", registers: "step", stack: "call" };

/** Writes a choice as the fragment of an address, such as `#registers?function=main&step=3`.
 * @type {(choice: Choice) => string} */
function fragment(choice) {
  const [view, query] = [/** @type {keyof VIEWS} */ (choice.view), new URLSearchParams()];
  if ("isOfFunction" in VIEWS[view] && choice.routine) query.set("function", choice.routine.name);
  if (choice[DETAILS[view]] !== undefined) query.set(DETAILS[view], String(choice[DETAILS[view]]));
  return `#${view}${query.size ? "?" : ""}${query}`;
}

const explanation = mountExplanation(document.body.appendChild(document.createElement("main")), facts, (choice, isNewView) => {
  if (!isNewView) history.replaceState(null, "", fragment(choice));
  else if (location.hash !== fragment(choice)) history.pushState(null, "", fragment(choice));
});

/** Shows what the address names, and tells whether it names anything. @type {() => boolean} */
function followAddress() {
  const [view, query] = location.hash.slice(1).split("?");
  if (!Object.hasOwn(VIEWS, view)) return false;
  const parts = new URLSearchParams(query);
  const routine = facts.functions.find((it) => it.name === parts.get("function")) ?? explanation.current.routine;
  const name = DETAILS[view];
  const text = parts.get(name)?.match(name === "place" ? /^\d+,\d+$/ : /^\d+$/)?.[0];
  explanation.draw({ view, routine, ...(name && { [name]: text && name !== "place" ? Number(text) : text }) });
  return true;
}

document.title = `${facts.title} · mipskit explain`;
addEventListener("popstate", followAddress);
if (!followAddress()) explanation.open();
