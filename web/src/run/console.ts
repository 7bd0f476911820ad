// The program's terminal. It edits a line as a terminal driver does, or passes keys on at once if the program wants that.

import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { html } from "../../../explain/views/elements.js";
import { Transcript } from "./transcript";

/** A line is echoed and can be edited. A key is echoed and sent at once. The keyboard's registers get raw keys.
 * While the program is busy, what is typed waits unseen, so that its echo follows the prompt that it answers. */
export type InputMode = "closed" | "busy" | "line" | "key" | "raw";

export interface ConsoleHost {
  /** Gives the program input, and returns how many bytes of input came before it. */
  send(text: string): Promise<number | undefined>;
  endInput(): void;
  interrupt(): void;
}

const RESET = "\x1bc";
const [CONTROL_C, CONTROL_D, CONTROL_U, DELETE] = ["\x03", "\x04", "\x15", "\x7f"];
/** These characters take two columns. */
const WIDE = /[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60]/u;
const [ANNOUNCED_CHARACTERS, ANNOUNCE_MILLISECONDS] = [1000, 400];

export class Console {
  private readonly terminal = new Terminal({
    convertEol: true,
    scrollback: 5000,
    cursorInactiveStyle: "none",
    minimumContrastRatio: 4.5,
    // A program's output is only text, so a link in it leads nowhere.
    linkHandler: { activate: (): void => {} },
  });
  private readonly fit = new FitAddon();
  private readonly spoken = html("div", { class: "unseen", role: "log", "aria-label": "Latest output" });
  private unspoken = "";
  private transcript = new Transcript();
  private decoder = new TextDecoder();
  private mode: InputMode = "closed";
  private typedAhead = "";
  private line = "";

  constructor(
    private readonly holder: HTMLElement,
    private readonly host: ConsoleHost,
  ) {
    this.terminal.loadAddon(this.fit);
    this.terminal.open(holder);
    this.restyle();
    holder.after(this.spoken);
    holder.addEventListener("click", () => this.terminal.hasSelection() || this.focus());
    new ResizeObserver(() => this.fit.fit()).observe(holder);
    this.terminal.onData((data) => this.type(data === DELETE ? "\b" : data));
    // An input method may send a line break with no key, which the terminal would ignore.
    const isLineBreak = ({ inputType, data }: InputEvent): boolean => /^insert(Text|LineBreak)$/.test(inputType) && data === null;
    this.terminal.textarea?.addEventListener("input", (event) => isLineBreak(event as InputEvent) && this.type("\n"));
    // The page and the browser keep Tab, the function keys, and the usual keys for copying, pasting and saving.
    this.terminal.attachCustomKeyEventHandler(({ key, ctrlKey }) => {
      const isEditing = ctrlKey && (["v", "s", "Enter"].includes(key) || (key === "c" && this.terminal.hasSelection()));
      return !(isEditing || /^(Tab|F\d+)$/.test(key));
    });
  }

  /** Takes the colours and the size of text from the page's style. */
  restyle(): void {
    const { color, backgroundColor, fontFamily, fontSize } = getComputedStyle(this.holder);
    const theme = { foreground: color, cursor: color, background: backgroundColor, selectionBackground: "#6db2ff66" };
    Object.assign(this.terminal.options, { theme, fontFamily, fontSize: parseFloat(fontSize) });
    this.fit.fit();
  }

  focus(): void {
    this.terminal.focus();
  }

  clear(): void {
    [this.transcript, this.decoder, this.line, this.unspoken] = [new Transcript(), new TextDecoder(), "", ""];
    this.spoken.replaceChildren();
    this.terminal.write(RESET);
  }

  get isClosed(): boolean {
    return this.mode === "closed";
  }

  setMode(mode: InputMode): void {
    this.mode = mode;
    if (mode === "closed") this.typedAhead = "";
    this.deliver();
  }

  /** Shows new output, or takes back what lies beyond the run's lengths. It resolves once the terminal has caught up. */
  update(output: Uint8Array[], printedBytes: number, inputBytes: number | undefined): Promise<void> | undefined {
    output.forEach((bytes) => this.transcript.addOutput(bytes));
    const left = this.transcript.rewind(printedBytes, inputBytes ?? Infinity);
    if (left) [this.decoder, this.line] = [new TextDecoder(), ""];
    const text = (left ?? output).map((bytes) => this.decoder.decode(bytes, { stream: true })).join("");
    if (!left && !text) return undefined;
    if (!left) this.announce(text);
    return new Promise((resolve) => this.terminal.write(left ? RESET + text : text, resolve));
  }

  private announce(text: string): void {
    if (!this.unspoken) {
      setTimeout(() => {
        this.spoken.replaceChildren(html("p", {}, this.unspoken));
        this.unspoken = "";
      }, ANNOUNCE_MILLISECONDS);
    }
    this.unspoken = (this.unspoken + text).slice(-ANNOUNCED_CHARACTERS);
  }

  /** Takes what the user has typed, here or on a device. Ctrl+D ends the input. */
  type(data: string): void {
    if (data === CONTROL_C) return this.host.interrupt();
    // An escape sequence is an arrow key, or the terminal's own answer to a query.
    if (this.mode === "closed" || (data.startsWith("\x1b") && this.mode !== "raw")) return;
    this.typedAhead += data.replaceAll("\r", "\n");
    this.deliver();
  }

  endInput(): void {
    this.type(CONTROL_D);
  }

  private deliver(): void {
    if (this.mode === "raw" && this.typedAhead) {
      void this.host.send(this.typedAhead);
      this.typedAhead = "";
    }
    while (this.typedAhead && (this.mode === "line" || this.mode === "key")) {
      const [character] = this.typedAhead;
      this.typedAhead = this.typedAhead.slice(character.length);
      if (character === CONTROL_U) this.erase(this.line.length);
      else if (character === "\b") this.erase(1);
      else if (character === CONTROL_D) {
        this.sendLine();
        this.host.endInput();
      } else {
        this.line += character;
        this.terminal.write(character);
        if (character === "\n" || this.mode === "key") this.sendLine();
      }
    }
  }

  private erase(count: number): void {
    const characters = [...this.line];
    const erased = characters.splice(Math.max(characters.length - count, 0));
    this.line = characters.join("");
    // Mode 45 lets the cursor go back past the start of a line that has wrapped.
    this.terminal.write(`\x1b[?45h${"\b \b".repeat(erased.length + erased.filter((it) => WIDE.test(it)).length)}\x1b[?45l`);
  }

  private sendLine(): void {
    const [line, transcript] = [this.line, this.transcript];
    [this.line, this.mode] = ["", "busy"];
    if (line) void this.host.send(line).then((start) => start !== undefined && transcript.addEcho(line, start));
  }
}
