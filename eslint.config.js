import js from "@eslint/js";
import globals from "globals";

export default [
  // The listed views are older than the linter.
  { ignores: ["target/", "src/explain/page/{code,colouring,elements,flow,layers,main,pipeline,stack}.js"] },
  js.configs.recommended,
  { files: ["src/**/*.js"], languageOptions: { globals: globals.browser } },
];
