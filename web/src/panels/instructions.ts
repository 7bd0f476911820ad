// The machine's instructions beside the lines that they came from, which shows what a pseudo-instruction became.

import { classes, hex, html, note } from "../../../explain/views/elements.js";
import { keepInView } from "../dom";
import type { Place, Row, View } from "../engine/protocol";
import type { Page, Panel } from "./panel";

const keyOf = (place: Place | null | undefined): string => (place ? `${place.line} ${place.file}` : "");

export function instructionsPanel({ editor, runner }: Page): Panel {
  const element = html("div", { class: "scroll instructions", tabindex: 0 });
  /** The listing follows the cursor until the program moves again. */
  let cursor: Place | undefined;
  let drawn: unknown[] = [];

  const draw = (rows: Row[]): void => {
    const texts = new Map<string, string[]>();
    const sourceOf = ({ file, line }: Place): string => {
      if (!texts.has(file)) texts.set(file, String(runner.loaded?.files.get(file) ?? "").split("\n"));
      return `${line}: ${texts.get(file)![line - 1]?.replace(/\s#.*/, "").trim().replace(/\s+/g, " ") ?? ""}`;
    };
    const lines = rows.flatMap(({ address, word, text, label, place }, at) => {
      const isFirst = keyOf(place) !== keyOf(rows[at - 1]?.place);
      const cells = [hex(address), hex(word), text, place && isFirst ? sourceOf(place) : ""].map((cell) => html("td", {}, cell));
      const choose = (): unknown => place && editor.reveal(place, "select");
      const line = html("tr", { class: classes({ first: isFirst }), "data-address": address, "data-place": keyOf(place), onclick: choose }, cells);
      return label ? [html("tr", { class: "label" }, html("td", { colspan: 4 }, `${label}:`)), line] : [line];
    });
    const headings = ["Address", "Word", "Instruction", "Written as"].map((text) => html("th", { scope: "col" }, text));
    element.replaceChildren(html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, lines)));
  };

  const mark = (kind: string, selector: string): Element | null => {
    element.querySelectorAll(`.${kind}`).forEach((line) => line.classList.remove(kind));
    element.querySelectorAll(selector).forEach((line) => line.classList.add(kind));
    return element.querySelector(selector);
  };

  const show = (view: View | undefined): void => {
    if (!view) {
      drawn = [];
      return element.replaceChildren(note("The instructions appear once the program builds."));
    }
    if (!view.listing) return;
    const identity = [runner.loaded, view.listing.map(({ address, word }) => address ^ word).join()];
    if (identity.some((part, at) => part !== drawn[at])) draw(view.listing);
    drawn = identity;
    const linked = mark("linked", cursor ? `[data-place="${CSS.escape(keyOf(cursor))}"]` : ":not(*)");
    const next = mark("next-line", view.place || !view.hasEnded ? `[data-address="${view.address}"]` : ":not(*)");
    keepInView(cursor ? linked : next);
  };

  editor.cursorMoved.listen((place) => {
    if (!element.isConnected || keyOf(place) === keyOf(cursor)) return;
    cursor = place;
    void runner.look(false);
  });
  runner.looked.listen((hasMoved) => hasMoved && (cursor = undefined));
  // At speed the listing could not be read, and would only slow the program down.
  const wants = (): object => ({ listing: runner.state !== "moving" || runner.speed <= 100 || drawn[0] !== runner.loaded, listingCentre: cursor });
  return { name: "Instructions", element, wants, show };
}
