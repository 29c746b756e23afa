import * as vscode from "vscode";
import {
  type LanguageClient,
  SemanticTokensDeltaRequest,
  SemanticTokensRangeRequest,
  SemanticTokensRequest,
} from "vscode-languageclient/node";
import { codeDocuments } from "./languages";
import { decodedScheme } from "./protocol";
import type { Server } from "./server";

/**
 * Registers semantic tokens for the documents that the setting names, and for no others. VS Code takes
 * them from one provider, and a provider that matches a document wins even if it then answers nothing.
 */
export function supplyColours(server: Server): vscode.Disposable {
  let registration: vscode.Disposable | undefined;
  let registered: { client: LanguageClient | undefined; key: string } | undefined;

  function update(): void {
    const { client } = server;
    const selector = colouredDocuments();
    const key = JSON.stringify(selector);
    if (registered && registered.client === client && registered.key === key) {
      return;
    }
    registration?.dispose();
    registration = client && selector.length > 0 ? register(client, selector) : undefined;
    registered = { client, key };
  }

  return vscode.Disposable.from(
    new vscode.Disposable(() => void registration?.dispose()),
    server.onDidChangeState(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.workspace.onDidSaveTextDocument(update),
    vscode.workspace.onDidChangeConfiguration(update),
  );
}

function colouredDocuments(): vscode.DocumentFilter[] {
  const code = codeDocuments as vscode.DocumentFilter[];
  switch (vscode.workspace.getConfiguration("vyred").get<string>("semanticTokens")) {
    case "never":
      return [];
    case "always":
      return code;
    default:
      return [
        { scheme: decodedScheme },
        ...vscode.window.visibleTextEditors
          .map((editor) => editor.document)
          .filter((document) => (vscode.languages.match(code, document) || isFlagged(document)) && hasNoColours(document))
          .map(({ uri }) => ({ scheme: uri.scheme, pattern: uri.fsPath })),
      ];
  }
}

function isFlagged({ uri }: vscode.TextDocument): boolean {
  return vscode.languages.getDiagnostics(uri).some(({ source }) => source === "vyred");
}

/** One long line in a readable file does not count: the rest of it keeps its richer colours. */
function hasNoColours(document: vscode.TextDocument): boolean {
  if (document.languageId === "plaintext") {
    return true;
  }
  const limit = vscode.workspace.getConfiguration("editor", document).get("maxTokenizationLineLength", 20000);
  const size = document.offsetAt(new vscode.Position(document.lineCount, 0));
  let untokenized = 0;
  for (let line = 0, start = 0; line < document.lineCount && size >= limit; line++) {
    const end = document.offsetAt(new vscode.Position(line + 1, 0));
    untokenized += end - start >= limit ? end - start : 0;
    start = end;
  }
  return untokenized > size / 2;
}

function register(client: LanguageClient, selector: vscode.DocumentFilter[]): vscode.Disposable | undefined {
  const names = client.initializeResult?.capabilities.semanticTokensProvider?.legend;
  if (!names) {
    return undefined;
  }
  const legend = new vscode.SemanticTokensLegend(names.tokenTypes, names.tokenModifiers);
  const { code2ProtocolConverter: toServer, protocol2CodeConverter: fromServer } = client;
  const full: vscode.DocumentSemanticTokensProvider = {
    async provideDocumentSemanticTokens(document, token) {
      const params = { textDocument: toServer.asTextDocumentIdentifier(document) };
      return fromServer.asSemanticTokens(await client.sendRequest(SemanticTokensRequest.type, params, token), token);
    },
    async provideDocumentSemanticTokensEdits(document, previousResultId, token) {
      const params = { textDocument: toServer.asTextDocumentIdentifier(document), previousResultId };
      const result = await client.sendRequest(SemanticTokensDeltaRequest.type, params, token);
      return result && "edits" in result ? fromServer.asSemanticTokensEdits(result, token) : fromServer.asSemanticTokens(result, token);
    },
  };
  const partial: vscode.DocumentRangeSemanticTokensProvider = {
    async provideDocumentRangeSemanticTokens(document, range, token) {
      const params = { textDocument: toServer.asTextDocumentIdentifier(document), range: toServer.asRange(range) };
      return fromServer.asSemanticTokens(await client.sendRequest(SemanticTokensRangeRequest.type, params, token), token);
    },
  };
  return vscode.Disposable.from(
    vscode.languages.registerDocumentSemanticTokensProvider(selector, full, legend),
    vscode.languages.registerDocumentRangeSemanticTokensProvider(selector, partial, legend),
  );
}
