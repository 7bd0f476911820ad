// The bar of projects at the top of the page, and the bar of files above the editor.

import { html } from "../../../explain/views/elements.js";
import { type Option, arrowKeys, askForName, button, byId, confirmed, input, labelled, notify, redraw, select, setOptions } from "../dom";
import { EXAMPLES } from "./examples";
import { LINK_START, fromFragment, toFragment } from "./link";
import { extensionOf, languageOf } from "./linking";
import { freeName, objectionToFileName } from "./project";
import { hasUnsavedWork, listProjects } from "./storage";
import { download, openFiles } from "./transfer";
import type { Workspace } from "./workspace";

const LANGUAGES: Option[] = [["s", "Assembly"], ["c", "C"], ["ml", "MinCaml"], ["tac", "Three-address code"]];

const forgetLink = (): void => history.replaceState(null, "", location.pathname + location.search);

/** Opens the project in the page's address, if there is one, and tells whether it did. */
export async function followLink(workspace: Workspace): Promise<boolean> {
  if (!location.hash.startsWith(LINK_START)) return false;
  try {
    workspace.adopt(...(await fromFragment(location.hash)));
    return true;
  } catch (error) {
    notify(`The link cannot be opened: ${(error as Error).message}. Your own work is untouched.`);
    return false;
  } finally {
    forgetLink();
  }
}

async function share(workspace: Workspace): Promise<void> {
  history.replaceState(null, "", await toFragment(workspace.project, workspace.openFile));
  const link = input({ "aria-label": "Link", readonly: "", value: location.href });
  const isCopied = await navigator.clipboard?.writeText(link.value).then(() => true, () => false);
  notify(isCopied ? "This link to the project has been copied:" : "Copy this link to the project:", link);
  link.select();
}

export function saveOpenFile({ openFile, project }: Workspace): void {
  const contents = project.files.get(openFile);
  if (contents !== undefined) download(openFile, contents);
}

export function mountProjectBar(workspace: Workspace, showPanel: (name: string) => void): void {
  const projects = select("Project", [], "", (id) => workspace.open(id));
  const examples = select("Examples", [["", "Examples…"], ...EXAMPLES.map(({ name }) => name)], "", (name) => {
    const example = EXAMPLES.find((it) => it.name === name);
    examples.value = "";
    if (!example) return;
    workspace.adopt(example);
    showPanel(example.panel);
  });
  // On a closed list an arrow key would choose, and so open, the first example each time.
  examples.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && "showPicker" in examples && (event.preventDefault(), examples.showPicker()));
  const picker = input({ type: "file", multiple: "", hidden: "" });
  picker.addEventListener("change", () => void openFiles(workspace, [...(picker.files ?? [])]).then(() => (picker.value = "")));
  const create = (): void => workspace.create({ name: "Untitled", settings: {}, files: new Map([["main.s", ""]]) });
  const rename = async (): Promise<void> => {
    const name = await askForName("Rename the project", workspace.project.name, () => "");
    if (name) workspace.renameProject(name);
  };
  const remove = async (): Promise<void> => {
    const [id, question] = [workspace.id, html("p", {}, `${workspace.project.name} and its files will be lost.`)];
    if ((await confirmed("Delete the project?", "Delete", question)) && id === workspace.id) workspace.removeProject();
  };
  const unsaved = html("strong", { class: "bad", role: "alert" });
  byId("projects").append(
    projects,
    button("New", "Start an empty project", create, { "aria-label": "New project" }),
    button("Rename", "Rename this project", rename, { "aria-label": "Rename project" }),
    button("Delete", "Delete this project", remove, { "aria-label": "Delete project" }),
    examples,
    button("Open", "Add files from your computer", () => picker.click()),
    button("Save", "Download the open file (Ctrl+S)", () => saveOpenFile(workspace)),
    button("Share", "Make a link that holds this project", () => void share(workspace)),
    unsaved,
    picker,
  );

  workspace.changed.listen(() => {
    setOptions(projects, listProjects(), workspace.id);
    document.title = `${workspace.project.name} · mipskit workbench`;
    unsaved.textContent = hasUnsavedWork() ? "The browser's storage is full or blocked, so your latest work is not kept. Save it, or delete a project." : "";
  });
  // The address must not go on holding an old copy of the project, which a reload would open.
  for (const signal of [workspace.edited, workspace.switched]) signal.listen(() => location.hash && forgetLink());
  addEventListener("hashchange", () => void followLink(workspace));
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  const drop = (event: DragEvent): void => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    void openFiles(workspace, [...event.dataTransfer.files]);
  };
  addEventListener("drop", drop, { capture: true });
}

/** Gives the open file another extension, and so another language. */
export function changeLanguage(workspace: Workspace, extension: string): void {
  const name = `${workspace.openFile.replace(/\.\w+$/, "")}.${extension}`;
  if (name !== workspace.openFile) workspace.renameFile(workspace.openFile, freeName(name, (it) => workspace.project.files.has(it)));
}

export function mountFileBar(workspace: Workspace): void {
  const has = (name: string): boolean => workspace.project.files.has(name);
  const objection = (own: string) => (name: string): string =>
    name !== own && has(name) ? "The project has a file of this name." : objectionToFileName(name);
  const add = async (): Promise<void> => {
    const name = await askForName("Add a file", freeName(`helper.${extensionOf(workspace.openFile) || "s"}`, has), objection(""));
    if (!name || has(name)) return;
    workspace.write(name, "");
    workspace.show(name);
  };
  const rename = async (): Promise<void> => {
    const old = workspace.openFile;
    const name = await askForName("Rename the file", old, objection(old));
    if (name && has(old) && !has(name)) workspace.renameFile(old, name);
  };
  const remove = async (): Promise<void> => {
    const name = workspace.openFile;
    if (await confirmed("Delete the file?", "Delete", html("p", {}, `${name} will be lost.`))) workspace.write(name, undefined);
  };
  const tabs = html("nav", { role: "tablist", "aria-label": "Files" });
  arrowKeys(tabs, "button", 1, (tab) => tab.click());
  const language = select("Language", LANGUAGES, "s", (extension) => changeLanguage(workspace, extension));
  byId("files").append(
    tabs,
    html(
      "div",
      { class: "row" },
      labelled(language),
      button("Add", "Add an empty file", add, { "aria-label": "Add file" }),
      button("Rename", "Rename the open file", rename, { "aria-label": "Rename file" }),
      button("Delete", "Delete the open file", remove, { "aria-label": "Delete file" }),
    ),
  );
  workspace.changed.listen(() => {
    const { openFile, project } = workspace;
    const tab = (name: string): HTMLElement => {
      const attributes = { role: "tab", "aria-selected": name === openFile, tabindex: name === openFile ? 0 : -1, "data-key": name };
      return html("button", { ...attributes, onclick: () => workspace.show(name) }, name);
    };
    redraw(tabs, [...project.files.keys()].sort().map(tab));
    setOptions(language, LANGUAGES, languageOf(openFile) === "assembly" ? "s" : extensionOf(openFile));
  });
}
