// The buttons that move the program, the speed, and the line that says how the run stands.

import { brief, counted, html } from "../../../explain/views/elements.js";
import { button, byId, input, labelled, select } from "../dom";
import type { Editor } from "../editor/editor";
import { download } from "../project/transfer";
import type { Workspace } from "../project/workspace";
import type { Runner, State } from "./runner";

/** The stops of the speed control, in instructions a second. */
const SPEEDS = [1, 3, 10, 30, 100, 1e3, 1e4, 1e5, 1e6, 1e7, Infinity];

const STATES: Record<Exclude<State, "ended">, string> = {
  unbuilt: "Ready",
  ready: "Ready",
  failed: "The program does not build",
  moving: "Running",
  wantsLine: "Waiting for a line of input",
  wantsKey: "Waiting for a key",
  paused: "Paused",
  atBreakpoint: "Stopped at a breakpoint",
  atViolation: "Stopped at a violation",
  atStart: "At the start",
};

function stateText(runner: Runner): string {
  if (runner.isOutdated) return `${runText(runner)}, without your last edit`;
  return runner.isUnderWay || runner.isMoving || runner.state === "failed" ? runText(runner) : STATES.ready;
}

function runText({ state, view, isMoving, messages }: Runner): string {
  if (state !== "ended") {
    const place = view?.place && !isMoving ? ` ${view.isInLibrary ? "in the library, called from" : "before"} line ${view.place.line}` : "";
    return STATES[state] + place;
  }
  const [report, remarks] = [view?.report, messages.length > 0 ? `, and ${counted(messages.length, "message")}` : ""];
  if (report?.outcome === "exit") return `Exited with status ${report.exit}${remarks}`;
  return report ? `Ended by a ${report.outcome}${view?.place ? ` at line ${view.place.line}` : ""}` : STATES.moving;
}

export function mountControls(runner: Runner, workspace: Workspace, editor: Editor): void {
  const unit = select("Unit", [["line", "Line"], ["instruction", "Instruction"]], "line", () => {});
  const stepping = (kind: "step" | "over" | "back") => (): void => runner.move({ kind, byLine: unit.value === "line" });
  const run = (): void => runner.move({ kind: "run", pausesAtViolations: workspace.setting("violations") === "pause" });
  const commands: [name: string, key: string, purpose: string, act: () => void][] = [
    ["Run", "Control+Enter", "Run to a breakpoint or the end", run],
    ["Pause", "F6", "Stop where the program is", () => runner.pause()],
    ["Step", "F7", "Go to the next line or instruction, entering calls", stepping("step")],
    ["Back", "Shift+F7", "Undo a line or an instruction", stepping("back")],
    ["Over", "F8", "Go to the next line or instruction, past any call", stepping("over")],
    ["Out", "Shift+F8", "Go on until this function returns", () => runner.move({ kind: "out" })],
    ["Rewind", "Shift+F6", "Return to the last breakpoint, or to the start", () => runner.move({ kind: "rewind" })],
    ["Reset", "F4", "Start afresh", () => runner.reset()],
  ];
  const buttons = commands.map(([name, key, purpose, act]) => button(name, `${purpose} (${key})`, act, { "aria-keyshortcuts": key }));
  const onKey = (event: KeyboardEvent): void => {
    const pressed = `${event.ctrlKey || event.metaKey ? "Control+" : ""}${event.shiftKey ? "Shift+" : ""}${event.key}`;
    const command = commands.find(([, key]) => key === pressed);
    if (!command || event.altKey || document.querySelector("dialog")) return;
    event.preventDefault();
    event.stopPropagation();
    command[3]();
  };
  addEventListener("keydown", onKey, { capture: true });

  const speed = input({ type: "range", "aria-label": "Speed", min: 0, max: SPEEDS.length - 1, value: SPEEDS.length - 1 });
  const speedText = html("span", { class: "speed", "aria-hidden": true });
  const applySpeed = (): void => {
    const chosen = SPEEDS[Number(speed.value)];
    speedText.textContent = chosen === Infinity ? "full" : `${brief(chosen)}/s`;
    speed.setAttribute("aria-valuetext", chosen === Infinity ? "full speed" : `${counted(chosen, "instruction")} a second`);
    runner.setSpeed(chosen);
  };
  speed.addEventListener("input", applySpeed);
  applySpeed();

  const [status, counts] = [html("strong", { id: "status", role: "status" }), html("span", { id: "counts", class: "faint" })];
  const breakpoint = button("●", "Set or clear a breakpoint on the cursor's line (F9)", () => editor.toggleBreakpoint(), {
    "aria-label": "Toggle breakpoint",
    class: "button breakpoint",
  });
  byId("controls").append(
    html("div", { class: "row" }, buttons, breakpoint),
    html("div", { class: "row" }, labelled(unit), labelled(speed), speedText),
    html("div", { class: "row state" }, status, counts),
  );
  runner.changed.listen(() => {
    const { view, isMoving, isUnderWay, state } = runner;
    if (status.textContent !== stateText(runner)) status.textContent = stateText(runner);
    status.classList.toggle("bad", state === "failed" || (isUnderWay && state === "ended" && view?.report.outcome !== "exit"));
    const report = (isUnderWay || isMoving) && view?.report;
    counts.textContent = report ? `${counted(report.instructions, "instruction")}, ${counted(report.cycles, "cycle")}` : "";
    buttons[0].classList.toggle("primary", !isMoving);
    buttons[1].classList.toggle("primary", isMoving);
  });
}

/** The strip above the console names the program, and offers the files that it has written. */
export function mountConsoleBar(runner: Runner, workspace: Workspace): void {
  const [program, written] = [html("span", { class: "faint" }), html("span", { class: "row" })];
  const end = button("End input", "Tell the program that no more input will come (Ctrl+D)", () => runner.console.endInput());
  const enlarge = (): void => taller.setAttribute("aria-pressed", String(byId("console").classList.toggle("tall")));
  const taller = button("Taller", "Give the console more room, or less again", enlarge, { "aria-pressed": false });
  byId("console-bar").append(html("h2", {}, "Console"), program, html("div", { class: "row" }, written, taller, end));
  const name = (): void => {
    const files = workspace.programFiles();
    const stored = files[0]?.replace(/(\.\w+)?$/, ".in");
    const [text, shown] = [files.join(" + ") + (workspace.project.files.has(stored) ? `, reading ${stored}` : ""), runner.loaded?.program.files[0]];
    program.textContent = runner.isUnderWay && shown !== files[0] ? `${shown}; the next run is of ${text}` : text;
  };
  for (const signal of [workspace.changed, runner.looked]) signal.listen(name);
  const save = async (name: string): Promise<void> => {
    const bytes = await runner.whenLoaded(() => runner.engine.call("writtenFile", name));
    if (bytes) download(name, bytes);
  };
  runner.looked.listen(() => {
    const names = runner.view?.writtenFiles ?? [];
    if (written.dataset.names === String(names)) return;
    written.dataset.names = String(names);
    written.replaceChildren(...names.map((name) => button(`⤓ ${name}`, "Download this file, which the program wrote", () => void save(name))));
  });
}
