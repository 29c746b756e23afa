import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { archiveScheme, entryRequest } from "./protocol";
import type { Server } from "./server";

/** Shows the entries of archives as documents, which VS Code makes read-only. They never reach the disk. */
export function supplyEntries(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const read = async (client: LanguageClient, uri: vscode.Uri, token: vscode.CancellationToken): Promise<string> =>
    (await client.sendRequest(entryRequest, { uri: uri.toString() }, token)).text;

  /** Has the open entries read again, of one archive or of all. */
  function refresh(archive?: vscode.Uri): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === archiveScheme && (!archive || uri.path.startsWith(`${archive.path}!/`))) {
        changed.fire(uri);
      }
    }
  }

  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(archiveScheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri, token) => (server.client ? read(server.client, uri, token) : "vyred: The server is not running."),
    }),
    // VS Code brings back its tabs before the server has started.
    server.onDidChangeState(() => {
      if (server.client) {
        refresh();
      }
    }),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      uris.filter(({ scheme }) => scheme === "file").forEach(refresh);
    }),
  );
}
