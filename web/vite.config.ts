import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Plugin, defineConfig } from "vite";

/** Writes the service worker with the list of the site's files. A new build changes its text, so browsers update. */
const serviceWorker: Plugin = {
  name: "service-worker",
  enforce: "post",
  generateBundle(_, bundle) {
    const hash = createHash("sha256");
    for (const file of Object.values(bundle)) hash.update(file.type === "chunk" ? file.code : file.source);
    const build = { version: hash.digest("hex").slice(0, 16), files: ["./", "icon.svg", ...Object.keys(bundle)] };
    const template = readFileSync(new URL("src/service-worker.js", import.meta.url), "utf8");
    this.emitFile({ type: "asset", fileName: "service-worker.js", source: `const BUILD = ${JSON.stringify(build)};\n${template}` });
  },
};

export default defineConfig({
  // The site works under any path, as GitHub Pages needs.
  base: "./",
  build: { outDir: "../target/web", emptyOutDir: true, target: "es2022", chunkSizeWarningLimit: 1000 },
  worker: { format: "es" },
  plugins: [serviceWorker],
});
