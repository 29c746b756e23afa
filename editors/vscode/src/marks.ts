import * as vscode from "vscode";
import { scannedDocuments } from "./languages";
import { encodedRangesRequest } from "./protocol";
import type { Server } from "./server";

/** Marks follow their text as it moves, so they need not be fetched on every key. */
const delayMs = 150;

/** Puts a dotted line under the encoded literals that are on screen. */
export function markEncoded(server: Server, log: vscode.LogOutputChannel): vscode.Disposable {
  const mark = vscode.window.createTextEditorDecorationType({
    borderStyle: "none none dotted none",
    borderWidth: "1px",
    borderColor: new vscode.ThemeColor("vyred.encodedUnderline"),
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });

  async function update(editor: vscode.TextEditor): Promise<void> {
    const { client } = server;
    const { document, visibleRanges } = editor;
    const [first, last] = [visibleRanges.at(0), visibleRanges.at(-1)];
    const wanted = vscode.workspace.getConfiguration("vyred").get<boolean>("markEncoded");
    if (!client || !first || !last || !wanted || !vscode.languages.match(scannedDocuments as vscode.DocumentSelector, document)) {
      editor.setDecorations(mark, []);
      return;
    }
    const { version } = document;
    const ranges = await client.sendRequest(encodedRangesRequest, {
      textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
      range: client.code2ProtocolConverter.asRange(first.union(last)),
    });
    if (document.version === version) {
      editor.setDecorations(
        mark,
        (ranges ?? []).map((range) => client.protocol2CodeConverter.asRange(range)),
      );
    }
  }

  let timer: NodeJS.Timeout | undefined;
  function schedule(): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      for (const editor of vscode.window.visibleTextEditors) {
        update(editor).catch((error: unknown) => {
          log.debug(`No marks for ${editor.document.uri.toString()}: ${String(error)}`);
        });
      }
    }, delayMs);
  }

  return vscode.Disposable.from(
    mark,
    new vscode.Disposable(() => {
      clearTimeout(timer);
    }),
    server.onDidChangeState(schedule),
    vscode.window.onDidChangeVisibleTextEditors(schedule),
    vscode.window.onDidChangeTextEditorVisibleRanges(schedule),
    vscode.workspace.onDidChangeConfiguration(schedule),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      // The log is a document too, and may be written to by an update.
      if (document.uri.scheme !== "output") {
        schedule();
      }
    }),
  );
}
