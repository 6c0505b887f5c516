// Finding the sdp-hook program, and saying what to do when it cannot serve.
const { execFile } = require("node:child_process");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");

const INSTALL = 'In a checkout of sdp-hook, run: pip install ".[lsp]"';

function programPath() {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
  const setting = vscode.workspace.getConfiguration("sdpHook").get("path").trim() || "sdp-hook";
  const program = setting
    .replace(/^"(.*)"$/, "$1")
    .replace(/^~(?=[\\/])/, () => os.homedir())
    .replace("${workspaceFolder}", () => folder);
  return /[\\/]/.test(program) ? path.resolve(folder, program) : program;
}

// A sound server ends quietly when its input closes. The client library would only report a
// broken pipe, five times over.
function findProblem(program) {
  return new Promise((resolve) => {
    const child = execFile(program, ["lsp"], { cwd: os.homedir() }, (error, _, stderr) =>
      resolve(error && describe(program, error, stderr)),
    );
    child.stdin?.on("error", () => {}).end();
  }).catch((error) => describe(program, error, ""));
}

function describe(program, error, stderr) {
  if (error.code === "ENOENT") {
    return `${program} was not found. ${INSTALL}. If it is installed already, set its path.`;
  }
  return `${program} could not start: ${stderr.trim().split("\n").pop() || error.message}`;
}

async function offerHelp(problem) {
  const choice = await vscode.window.showWarningMessage(problem, "Set Path", "Try Again");
  if (choice === "Set Path") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "sdpHook.path");
  } else if (choice === "Try Again") {
    await vscode.commands.executeCommand("sdpHook.restart");
  }
}

module.exports = { findProblem, offerHelp, programPath };
