// Packs the extension for this platform: node package.mjs OUTPUT_FOLDER VERSION SERVER [FILE_BESIDE_IT...]
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";

const [folder, version, ...files] = process.argv.slice(2);
if (files.length === 0) {
  console.error("usage: node package.mjs OUTPUT_FOLDER VERSION SERVER [FILE_BESIDE_IT...]");
  process.exit(2);
}

const server = join(import.meta.dirname, "server");
rmSync(server, { recursive: true, force: true });
mkdirSync(server);
for (const file of files) {
  copyFileSync(file, join(server, basename(file)));
}

const target = `${process.platform}-${process.arch}`;
mkdirSync(folder, { recursive: true });
await createVSIX({
  cwd: import.meta.dirname,
  packagePath: resolve(folder, `vyred-${version}-${target}.vsix`),
  version,
  updatePackageJson: false,
  target,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
