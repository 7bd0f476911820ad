// Projects in the browser's local storage.
//
// `mipskit/1/ID` holds a project's name and settings, and `mipskit/1/ID/NAME` holds one of its files. Each change is
// written at once, and only to its own key, so two tabs that change different files lose nothing.

import type { Contents } from "../engine/protocol";
import { FORMAT_VERSION, type Project, decodeFile, encodeFile } from "./project";

const PREFIX = `mipskit/${FORMAT_VERSION}/`;

/** What the browser has refused to store, by key. It stays readable for as long as the page is open. */
const unsaved = new Map<string, string | null>();

export const hasUnsavedWork = (): boolean => unsaved.size > 0;

/** A browser may deny a page its storage altogether. */
function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const read = (key: string): string | undefined =>
  (unsaved.has(key) ? unsaved.get(key) : attempt(() => localStorage.getItem(PREFIX + key))) ?? undefined;

/** Stores a value, or removes it if it is null. What was refused earlier is tried again, since there may be room now. */
function write(key: string, value: string | null): void {
  unsaved.delete(key);
  for (const [each, text] of [[key, value] as const, ...unsaved]) {
    unsaved.set(each, text);
    attempt(() => {
      if (text === null) localStorage.removeItem(PREFIX + each);
      else localStorage.setItem(PREFIX + each, text);
      unsaved.delete(each);
    });
  }
}

function keys(): string[] {
  const stored = (attempt(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(PREFIX));
  const all = new Set([...stored.map((key) => key.slice(PREFIX.length)), ...unsaved.keys()]);
  return [...all].filter((key) => unsaved.get(key) !== null).sort();
}

/** A heading that is missing or damaged does not hide the project's files. */
function readHeading(id: string): Omit<Project, "files"> {
  const heading = attempt(() => JSON.parse(read(id) ?? "")) as Partial<Project> | undefined;
  return { name: String(heading?.name ?? "Untitled"), settings: { ...heading?.settings } };
}

/** Returns the id and the name of each project, the oldest first. */
export const listProjects = (): [id: string, name: string][] =>
  [...new Set(keys().map((key) => key.split("/")[0]))].map((id) => [id, readHeading(id).name]);

export function readProject(id: string): Project {
  const own = keys().filter((key) => key.startsWith(`${id}/`));
  return { ...readHeading(id), files: new Map(own.map((key) => [key.slice(id.length + 1), decodeFile(read(key) ?? "")])) };
}

export const writeHeading = (id: string, { name, settings }: Project): void => write(id, JSON.stringify({ name, settings }));

export const writeFile = (id: string, name: string, contents: Contents | undefined): void =>
  write(`${id}/${name}`, contents === undefined ? null : encodeFile(contents));

/** Stores a new project, and returns its id. */
export function addProject(project: Project): string {
  const id = `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;
  writeHeading(id, project);
  for (const [name, contents] of project.files) writeFile(id, name, contents);
  return id;
}

export function removeProject(id: string): void {
  for (const key of keys()) if (key.split("/")[0] === id) write(key, null);
}

/** Reads a small choice, such as the open file. A tab keeps its own, and a new tab starts from the latest. */
export const recall = (name: string): string | undefined =>
  attempt(() => sessionStorage.getItem(`mipskit-${name}`) ?? localStorage.getItem(`mipskit-${name}`)) ?? undefined;

export const remember = (name: string, value: string): void =>
  attempt(() => [sessionStorage, localStorage].forEach((storage) => storage.setItem(`mipskit-${name}`, value)));
