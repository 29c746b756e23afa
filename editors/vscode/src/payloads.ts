import { posix } from "node:path";
import * as vscode from "vscode";
import type { LanguageClient, Middleware } from "vscode-languageclient/node";
import { count } from "./count";
import { type Decoded, type DecodeParams, decodedScheme, decodeRequest, type Layer } from "./protocol";

const openDeeper = "vyred.openDeeper";

/** A layer, and the steps that lead to it. */
type Chained = Layer & { chain: string };

/** What one document shows. */
interface Page {
  source: string;
  chain: string;
  text: string;
  extension: string;
  /** The layers inside the text. */
  deeper: Chained[];
  limit: string | undefined;
}

function firstPage(source: string, { layers, text, extension, limit }: Decoded): Page {
  const steps: string[] = [];
  const chained = layers.map((layer) => {
    steps.splice(layer.depth, Infinity, layer.op);
    return { ...layer, chain: steps.join(" → ") };
  });
  const shown = chained.filter(({ role }) => role === "shown");
  const chain = shown.length === 1 && shown[0] ? shown[0].chain : count(shown.length, "payload");
  return { source, chain, text, extension, limit, deeper: chained.filter(({ role }) => role === "deeper") };
}

function deeperPage(page: Page, layer: Chained): Page {
  const rest = page.deeper.slice(page.deeper.indexOf(layer) + 1);
  const end = rest.findIndex(({ depth }) => depth <= layer.depth);
  return { ...page, chain: layer.chain, text: layer.text, extension: layer.extension, deeper: end < 0 ? rest : rest.slice(0, end) };
}

function describe({ kind, size }: Layer): string {
  return `${kind}, ${count(size, "byte")}`;
}

/** Holds decoded payloads as documents, which VS Code makes read-only. They never reach the disk. */
export class Payloads implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider {
  private readonly pages = new Map<string, Page>();
  private opened = 0;

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(decodedScheme, this),
      vscode.languages.registerCodeLensProvider({ scheme: decodedScheme }, this),
      vscode.commands.registerCommand(openDeeper, (page: Page) => this.openDeeper(page)),
      vscode.workspace.onDidCloseTextDocument((document) => {
        // A change of language also closes a document, in the language that it had before.
        if (document.languageId === decodedScheme && document.isClosed) {
          this.pages.delete(document.uri.toString());
        }
      }),
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.pages.get(uri.toString())?.text ?? "This payload is no longer held. Decode it again.";
  }

  /** Above the text, where the payload cannot forge it, a line says what is missing and what lies deeper. */
  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const page = this.pages.get(document.uri.toString());
    const commands: vscode.Command[] = [];
    if (page?.limit) {
      commands.push({ title: `$(warning) This is not all: ${page.limit}`, tooltip: page.limit, command: "" });
    }
    if (page?.deeper[0]) {
      const [first, { length }] = [page.deeper[0], page.deeper];
      const title = length === 1 ? `Open the deeper layer: ${first.op} (${describe(first)})` : `Open one of ${length} deeper layers`;
      commands.push({ title, command: openDeeper, arguments: [page] });
    }
    return commands.map((command) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command));
  }

  async show(client: LanguageClient, params: DecodeParams): Promise<void> {
    const decoded = await client.sendRequest(decodeRequest, params);
    if (!decoded) {
      void vscode.window.showInformationMessage(
        "text" in params ? "vyred: The selection is not encoded." : "vyred: There is no encoded literal at the cursor.",
      );
      return;
    }
    const uri = "text" in params ? undefined : vscode.Uri.parse(params.textDocument.uri);
    const outer = uri && this.pages.get(uri.toString());
    const source = outer?.source ?? (uri ? posix.parse(uri.path).name : "selection");
    await this.open(firstPage(source, decoded), outer ? vscode.ViewColumn.Active : vscode.ViewColumn.Beside);
    if (decoded.limit) {
      void vscode.window.showWarningMessage(`vyred: This is not all: ${decoded.limit}.`);
    }
  }

  private async openDeeper(page: Page): Promise<void> {
    const items = page.deeper.map((layer) => ({ label: layer.chain, description: describe(layer), layer }));
    const chosen = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder: "The layer to open" });
    if (chosen) {
      await this.open(deeperPage(page, chosen.layer), vscode.ViewColumn.Active);
    }
  }

  private async open(page: Page, viewColumn: vscode.ViewColumn): Promise<void> {
    // The folder shows the layers in the tab's tooltip, and the extension tells the server how to colour the text.
    const uri = vscode.Uri.from({
      scheme: decodedScheme,
      path: `/${page.chain}/${page.source}.decoded${page.extension}`,
      query: String(++this.opened),
    });
    this.pages.set(uri.toString(), page);
    // In a language of its own, no other extension takes the payload for a part of the project.
    const document = await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(uri), decodedScheme);
    // A deeper layer gets a tab of its own, so that the one around it stays open.
    await vscode.window.showTextDocument(document, { viewColumn, preview: viewColumn === vscode.ViewColumn.Beside });
  }
}

/** VS Code unescapes a command link more than once, which a URI in it does not survive. Base64url has no escapes. */
function toLinkArgument(params: DecodeParams): string {
  return Buffer.from(JSON.stringify(params)).toString("base64url");
}

export function fromLinkArgument(argument: string): DecodeParams {
  return JSON.parse(Buffer.from(argument, "base64url").toString()) as DecodeParams;
}

/** Puts a link above a payload, which may be long. It is a part of its own, so that the part with scanned text stays untrusted. */
export const linkHoverToPayload: Middleware["provideHover"] = async (document, position, token, next) => {
  const hover = await next(document, position, token);
  if (hover?.contents.some((part) => part instanceof vscode.MarkdownString && /^\*\*Decoded\*\* /m.test(part.value))) {
    const argument = toLinkArgument({
      textDocument: { uri: document.uri.toString() },
      position: { line: position.line, character: position.character },
    });
    const link = new vscode.MarkdownString(`[Open the whole payload](command:vyred.showDecoded?${encodeURIComponent(`["${argument}"]`)})`);
    link.isTrusted = { enabledCommands: ["vyred.showDecoded"] };
    hover.contents.unshift(link);
  }
  return hover;
};
