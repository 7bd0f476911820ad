// The programs to start from. Each is a folder in `web/examples`.

import type { Project, Settings } from "./project";

const TEXTS = import.meta.glob<string>("../../examples/*/*", { query: "?raw", import: "default", eager: true });

export interface Example extends Project {
  /** The panel that shows it best. */
  panel: string;
}

function example(folder: string, name: string, panel: string, settings: Settings = {}): Example {
  const start = `../../examples/${folder}/`;
  const own = Object.entries(TEXTS).filter(([path]) => path.startsWith(start));
  return { name, panel, settings, files: new Map(own.map(([path, text]) => [path.slice(start.length), text])) };
}

export const EXAMPLES: Example[] = [
  example("hello", "Hello, world", "Instructions"),
  example("sum", "Reading numbers", "Memory"),
  example("factorial", "Recursion and the stack", "Stack"),
  example("convention", "A broken calling convention", "Stack"),
  example("tested", "A function with tests", "Tests"),
  example("snake", "A game on the display", "Display"),
  example("keypad", "Digital Lab Sim", "Lab Sim"),
  example("rows", "Rows, columns and the cache", "Cache", { cacheBytes: "256" }),
  example("mixed", "C that calls assembly", "Instructions"),
  example("pressure", "C under register pressure", "Compiler", { regs: "6" }),
  example("closures", "Closures in MinCaml", "Compiler"),
];
