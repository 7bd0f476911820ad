// The activation tree, the stack at a chosen call, and the map of memory.

import { brief, classes, counted, greatest, hex, html, note, pane, picture, svg } from "./elements.js";

/** @import { Call, Choice, Page, Stack } from "./facts.js" */

const ROW_HEIGHT = 22;
const [RECORD_LEFT, RECORD_WIDTH] = [100, 400];
const REGION_HUES = { code: 210, "read-only data": 175, "static data": 140, heap: 45, stack: 285 };

/** `calls` are those under way, which know their arguments. @type {(stack: Stack, calls: Call[]) => SVGElement} */
export function drawStack(stack, calls) {
  const [parts, links, right] = [[], [], RECORD_LEFT + RECORD_WIDTH];
  const text = (x, y, attributes, content) => parts.push(svg("text", { x, y: y + 15, ...attributes }, content));
  const drawn = [];
  let y = 4;
  stack.records.forEach((record, index) => {
    const call = calls.find((call) => call.name === record.name && call.stackPointer === record.stackPointer);
    text(RECORD_LEFT, y + 4, { class: "title" }, callText(call ?? record).slice(0, 50));
    y += ROW_HEIGHT + 4;
    const top = y;
    for (const [address, size, name, link, value, meaning] of record.rows) {
      parts.push(svg("rect", { class: "slot", "data-address": address, "--hue": index % 2 ? 210 : 140, x: RECORD_LEFT, y, width: RECORD_WIDTH, height: ROW_HEIGHT }));
      text(RECORD_LEFT - 8, y, { class: "faint", "text-anchor": "end" }, hex(address));
      text(RECORD_LEFT + 8, y, {}, shortened(name, meaning ? 19 : 35));
      const shown = value === null ? counted(size, "byte") : meaning ? shortened(meaning, 29) : wordText(value | 0);
      text(right - 8, y, { class: classes({ faint: value === null || !name }), "text-anchor": "end" }, shown);
      drawn.push({ address, size, y, record });
      if (link) links.push({ y, link, value, record });
      y += ROW_HEIGHT;
    }
    if (record.rows.length === 0) {
      text(RECORD_LEFT + 8, y, { class: "faint" }, record.hasReturned ? "it has returned, and given its record up" : "no record: all is in registers");
      y += ROW_HEIGHT;
    }
    parts.push(svg("rect", { class: "record", x: RECORD_LEFT, y: top, width: RECORD_WIDTH, height: y - top }));
    const isAfterGap = index === 1 && stack.omitted > 0;
    if (index > 0 && !isAfterGap && !record.rows.some((row) => row[3] === "control")) {
      links.push({ y: top, link: "control implied", value: stack.records[index - 1].bytes.start, record });
    }
    if (index === 0 && stack.omitted > 0) {
      text(RECORD_LEFT + 8, y + 6, { class: "faint" }, `⋮ ${counted(stack.omitted, "more record")}`);
      y += ROW_HEIGHT + 12;
    }
  });
  text(right + 8, y - 8, { class: "title" }, `← $sp`);
  links.forEach(({ y, link, value, record }, index) => {
    const target = drawn.find((row) => row.record !== record && row.address <= value && value < row.address + row.size);
    if (!target) return;
    const [from, to] = [y + ROW_HEIGHT / 2, target.y + ROW_HEIGHT / 2];
    const bend = right + Math.min(30 + (from - to) / 5, 120) + (link === "static" ? 30 : 0) + (index % 2) * 6;
    parts.push(svg("path", { class: `edge ${link}`, d: `M${right} ${from}C${bend} ${from} ${bend} ${to} ${right} ${to}` }));
  });
  return picture(right + 130, y + 20, parts);
}

/** High addresses at the top, and not to scale. @type {(stack: Stack) => HTMLElement[]} */
function drawMap({ map }) {
  return [...map].reverse().flatMap(([name, start, end], index, all) => {
    const hasGap = index > 0 && all[index - 1][1] - end >= 4096;
    const region = html(
      "div",
      { class: "region", "--hue": REGION_HUES[name] },
      html("code", {}, hex(end)),
      html("b", {}, name),
      html("span", { class: "faint" }, counted(end - start, "byte")),
      html("code", {}, hex(start)),
    );
    return [hasGap && html("div", { class: "unused" }, name === "heap" ? "↓ free ↑" : ""), region];
  });
}

/** @type {(page: Page, choice: Choice) => HTMLElement[]} */
export function stackView(page, choice) {
  const { facts } = page;
  const key = (kind, text) => html("span", { class: `key ${kind}` }, text);
  const keys = html("span", {}, key("control", "control link"), key("control implied", "implied by the frame's size"), key("static", "static link"));
  const [records, memory] = [pane("records", ["Stack", keys]), pane("memory", "Memory")];
  const ancestry = (call) => (call ? [call, ...ancestry(facts.calls[call.parent])] : []);
  const choose = (item, stack, when, call) => {
    page.remember({ call: items.indexOf(item) });
    tree.querySelector("[aria-current=true]")?.removeAttribute("aria-current");
    item.setAttribute("aria-current", true);
    const caption = note(stack ? `${when}, after ${counted(stack.cycle, "cycle")}.` : "The stack of this call was not kept.");
    records.lastChild.replaceChildren(html("div", {}, caption, stack && drawStack(stack, ancestry(call))));
    records.lastChild.scrollTop = records.lastChild.scrollHeight;
    memory.lastChild.replaceChildren(html("div", {}, stack && drawMap(stack)));
  };
  const item = (attributes, stack, when, call, ...content) =>
    html("button", { ...attributes, onclick: (event) => choose(event.currentTarget, stack, when, call) }, ...content);

  const endings = facts.messages.filter((message) => message.stack).map(({ title, stack }) =>
    item({ class: "item bad", title }, stack, title, undefined, html("span", {}, `⚠ ${title.split(":")[0].slice(0, 32)}`)),
  );
  const depths = [];
  const calls = facts.calls.map((call) => {
    depths.push(call.parent === null ? 0 : depths[call.parent] + 1);
    const name = callText(call);
    const attributes = { class: classes({ item: true, library: call.isLibrary }), "--depth": depths.at(-1) };
    return item(attributes, call.stack, `In ${name}`, call, html("span", {}, name), html("span", { class: "faint" }, brief(call.cycles)));
  });
  const title = ["Activation tree", html("span", {}, "cycles")];
  const isCut = facts.hasMoreCalls && note("Later calls are not shown.");
  const items = [...endings, ...calls];
  const isReshaped = facts.reshaped.length > 0 && note(
    `The optimiser has inlined calls of ${facts.reshaped.join(", ")}, or turned them into loops. ` +
      "Such calls have no activation. Build with -O0 to see every call.",
  );
  const tree = pane("tree", title, isReshaped, html("div", {}, items), isCut, calls.length === 0 && note("The program makes no call."));
  const rank = facts.calls.map((call, index) => (call.stack && !call.isLibrary ? Math.min(depths[index], 4) + 1 : 0));
  queueMicrotask(() => (items[choice.call] ?? endings[0] ?? calls[rank.indexOf(greatest(rank))])?.click());
  return [tree, records, memory];
}

/** @type {(word: number) => string} */
const wordText = (word) => (Math.abs(word) < 0x400000 ? String(word) : hex(word >>> 0));

/** @type {(call: {name: string, arguments?: number[]}) => string} */
const callText = ({ name, arguments: words = [] }) =>
  name.replace(/\.body$/, "") + (words.length ? `(${words.map(wordText).join(", ")})` : "");

/** @type {(text: string, most: number) => string} */
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
