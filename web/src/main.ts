// Puts the workbench together.

import "../../explain/views/style.css";
import WARM_UP_PROGRAM from "../examples/pressure/pressure.c?raw";
import "./style.css";
import { byId, notify } from "./dom";
import { Editor } from "./editor/editor";
import { EngineClient } from "./engine/client";
import type { Reference, View } from "./engine/protocol";
import { messagesOf } from "./failure";
import { cachePanel } from "./panels/cache";
import { compilerOptions, compilerPanel } from "./panels/compiler";
import { displayPanel } from "./panels/display";
import { explainPanel, pipelinePanel } from "./panels/explain";
import { helpPanel } from "./panels/help";
import { instructionsPanel } from "./panels/instructions";
import { labPanel } from "./panels/lab";
import { memoryPanel } from "./panels/memory";
import { type Page, Panels } from "./panels/panel";
import { mountRegisters } from "./panels/registers";
import { settingsPanel } from "./panels/settings";
import { stackPanel } from "./panels/stack";
import { testsPanel } from "./panels/tests";
import { followLink, mountFileBar, mountProjectBar, saveOpenFile } from "./project/bars";
import { describeBuild } from "./project/build";
import { knownDisplay } from "./project/display";
import { EXAMPLES } from "./project/examples";
import { Workspace } from "./project/workspace";
import { mountConsoleBar, mountControls } from "./run/controls";
import { drawRaised, mountMessages } from "./run/messages";
import { Runner } from "./run/runner";

const WARM_UP_MILLISECONDS = 300;

async function start(checker: EngineClient, reference: Reference): Promise<void> {
  const workspace = new Workspace(EXAMPLES[0]);
  const editor: Editor = new Editor(byId("editor"), workspace, reference, (message) => drawRaised(message, runner));
  const runner: Runner = new Runner(byId("console"), {
    build: (isForStepping) => describeBuild(workspace, { isForStepping, showsDisplay: panels.current === display }),
    breakpoints: () => editor.breakpoints(),
    settleBreakpoints: (asked, settled) => editor.settleBreakpoints(asked, settled),
    wants: () => panels.current.wants?.() ?? {},
    drawDisplay: () => display.draw(),
  });
  const page: Page = { workspace, editor, runner, reference };
  const [display, options] = [displayPanel(page), compilerOptions(page)];
  const machinePanels = [instructionsPanel(page), memoryPanel(page), stackPanel(page), display, labPanel(page), cachePanel(page)];
  const compilerPanels = [compilerPanel, pipelinePanel, explainPanel].map((make) => make(page, options));
  const panels: Panels = new Panels(
    [...machinePanels, ...compilerPanels, testsPanel(page), helpPanel(page), settingsPanel(page)],
    () => void runner.look(false),
  );

  mountProjectBar(workspace, (name) => panels.open(name));
  mountFileBar(workspace);
  mountControls(runner, workspace, editor);
  mountConsoleBar(runner, workspace);
  mountMessages(runner, workspace, editor, checker);
  showViews(page, panels);

  workspace.edited.listen(() => runner.outdate());
  workspace.switched.listen(() => runner.abandon());
  workspace.changed.listen(() => panels.current.refresh?.());
  editor.breakpointsChanged.listen(() => void runner.sendBreakpoints());
  runner.wantsInput.listen((isPolling) => (isPolling && panels.current === display ? display.takeKeys() : runner.console.focus()));
  runner.started.listen(() => knownDisplay(workspace) && panels.current.name === "Instructions" && panels.open(display.name));
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    saveOpenFile(workspace);
  });

  if (!(await followLink(workspace))) workspace.resume();
  warmUp(checker);
  // Without a service worker, as over plain HTTP or in a private window, the page just needs the network to load.
  if (import.meta.env.PROD) navigator.serviceWorker?.register("service-worker.js").catch(() => {});
}

/** A browser compiles each function of the engine at its first call. This makes those calls before the user's first C. */
function warmUp(engine: EngineClient): void {
  const files = new Map([["warm.c", WARM_UP_PROGRAM]]);
  const program = { files: [...files.keys()], flags: [], typedFlags: "", arguments: "", typedInput: "" };
  setTimeout(() => engine.ask("check", { program }, files).catch(messagesOf), WARM_UP_MILLISECONDS);
}

/** Hands each view to the registers, the open panel and the editor, with the view from before the program last moved. */
function showViews({ runner, editor }: Page, panels: Panels): void {
  const showRegisters = mountRegisters(runner);
  let [earlier, latest]: (View | undefined)[] = [];
  runner.looked.listen((hasMoved) => {
    const { view, isUnderWay, isMoving } = runner;
    if (!isUnderWay && !isMoving) earlier = undefined;
    else if (hasMoved || view?.position !== latest?.position) earlier = latest;
    latest = view;
    showRegisters(view, earlier);
    panels.current.show?.(view, earlier);
    const next = isUnderWay && (hasMoved || runner.state !== "moving") ? (view?.place ?? null) : null;
    editor.mark({ next });
    const shown = next ?? (view?.hasEnded ? runner.messages[0]?.place : null);
    if (shown && hasMoved) editor.reveal(shown);
  });
  runner.changed.listen(() => runner.isUnderWay || editor.mark({ next: null }));
}

const checker = new EngineClient();
checker.ask("reference", {}).then(
  (reference) => start(checker, reference),
  (error: Error) => notify(`The workbench could not start: ${error.message}. It needs a browser of 2024 or later.`),
);
