// An extension that does what a user would, so that DuckWalk's has something to see.
const vscode = require("vscode");

const once = (event) => new Promise((resolve) => event(resolve));

exports.activate = async () => {
  await vscode.extensions.getExtension("duckwalk.duckwalk").activate();
  const folder = vscode.workspace.workspaceFolders[0];
  const file = vscode.Uri.joinPath(folder.uri, "paging.py");
  const editor = await vscode.window.showTextDocument(file);
  editor.selection = new vscode.Selection(4, 0, 4, 0);
  for (const text of "ab") await vscode.commands.executeCommand("type", { text });
  await vscode.commands.executeCommand("undo");

  const problem = new vscode.Diagnostic(new vscode.Range(3, 0, 3, 1), "orders is not defined");
  vscode.languages.createDiagnosticCollection().set(file, [problem]);

  const process = new vscode.ProcessExecution("python3", ["missing.py"]);
  const task = new vscode.Task({ type: "process" }, folder, "start", "test", process);
  await Promise.all([once(vscode.tasks.onDidEndTaskProcess), vscode.tasks.executeTask(task)]);
  await new Promise((resolve) => setTimeout(resolve, 2000));

  const terminal = vscode.window.createTerminal({ shellPath: "/bin/bash" });
  terminal.show();
  while (!terminal.shellIntegration) await once(vscode.window.onDidChangeTerminalShellIntegration);
  terminal.shellIntegration.executeCommand("python3 -B -m unittest");
};
