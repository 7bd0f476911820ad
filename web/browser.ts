// How the tests and the benchmark start Chromium.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { LaunchOptions } from "@playwright/test";

const folders = (process.env.PATH ?? "").split(delimiter);
const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name)));

/** The browser is the one that `CHROMIUM` names, or else the first on the path, or else Playwright's own. */
export const launchOptions: LaunchOptions = { executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) };
