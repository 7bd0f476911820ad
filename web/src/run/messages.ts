// Errors and warnings as the user types, and the violations and faults of a run with their ways back.

import { html } from "../../../explain/views/elements.js";
import { button, byId, redraw, withCode } from "../dom";
import type { Editor } from "../editor/editor";
import { EngineClient } from "../engine/client";
import type { Message } from "../engine/protocol";
import { messagesOf } from "../failure";
import { changeLanguage } from "../project/bars";
import { describeBuild } from "../project/build";
import { languageOf } from "../project/linking";
import type { Workspace } from "../project/workspace";
import { debounced } from "../signal";
import type { Runner } from "./runner";

const TYPING_MILLISECONDS = 250;
/** A check that has taken this long is abandoned when the text changes again. */
const SLOW_CHECK_MILLISECONDS = 1500;
const MAX_LISTED = 100;

/** The first pattern that matches tells which language a text is in, when it has failed to build as another. */
const TELLTALES: [pattern: RegExp, extension: string, language: string][] = [
  [/^[ \t]*(int|void)\s+main\s*\(/m, "c", "C"],
  [/^[ \t]*let (rec )?\w+.*=|^print_int /m, "ml", "MinCaml"],
  [/^[ \t]*(\.text|\.data|syscall)\b/m, "s", "assembly"],
];

/** Draws a violation or a fault below its line, with a button for each moment that led to it. */
export function drawRaised({ isError, title, help, position, waysBack }: Message, runner: Runner): HTMLElement {
  const ways = waysBack.map(({ reason, cause }) => {
    const target = "line" in cause ? `line ${cause.line.line}` : `the last change of ${cause.write}`;
    const rewind = button(`Rewind to ${target}`, "Take the program to that moment", () => runner.move({ kind: "revisit", position, cause }));
    return html("p", {}, rewind, " ", withCode(reason));
  });
  return html("div", { class: `raised ${isError ? "error" : "warning"}` }, html("b", {}, withCode(title)), help && html("p", {}, withCode(help)), ways);
}

export function mountMessages(runner: Runner, workspace: Workspace, editor: Editor, checker: EngineClient): void {
  let built: Message[] = [];
  let raised: Message[] = [];

  const item = (message: Message, index: number): HTMLElement => {
    const { place, isError, title, text, position } = message;
    const go = (): void => editor.reveal(place!, "focus");
    const link = place && html("button", { class: "link", "data-key": `place ${index}`, onclick: go }, `${place.file}:${place.line}`);
    const severity = html("b", { class: isError ? "bad" : "caution" }, isError ? "error" : "warning");
    const summary = html("summary", { "data-key": `message ${index}` }, severity, " ", withCode(title));
    // A message that has no line in the editor has its ways back here.
    const ways = position !== null && !workspace.project.files.has(place?.file ?? "") && drawRaised(message, runner);
    return html("li", {}, link, html("details", {}, summary, html("pre", {}, text), ways));
  };

  const languageHint = (): HTMLElement | undefined => {
    const [, extension, language] = TELLTALES.find(([pattern]) => pattern.test(workspace.text(workspace.openFile) ?? "")) ?? [];
    const own = languageOf(workspace.openFile);
    if (!extension || !own || own === languageOf(`.${extension}`) || !built.some((it) => it.isError)) return undefined;
    const change = button(`Treat it as ${language}`, `Rename the file to end in .${extension}`, () => changeLanguage(workspace, extension));
    return html("p", {}, `${workspace.openFile} looks like ${language}. `, change);
  };

  const draw = (): void => {
    const all = [...raised, ...built];
    redraw(byId("messages"), languageHint(), all.length > 0 && html("ul", {}, all.slice(0, MAX_LISTED).map(item)));
  };
  const showBuilt = (messages: Message[]): void => {
    built = messages;
    editor.mark({ built });
    draw();
  };

  let latest = 0;
  const check = async (): Promise<void> => {
    const [turn, { program, files }] = [++latest, describeBuild(workspace, { isForStepping: true })];
    checker.stopIfBusyFor(SLOW_CHECK_MILLISECONDS);
    const isEmpty = program.files.every((name) => workspace.text(name)?.trim() === "");
    const messages = isEmpty ? [] : await checker.ask("check", { program }, files).catch(messagesOf);
    if (turn !== latest) return;
    showBuilt(messages);
    runner.preview();
  };
  const checkSoon = debounced(TYPING_MILLISECONDS, () => void check());
  let lead: string | undefined;
  workspace.edited.listen(() => (latest++, checkSoon()));
  workspace.switched.listen(() => (showBuilt([]), (lead = undefined)));
  workspace.changed.listen(() => {
    if (lead !== (lead = workspace.programFiles()[0] ?? "")) void check();
  });

  runner.built.listen((messages) => {
    showBuilt(messages);
    const place = messages.find((it) => it.isError)?.place;
    if (place) editor.reveal(place);
  });
  runner.changed.listen(() => {
    if (raised === runner.messages || raised.length + runner.messages.length === 0) return;
    raised = runner.messages;
    editor.mark({ raised: runner.isOutdated ? [] : raised });
    draw();
  });
}
