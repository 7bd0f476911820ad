// Making elements. Text always goes in as text, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | Function | undefined>} Attributes */

/** The width of a character in a picture. */
export const CHARACTER_WIDTH = 7.85;

/** @type {(element: Element, attributes: Attributes, children: (Child | Child[])[]) => Element} */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: (Child | Child[])[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: (Child | Child[])[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A picture whose edges can end in arrows. @type {(width: number, height: number, parts: Child[]) => SVGElement} */
export function picture(width, height, parts) {
  const head = { viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 10, markerHeight: 10 };
  const marker = svg("marker", { id: "arrow", orient: "auto", markerUnits: "userSpaceOnUse", ...head });
  marker.append(svg("path", { d: "M0 0L10 5L0 10z" }));
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, marker, parts);
}

/** @type {(kind: string, title: Child | Child[], ...content: (Child | Child[])[]) => HTMLElement} */
export const pane = (kind, title, ...content) =>
  html("section", { class: `pane ${kind}` }, html("h2", {}, title), html("div", { class: "scroll" }, ...content));

/** @type {(text: string) => HTMLElement} */
export const note = (text) => html("p", { class: "note" }, text);

/** @type {(flags: Record<string, unknown>) => string} */
export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");

/** @type {(numbers: number[]) => number} */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @type {(numbers: number[]) => number} */
export const greatest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);

/** @type {(number: number) => string} */
export const grouped = (number) => number.toLocaleString("en");

/** @type {(number: number) => string} */
export const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(address: number) => string} */
export const hex = (address) => "0x" + address.toString(16).padStart(8, "0");

/** The attributes that let a drawn thing be chosen with the keyboard too.
 * @type {(label: string, act: () => void) => Attributes} */
export const pressable = (label, act) => ({
  role: "button",
  tabindex: 0,
  "aria-label": label,
  onclick: act,
  onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), act()),
});

/** Scrolls just the pane that holds `element`. @type {(element: Element | null | undefined, above?: number) => void} */
export function reveal(element, above = 0.25) {
  const holder = element?.closest(".scroll");
  if (!holder) return;
  const [inner, outer] = [element.getBoundingClientRect(), holder.getBoundingClientRect()];
  holder.scrollTop += inner.top - outer.top - outer.height * above;
}
