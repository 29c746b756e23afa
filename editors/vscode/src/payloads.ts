import { posix } from "node:path";
import * as vscode from "vscode";
import type { LanguageClient, Middleware } from "vscode-languageclient/node";
import { type DecodeParams, decodedScheme, decodeRequest } from "./protocol";

/** Holds decoded payloads as documents, which VS Code makes read-only. They never reach the disk. */
export class Payloads implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private opened = 0;

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(decodedScheme, this),
      vscode.workspace.onDidCloseTextDocument((document) => {
        // A change of language also closes a document, in the language that it had before.
        if (document.languageId === decodedScheme && document.isClosed) {
          this.texts.delete(document.uri.toString());
        }
      }),
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "This payload is no longer held. Decode it again.";
  }

  async show(client: LanguageClient, params: DecodeParams): Promise<void> {
    const decoded = await client.sendRequest(decodeRequest, params);
    if (!decoded) {
      void vscode.window.showInformationMessage(
        "text" in params ? "vyred: The selection is not encoded." : "vyred: There is no encoded literal at the cursor.",
      );
      return;
    }
    const source = "text" in params ? "selection" : posix.parse(vscode.Uri.parse(params.textDocument.uri).path).name;
    // The folder shows the layers in the tab's tooltip, and the extension tells the server how to colour the text.
    const layers = decoded.layers.map((layer) => layer.op).join(" → ");
    const uri = vscode.Uri.from({
      scheme: decodedScheme,
      path: `/${layers}/${source}.decoded${decoded.extension}`,
      query: String(++this.opened),
    });
    this.texts.set(uri.toString(), decoded.text);
    // In a language of its own, no other extension takes the payload for a part of the project.
    const document = await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(uri), decodedScheme);
    await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, preview: true });
    if (decoded.limit) {
      void vscode.window.showWarningMessage(`vyred: Decoding stopped early: ${decoded.limit}`);
    }
  }
}

/** Adds a link to the whole payload. It is a part of its own, so that the part with scanned text stays untrusted. */
export const linkHoverToPayload: Middleware["provideHover"] = async (document, position, token, next) => {
  const hover = await next(document, position, token);
  if (hover) {
    const params: DecodeParams = {
      textDocument: { uri: document.uri.toString() },
      position: { line: position.line, character: position.character },
    };
    const query = encodeURIComponent(JSON.stringify([params])).replaceAll("(", "%28").replaceAll(")", "%29");
    const link = new vscode.MarkdownString(`[Open the whole payload](command:vyred.showDecoded?${query})`);
    link.isTrusted = { enabledCommands: ["vyred.showDecoded"] };
    hover.contents.push(link);
  }
  return hover;
};
