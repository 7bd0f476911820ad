// Controls that stand for a project's settings.

import { type Option, input, labelled, select, setOptions } from "../dom";
import type { Workspace } from "../project/workspace";

interface Manner {
  /** The control is disabled while this is false. */
  applies?(): boolean;
  affectsRun?: boolean;
}

/** The option whose value is empty is the default. */
export function choice(workspace: Workspace, setting: string, name: string, options: Option[], { applies, affectsRun }: Manner = {}): HTMLElement {
  const control = select(name, options, "", (value) => workspace.set(setting, value, affectsRun));
  workspace.changed.listen(() => {
    setOptions(control, options, workspace.setting(setting));
    control.disabled = applies?.() === false;
  });
  return labelled(control);
}

/** Makes the first of `values` the default. */
export const withDefault = ([first, ...others]: string[]): Option[] => [["", first], ...others];

export function text(workspace: Workspace, setting: string, name: string, placeholder: string): HTMLElement {
  const control = input({ "aria-label": name, placeholder, size: 30, oninput: () => workspace.set(setting, control.value) });
  workspace.changed.listen(() => control.value === workspace.setting(setting) || (control.value = workspace.setting(setting)));
  return labelled(control);
}
