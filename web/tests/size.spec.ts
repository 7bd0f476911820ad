import { readFileSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "@playwright/test";

test("the whole site is at most 3 MB with gzip", () => {
  const entries = readdirSync(new URL("../../target/web", import.meta.url), { recursive: true, withFileTypes: true });
  const sizes = entries.filter((entry) => entry.isFile()).map((file) => gzipSync(readFileSync(`${file.parentPath}/${file.name}`)).length);
  const bytes = sizes.reduce((total, size) => total + size);
  console.log(`${(bytes / 1e6).toFixed(2)} MB`);
  expect(bytes).toBeLessThanOrEqual(3e6);
});
