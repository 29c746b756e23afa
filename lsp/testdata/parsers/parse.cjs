// Reads a JSON list of files, and prints for each what it means without its comments, or null if it does not parse.
const { extname } = require("node:path");
const { json } = require("node:stream/consumers");
const vm = require("node:vm");
const vue = require("@vue/compiler-sfc");
const svelte = require("svelte/compiler");
const ts = require("../../../editors/vscode/node_modules/typescript");

function parse(fileName, source) {
  const file = ts.createSourceFile(fileName, source, ts.ScriptTarget.Latest);
  if (file.parseDiagnostics.length > 0) throw new SyntaxError(fileName);
  return file;
}

function tree(node) {
  const children = [];
  ts.forEachChild(node, (child) => void children.push(tree(child)));
  return [node.kind, ts.isSourceFile(node) ? "" : node.text, node.operator, children];
}

function typed(fileName, source) {
  const file = parse(fileName, source);
  // The blanks of JSX count by rules of their own, so it is turned into calls.
  if (!fileName.endsWith("x")) return JSON.stringify(tree(file));
  return typed("a.js", ts.transpileModule(source, { fileName, compilerOptions: { jsx: "react", target: "esnext" } }).outputText);
}

function isTakenByNode(source) {
  return [() => vm.compileFunction(source), () => new vm.SourceTextModule(source)].some((compile) => {
    try {
      return compile();
    } catch {
      return false;
    }
  });
}

const script = (_, source) => isTakenByNode(source) + typed(/<\/\w*\s*>|\/\s*>/.test(source) ? "a.jsx" : "a.js", source);

// A browser shows a run of spaces as one, unless it is told otherwise.
const collapse = (source, code) => (/<pre|<textarea/.test(source) ? code : code.replace(/ +/g, " "));

function vueComponent(filename, source) {
  const { descriptor, errors } = vue.parse(source, { filename, templateParseOptions: { comments: false } });
  const parts = descriptor.customBlocks.concat(descriptor.styles).map((block) => block.content);
  for (const block of [descriptor.script, descriptor.scriptSetup].filter(Boolean)) {
    parts.push(typed(`a.${block.lang ?? "js"}`, block.content));
  }
  if (descriptor.template) {
    const { content, lang } = descriptor.template;
    const compiled = vue.compileTemplate({
      filename,
      id: "a",
      source: content,
      preprocessLang: lang,
      preprocessCustomRequire: require,
      compilerOptions: { comments: false },
    });
    errors.push(...compiled.errors);
    parts.push(collapse(source, typed("a.ts", compiled.code)));
  }
  if (errors.length > 0) throw errors[0];
  return JSON.stringify(parts);
}

const parsers = {
  ".ts": typed,
  ".tsx": typed,
  ".vue": vueComponent,
  ".svelte": (filename, source) => collapse(source, typed("a.js", svelte.compile(source, { filename, generate: "server" }).js.code)),
};

function meaning({ name, source }) {
  try {
    return (parsers[extname(name)] ?? script)(name, source.replace(/^\uFEFF/, ""));
  } catch {
    return null;
  }
}

json(process.stdin).then((files) => process.stdout.write(JSON.stringify(files.map(meaning))));
