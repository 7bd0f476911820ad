import { defineConfig } from "@playwright/test";
import { launchOptions } from "./browser";

const PORT = 4173;
/** The site is served below a path, as GitHub Pages serves it. */
const baseURL = `http://127.0.0.1:${PORT}/web/`;

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/web-tests",
  timeout: 90_000,
  expect: { timeout: 30_000 },
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  use: { baseURL, launchOptions, viewport: { width: 1440, height: 900 }, screenshot: "only-on-failure" },
  webServer: { command: `python3 -m http.server ${PORT} --bind 127.0.0.1 --directory ../target`, url: baseURL, stderr: "ignore" },
});
