// From a project's settings to the flags and files of a build.

import type { Files, Program } from "../engine/protocol";
import { DEFAULT_DISPLAY, displayText, knownDisplay } from "./display";
import type { Workspace } from "./workspace";

/** The CPU file that the Cache panel's settings become. */
const CACHE_FILE = ".cache-panel.toml";

export interface Purpose {
  /** C and MinCaml are not optimised, unless the user has chosen a level, so that lines and variables can be followed. */
  isForStepping?: boolean;
  /** The display's memory is mapped even if the program names no settings. */
  showsDisplay?: boolean;
  typedInput?: string;
}

export interface Build {
  program: Program;
  files: Files;
}

export function describeBuild(workspace: Workspace, { isForStepping, showsDisplay, typedInput = "" }: Purpose): Build {
  const files = new Map(workspace.project.files);
  const flag = (name: string): string[] => (workspace.setting(name) ? [`--${name}=${workspace.setting(name)}`] : []);
  const level = workspace.setting("level") || (isForStepping ? "0" : "2");
  const display = knownDisplay(workspace) ?? (showsDisplay ? DEFAULT_DISPLAY : undefined);
  const flags = [
    `-O${level}`,
    ...(level === "0" && isForStepping ? ["-g"] : []),
    ...(workspace.setting("backend") ? flag("backend") : ["allocator", "spill", "regs"].flatMap(flag)),
    ...["check", "dialect", "cpu"].flatMap(flag),
    ...(display ? [`--display=${displayText(display)}`] : []),
  ];
  if (workspace.setting("cacheBytes")) {
    files.set(CACHE_FILE, cacheFile(workspace));
    flags.push(`--cpu=${CACHE_FILE}`);
  }
  const typed = { typedFlags: workspace.setting("flags"), arguments: workspace.setting("arguments"), typedInput };
  return { program: { files: workspace.programFiles(), flags, ...typed }, files };
}

function cacheFile(workspace: Workspace): string {
  const ways = workspace.setting("cacheWays") || "1";
  return [
    `base = ${JSON.stringify(workspace.setting("cpu") || "classic")}`,
    "[dcache]",
    `bytes = ${Number(workspace.setting("cacheBytes"))}`,
    `line-bytes = ${Number(workspace.setting("cacheLine") || 16)}`,
    `ways = ${ways === "all" ? '"all"' : Number(ways)}`,
    `replacement = ${JSON.stringify(workspace.setting("cacheReplacement") || "lru")}`,
  ].join("\n");
}
