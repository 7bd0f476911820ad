import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  // The listed views are older than the linter.
  { ignores: ["target/", "explain/views/{code,colouring,elements,explanation,flow,layers,pipeline,stack}.js"] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  { files: ["explain/**/*.js", "web/src/**/*.js"], languageOptions: { globals: globals.browser } },
];
