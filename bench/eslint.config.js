// The lint rules for the peers: ESLint's recommended set.

import js from "@eslint/js";

export default [js.configs.recommended, { languageOptions: { globals: { console: "readonly" } } }];
