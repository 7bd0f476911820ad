// The settings of the bitmap display, which games usually give in a comment at their top.

import type { Workspace } from "./workspace";

export interface DisplaySettings {
  width: number;
  height: number;
  unitWidth: number;
  unitHeight: number;
  address: number;
}

export const DEFAULT_DISPLAY: DisplaySettings = { width: 512, height: 256, unitWidth: 1, unitHeight: 1, address: 0x10010000 };
const MAX_SIDE = 4096;

/** Writes settings as `--display` takes them. */
export const displayText = ({ width, height, unitWidth, unitHeight, address }: DisplaySettings): string =>
  `${width}x${height}:${unitWidth}x${unitHeight}@0x${address.toString(16)}`;

function checked(settings: DisplaySettings): DisplaySettings | undefined {
  const { width, height, unitWidth, unitHeight, address } = settings;
  const fits = (side: number, unit: number): boolean => side > 0 && side <= MAX_SIDE && side % unit === 0;
  return fits(width, unitWidth) && fits(height, unitHeight) && address % 4 === 0 ? settings : undefined;
}

function fromFlag(text: string): DisplaySettings | undefined {
  const found = text.match(/^(\d+)x(\d+)(?::(\d+)(?:x(\d+))?)?(?:@(\w+))?/);
  if (!found) return undefined;
  const [, width, height, unitWidth = 1, unitHeight = unitWidth, address = DEFAULT_DISPLAY.address] = found;
  return checked({ width: +width, height: +height, unitWidth: +unitWidth, unitHeight: +unitHeight, address: +address });
}

/** Reads lines such as `# Unit width in pixels: 8`, which name the fields of MARS's window. */
function fromComments(text: string): DisplaySettings | undefined {
  const field = (name: string, value = "\\d+"): number => Number(text.match(new RegExp(`${name}[^\\d\\n]{0,40}(${value})`, "i"))?.[1]);
  const [unitWidth, unitHeight] = [field("unit width") || 1, field("unit height") || 1];
  const address = field("base address", "0x[\\da-f]{8}") || DEFAULT_DISPLAY.address;
  return checked({ width: field("display width"), height: field("display height"), unitWidth, unitHeight, address });
}

/** Each program of a project has its own display. */
export const displaySetting = (workspace: Workspace): string => `display ${workspace.programFiles()[0]}`;

/** Returns the settings that the user chose, or else those that the flags or the program's comments give. */
export function knownDisplay(workspace: Workspace): DisplaySettings | undefined {
  const flagIn = (text: string): DisplaySettings | undefined => fromFlag(text.match(/--display[ =](\S+)/)?.[1] ?? "");
  const text = workspace.programFiles().map((name) => workspace.text(name) ?? "").join("\n");
  return fromFlag(workspace.setting(displaySetting(workspace))) ?? flagIn(workspace.setting("flags")) ?? flagIn(text) ?? fromComments(text);
}
