// Sends the agent what only the editor can see. It shows nothing, and does nothing while the agent is down.
"use strict";

const http = require("node:http");
const path = require("node:path");
const vscode = require("vscode");
const { stateFolder } = require("./agent.json");

const TYPING_MS = 5000;
const UNDO_MS = 2000; // holding Ctrl-Z is one undo
const SETTLE_MS = 3000; // errors come and go while a line is being typed
const TERMINAL_LAG_MS = 1000;
const OUTPUT_CHARACTERS = 64000;
const MAX_FILES = 20;
const MAX_ERRORS = 5;

function send(signal) {
  const socketPath = path.join(stateFolder, "agent.sock");
  const request = http.request({ socketPath, path: "/v1/signals", method: "POST", timeout: 2000, agent: false });
  request.on("response", (response) => response.resume());
  request.on("timeout", () => request.destroy());
  request.on("error", () => {});
  request.end(JSON.stringify(signal, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)));
}

function watchTyping() {
  let typedAt = 0;
  let undoneAt = 0;
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
    // A file that is reloaded from disk was not typed in.
    const isTyped = document === vscode.window.activeTextEditor?.document && vscode.window.state.focused;
    if (!isTyped || document.uri.scheme !== "file" || !contentChanges.length) return;
    const now = Date.now();
    if (reason === vscode.TextDocumentChangeReason.Undo) {
      if (now - undoneAt > UNDO_MS) send({ kind: "undo", file: document.fileName });
      undoneAt = now;
    } else if (document.isDirty && now - typedAt > TYPING_MS) {
      typedAt = now;
      send({ kind: "typing", file: document.fileName, line: contentChanges[0].range.start.line + 1 });
    }
  });
}

function watchErrors() {
  const changed = new Map();
  const sent = new Map();
  let timer;
  function settle() {
    for (const [file, uri] of changed) {
      const errors = vscode.languages
        .getDiagnostics(uri)
        .filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error)
        .slice(0, MAX_ERRORS)
        .map(({ range, message }) => ({ line: range.start.line + 1, message: message.slice(0, 5000) }));
      const text = JSON.stringify(errors);
      if (text !== (sent.get(file) ?? "[]")) send({ kind: "diagnostics", file, errors });
      errors.length ? sent.set(file, text) : sent.delete(file);
    }
    changed.clear();
  }
  return vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    const visible = new Set(vscode.window.visibleTextEditors.map(({ document }) => document.fileName));
    for (const uri of uris) {
      const matters = sent.has(uri.fsPath) || (visible.has(uri.fsPath) && changed.size < MAX_FILES);
      if (uri.scheme === "file" && matters) changed.set(uri.fsPath, uri);
    }
    clearTimeout(timer);
    timer = setTimeout(settle, SETTLE_MS);
  });
}

async function lastOutput(execution) {
  let output = "";
  for await (const data of execution.read()) {
    output += data;
    // Half a line could be the half of a secret that does not say what it is.
    if (output.length > 2 * OUTPUT_CHARACTERS) output = output.slice(-OUTPUT_CHARACTERS).replace(/^[^\n]*/, "");
  }
  return output;
}

function sendRun(folder, command, status, startedAt, output = "") {
  if (folder && command && status !== undefined) {
    const duration_s = Math.min((Date.now() - startedAt) / 1000, 86400);
    send({ kind: "run", folder, command, status, output: status ? output : "", duration_s });
  }
}

function workspaceFolder(scope) {
  return (scope?.uri ?? vscode.workspace.workspaceFolders?.[0]?.uri)?.fsPath;
}

// A task may be seen twice: the task knows its command, and its terminal has the output.
function watchRuns() {
  const started = new WeakMap();
  let lastInTerminal = { endedAt: 0 };
  return [
    vscode.window.onDidStartTerminalShellExecution(({ execution }) => {
      started.set(execution, { at: Date.now(), output: lastOutput(execution).catch(() => "") });
    }),
    vscode.window.onDidEndTerminalShellExecution(async ({ execution, exitCode }) => {
      const start = started.get(execution);
      if (!start || exitCode === undefined) return;
      const { value: command, confidence } = execution.commandLine;
      // A command that begins with a space is private, as in the shell's history.
      const isSent = confidence > vscode.TerminalShellExecutionCommandLineConfidence.Low && /^\S/.test(command);
      lastInTerminal = { endedAt: Date.now(), status: exitCode, output: start.output, isSent };
      if (!isSent) return;
      sendRun(execution.cwd?.fsPath ?? workspaceFolder(), command, exitCode, start.at, await start.output);
    }),
    vscode.tasks.onDidStartTaskProcess(({ execution }) => started.set(execution, { at: Date.now() })),
    vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => {
      const { task } = execution;
      const { commandLine, command, process, args = [] } = task.execution ?? {};
      const words = [command ?? process ?? task.name, ...args].map((word) => word.value ?? word);
      const startedAt = started.get(execution)?.at ?? Date.now();
      setTimeout(async () => {
        const isSame = Date.now() - lastInTerminal.endedAt < 2 * TERMINAL_LAG_MS && lastInTerminal.status === exitCode;
        if (isSame && lastInTerminal.isSent) return;
        const output = isSame ? await lastInTerminal.output : "";
        sendRun(workspaceFolder(task.scope), commandLine ?? words.join(" "), exitCode, startedAt, output);
      }, TERMINAL_LAG_MS);
    }),
  ];
}

exports.activate = (context) => {
  context.subscriptions.push(watchTyping(), watchErrors(), ...watchRuns());
};
