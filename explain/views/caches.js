// @ts-check
// The lines that each cache holds, set by set, with its hits and misses.

import { classes, counted, grouped, hex, html, note } from "./elements.js";

/** @import { CacheView } from "./facts.js" */

/** Draws the caches. A line that was missing from `earlier` is marked as new.
 * @type {(caches: CacheView[], earlier?: CacheView[]) => HTMLElement} */
export function cachesView(caches, earlier = []) {
  const tables = caches.map((cache) => cacheTable(cache, earlier.find((it) => it.name === cache.name)));
  return html("div", { class: "scroll caches", tabindex: 0 }, caches.length ? tables : note("This CPU has no cache."));
}

/** @type {(cache: CacheView, earlier: CacheView | undefined) => HTMLElement} */
function cacheTable({ name, bytes, ways, lineBytes, missCycles, hits, misses, sets }, earlier) {
  const setCount = bytes / ways / lineBytes;
  const [offsetBits, indexBits] = [Math.log2(lineBytes), Math.log2(setCount)];
  const known = earlier && new Set(earlier.sets.flat().map(([address]) => address));
  /** @type {(line: [number, string]) => HTMLElement} */
  const chip = ([address, place]) => {
    const title = `tag 0x${Math.floor(address / lineBytes / setCount).toString(16)}`;
    return html("span", { class: classes({ chip: true, changed: known && !known.has(address) }), title }, `${hex(address)} ${place}`);
  };
  const used = sets.flatMap((lines, set) =>
    lines.length ? [html("tr", {}, html("th", { scope: "row" }, String(set)), html("td", {}, lines.map(chip)))] : [],
  );
  const rate = hits + misses ? ` (${((100 * hits) / (hits + misses)).toFixed(1)}% hit)` : "";
  return html(
    "section",
    {},
    html("h2", {}, name),
    html("p", {}, html("b", {}, `${counted(hits, "hit")}, ${grouped(misses)} ${misses === 1 ? "miss" : "misses"}${rate}`), `. Each miss costs ${counted(missCycles, "cycle")}.`),
    html("div", { class: "hit-rate", "--share": hits / Math.max(hits + misses, 1) }),
    html(
      "p",
      { class: "faint" },
      `${counted(bytes, "byte")}: ${counted(setCount, "set")} of ${counted(ways, "line")}, each of ${lineBytes} bytes. ` +
        `An address has ${32 - indexBits - offsetBits} bits of tag, ${indexBits} of set and ${offsetBits} of offset. ` +
        (sets.length < setCount ? `Only the first ${counted(sets.length, "set")} are shown.` : "Empty sets are not shown."),
    ),
    used.length > 0 && html("table", {}, html("tr", {}, html("th", {}, "Set"), html("th", {}, "Lines, by their first address")), used),
  );
}
