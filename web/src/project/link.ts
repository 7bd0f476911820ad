// A link that holds a whole project: `#project=` and then its JSON, compressed, in the Base64 that addresses allow.
// A browser sends no server the part after `#`.

import { FORMAT_VERSION, MAX_FILES, MAX_FILE_BYTES, type Project, decodeFile, encodeFile, fromBase64, objectionToFileName, toBase64 } from "./project";

export const LINK_START = "#project=";
const MAX_JSON_BYTES = 2 * MAX_FILE_BYTES;

export async function toFragment({ name, settings, files }: Project, open: string): Promise<string> {
  const json = JSON.stringify({ version: FORMAT_VERSION, name, open, settings, files: [...files].map(([file, it]) => [file, encodeFile(it)]) });
  const packed = await new Response(new Blob([json]).stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  return LINK_START + toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Returns the project in a link and its open file, or throws an error that says what is wrong with the link. */
export async function fromFragment(fragment: string): Promise<[Project, string]> {
  const { version, name, open, settings, files } = await unpack(fragment);
  if (version !== FORMAT_VERSION) throw new Error("it was made by a later version of the workbench");
  const isPair = (pair: unknown): pair is [string, string] => Array.isArray(pair) && pair.length === 2 && pair.every((it) => typeof it === "string");
  const entries = Object.entries(settings ?? {});
  if (!Array.isArray(files) || !files.every(isPair) || !entries.every(isPair) || files.some(([file]) => objectionToFileName(file))) {
    throw new Error("it does not hold a project");
  }
  if (files.length > MAX_FILES) throw new Error(`it holds more than ${MAX_FILES} files`);
  const contents = new Map(files.map(([file, text]) => [file, decodeFile(text)]));
  return [{ name: String(name).slice(0, 120), settings: Object.fromEntries(entries), files: contents }, String(open)];
}

async function unpack(fragment: string): Promise<Record<string, unknown>> {
  let bytes = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, controller) => ((bytes += chunk.length) > MAX_JSON_BYTES ? controller.error() : controller.enqueue(chunk)),
  });
  try {
    // A link that was copied from a sentence may end with its punctuation.
    const base64 = fragment.slice(LINK_START.length).match(/^[\w-]*/)![0].replaceAll("-", "+").replaceAll("_", "/");
    const stream = new Blob([fromBase64(base64)]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
    return { ...(await new Response(stream).json()) };
  } catch {
    throw new Error(bytes > MAX_JSON_BYTES ? `it holds more than ${MAX_JSON_BYTES >> 20} MiB` : "it is damaged, or has been cut short");
  }
}
