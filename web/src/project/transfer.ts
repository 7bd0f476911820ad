// Opening files from the user's computer, and saving them there.

import { html } from "../../../explain/views/elements.js";
import { notify } from "../dom";
import type { Contents } from "../engine/protocol";
import { languageOf, programFiles } from "./linking";
import { MAX_FILES, MAX_FILE_BYTES, isSameFile } from "./project";
import type { Workspace } from "./workspace";

/** Decodes UTF-8, or UTF-16 with a byte-order mark. */
const readText = (file: File): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(String(reader.result)), onerror: () => reject(reader.error) });
    reader.readAsText(file);
  });

/** A file that is no source keeps its exact bytes unless it is plain text. */
async function read(file: File): Promise<Contents> {
  if (file.size > MAX_FILE_BYTES) throw new Error(`\`${file.name}\` is larger than ${MAX_FILE_BYTES >> 20} MiB`);
  const text = await readText(file);
  const undecoded = text.indexOf("\ufffd");
  const isSource = languageOf(file.name) !== undefined || /\.(h|inc)$/i.test(file.name);
  if (!isSource) return undecoded < 0 && !text.includes("\0") ? text : new Uint8Array(await file.arrayBuffer());
  if (undecoded >= 0) {
    const line = text.slice(0, undecoded).split(/\r\n?|\n/).length;
    notify(`\`${file.name}\` is not UTF-8: line ${line} has the first character that became \ufffd. Retype those in strings, or save the file as UTF-8.`);
  }
  return text.replace(/\r\n?/g, "\n");
}

/** Adds files to the open project. If one would replace a different file, they become a new project instead. */
export async function openFiles(workspace: Workspace, chosen: File[]): Promise<void> {
  if (chosen.length === 0) return;
  const files = new Map<string, Contents>();
  try {
    if (chosen.length > MAX_FILES) throw new Error(`there are more than ${MAX_FILES} files`);
    for (const file of chosen) files.set(file.name.replace(/[\\"]/g, "_"), await read(file));
  } catch (error) {
    return notify(`Nothing was opened: ${(error as Error).message}.`);
  }
  const [first] = [...programFiles(files, "", ""), ...files.keys()];
  const existing = workspace.project.files;
  const clash = [...files].find(([name, contents]) => existing.has(name) && !isSameFile(contents, existing.get(name)));
  if (clash) {
    notify(`\`${workspace.project.name}\` has another \`${clash[0]}\`, so this one is in a new project.`);
    return workspace.adopt({ name: first.replace(/\.\w+$/, ""), settings: {}, files }, first);
  }
  for (const [name, contents] of files) workspace.write(name, contents);
  workspace.show(first);
}

export function download(name: string, contents: Contents): void {
  const url = URL.createObjectURL(new Blob([contents as BlobPart], { type: "application/octet-stream" }));
  html("a", { href: url, download: name.replace(/.*\//, "") }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
