import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

export default defineConfig({
  ...tests,
  testDir: ".",
  testMatch: "*.bench.ts",
  outputDir: "../../target/web-tests",
  timeout: 0,
  workers: 1,
  webServer: { ...tests.webServer, cwd: ".." } as typeof tests.webServer,
});
