// The project that this tab has open, kept in step with the storage and so with other tabs.

import type { Contents } from "../engine/protocol";
import { Signal } from "../signal";
import { programFiles } from "./linking";
import { type Project, freeName, hasSameFiles, hasSameSettings } from "./project";
import * as storage from "./storage";

export class Workspace {
  id = "";
  project: Project = { name: "", settings: {}, files: new Map() };
  /** The file in the editor. */
  openFile = "";
  /** Another project has been opened. */
  readonly switched = new Signal();
  /** A file or a setting has changed, here or in another tab. */
  readonly edited = new Signal();
  /** Anything has changed, even just the open file or a name. */
  readonly changed = new Signal();
  /** A file has its new name, and is about to lose its old one. */
  readonly renamed = new Signal<[name: string, newName: string]>();
  /** The file that last led the program, which still does while a helper is being edited. */
  private leadFile = "";

  /** `fallback` is opened when there is no other project. */
  constructor(private readonly fallback: Project) {
    // A tab that was frozen in the background has missed the events of other tabs.
    for (const event of ["storage", "pageshow", "focus"]) addEventListener(event, () => this.reload());
    addEventListener("beforeunload", (event) => storage.hasUnsavedWork() && event.preventDefault());
  }

  /** Opens the project that was open last. */
  resume(): void {
    const ids = storage.listProjects().map(([id]) => id);
    const id = ids.find((it) => it === storage.recall("project")) ?? ids.at(-1);
    this.open(id ?? storage.addProject(this.fallback), storage.recall("file"));
  }

  open(id: string, file?: string): void {
    [this.id, this.project, this.leadFile] = [id, storage.readProject(id), ""];
    storage.remember("project", id);
    this.chooseFile(file);
    this.switched.emit();
    this.changed.emit();
  }

  /** Opens `project` as a new one, unless an exact copy is stored already. Nothing is ever overwritten. */
  adopt(project: Project, file?: string): void {
    const stored = storage.listProjects();
    const isCopy = (other: Project): boolean => hasSameFiles(project, other) && hasSameSettings(project, other);
    const copy = stored.find(([id]) => isCopy(storage.readProject(id)));
    if (copy) this.open(copy[0], file);
    else this.create(project, file);
  }

  create(project: Project, file?: string): void {
    const name = freeName(project.name, (it) => storage.listProjects().some(([, taken]) => taken === it));
    this.open(storage.addProject({ ...project, name }), file);
  }

  removeProject(): void {
    storage.removeProject(this.id);
    this.resume();
  }

  renameProject(name: string): void {
    this.project.name = name;
    storage.writeHeading(this.id, this.project);
    this.changed.emit();
  }

  show(file: string): void {
    if (file === this.openFile || !this.project.files.has(file)) return;
    this.chooseFile(file);
    this.changed.emit();
  }

  /** Stores a file, or removes it if `contents` is missing. */
  write(name: string, contents: Contents | undefined): void {
    if (contents === undefined) this.project.files.delete(name);
    else this.project.files.set(name, contents);
    storage.writeFile(this.id, name, contents);
    this.noteEdit();
  }

  renameFile(name: string, newName: string): void {
    const contents = this.project.files.get(name);
    this.write(newName, contents);
    this.renamed.emit(name, newName);
    this.write(name, undefined);
  }

  setting(name: string): string {
    return this.project.settings[name] ?? "";
  }

  /** Changes a setting. One that only changes what is shown leaves a run as it is. */
  set(name: string, value: string, affectsRun = true): void {
    if (value) this.project.settings[name] = value;
    else delete this.project.settings[name];
    storage.writeHeading(this.id, this.project);
    if (affectsRun) this.edited.emit();
    this.changed.emit();
  }

  text(name: string): string | undefined {
    const contents = this.project.files.get(name);
    return typeof contents === "string" ? contents : undefined;
  }

  /** Returns the files to link, with the one that has the program's start first. */
  programFiles(): string[] {
    const chosen = this.setting("files").split(",").map((name) => name.trim()).filter(Boolean);
    const files = chosen.length > 0 ? chosen : programFiles(this.project.files, this.openFile, this.leadFile);
    this.leadFile = files[0] ?? "";
    return files;
  }

  private chooseFile(wanted: string | undefined): void {
    const { files } = this.project;
    this.openFile = wanted !== undefined && files.has(wanted) ? wanted : (programFiles(files, "", "")[0] ?? [...files.keys()][0] ?? "");
    storage.remember("file", this.openFile);
  }

  private noteEdit(): void {
    if (!this.project.files.has(this.openFile)) this.chooseFile(undefined);
    this.edited.emit();
    this.changed.emit();
  }

  private reload(): void {
    if (!this.id) return;
    if (!storage.listProjects().some(([id]) => id === this.id)) return this.resume();
    const [before, now] = [this.project, storage.readProject(this.id)];
    this.project = now;
    if (hasSameFiles(before, now) && hasSameSettings(before, now)) this.changed.emit();
    else this.noteEdit();
  }
}
