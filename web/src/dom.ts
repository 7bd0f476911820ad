// The controls that many parts of the page use. Text always goes in as text, never as markup.

import { type Attributes, type Child, html } from "../../explain/views/elements.js";

export const byId = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;

export const button = (text: string, title: string, act: () => void, attributes: Attributes = {}): HTMLElement =>
  html("button", { type: "button", class: "button", title, onclick: act, ...attributes }, text);

export const input = (attributes: Attributes): HTMLInputElement =>
  html("input", { autocomplete: "off", autocapitalize: "off", spellcheck: false, ...attributes }) as HTMLInputElement;

/** An option is a value, or a value and the text that stands for it. */
export type Option = string | readonly [value: string, text: string];

export function setOptions(select: HTMLSelectElement, options: readonly Option[], chosen: string): void {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  if (!pairs.some(([value]) => value === chosen)) pairs.push([chosen, chosen]);
  const isSame = pairs.length === select.length && pairs.every(([value, text], at) => select.options[at].value === value && select.options[at].text === text);
  if (!isSame) select.replaceChildren(...pairs.map(([value, text]) => html("option", { value }, text)));
  select.value = chosen;
}

export function select(name: string, options: readonly Option[], chosen: string, choose: (value: string) => void): HTMLSelectElement {
  const element = html("select", { "aria-label": name, onchange: () => choose(element.value) }) as HTMLSelectElement;
  setOptions(element, options, chosen);
  return element;
}

/** Shows a control's accessible name beside it. */
export const labelled = (control: HTMLElement): HTMLElement =>
  html("label", {}, html("span", {}, control.getAttribute("aria-label")), control);

/** Replaces the contents of `holder`. If the focus was on an element with a `data-key`, it goes to the new one with that key. */
export function redraw(holder: HTMLElement, ...children: (Child | Child[])[]): void {
  const focused = holder.contains(document.activeElement) ? document.activeElement?.getAttribute("data-key") : null;
  holder.replaceChildren(...(children.flat().filter(Boolean) as (Node | string)[]));
  if (focused) holder.querySelector<HTMLElement>(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

/** Lets the arrow keys move among the items in `holder`, so that the Tab key can pass them all in one press. */
export function arrowKeys(holder: HTMLElement, selector: string, columns: number, onMove?: (item: HTMLElement) => void): void {
  const distances: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  holder.addEventListener("keydown", (event) => {
    const items = [...holder.querySelectorAll<HTMLElement>(selector)];
    const at = items.indexOf(event.target as HTMLElement);
    const next = event.key === "Home" ? items[0] : event.key === "End" ? items.at(-1) : items[at + distances[event.key]];
    if (at < 0 || !next) return;
    event.preventDefault();
    next.focus();
    onMove?.(next);
  });
}

/** Scrolls the pane that holds `element` if that is out of sight. The page itself never moves. */
export function keepInView(element: Element | null): void {
  const pane = element?.closest(".scroll");
  if (!element || !pane) return;
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  const margin = 2 * inner.height;
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom - margin) pane.scrollTop += inner.top - outer.top - outer.height / 3;
}

/** Turns each `quotation` in a message or a help text into code. */
export const withCode = (text: string): Child[] => text.split("`").map((part, at) => (at % 2 ? html("code", {}, part) : part));

/** Shows a message at the top of the page until it is dismissed or replaced. */
export function notify(text: string, ...actions: HTMLElement[]): void {
  const holder = byId("notice");
  redraw(holder, html("span", {}, withCode(text)), actions, button("Dismiss", "Hide this message", () => holder.replaceChildren()));
}

/** Asks a question in a dialog, and tells whether the user agreed. */
export function confirmed(title: string, action: string, ...content: Child[]): Promise<boolean> {
  const cancel = button("Cancel", "Close this dialog", () => dialog.close());
  const buttons = html("div", { class: "row" }, html("button", { class: "button primary", value: "yes" }, action), cancel);
  const form = html("form", { method: "dialog" }, html("h2", {}, title), content, buttons);
  const dialog = document.body.appendChild(html("dialog", { "aria-label": title }, form)) as HTMLDialogElement;
  dialog.showModal();
  dialog.querySelector("input")?.select();
  return new Promise((resolve) => dialog.addEventListener("close", () => (dialog.remove(), resolve(dialog.returnValue === "yes"))));
}

/** Asks for a name until `objection` finds nothing wrong with it. The result is missing if the user cancels. */
export async function askForName(title: string, first: string, objection: (name: string) => string): Promise<string | undefined> {
  const field = input({ "aria-label": "Name", value: first, required: "", maxlength: 120 });
  field.addEventListener("input", () => field.setCustomValidity(objection(field.value.trim())));
  return (await confirmed(title, "OK", labelled(field))) ? field.value.trim() : undefined;
}
