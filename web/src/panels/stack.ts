// The calls that are under way, and the stack frame by frame.

import { html, note } from "../../../explain/views/elements.js";
import { drawStack } from "../../../explain/views/stack.js";
import { redraw } from "../dom";
import type { View } from "../engine/protocol";
import type { Page, Panel } from "./panel";

const wordsOf = (view: View | undefined): Map<number, number | null> =>
  new Map(view?.stack?.records.flatMap(({ rows }) => rows.map(([address, , , , word]) => [address, word] as const)));

export function stackPanel({ editor }: Page): Panel {
  const [calls, frames] = [html("div", { class: "calls" }), html("div", { class: "scroll frames", tabindex: 0 })];
  const show = (view: View | undefined, earlier: View | undefined): void => {
    if (!view) return redraw(frames, note("The stack appears once the program builds."));
    if (!view.stack) return;
    const links = view.calls.map(([name, place], at) => {
      const go = (): void => editor.reveal(place!, "select");
      return place && html("button", { class: "link", "data-key": String(at), onclick: go }, `${name}:${place.line}`);
    });
    redraw(calls, links.filter((link) => link !== null).flatMap((link, at) => [at === 0 ? "In " : ", called from ", link]));
    const [picture, before, now] = [drawStack(view.stack, []), wordsOf(earlier), wordsOf(view)];
    for (const slot of picture.querySelectorAll<SVGElement>(".slot")) {
      const address = Number(slot.dataset.address);
      slot.classList.toggle("changed", before.has(address) && before.get(address) !== now.get(address));
    }
    const hasGrown = picture.getAttribute("height") !== frames.firstElementChild?.getAttribute("height");
    frames.replaceChildren(picture);
    if (hasGrown) frames.scrollTop = frames.scrollHeight;
  };
  return { name: "Stack", element: html("div", { class: "rows" }, calls, frames), wants: () => ({ stack: true }), show };
}
