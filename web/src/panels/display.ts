// MARS's Bitmap Display, and its keyboard.

import { hex, html, note } from "../../../explain/views/elements.js";
import { type Option, button, input, labelled, select, setOptions } from "../dom";
import { DEFAULT_DISPLAY, type DisplaySettings, displaySetting, displayText, knownDisplay } from "../project/display";
import type { Page, Panel } from "./panel";

const UNITS = ["1", "2", "4", "8", "16", "32"];
const SIDES = ["64", "128", "256", "512", "1024"];
const ADDRESSES: Option[] = [
  ["0x10000000", "0x10000000 (global data)"],
  ["0x10008000", "0x10008000 ($gp)"],
  ["0x10010000", "0x10010000 (static data)"],
  ["0x10040000", "0x10040000 (heap)"],
  ["0xffff0000", "0xffff0000 (memory map)"],
  ["0x20000000", "0x20000000 (clear of C's data)"],
];
const FIELDS: [keyof DisplaySettings, string, Option[]][] = [
  ["unitWidth", "Unit width", UNITS],
  ["unitHeight", "Unit height", UNITS],
  ["width", "Display width", SIDES],
  ["height", "Display height", SIDES],
  ["address", "Base address", ADDRESSES],
];
const NAMED_KEYS = new Map([["Enter", "\n"], ["Backspace", "\b"], ["Delete", "\x7f"], ["Escape", "\x1b"]]);

export interface DisplayPanel extends Panel {
  draw(): void;
  takeKeys(): void;
}

export function displayPanel({ workspace, runner }: Page): DisplayPanel {
  let settings = DEFAULT_DISPLAY;
  const canvas = html("canvas", { tabindex: 0, role: "img", "aria-label": "Bitmap display" }) as HTMLCanvasElement;
  /** It has one pixel for each unit, and is enlarged onto the canvas. */
  const units = document.createElement("canvas");

  const selects = FIELDS.map(([field, name, options]) =>
    select(name, options, "", (value) => workspace.set(displaySetting(workspace), displayText({ ...settings, [field]: Number(value) }), false)),
  );
  const sendKey = (event: KeyboardEvent): void => {
    const key = NAMED_KEYS.get(event.key) ?? event.key;
    if (key.length !== 1 || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    runner.console.type(key);
  };
  // A phone's keyboard sends text, and no keys.
  const keyboard = input({ "aria-label": "Keyboard", placeholder: "type here", size: 9, onkeydown: sendKey });
  keyboard.addEventListener("input", () => (runner.console.type(keyboard.value), (keyboard.value = "")));
  canvas.addEventListener("keydown", sendKey);
  const keys = [..."wasd "].map((key) => button(key.trim() || "space", "Send this key", () => runner.console.type(key)));

  let [isDrawing, isOutdated] = [false, false];
  const draw = async (): Promise<void> => {
    if (!canvas.isConnected || (isOutdated = isDrawing)) return;
    isDrawing = true;
    const { width, height, unitWidth, unitHeight, address } = settings;
    const shape = { width: width / unitWidth, height: height / unitHeight };
    const text = displayText({ ...shape, unitWidth: 1, unitHeight: 1, address });
    const pixels = await runner.whenLoaded(() => runner.engine.call("picture", text), false);
    Object.assign(units, shape);
    if (pixels?.length) units.getContext("2d")!.putImageData(new ImageData(new Uint8ClampedArray(pixels), shape.width), 0, 0);
    const context = Object.assign(canvas, { width, height }).getContext("2d")!;
    context.imageSmoothingEnabled = false;
    context.drawImage(units, 0, 0, width, height);
    isDrawing = false;
    if (isOutdated) void draw();
  };

  const refresh = (): void => {
    settings = knownDisplay(workspace) ?? DEFAULT_DISPLAY;
    FIELDS.forEach(([field, , options], at) => setOptions(selects[at], options, field === "address" ? hex(settings[field]) : String(settings[field])));
    canvas.style.setProperty("--aspect", String(settings.width / settings.height));
    void draw();
  };
  const element = html(
    "div",
    { class: "scroll display" },
    html("div", { class: "controls" }, selects.map(labelled)),
    canvas,
    html("div", { class: "controls" }, labelled(keyboard), keys),
    note("Keys that you type on the display reach the keyboard's registers at 0xffff0000. If a game is too fast, lower the speed."),
  );
  const show = (): unknown => runner.state === "moving" || draw();
  return { name: "Display", element, refresh, show, draw: () => void draw(), takeKeys: () => canvas.focus() };
}
