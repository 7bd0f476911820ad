// The caches of the running program, and the shape of its data cache.

import { cachesView } from "../../../explain/views/caches.js";
import { html, note } from "../../../explain/views/elements.js";
import type { View } from "../engine/protocol";
import type { Page, Panel } from "./panel";
import { choice, withDefault } from "./setting";

export function cachePanel({ workspace }: Page): Panel {
  const hasOwn = (): boolean => workspace.setting("cacheBytes") !== "";
  const controls = html(
    "div",
    { class: "controls" },
    choice(workspace, "cacheBytes", "Data cache bytes", [["", "the CPU's own"], "64", "128", "256", "512", "1024", "4096", "16384", "65536"]),
    choice(workspace, "cacheLine", "Line bytes", ["4", "8", ["", "16"], "32", "64"], { applies: hasOwn }),
    choice(workspace, "cacheWays", "Ways", withDefault(["1", "2", "4", "8", "all"]), { applies: hasOwn }),
    choice(workspace, "cacheReplacement", "Replacement", withDefault(["lru", "fifo", "random"]), { applies: hasOwn }),
  );
  const holder = html("div", { class: "rows" });
  const show = (view: View | undefined, earlier: View | undefined): void => {
    if (view && !view.caches) return;
    const scrolled = holder.firstElementChild?.scrollTop ?? 0;
    const none = note("Choose the size of a data cache above, or a CPU that has caches in the Compiler panel. Then run or step the program.");
    holder.replaceChildren(view?.caches?.length ? cachesView(view.caches, earlier?.caches ?? []) : none);
    holder.firstElementChild!.scrollTop = scrolled;
  };
  return { name: "Cache", element: html("div", { class: "rows" }, controls, holder), wants: () => ({ caches: true }), show };
}
