// ESLint's recommended rules, and no way for a name or a line of chat to become markup. Paths are from the repository's root.

import js from "@eslint/js";
import globals from "globals";

const asMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }));

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["server/web/**"], rules: { "no-restricted-properties": ["error", ...asMarkup] } },
  { files: ["tests/browser/**"], languageOptions: { globals: globals.node } },
];
