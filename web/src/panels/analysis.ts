// Work for a panel that builds, and perhaps runs, the whole program. It has a worker of its own, so it can be abandoned.

import { html, note } from "../../../explain/views/elements.js";
import { EngineClient, Stopped } from "../engine/client";
import { messagesOf } from "../failure";
import { type Build, describeBuild } from "../project/build";
import { debounced } from "../signal";
import type { Page } from "./panel";

const TYPING_MILLISECONDS = 300;

const engine = new EngineClient();

export class Analysis {
  /** Does the work again if the program has changed since it was last done. */
  readonly refresh = (): void => (this.isOpen ? this.soon() : void this.run());
  private readonly soon = debounced(TYPING_MILLISECONDS, () => this.isOpen && void this.run());
  private done: unknown[] = [];
  isOpen = false;

  /** `work` draws into `holder`, and so does a failure. `detail` is anything else that the work depends on. */
  constructor(
    private readonly page: Page,
    private readonly holder: HTMLElement,
    private readonly work: (engine: EngineClient, build: Build) => Promise<void>,
    private readonly detail: () => unknown = () => undefined,
  ) {}

  readonly close = (): void => {
    this.isOpen = false;
    engine.stopIfBusyFor(0);
  };

  async run(): Promise<void> {
    this.isOpen = true;
    const build = describeBuild(this.page.workspace, { typedInput: this.page.runner.typedInput });
    const inputs = [JSON.stringify([build.program, this.detail()]), ...[...build.files].flat()];
    if (inputs.length === this.done.length && inputs.every((it, at) => it === this.done[at])) return;
    this.done = inputs;
    engine.stopIfBusyFor(0);
    this.holder.setAttribute("aria-busy", "true");
    try {
      await this.work(engine, build);
    } catch (error) {
      if (this.done === inputs) this.done = [];
      if (error instanceof Stopped) return;
      const messages = messagesOf(error).map(({ text }) => html("pre", {}, text));
      this.holder.replaceChildren(html("div", { class: "scroll run", tabindex: 0 }, note("There is nothing to show."), messages));
    }
    this.holder.removeAttribute("aria-busy");
  }
}
