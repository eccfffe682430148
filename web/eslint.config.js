import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { curly: ["error", "multi-line"] } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
