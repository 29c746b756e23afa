import type { TextDocumentFilter } from "vscode-languageclient/node";
import { decodedScheme } from "./protocol";

const languages = [
  "javascript",
  "javascriptreact",
  "typescript",
  "typescriptreact",
  "json",
  "jsonc",
  "python",
  "go",
  "rust",
  "java",
  "php",
  "html",
  "vue",
  "svelte",
];

/** The documents that the server is shown. Other schemes, such as git:, would repeat a file's findings. */
export const scannedDocuments: TextDocumentFilter[] = [
  ...languages.flatMap((language) => [
    { scheme: "file", language },
    { scheme: "untitled", language },
  ]),
  // VS Code has no language for these until an extension brings one.
  { scheme: "file", pattern: "**/*.{vue,svelte,pth,json5}" },
  { scheme: decodedScheme },
];
