import * as vscode from "vscode";
import { count } from "./count";
import type { Status } from "./protocol";
import type { Server } from "./server";

/** Shows the backend, the progress of a scan and the count of findings. */
export function showStatusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 0);
  item.name = "vyred";
  const listener = server.onDidChangeStatus((status) => {
    item.backgroundColor = status === "stopped" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    if (status === "starting") {
      item.text = "$(loading~spin) vyred";
      item.tooltip = "vyred is starting";
      item.command = "vyred.showLog";
    } else if (status === "stopped") {
      item.text = "$(shield) vyred stopped";
      item.tooltip = "Nothing is being scanned. Click to restart.";
      item.command = "vyred.restart";
    } else {
      item.text = summary(status);
      item.tooltip = details(status);
      item.command = "workbench.actions.view.problems";
    }
    item.show();
  });
  return vscode.Disposable.from(item, listener);
}

function summary(status: Status): string {
  const name = `vyred ${status.adapter ? "GPU" : "CPU"}`;
  const findings = count(status.errors + status.warnings, "finding");
  if (status.indexing) {
    return `$(sync~spin) ${name} · ${Math.floor((100 * status.done) / Math.max(status.total, 1))}% · ${findings}`;
  }
  return `$(shield) ${name} · ${findings}`;
}

function details(status: Status): vscode.MarkdownString {
  const lines = [
    `Found: ${count(status.errors, "error")}, ${count(status.warnings, "warning")}`,
    `Scanned: ${count(status.files, "file")}`,
    `Backend: ${status.backend}, on ${status.adapter || "the CPU"}`,
  ];
  if (status.skipped > 0) {
    lines.push(`Skipped: ${count(status.skipped, "file")}, named in the log`);
  }
  if (!vscode.workspace.isTrusted) {
    lines.push("Restricted Mode: the workspace's suppressions and settings are ignored");
  }
  const tooltip = new vscode.MarkdownString();
  tooltip.isTrusted = { enabledCommands: ["vyred.rescan", "vyred.restart", "vyred.showLog"] };
  return tooltip
    .appendText(lines.join("\n"))
    .appendMarkdown("\n\n[Rescan](command:vyred.rescan) · [Restart](command:vyred.restart) · [Log](command:vyred.showLog)");
}
