// Starts `sdp-hook lsp`, and shows its ranking. All scoring and wording are the server's.
const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient, State } = require("vscode-languageclient/node");
const { findProblem, offerHelp, programPath } = require("./program");
const { Status } = require("./status");
const { RankingView } = require("./view");

const WANTS_RANKING = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ...capabilities.experimental, sdpHookRanking: true };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

let client, displays, output, watcher;
let restarting = Promise.resolve();

function activate(context) {
  displays = [new Status(), new RankingView()];
  output = vscode.window.createOutputChannel("sdp-hook", { log: true });
  watcher = vscode.workspace.createFileSystemWatcher("**/*");
  context.subscriptions.push(
    ...displays,
    output,
    watcher,
    vscode.commands.registerCommand("sdpHook.rank", rank),
    vscode.commands.registerCommand("sdpHook.restart", restart),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("sdpHook.path")) restart();
    }),
  );
  return restart();
}

async function deactivate() {
  const stopping = client;
  client = undefined;
  await stopping?.dispose().catch((error) => output.warn(error.message));
}

function restart() {
  restarting = restarting
    .then(deactivate)
    .then(start)
    .catch((error) => showStopped(error.message));
  return restarting;
}

async function start() {
  const program = programPath();
  const problem = await findProblem(program);
  if (problem) {
    showStopped(problem);
    offerHelp(problem);
    return;
  }
  client = new LanguageClient(
    "sdpHook",
    "sdp-hook",
    { command: program, args: ["lsp"], options: { cwd: os.homedir() } },
    {
      documentSelector: [{ scheme: "file" }],
      outputChannel: output,
      synchronize: { fileEvents: watcher },
    },
  );
  client.registerFeature(WANTS_RANKING);
  client.onNotification("sdpHook/rankingChanged", () => showRanking());
  client.onDidChangeState(({ newState }) => {
    if (newState === State.Stopped) showStopped("The sdp-hook server has stopped.");
  });
  await client.start();
  await showRanking();
}

async function rank() {
  await vscode.commands.executeCommand("sdpHook.ranking.focus");
  await (client?.isRunning() ? showRanking(true) : restart());
}

async function showRanking(reread = false) {
  const rankings = await client
    ?.sendRequest("sdpHook/ranking", { reread })
    .catch((error) => output.warn(error.message));
  if (!rankings) return;
  vscode.commands.executeCommand("setContext", "sdpHook.stopped", false);
  displays.forEach((display) => display.show(rankings));
}

function showStopped(problem) {
  vscode.commands.executeCommand("setContext", "sdpHook.stopped", true);
  displays.forEach((display) => display.showStopped(problem));
}

module.exports = { activate, deactivate };
