// A project is some files and settings. This is the form in which one is stored, shared and started from.

import type { Contents } from "../engine/protocol";

/** The values of the page's controls, by name. A control that is at its default has no entry. */
export type Settings = Record<string, string>;

export interface Project {
  name: string;
  settings: Settings;
  files: Map<string, Contents>;
}

/** The version of the stored format and of links. */
export const FORMAT_VERSION = 1;
/** A browser stores about five million characters for a site. */
export const MAX_FILE_BYTES = 4 << 20;
export const MAX_FILES = 200;

export const toBase64 = (bytes: Uint8Array): string => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
export const fromBase64 = (text: string): Uint8Array<ArrayBuffer> => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));

/** Writes a file as a string: `t` and its text, or `b` and its bytes in Base64. */
export const encodeFile = (contents: Contents): string => (typeof contents === "string" ? `t${contents}` : `b${toBase64(contents)}`);
export const decodeFile = (text: string): Contents => (text.startsWith("b") ? fromBase64(text.slice(1)) : text.slice(1));

export const isSameFile = (one: Contents | undefined, other: Contents | undefined): boolean =>
  one !== undefined && other !== undefined && (one === other || encodeFile(one) === encodeFile(other));

export const hasSameFiles = (one: Project, other: Project): boolean =>
  one.files.size === other.files.size && [...one.files].every(([name, contents]) => isSameFile(contents, other.files.get(name)));

export const hasSameSettings = (one: Project, other: Project): boolean =>
  Object.keys({ ...one.settings, ...other.settings }).every((name) => one.settings[name] === other.settings[name]);

/** Says why a file cannot have this name, or nothing if it can. */
export function objectionToFileName(name: string): string {
  if (name.split("/").some((part) => ["", ".", ".."].includes(part))) return "A name cannot be empty, or have an empty part between slashes.";
  return /[\\"\p{Cc}]/u.test(name) ? "A name cannot hold a backslash or a quotation mark." : "";
}

/** Returns `name`, with a number before its extension if it is taken. */
export function freeName(name: string, isTaken: (name: string) => boolean): string {
  let free = name;
  for (let number = 2; isTaken(free); number++) free = name.replace(/(\.\w+)?$/, `-${number}$1`);
  return free;
}
