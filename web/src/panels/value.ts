// A value of the machine that the user can change, or trace back to its last change.

import { type Child, classes, html } from "../../../explain/views/elements.js";
import { arrowKeys, button, input, notify, redraw } from "../dom";
import type { Runner } from "../run/runner";

export interface Value {
  /** An expression that names it, such as `$t0` or an address. */
  place: string;
  text: string;
  isChanged: boolean;
  /** What a screen reader calls it, if not by its place. */
  name?: string;
}

/** Draws a set of values. The Tab key reaches one of them, and the arrow keys the others. */
export class Values {
  private focused: string | undefined;

  constructor(
    private readonly holder: HTMLElement,
    private readonly runner: Runner,
    columns: number,
  ) {
    arrowKeys(holder, ".value", columns);
    holder.addEventListener("focusin", ({ target }) => (this.focused = (target as HTMLElement).dataset.key ?? this.focused));
  }

  cell({ place, text, isChanged, name = place }: Value): HTMLElement {
    const label = `${name}: ${text}${isChanged ? ", just changed" : ""}`;
    const attributes = { class: classes({ value: true, changed: isChanged }), "aria-label": label, "data-key": place, tabindex: -1 };
    const cell = html("button", { ...attributes, onclick: () => this.edit(cell, place, text) }, text);
    return cell;
  }

  /** Replaces what is shown, unless the user is typing a value. */
  draw(...children: (Child | Child[])[]): void {
    if (this.holder.querySelector("form")) return;
    redraw(this.holder, ...children);
    const cells = [...this.holder.querySelectorAll<HTMLElement>(".value")];
    (cells.find((cell) => cell.dataset.key === this.focused) ?? cells[0])?.setAttribute("tabindex", "0");
  }

  private edit(cell: HTMLElement, place: string, text: string): void {
    const field = input({ "aria-label": `New value of ${place}`, value: text, size: 11 });
    const close = (takesFocus: boolean): void => {
      if (!cell.hidden) return;
      cell.hidden = false;
      if (takesFocus) cell.focus();
      form.remove();
    };
    const trace = (): void => {
      close(true);
      this.runner.move({ kind: "revisit", position: null, cause: { write: place } });
    };
    const submit = async (event: Event): Promise<void> => {
      event.preventDefault();
      close(true);
      const reason = await this.runner.edit(place, field.value);
      if (reason) notify(`${place} was not changed: ${reason}.`);
    };
    // Safari gives a button no focus when it is pressed, which would close the form before the click.
    const keepFocus = (event: Event): void => event.preventDefault();
    const form = html(
      "form",
      { class: "editing", onsubmit: submit, onkeydown: (event: KeyboardEvent) => event.key === "Escape" && close(true) },
      field,
      button("⟲", "Rewind to its last change", trace, { "aria-label": "Rewind to its last change", onmousedown: keepFocus }),
    );
    form.addEventListener("focusout", ({ relatedTarget }) => form.contains(relatedTarget as Node) || queueMicrotask(() => close(false)));
    cell.after(form);
    field.select();
    field.focus();
    cell.hidden = true;
  }
}
